"""Images and boxes on a widget."""

from collections.abc import Container

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from classifiers.data.display import displayable
from classifiers.regions.spec import Box
from reml_gui.app.theme import ESTIMATED, REGION


def as_image(image: np.ndarray, shades: tuple[float, float]) -> QImage:
    pixels = displayable(image, *shades)
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind).copy()


def heat_image(heat: np.ndarray) -> QImage:
    """From dark blue through green to yellow."""
    stops, shares = (
        np.array([(40, 20, 90), (30, 145, 140), (250, 230, 35)]),
        heat / (heat.max() or 1),
    )
    return as_image(np.dstack([np.interp(shares, (0, 0.5, 1), own) for own in stops.T]), (0, 255))


def box_rect(box: Box, frame: QRectF, image: QImage) -> QRectF:
    """Where a box lies when `image` is drawn in `frame`."""
    scale = frame.width() / image.width()
    return QRectF(box.x * scale, box.y * scale, box.width * scale, box.height * scale).translated(
        frame.topLeft()
    )


def paint_image(
    painter: QPainter,
    frame: QRectF,
    image: QImage,
    boxes: tuple[Box, ...],
    pen: QPen,
    guessed: Container[int] = (),
) -> None:
    # Enlarged pixels stay square, so that one sees what a region holds.
    shrunk = frame.width() * painter.device().devicePixelRatioF() < image.width()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrunk)
    painter.drawImage(frame, image)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    doubtful = QPen(ESTIMATED, pen.widthF(), Qt.PenStyle.DotLine)
    for number, box in enumerate(boxes):
        painter.setPen(doubtful if number in guessed else pen)
        painter.drawRect(box_rect(box, frame, image))


def region_pen(width: float, dashed: bool) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(REGION, width, style, j=Qt.PenJoinStyle.MiterJoin)

"""Pictures and boxes on a widget."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from classifiers.data.display import displayable
from classifiers.regions.spec import Box
from reml_gui.theme import REGION


def as_image(picture: np.ndarray, shades: tuple[float, float]) -> QImage:
    pixels = displayable(picture, *shades)
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind).copy()


def box_rect(box: Box, frame: QRectF, image: QImage) -> QRectF:
    """Where a box lies when `image` is drawn in `frame`."""
    scale = frame.width() / image.width()
    return QRectF(box.x * scale, box.y * scale, box.width * scale, box.height * scale).translated(
        frame.topLeft()
    )


def paint_picture(
    painter: QPainter, frame: QRectF, image: QImage, boxes: tuple[Box, ...], pen: QPen
) -> None:
    # Enlarged pixels stay square, so that one sees what a region holds.
    shrunk = frame.width() * painter.device().devicePixelRatioF() < image.width()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrunk)
    painter.drawImage(frame, image)
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for box in boxes:
        painter.drawRect(box_rect(box, frame, image))


def region_pen(width: float, dashed: bool) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(REGION, width, style, j=Qt.PenJoinStyle.MiterJoin)

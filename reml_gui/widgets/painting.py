"""Turns arrays into Qt images, and paints an image with the boxes of its regions."""

from collections.abc import Container

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from classifiers.data.display import displayable
from classifiers.regions.spec import Box
from reml_gui.app.theme import DARK_CASING, ESTIMATED, LIGHT_CASING, REGION

# Dark blue, green and yellow, as red, green and blue, and the share of the greatest heat at each.
_HEAT_COLOURS = np.array([(40, 20, 90), (30, 145, 140), (250, 230, 35)])
_HEAT_STOPS = (0, 0.5, 1)


def as_image(image: np.ndarray, pixel_range: tuple[float, float]) -> QImage:
    """Return a grey or colour array as a Qt image. `pixel_range` is black and white."""
    return from_pixels(displayable(image, *pixel_range))


def from_pixels(pixels: np.ndarray) -> QImage:
    """Return contiguous 8-bit pixels, of shape (H, W) or (H, W, 3), as a Qt image."""
    height, width = pixels.shape[:2]
    bytes_per_line = pixels.strides[0]
    is_grey = pixels.ndim == 2
    pixel_format = QImage.Format.Format_Grayscale8 if is_grey else QImage.Format.Format_RGB888
    # Without the copy, the image would point into an array that is about to be freed.
    return QImage(pixels.data, width, height, bytes_per_line, pixel_format).copy()


def is_in_colour(image: QImage) -> bool:
    """Return whether an image that `from_pixels` made has colours."""
    return image.format() != QImage.Format.Format_Grayscale8


def heat_image(heat: np.ndarray) -> QImage:
    """Return a height × width heat map in colours from dark blue (0) through green to yellow."""
    greatest = heat.max()
    relative_heat = heat / greatest if greatest else heat
    channels = [np.interp(relative_heat, _HEAT_STOPS, levels) for levels in _HEAT_COLOURS.T]
    return as_image(np.dstack(channels), pixel_range=(0, 255))


def box_rect(box: Box, frame: QRectF, image_width: int) -> QRectF:
    """Return where a box lies on the widget when its image is painted in `frame`."""
    scale = frame.width() / image_width
    rect = QRectF(box.x * scale, box.y * scale, box.width * scale, box.height * scale)
    return rect.translated(frame.topLeft())


def paint_image(
    painter: QPainter,
    frame: QRectF,
    image: QImage,
    boxes: tuple[Box, ...],
    pen: QPen,
    estimated: Container[int] = (),
) -> None:
    """Paint an image into `frame`, and outline its boxes as `paint_boxes` does."""
    # Enlarged pixels stay square, so that one sees what a region holds.
    is_shrunk = frame.width() * painter.device().devicePixelRatioF() < image.width()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, on=is_shrunk)
    painter.drawImage(frame, image)
    paint_boxes(painter, frame, image.width(), boxes, pen, estimated, in_colour=is_in_colour(image))


def paint_boxes(
    painter: QPainter,
    frame: QRectF,
    image_width: int,
    boxes: tuple[Box, ...],
    pen: QPen,
    estimated: Container[int] = (),
    *,
    in_colour: bool,
) -> None:
    """Outline the boxes of the image in `frame` with `pen`.

    An image in colour may be red itself, so its boxes have a dark line outside and a light one
    inside. On a grey image red shows as it is, and those lines would only hide more of it.

    `estimated` has the indices of the boxes that were estimated, not detected. They are dotted.
    """
    painter.setBrush(Qt.BrushStyle.NoBrush)
    dotted_pen = QPen(ESTIMATED, pen.widthF(), Qt.PenStyle.DotLine)
    dark_pen = QPen(DARK_CASING, pen.width() + 2)
    dark_pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    for index, box in enumerate(boxes):
        # On whole pixels, the casing is as wide on one side as on the other.
        rect = box_rect(box, frame, image_width).toRect()
        if in_colour or index in estimated:  # Yellow is faint on white.
            painter.setPen(dark_pen)
            painter.drawRect(rect)
        if in_colour:
            painter.setPen(QPen(LIGHT_CASING, 1))
            # An even pen covers one pixel more before its line than after it.
            painter.drawRect(rect.adjusted(1, 1, -pen.width(), -pen.width()))
        painter.setPen(dotted_pen if index in estimated else pen)
        painter.drawRect(rect)


def fitted_frame(shape: tuple[int, int], room: QRectF) -> QRectF:
    """Return the largest frame for an image of this height and width in the middle of `room`."""
    size = QSizeF(shape[1], shape[0]).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
    frame = QRectF(room.topLeft(), size)
    frame.moveCenter(room.center())
    return frame


def region_pen(width: float, dashed: bool = False) -> QPen:
    """Return the pen that outlines a region."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    pen = QPen(REGION, width, style)
    pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    return pen

"""The geometry of one image on a widget that can zoom and pan."""

from math import floor

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

_MARGIN = 6  # Screen pixels around the fitted image.
_MAX_ZOOM = 32
# From this many device pixels for each of the image's, unequal ones would be noticed.
_MIN_SCALE_TO_SNAP = 4


class ImageView(QWidget):
    """An image view knows where its image lies on the screen. A subclass paints it there."""

    def __init__(self) -> None:
        super().__init__()
        self._image = QImage()
        self.snaps_to_pixels = True  # A photograph has no square pixels to keep equal.
        self._zoom = 1.0  # At 1, the whole image fits.
        self._pan = QPointF()  # From the widget's centre to the image's, in screen pixels.

    def show_image(self, image: QImage) -> None:
        """Show another image. The zoom stays if it is of the same size."""
        if image.size() != self._image.size():
            self._zoom = 1.0
            self._pan = QPointF()
        self._image = image
        self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        """Zoom in or out, keeping the point `around` still. A factor of 0 fits the image again."""
        if self._image.isNull():
            return
        if around is None:
            around = QRectF(self.rect()).center()
        pixel = self.to_pixels(around)
        self._zoom = _clip(self._zoom * factor, 1.0, _MAX_ZOOM)
        self.pan_by(around - self.to_screen(pixel.x(), pixel.y()))

    def pan_by(self, step: QPointF) -> None:
        """Move the image by so many screen pixels, but no further than to show its edges."""
        frame = self.frame()
        room = self._room()
        max_x = max(frame.width() - room.width(), 0) / 2
        max_y = max(frame.height() - room.height(), 0) / 2
        pan = self._pan + step
        self._pan = QPointF(_clip(pan.x(), -max_x, max_x), _clip(pan.y(), -max_y, max_y))
        self.update()

    def frame(self) -> QRectF:
        """Return where the image lies. Enlarged, its pixels cover whole pixels of the device."""
        ratio = self.devicePixelRatioF()
        size = self._image.size()
        room = self._room()
        scale = self._zoom * min(room.width() / size.width(), room.height() / size.height())
        if self.snaps_to_pixels and scale * ratio >= _MIN_SCALE_TO_SNAP:
            scale = floor(scale * ratio) / ratio
        frame = QRectF(0, 0, size.width() * scale, size.height() * scale)
        frame.moveCenter(QRectF(self.rect()).center() + self._pan)
        frame.moveTo(round(frame.x() * ratio) / ratio, round(frame.y() * ratio) / ratio)
        return frame

    def to_screen(self, x: float, y: float) -> QPointF:
        """Return where a point of the image lies on the widget."""
        frame = self.frame()
        return frame.topLeft() + QPointF(x, y) * (frame.width() / self._image.width())

    def to_pixels(self, position: QPointF) -> QPointF:
        """Return where a point of the widget lies in the image."""
        frame = self.frame()
        return (position - frame.topLeft()) * (self._image.width() / frame.width())

    def _room(self) -> QSize:
        """Return the widget's size without its margins."""
        return QSize(self.width() - 2 * _MARGIN, self.height() - 2 * _MARGIN)


def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)

"""One image, on which regions are drawn, moved and resized, always in whole pixels."""

from dataclasses import dataclass, replace
from math import floor

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from classifiers.regions.spec import Box
from reml_gui.state.regions import Regions
from reml_gui.widgets.controls import tip
from reml_gui.widgets.painting import box_rect, paint_image, region_pen

HELP = (
    "Drag to draw a region; hold Shift to start inside another. Drag a region to move it, or a "
    "handle to resize it.\nArrow keys move it, and with Shift resize it. Space selects the next, "
    "and Delete removes it.\nThe wheel zooms, and the right button pans."
)
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_MARGIN, _HANDLE, _SLIP = 6, 3.5, 3  # Screen pixels. A shorter drag than the slip is a click.
_MOST_ZOOM = 32
Side = tuple[int, int]  # Of a handle: -1, 0 or 1 across, and down.
_SIDES = [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (0, 1), (-1, 0), (1, 0)]


@dataclass
class _Drag:
    start: QPointF
    box: Box | None  # As it was at the start; None while drawing a new one.
    side: Side | None = None
    begun: bool = False


class RegionEditor(QWidget):
    def __init__(self, regions: Regions) -> None:
        super().__init__()
        self._regions = regions
        self._image = QImage()
        self._zoom, self._pan = 1.0, QPointF()
        self._drag: _Drag | None = None
        self._panning: QPointF | None = None
        self.setAccessibleName("Region editor")
        self.setToolTip(tip(HELP))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(150, 130)
        regions.changed.connect(self.update)

    def show_image(self, image: QImage) -> None:
        if image.size() != self._image.size():
            self._zoom, self._pan, self._drag = 1.0, QPointF(), None
        self._image = image
        self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        """A factor of 0 fits the image again. The point `around` stays where it is."""
        if self._image.isNull():
            return
        around = QRectF(self.rect()).center() if around is None else around
        pixel = self._to_pixels(around)
        self._zoom = min(max(self._zoom * factor, 1.0), _MOST_ZOOM)
        self._pan_by(around - self.to_screen(pixel.x(), pixel.y()))

    def frame(self) -> QRectF:
        """Where the image is drawn: each of its pixels on a whole number of the screen's."""
        ratio, size = self.devicePixelRatioF(), self._image.size()
        room = self.width() - 2 * _MARGIN, self.height() - 2 * _MARGIN
        scale = self._zoom * min(room[0] / size.width(), room[1] / size.height())
        if scale * ratio >= 4:
            scale = floor(scale * ratio) / ratio
        frame = QRectF(0, 0, size.width() * scale, size.height() * scale)
        frame.moveCenter(QRectF(self.rect()).center() + self._pan)
        frame.moveTo(round(frame.x() * ratio) / ratio, round(frame.y() * ratio) / ratio)
        return frame

    def to_screen(self, x: float, y: float) -> QPointF:
        frame = self.frame()
        return frame.topLeft() + QPointF(x, y) * (frame.width() / self._image.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image.isNull():
            return
        regions = self._regions
        with QPainter(self) as painter:
            pen = region_pen(2, regions.is_default)
            paint_image(
                painter,
                self.frame(),
                self._image,
                regions.boxes,
                pen,
                regions.guessed(regions.sample),
            )
            painter.setPen(region_pen(1, False))
            painter.setBrush(QColor("white" if self.hasFocus() else "#d9d9d9"))
            for place in self._handles().values():
                painter.drawRect(
                    QRectF(-_HANDLE, -_HANDLE, 2 * _HANDLE, 2 * _HANDLE).translated(place)
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._image.isNull() or self._drag:
            return
        if event.button() != Qt.MouseButton.LeftButton:
            self._panning = event.position()
            return
        side, number = self._target(event)
        if side is None and number is not None:
            self._regions.select(number)
        grabbed = side is not None or number is not None
        self._drag = _Drag(event.position(), self._regions.current if grabbed else None, side)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning is not None:
            self._pan_by(event.position() - self._panning)
            self._panning = event.position()
        elif self._drag:
            self._drag_to(self._drag, event.position())
        elif not self._image.isNull():
            self.setCursor(_cursor(*self._target(event)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panning = None
        if not self._drag or event.button() != Qt.MouseButton.LeftButton:
            return
        drag, self._drag = self._drag, None
        self._drag_to(drag, event.position())
        regions = self._regions
        if (
            not drag.begun
            and regions.is_default
            and (number := self._box_at(drag.start)) is not None
        ):
            regions.select(number)  # A click takes up the default region, to edit it.
            regions.change(regions.boxes[number])
        regions.settle()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._drag:
            self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        regions, box, key = self._regions, self._regions.current, event.key()
        if self._drag and key == Qt.Key.Key_Escape:
            self._drag = None
            regions.step(0)
        elif self._drag or box is None or regions.shape is None:
            super().keyPressEvent(event)
        elif key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            right, bottom = box.x + box.width + ARROWS[key][0], box.y + box.height + ARROWS[key][1]
            regions.change(self._between(box, box.x, box.y, right, bottom))
        elif key in ARROWS:
            regions.change(box.moved(*ARROWS[key], regions.shape))
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            regions.delete()
        elif key == Qt.Key.Key_Space:
            regions.select(((regions.selected or 0) + 1) % len(regions.boxes))
        else:
            super().keyPressEvent(event)

    def _drag_to(self, drag: _Drag, position: QPointF) -> None:
        regions = self._regions
        if regions.shape is None or (
            not drag.begun and (position - drag.start).manhattanLength() < _SLIP
        ):
            return
        start, end = self._to_pixels(drag.start), self._to_pixels(position)
        dx, dy = round(end.x() - start.x()), round(end.y() - start.y())
        if drag.box is None:
            corners = (round(value) for value in (start.x(), start.y(), end.x(), end.y()))
            box = self._between(Box(0, 0, 1, 1), *corners)
        elif drag.side is None:
            box = drag.box.moved(dx, dy, regions.shape)
        else:
            box, (across, down) = drag.box, drag.side
            left, top = box.x + dx * (across < 0), box.y + dy * (down < 0)
            right = box.x + box.width + dx * (across > 0)
            box = self._between(box, left, top, right, box.y + box.height + dy * (down > 0))
        if drag.box is None and not drag.begun:
            regions.add(box, settle=False)
        elif regions.current:
            regions.change(box, settle=False)
        drag.begun = True

    def _between(self, like: Box, x0: int, y0: int, x1: int, y1: int) -> Box:
        """The box between two grid corners, in any order, inside the image and never empty."""

        def span(a: int, b: int, whole: int) -> tuple[int, int]:
            low = min(max(min(a, b), 0), whole - 1)
            return low, max(min(max(a, b), whole) - low, 1)

        (x, width), (y, height) = (
            span(x0, x1, self._image.width()),
            span(y0, y1, self._image.height()),
        )
        return replace(like, x=x, y=y, width=width, height=height)

    def _to_pixels(self, position: QPointF) -> QPointF:
        frame = self.frame()
        return (position - frame.topLeft()) * (self._image.width() / frame.width())

    def _pan_by(self, step: QPointF) -> None:
        frame, pan = self.frame(), self._pan + step
        across = max(frame.width() - self.width() + 2 * _MARGIN, 0) / 2
        down = max(frame.height() - self.height() + 2 * _MARGIN, 0) / 2
        self._pan = QPointF(min(max(pan.x(), -across), across), min(max(pan.y(), -down), down))
        self.update()

    def _handles(self) -> dict[Side, QPointF]:
        if self._regions.current is None or self._regions.is_default:
            return {}
        rect = box_rect(self._regions.current, self.frame(), self._image)
        half = rect.size() / 2
        return {
            s: rect.center() + QPointF(s[0] * half.width(), s[1] * half.height()) for s in _SIDES
        }

    def _box_at(self, position: QPointF) -> int | None:
        """The smallest region under the pointer, so that one inside another can be reached."""
        boxes, frame = self._regions.boxes, self.frame()
        under = [
            n for n, b in enumerate(boxes) if box_rect(b, frame, self._image).contains(position)
        ]
        return min(under, key=lambda n: boxes[n].width * boxes[n].height, default=None)

    def _target(self, event: QMouseEvent) -> tuple[Side | None, int | None]:
        """The handle and the region that a press would grab. The default region is drawn over."""
        if self._regions.is_default or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return None, None
        away = {s: (p - event.position()).manhattanLength() for s, p in self._handles().items()}
        near = [side for side in away if away[side] <= 2 * _HANDLE + 1]
        return min(near, key=away.__getitem__, default=None), self._box_at(event.position())


def _cursor(side: Side | None, number: int | None) -> Qt.CursorShape:
    shape = Qt.CursorShape
    if side is None:
        return shape.CrossCursor if number is None else shape.SizeAllCursor
    if 0 in side:
        return shape.SizeHorCursor if side[0] else shape.SizeVerCursor
    return shape.SizeFDiagCursor if side[0] == side[1] else shape.SizeBDiagCursor

"""One image, on which regions are drawn, moved and resized, always in whole pixels."""

from dataclasses import dataclass

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent

from classifiers.data.display import ImageSet
from classifiers.regions.spec import Box
from reml_gui.app.theme import DARK_CASING
from reml_gui.pages.samples.handles import BOTTOM_RIGHT, HANDLES, Handle, box_between, resized
from reml_gui.pages.samples.image_view import ImageView
from reml_gui.state.drawing_history import Gesture
from reml_gui.state.regions import Regions
from reml_gui.widgets.controls import tip
from reml_gui.widgets.painting import (
    box_rect,
    from_pixels,
    is_in_colour,
    paint_boxes,
    paint_image,
    region_pen,
)
from reml_gui.widgets.sharp_images import SharpImages

HELP = (
    "Drag on the image to draw a region. Hold Shift to start inside another region. "
    "Drag a region to move it, or one of its small squares to resize it.\n"
    "The arrow keys move the selected region, and resize it with Shift held. "
    "Space selects the next region, and Delete removes the selected one.\n"
    "Turn the mouse wheel to zoom. Drag with the right button to move a zoomed image."
)
_ARROW_STEPS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}

# In screen pixels.
_HANDLE_SIDE = 7
_HANDLE_REACH = 8  # A press this near to a handle grabs it.
_MIN_DRAG = 3  # A shorter drag is a click.

_ZOOM_PER_NOTCH = 1.25
_WHEEL_UNITS_PER_NOTCH = 120  # Qt counts eighths of a degree, and a notch is 15 degrees.


@dataclass
class _Drag:
    """A drag lasts from a press of the left button to its release."""

    start: QPointF  # On the widget.
    box: Box | None  # As it was at the start; None while drawing a new one.
    handle: Handle | None  # None unless the drag resizes.
    has_moved: bool = False  # Whether it has gone too far to be a click.


class RegionEditor(ImageView):
    """The editor turns the mouse and the keys into edits of the regions, as `HELP` tells."""

    def __init__(self, regions: Regions) -> None:
        super().__init__()
        self._regions = regions
        self._drag: _Drag | None = None
        self._last_pan_position: QPointF | None = None  # None unless the user is panning.
        self._key_press = Gesture()
        self.sharp = SharpImages(self)
        self._row: int | None = None  # Of the sample that is shown, if it is one.
        self.setAccessibleName("Region editor")
        self.setToolTip(tip(HELP))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(150, 130)
        regions.changed.connect(self.update)
        self.sharp.changed.connect(self._update_tooltip)

    def use(self, images: ImageSet | None) -> None:
        """Take the images that `show_sample` chooses from, and show none of them yet."""
        self.sharp.show(images)
        self.snaps_to_pixels = images is None or not images.are_large
        self._row = None

    def show_sample(self, row: int) -> None:
        """Show a sample's original. Regions are still measured in the pixels of its copy."""
        assert self.sharp.images
        self.show_image(from_pixels(self.sharp.images.copy(row)))
        self._row = row
        self._update_tooltip()

    def show_image(self, image: QImage) -> None:
        """Show another image. If it is of another size, a drag that is under way ends."""
        if image.size() != self._image.size():
            self._drag = None
        super().show_image(image)
        self._row = None
        self._update_tooltip()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image.isNull():
            return
        regions = self._regions
        pen = region_pen(2, dashed=regions.is_default)
        estimated = regions.estimated_indices(regions.sample)
        frame = self.frame()
        with QPainter(self) as painter:
            if self._row is None:
                paint_image(painter, frame, self._image, (), pen)
            else:
                self.sharp.paint(painter, frame, self._row)
            paint_boxes(
                painter,
                frame,
                self._image.width(),
                regions.boxes,
                pen,
                estimated,
                in_colour=is_in_colour(self._image),
            )
            self._paint_handles(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Start to resize, move or draw with the left button, or to pan with another."""
        if self._image.isNull() or self._drag:
            return
        if event.button() != Qt.MouseButton.LeftButton:
            self._last_pan_position = event.position()
            return
        handle, box_index = self._target(event)
        if handle is None and box_index is not None:
            self._regions.select(box_index)
        is_drawing = handle is None and box_index is None
        box = None if is_drawing else self._regions.current
        self._drag = _Drag(event.position(), box, handle)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Go on panning or dragging, or else have the cursor show what a press would do."""
        if self._last_pan_position is not None:
            self.pan_by(event.position() - self._last_pan_position)
            self._last_pan_position = event.position()
        elif self._drag:
            self._drag_to(self._drag, event.position())
        elif not self._image.isNull():
            self.setCursor(self._cursor_for(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """End panning, or end a drag and make it one step of the undo history."""
        self._last_pan_position = None
        drag = self._drag
        if drag is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self._drag = None
        self._drag_to(drag, event.position())
        if not drag.has_moved and self._regions.is_default:
            self._keep_default_at(drag.start)
        self._regions.settle()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._drag:
            n_notches = event.angleDelta().y() / _WHEEL_UNITS_PER_NOTCH
            self.zoom(_ZOOM_PER_NOTCH**n_notches, around=event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Abandon a drag on Escape, or else edit the selected region."""
        regions = self._regions
        key = event.key()
        if self._drag and key == Qt.Key.Key_Escape:
            self._drag = None
            regions.show_settled()
        elif self._drag or regions.selected is None:
            super().keyPressEvent(event)
        elif key in _ARROW_STEPS:
            self._nudge(event)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            regions.delete()
        elif key == Qt.Key.Key_Space:
            regions.select((regions.selected + 1) % len(regions.boxes))
        else:
            super().keyPressEvent(event)

    def _update_tooltip(self) -> None:
        """Put what there is to say of the sample's file before the help."""
        about_file = "" if self._row is None else self.sharp.describe(self._row)
        self.setToolTip(tip(about_file) + tip(HELP))

    def _nudge(self, event: QKeyEvent) -> None:
        """Move the selected region a pixel in an arrow key's direction, or resize it with Shift."""
        regions = self._regions
        assert regions.current and regions.shape
        dx, dy = _ARROW_STEPS[event.key()]
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            box = resized(regions.current, BOTTOM_RIGHT, dx, dy, self._image.size())
        else:
            box = regions.current.moved(dx, dy, regions.shape)
        if not event.isAutoRepeat():  # A key that is held down is undone in one step.
            self._key_press = Gesture()
        regions.change(box, gesture=self._key_press)

    def _drag_to(self, drag: _Drag, position: QPointF) -> None:
        """Show what the drag would give if it ended at `position`."""
        regions = self._regions
        is_click = not drag.has_moved and (position - drag.start).manhattanLength() < _MIN_DRAG
        if regions.shape is None or is_click:
            return
        box = self._dragged_box(drag, position, regions.shape)
        if drag.box is None and not drag.has_moved:
            regions.add(box, settle=False)
        elif regions.current:
            regions.change(box, settle=False)
        drag.has_moved = True

    def _dragged_box(self, drag: _Drag, position: QPointF, shape: tuple[int, ...]) -> Box:
        """Return the box that the drag has drawn, moved or resized on reaching `position`."""
        start = self.to_pixels(drag.start)
        end = self.to_pixels(position)
        if drag.box is None:
            return box_between(_nearest_corner(start), _nearest_corner(end), self._image.size())
        dx = round(end.x() - start.x())
        dy = round(end.y() - start.y())
        if drag.handle is None:
            return drag.box.moved(dx, dy, shape)
        return resized(drag.box, drag.handle, dx, dy, self._image.size())

    def _keep_default_at(self, position: QPointF) -> None:
        """Make the default regions the user's, to be edited, if one of them lies at `position`."""
        box_index = self._box_index_at(position)
        if box_index is not None:
            self._regions.select(box_index)
            self._regions.change(self._regions.boxes[box_index])

    def _paint_handles(self, painter: QPainter) -> None:
        """Paint a small square at each handle: white while the editor has the keyboard."""
        painter.setPen(DARK_CASING)
        painter.setBrush(QColor("white" if self.hasFocus() else "#d9d9d9"))
        square = QRectF(0, 0, _HANDLE_SIDE, _HANDLE_SIDE)
        for position in self._handle_positions().values():
            square.moveCenter(position)
            painter.drawRect(square)

    def _handle_positions(self) -> dict[Handle, QPointF]:
        """Return where the selected region's handles lie. A default region has none."""
        box = self._regions.current
        if box is None or self._regions.is_default:
            return {}
        rect = box_rect(box, self.frame(), self._image.width())
        return {handle: handle.position_on(rect) for handle in HANDLES}

    def _handle_at(self, position: QPointF) -> Handle | None:
        """Return the nearest handle, if any is within reach."""
        distances = {
            handle: (handle_position - position).manhattanLength()
            for handle, handle_position in self._handle_positions().items()
        }
        within_reach = [handle for handle in distances if distances[handle] <= _HANDLE_REACH]
        return min(within_reach, key=lambda handle: distances[handle], default=None)

    def _box_index_at(self, position: QPointF) -> int | None:
        """Return the smallest region at a position, so that one inside another can be reached."""
        frame = self.frame()
        areas = {
            index: box.width * box.height
            for index, box in enumerate(self._regions.boxes)
            if box_rect(box, frame, self._image.width()).contains(position)
        }
        return min(areas, key=lambda index: areas[index], default=None)

    def _target(self, event: QMouseEvent) -> tuple[Handle | None, int | None]:
        """Return the handle, and the index of the region, that a press here would grab.

        With Shift held, or on a default region, it grabs nothing, and so draws a new region.
        """
        if self._regions.is_default or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return None, None
        return self._handle_at(event.position()), self._box_index_at(event.position())

    def _cursor_for(self, event: QMouseEvent) -> Qt.CursorShape:
        """Return the cursor that shows whether a press here would resize, move or draw."""
        handle, box_index = self._target(event)
        if handle is not None:
            return handle.cursor()
        if box_index is not None:
            return Qt.CursorShape.SizeAllCursor
        return Qt.CursorShape.CrossCursor


def _nearest_corner(point: QPointF) -> QPoint:
    """Return the corner of the pixel grid that is nearest to a point of the image."""
    return QPoint(round(point.x()), round(point.y()))

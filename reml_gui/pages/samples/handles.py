"""The eight handles of a region, and the box that dragging one of them gives."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt

from classifiers.regions.spec import Box


class Handle(NamedTuple):
    """A handle is a corner of a region, or the middle of an edge."""

    horizontal: int  # −1 at the left, 0 in the middle, 1 at the right.
    vertical: int  # −1 at the top, 0 in the middle, 1 at the bottom.

    def position_on(self, rect: QRectF) -> QPointF:
        """Return where this handle lies on a rectangle."""
        offset = QPointF(self.horizontal * rect.width() / 2, self.vertical * rect.height() / 2)
        return rect.center() + offset

    def cursor(self) -> Qt.CursorShape:
        """Return the arrow that shows in which directions this handle resizes."""
        if self.vertical == 0:
            return Qt.CursorShape.SizeHorCursor
        if self.horizontal == 0:
            return Qt.CursorShape.SizeVerCursor
        if self.horizontal == self.vertical:
            return Qt.CursorShape.SizeFDiagCursor
        return Qt.CursorShape.SizeBDiagCursor


BOTTOM_RIGHT = Handle(1, 1)
# The corners come first, so that they win where the handles of a tiny region coincide.
HANDLES = (
    Handle(-1, -1),
    Handle(1, -1),
    Handle(-1, 1),
    BOTTOM_RIGHT,
    Handle(0, -1),
    Handle(0, 1),
    Handle(-1, 0),
    Handle(1, 0),
)


def resized(box: Box, handle: Handle, dx: int, dy: int, image_size: QSize) -> Box:
    """Return the box with one handle moved by so many pixels. It may cross the opposite edge."""
    left = box.x
    right = box.x + box.width
    if handle.horizontal < 0:
        left += dx
    elif handle.horizontal > 0:
        right += dx

    top = box.y
    bottom = box.y + box.height
    if handle.vertical < 0:
        top += dy
    elif handle.vertical > 0:
        bottom += dy

    new_box = box_between(QPoint(left, top), QPoint(right, bottom), image_size)
    return replace(new_box, weight=box.weight)


def box_between(corner: QPoint, opposite: QPoint, image_size: QSize) -> Box:
    """Return the box between two corners of the pixel grid, inside the image and never empty."""
    x, width = _span(corner.x(), opposite.x(), image_size.width())
    y, height = _span(corner.y(), opposite.y(), image_size.height())
    return Box(x, y, width, height)


def _span(edge: int, other_edge: int, n_pixels: int) -> tuple[int, int]:
    """Return the start and the length (at least 1) of what lies between two edges in the image."""
    low, high = sorted((edge, other_edge))
    start = min(max(low, 0), n_pixels - 1)
    end = min(high, n_pixels)
    return start, max(end - start, 1)

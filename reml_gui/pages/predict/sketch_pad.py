"""A square to draw in with the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

_SIDE = 140
_PEN_WIDTH = 9


class SketchPad(QWidget):
    """This records strokes of the mouse, and emits `drawn` at the end of each."""

    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._strokes: list[list[QPointF]] = []
        self.setAccessibleName("Sketch")
        self.setFixedSize(_SIDE, _SIDE)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def strokes(self) -> list[np.ndarray]:
        """Return each stroke as an n_points × 2 array of x and y, in the widget's pixels."""
        return [np.array([point.toTuple() for point in stroke]) for stroke in self._strokes]

    def clear(self) -> None:
        """Erase the sketch."""
        self._strokes = []
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._strokes.append([event.position(), event.position()])  # So a click is a dot.
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._strokes:
            self._strokes[-1].append(event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.drawn.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), self.palette().alternateBase())
            painter.setPen(self.palette().placeholderText().color())
            if not self._strokes:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Sketch here")
            pen = QPen(self.palette().text(), _PEN_WIDTH)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            for stroke in self._strokes:
                painter.drawPolyline(stroke)

"""A square to draw in with the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget


class SketchPad(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._strokes: list[list[QPointF]] = []
        self.setAccessibleName("Sketch")
        self.setFixedSize(140, 140)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def strokes(self) -> list[np.ndarray]:
        return [np.array([(point.x(), point.y()) for point in own]) for own in self._strokes]

    def clear(self) -> None:
        self._strokes = []
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._strokes.append([event.position(), event.position()])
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
            round_cap, round_join = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
            painter.setPen(QPen(self.palette().text(), 9, c=round_cap, j=round_join))
            for stroke in self._strokes:
                painter.drawPolyline(stroke)

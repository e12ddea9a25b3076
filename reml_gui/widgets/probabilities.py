"""A bar for each of one sample's likeliest classes."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

_MOST_CLASSES = 10
_MOST_CLASSES_SPOKEN = 3  # By a screen reader.
# In pixels.
_WIDTH = 190
_PERCENTAGE_WIDTH = 66
_GAP = 4
_BAR_OPACITY = 90  # Of 255.
_Align = Qt.AlignmentFlag


class Probabilities(QWidget):
    """This shows a sample's true class, where known, over its classes' probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self.likeliest: list[tuple[str, float]] = []  # Classes and their probabilities.
        self.true_class: str | None = None
        self.setFixedWidth(_WIDTH)

    def show_sample(
        self,
        classes: Sequence[str],
        probabilities: np.ndarray,
        true_class: str | None = None,
    ) -> None:
        """Show one sample. `probabilities` has an entry for each of `classes`."""
        order = (-probabilities).argsort(kind="stable")[:_MOST_CLASSES]
        self.likeliest = [(classes[index], float(probabilities[index])) for index in order]
        self.true_class = true_class
        spoken = self.likeliest[:_MOST_CLASSES_SPOKEN]
        self.setAccessibleName("; ".join(f"{name} {100 * share:.0f} %" for name, share in spoken))
        self.update()

    def clear(self) -> None:
        """Show nothing."""
        self.show_sample((), np.zeros(0))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the true class, and as many bars as fit below it."""
        line_height = self.fontMetrics().height() + _GAP
        line = QRectF(_GAP / 2, _GAP, self.width() - _GAP, line_height - _GAP / 2)
        with QPainter(self) as painter:
            painter.setPen(self.palette().text().color())
            if self.true_class is not None:
                self._paint_name(painter, line, f"True class: {self.true_class}", line.width())
                line.translate(0, line_height)
            for name, probability in self.likeliest:
                if line.bottom() > self.height():
                    break
                self._paint_bar(painter, line, name, probability)
                line.translate(0, line_height)

    def _paint_bar(self, painter: QPainter, line: QRectF, name: str, probability: float) -> None:
        colour = self.palette().highlight().color()
        colour.setAlpha(_BAR_OPACITY)
        bar = QRectF(line.left(), line.top(), line.width() * probability, line.height())
        painter.fillRect(bar, colour)
        self._paint_name(painter, line, name, self.width() - _PERCENTAGE_WIDTH)
        percentage = f"{100 * probability:.1f} %"
        painter.drawText(line, _Align.AlignRight | _Align.AlignVCenter, percentage)

    def _paint_name(self, painter: QPainter, line: QRectF, name: str, width: float) -> None:
        """Paint a text at the left of a line, shortened in the middle to `width`."""
        text = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(width) - _GAP)
        painter.drawText(line.adjusted(_GAP, 0, 0, 0), _Align.AlignLeft | _Align.AlignVCenter, text)

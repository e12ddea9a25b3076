"""Loss and accuracy while a network trains. Painted by Qt, since it changes many times a second."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from classifiers.models.learned import Epoch

_TRAINING_COLOUR = QColor("#2b8fd6")
_VALIDATION_COLOUR = QColor("#e69f00")
_GAP = 8  # Pixels between the two plots.
_MARGIN = 3
_LINE_WIDTH = 1.5


class LiveCurves(QWidget):
    """This shows loss at the left and accuracy at the right, for training and validation."""

    def __init__(self) -> None:
        super().__init__()
        self.history: tuple[Epoch, ...] = ()
        self.setFixedHeight(90)
        self.setAccessibleName("Training curves")
        self.hide()

    def show_history(self, history: tuple[Epoch, ...]) -> None:
        """Show the curves of these epochs, or hide the widget if there are none."""
        self.history = history
        self.setVisible(bool(history))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.history:
            return
        last = self.history[-1]
        losses = np.array([(epoch.loss, epoch.validation_loss) for epoch in self.history])
        accuracies = np.array(
            [(epoch.accuracy, epoch.validation_accuracy) for epoch in self.history]
        )
        left = QRectF(0, 0, self.width() / 2 - _GAP, self.height())
        right = left.translated(self.width() / 2, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_plot(painter, left, f"Loss {last.validation_loss:.3f}", losses)
            accuracy_title = f"Accuracy {100 * last.validation_accuracy:.1f} %"
            self._paint_plot(painter, right, accuracy_title, accuracies)
            # The two plots share one legend, which runs under both.
            painter.setPen(_TRAINING_COLOUR)
            painter.drawText(left, Qt.AlignmentFlag.AlignBottom, "— training")
            painter.setPen(_VALIDATION_COLOUR)
            painter.drawText(right, Qt.AlignmentFlag.AlignBottom, "— validation")

    def _paint_plot(self, painter: QPainter, frame: QRectF, title: str, values: np.ndarray) -> None:
        """Paint a title and two curves. `values` is n_epochs × 2: training and validation."""
        painter.setPen(self.palette().text().color())
        painter.drawText(frame, Qt.AlignmentFlag.AlignTop, title)

        text_room = self.fontMetrics().height() + _MARGIN
        area = frame.adjusted(_MARGIN, text_room, -_MARGIN, -text_room)
        shares = (values - values.min()) / (np.ptp(values) or 1)  # From 0, the lowest, to 1.
        xs = np.linspace(area.left(), area.right(), len(values))
        curves = area.bottom() - shares.T * area.height()
        for colour, ys in zip((_TRAINING_COLOUR, _VALIDATION_COLOUR), curves, strict=True):
            points = [QPointF(x, y) for x, y in zip(xs, ys, strict=True)]
            painter.setPen(QPen(colour, _LINE_WIDTH))
            painter.drawPolyline(points)
            painter.drawEllipse(points[-1], _LINE_WIDTH, _LINE_WIDTH)

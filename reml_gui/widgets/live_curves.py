"""Loss and accuracy while a network trains. Painted by Qt, since it changes many times a second."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from classifiers.models.learned import Epoch

_COLOURS = ("#2b8fd6", "#e69f00")  # Training and validation.


class LiveCurves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.history: tuple[Epoch, ...] = ()
        self.setFixedHeight(90)
        self.setAccessibleName("Training curves")
        self.hide()

    def show_history(self, history: tuple[Epoch, ...]) -> None:
        self.history = history
        self.setVisible(bool(history))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.history:
            return
        last, line = self.history[-1], self.fontMetrics().height()
        plots = {
            f"Loss {last.validation_loss:.3f}": [(e.loss, e.validation_loss) for e in self.history],
            f"Accuracy {100 * last.validation_accuracy:.1f} %": [
                (e.accuracy, e.validation_accuracy) for e in self.history
            ],
        }
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, (title, pairs) in enumerate(plots.items()):
                whole = QRectF(number * self.width() / 2, 0, self.width() / 2 - 8, self.height())
                area, values = whole.adjusted(3, line + 3, -3, -line - 3), np.array(pairs).T
                heights = (values - values.min()) / (np.ptp(values) or 1)
                places = np.linspace(area.left(), area.right(), len(pairs))
                painter.setPen(self.palette().text().color())
                painter.drawText(whole, Qt.AlignmentFlag.AlignTop, title)
                painter.setPen(QColor(_COLOURS[number]))
                painter.drawText(
                    whole, Qt.AlignmentFlag.AlignBottom, ("— training", "— validation")[number]
                )
                for colour, curve in zip(
                    _COLOURS, area.bottom() - heights * area.height(), strict=True
                ):
                    points = [QPointF(x, y) for x, y in zip(places, curve, strict=True)]
                    painter.setPen(QPen(QColor(colour), 1.5))
                    painter.drawPolyline(points)
                    painter.drawEllipse(points[-1], 1.5, 1.5)

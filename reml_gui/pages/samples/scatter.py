"""Training samples on two of their values, or on two principal components."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QVBoxLayout, QWidget

from classifiers.reporting.figures.colours import COLOURS
from reml_gui.state.data import DataController
from reml_gui.widgets.controls import Choice, label, row
from reml_gui.workers import data_tasks
from reml_gui.workers.client import Client
from reml_gui.workers.tasks import Task

_COMPONENTS = ["Principal component 1", "Principal component 2"]
_MOST_OFFERED = 2000
_Align = Qt.AlignmentFlag


def class_colour(number: int) -> QColor:
    return QColor(COLOURS[number % len(COLOURS)])


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.points, self.classes, self.chosen = np.zeros((0, 2)), np.zeros(0, int), -1
        self.setAccessibleName("Scatter plot")
        self.setMinimumSize(150, 100)

    def paintEvent(self, event: QPaintEvent) -> None:
        known = np.isfinite(self.points).all(1)
        line = self.fontMetrics().height()
        area = QRectF(self.rect()).adjusted(54, 2, -2, -line - 2)
        with QPainter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawPolyline([area.topLeft(), area.bottomLeft(), area.bottomRight()])
            if not known.any():
                return
            points, classes = self.points[known], self.classes[known]
            low, high = points.min(0), points.max(0)
            below = QRectF(area.left(), area.bottom(), area.width(), line + 2)
            beside = QRectF(0, area.top(), area.left() - 4, area.height())
            for place, side, value in (
                (below, _Align.AlignLeft, low[0]),
                (below, _Align.AlignRight, high[0]),
                (beside, _Align.AlignRight | _Align.AlignBottom, low[1]),
                (beside, _Align.AlignRight | _Align.AlignTop, high[1]),
            ):
                painter.drawText(place, side, f"{value:.3g}")
            area.adjust(5, 4, -4, -5)
            shares = (points - low) / np.where(high > low, high - low, 1)
            places = shares * (area.width(), -area.height()) + (area.left(), area.bottom())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number in sorted(set(classes.tolist()), key=lambda c: c == self.chosen):
                colour = class_colour(number)
                colour.setAlphaF(0.85 if self.chosen in (-1, number) else 0.12)
                # Past the colours, a second shape tells classes apart.
                cap = (Qt.PenCapStyle.RoundCap, Qt.PenCapStyle.SquareCap)[
                    number // len(COLOURS) % 2
                ]
                painter.setPen(QPen(colour, 5 if len(places) < 800 else 3.5, c=cap))
                painter.drawPoints([QPointF(*xy) for xy in places[classes == number].tolist()])


class Scatter(QWidget):
    def __init__(self, data: DataController, client: Client) -> None:
        super().__init__()
        self._data, self._client = data, client
        self.across, self.up, self.plot = Choice("Across"), Choice("Up"), Plot()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.plot, 1)
        layout.addLayout(row(label("Across", "muted"), self.across, label("Up", "muted"), self.up))
        data.changed.connect(self._follow_data)
        for choice in (self.across, self.up):
            choice.activated.connect(self.refresh)

    def show_class(self, number: int) -> None:
        """The others fade. With −1, none does."""
        self.plot.chosen = number
        self.plot.update()

    def refresh(self) -> None:
        loaded, training = self._data.loaded, self._data.training
        self._client.drop("scatter")
        if loaded is None or training is None or self.isHidden():
            self._take((np.zeros((0, 2)), np.zeros(0, int)))
            return
        axes = [choice.currentIndex() - len(_COMPONENTS) for choice in (self.across, self.up)]
        self._client.submit(
            "scatter", Task(data_tasks.scatter, loaded.shared, training.rows, axes), done=self._take
        )

    def _follow_data(self) -> None:
        if (dataset := self._data.dataset) is None:
            return
        count = 0 if dataset.image_shape else min(dataset.X.shape[1], _MOST_OFFERED)
        names = [*_COMPONENTS, *map(dataset.column_name, range(count))]
        usual = names[2:] if count == 2 else names
        for choice, default in zip((self.across, self.up), usual, strict=False):
            same = [choice.itemText(n) for n in range(choice.count())] == names
            choice.offer(names, choice.currentText() if same else default)
        self.refresh()

    def _take(self, answer: tuple[np.ndarray, np.ndarray]) -> None:
        self.plot.points, self.plot.classes = answer
        self.plot.update()

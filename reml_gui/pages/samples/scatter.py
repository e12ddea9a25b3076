"""A scatter plot of the training samples, on two features or principal components."""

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
_MAX_FEATURES_OFFERED = 2000
_OPACITY = 0.85
_FADED_OPACITY = 0.12
_MANY_POINTS = 800  # From this many, the points are small.

# In screen pixels.
_POINT_SIZE = 5
_SMALL_POINT_SIZE = 3.5
_Y_LABEL_WIDTH = 50
_Y_LABEL_GAP = 4
_MARGIN = 2

_Align = Qt.AlignmentFlag


def class_colour(class_index: int) -> QColor:
    """Return a class's colour. If there are more classes than colours, the colours repeat."""
    return QColor(COLOURS[class_index % len(COLOURS)])


class Plot(QWidget):
    """The plot paints points in their classes' colours, and the range of each axis."""

    def __init__(self) -> None:
        super().__init__()
        self.points = np.zeros((0, 2))  # n_samples × 2, with NaN for a missing value.
        self.classes = np.zeros(0, int)  # The index of each point's class.
        self.chosen_class: int | None = None
        self.setAccessibleName("Scatter plot")
        self.setMinimumSize(150, 100)

    def paintEvent(self, event: QPaintEvent) -> None:
        is_complete = np.isfinite(self.points).all(axis=1)
        points = self.points[is_complete]
        left = _Y_LABEL_WIDTH + _Y_LABEL_GAP
        bottom = self.fontMetrics().height() + _MARGIN
        area = QRectF(self.rect()).adjusted(left, _MARGIN, -_MARGIN, -bottom)
        with QPainter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawPolyline([area.topLeft(), area.bottomLeft(), area.bottomRight()])
            if len(points) > 0:
                self._paint_ranges(painter, area, points)
                self._paint_points(painter, _to_screen(points, area), self.classes[is_complete])

    def _paint_ranges(self, painter: QPainter, area: QRectF, points: np.ndarray) -> None:
        """Write the least and the greatest value at the ends of each axis."""
        min_x, min_y = points.min(axis=0)
        max_x, max_y = points.max(axis=0)
        below = QRectF(area.left(), area.bottom(), area.width(), self.height() - area.bottom())
        beside = QRectF(0, area.top(), _Y_LABEL_WIDTH, area.height())
        painter.drawText(below, _Align.AlignLeft, f"{min_x:.3g}")
        painter.drawText(below, _Align.AlignRight, f"{max_x:.3g}")
        painter.drawText(beside, _Align.AlignRight | _Align.AlignBottom, f"{min_y:.3g}")
        painter.drawText(beside, _Align.AlignRight | _Align.AlignTop, f"{max_y:.3g}")

    def _paint_points(self, painter: QPainter, positions: np.ndarray, classes: np.ndarray) -> None:
        """Paint a point at each position, with the chosen class on top of the others."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        size = _POINT_SIZE if len(positions) < _MANY_POINTS else _SMALL_POINT_SIZE
        class_indices = np.unique(classes).tolist()
        chosen_last = sorted(class_indices, key=lambda index: index == self.chosen_class)
        for class_index in chosen_last:
            class_positions = positions[classes == class_index].tolist()
            painter.setPen(self._pen(class_index, size))
            painter.drawPoints([QPointF(x, y) for x, y in class_positions])

    def _pen(self, class_index: int, size: float) -> QPen:
        """Return the pen for a class's points, which is faint if another class is chosen."""
        colour = class_colour(class_index)
        is_faded = self.chosen_class is not None and self.chosen_class != class_index
        colour.setAlphaF(_FADED_OPACITY if is_faded else _OPACITY)
        pen = QPen(colour, size)
        # Each time that the colours run out, the shape changes, to tell the classes apart.
        is_round = (class_index // len(COLOURS)) % 2 == 0
        pen.setCapStyle(Qt.PenCapStyle.RoundCap if is_round else Qt.PenCapStyle.SquareCap)
        return pen


def _to_screen(points: np.ndarray, area: QRectF) -> np.ndarray:
    """Return the points (n_samples × 2) stretched over `area`, and clear of its axes."""
    inner = area.adjusted(_POINT_SIZE, _POINT_SIZE, -_POINT_SIZE, -_POINT_SIZE)
    low = points.min(axis=0)
    high = points.max(axis=0)
    ranges = np.where(high > low, high - low, 1)
    fractions = (points - low) / ranges
    x = inner.left() + fractions[:, 0] * inner.width()
    y = inner.bottom() - fractions[:, 1] * inner.height()
    return np.column_stack([x, y])


class Scatter(QWidget):
    """This is the plot with a choice for each axis. A worker computes the points."""

    def __init__(self, data: DataController, client: Client) -> None:
        super().__init__()
        self._data = data
        self._client = client
        self.across = Choice("Horizontal axis")
        self.up = Choice("Vertical axis")
        self.plot = Plot()
        choices = row()
        for choice in (self.across, self.up):
            choices.addWidget(label(choice.accessibleName(), "muted"))
            choices.addWidget(choice)
            choice.activated.connect(self.refresh)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.plot, stretch=1)
        layout.addLayout(choices)
        data.changed.connect(self._offer_axes)

    def show_class(self, class_index: int | None) -> None:
        """Fade all classes but this one. With None, no class fades."""
        self.plot.chosen_class = class_index
        self.plot.update()

    def refresh(self) -> None:
        """Ask for the points on the chosen axes, or clear the plot if it is hidden."""
        loaded = self._data.loaded
        training = self._data.training
        self._client.drop("scatter")
        if loaded is None or training is None or self.isHidden():
            self._show_points((np.zeros((0, 2)), np.zeros(0, int)))
            return
        # The components are −2 and −1, and the features count from 0.
        axes = [choice.currentIndex() - len(_COMPONENTS) for choice in (self.across, self.up)]
        task = Task(data_tasks.scatter, loaded.shared, training.rows, axes)
        self._client.submit("scatter", task, done=self._show_points)

    def _offer_axes(self) -> None:
        """Offer the components and a table's features. Two features are plotted as they are."""
        dataset = self._data.dataset
        if dataset is None:
            return
        n_offered = 0 if dataset.image_shape else min(dataset.X.shape[1], _MAX_FEATURES_OFFERED)
        features = [dataset.column_name(index) for index in range(n_offered)]
        names = [*_COMPONENTS, *features]
        defaults = features if len(features) == 2 else _COMPONENTS
        for choice, default in zip((self.across, self.up), defaults, strict=True):
            old_names = [choice.itemText(index) for index in range(choice.count())]
            choice.offer(names, choice.currentText() if names == old_names else default)
        self.refresh()

    def _show_points(self, points_and_classes: tuple[np.ndarray, np.ndarray]) -> None:
        self.plot.points, self.plot.classes = points_and_classes
        self.plot.update()

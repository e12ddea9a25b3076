"""The Explain tab, on whose scatter of features the point under the pointer shows its image."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from classifiers.core.result import Result
from classifiers.data.display import ImageSet
from classifiers.storage.study_state import Run
from reml_gui.pages.results.figure_page import FigureChoice, FigurePage
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import label
from reml_gui.widgets.sample_details import Preview

_DATA_NOT_OPEN = "Open the run's data to see this image."
# In screen pixels.
_REACH = 12  # How far from a point the pointer may be.
_GAP = 14  # Between a point and its card.
_WIDTH_RANGE = (140, 320)  # Of a card's content.
_WIDTH_SHARE = 0.36  # Of the figure's, so that the card fits beside a point in its middle.


class SampleCard(QFrame):
    """This card floats over a figure, with one sample's image, class and file name."""

    def __init__(self, figure: QWidget) -> None:
        super().__init__(figure)
        self.setObjectName("card")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._figure = figure
        self.preview = Preview()
        self.class_name = label(look="heading", wrap=True)
        self.file_name = label(look="muted", wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 6)
        layout.setSpacing(2)
        layout.addWidget(self.preview, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addWidget(self.class_name)
        layout.addWidget(self.file_name)
        self.hide()

    def show_sample(self, images: ImageSet | None, sample: int, class_name: str) -> None:
        """Fill the card with a row of the images, or say that they are not open."""
        self.preview.show_sample(images, sample)
        width = round(np.clip(_WIDTH_SHARE * self._figure.width(), *_WIDTH_RANGE))
        name = _DATA_NOT_OPEN
        if images:
            height = min(width * images.shape[0] / images.shape[1], self._figure.height() / 2)
            self.preview.setFixedSize(width, round(height))
            name = images.file_name(sample) or f"Sample {sample + 1}"
        for text_label, text in ((self.class_name, class_name), (self.file_name, name)):
            text_label.setFixedWidth(width)
            text_label.setText(_breakable(text))
        self.adjustSize()

    def show_beside(self, point: QPoint) -> None:
        """Appear inside the figure, on whichever side of a point has more room."""
        is_on_right = point.x() < self._figure.width() / 2
        x = point.x() + _GAP if is_on_right else point.x() - _GAP - self.width()
        y = min(point.y() - self.height() // 2, self._figure.height() - self.height())
        self.move(max(x, 0), max(y, 0))
        self.show()


def _breakable(name: str) -> str:
    """Return a name that may wrap after any letter, since a file's name may have no space."""
    return "\N{ZERO WIDTH SPACE}".join(name)


class ExplainPage(FigurePage):
    """This page adds to its figures a `card` for the point of the scatter under the pointer."""

    def __init__(self, controller: StudyController, figures: dict[str, FigureChoice]) -> None:
        super().__init__(controller, figures)
        self.card = SampleCard(self.view)
        self._images: ImageSet | None = None
        self.view.pointed_at.connect(self._point_at)
        self.view.left.connect(self.card.hide)
        self.shown_changed.connect(self.card.hide)

    def show_result(self, run: Run, result: Result) -> bool:
        """Offer the result's figures, and take its images from the open data if that is its own."""
        dataset = self._controller.data.dataset
        loaded = self._controller.data.loaded
        self._images = None
        if result.learned.scatter and dataset and loaded and dataset.digest == run.job.data.digest:
            self._images = ImageSet.of(dataset, loaded.pixel_range)
        return super().show_result(run, result)

    def _point_at(self, pointer: QPointF) -> None:
        """Show the card of the scatter's nearest point, or hide it if none is in reach."""
        result = self._result
        scatter = result.learned.scatter if result else None
        if not (result and scatter and self.name == "feature-scatter"):
            return
        plot = self.view.plot
        low, high = scatter.limits
        shares = (scatter.points - low) / (high - low)
        x = plot.left() + shares[:, 0] * plot.width()
        y = plot.bottom() - shares[:, 1] * plot.height()
        distances = np.hypot(x - pointer.x(), y - pointer.y())
        nearest = distances.argmin()
        if distances[nearest] > _REACH:
            self.card.hide()
            return
        class_name = result.classes[scatter.y_true[nearest]]
        self.card.show_sample(self._images, int(scatter.rows[nearest]), class_name)
        self.card.show_beside(QPoint(round(x[nearest]), round(y[nearest])))

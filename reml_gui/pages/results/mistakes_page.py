"""The Mistakes tab: the surest mistakes, one cell of the confusion matrix, or all the samples."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.data.display import ImageSet
from classifiers.utils.errors import counted
from classifiers.utils.formatting import percent
from reml_gui.pages.samples.gallery import Gallery
from reml_gui.state.data import DataController
from reml_gui.widgets.controls import Choice, label, row
from reml_gui.widgets.sample_details import SampleDetails
from reml_gui.widgets.table import Table

_MISTAKES = "Surest mistakes first"
_ALL = "All samples"
_MOST_FEATURES_SHOWN = 200


class MistakesPage(QWidget):
    """This page shows scored samples as images or as a table, and the picked one's classes."""

    def __init__(self, data: DataController) -> None:
        super().__init__()
        self._data = data
        self._result: Result | None = None
        self._cell: tuple[int, int] | None = None  # A true class and a predicted class.
        self._indices = np.arange(0)  # Of the samples shown, in the result's scores.
        self.selection = Choice("Samples shown")
        self.caption = label(look="muted")
        self.as_table = QCheckBox("As a table")
        self.gallery = Gallery(None)
        self.gallery.setAccessibleName("Samples")
        self.table = Table("Samples", 92, stretch_names=False)
        self.details = SampleDetails()
        self.probabilities = self.details.probabilities

        left = QVBoxLayout()
        left.addLayout(row(self.selection, self.caption, self.as_table))
        left.addWidget(self.gallery)
        left.addWidget(self.table)
        self.details.column.addWidget(self.gallery.size_control)
        layout = row()
        layout.addLayout(left, stretch=5)
        layout.addWidget(self.details, stretch=4)
        layout.setContentsMargins(0, 6, 0, 0)
        self.setLayout(layout)

        self.selection.activated.connect(self._refresh)
        self.as_table.toggled.connect(self._refresh)
        self.gallery.picked.connect(self._pick)
        self.table.selectionModel().currentRowChanged.connect(lambda index: self._pick(index.row()))

    def show_result(self, result: Result, cell: tuple[int, int] | None = None) -> None:
        """Show the samples of a `cell` of the confusion matrix or, for a new run, its mistakes."""
        if cell:
            self._cell = cell
            true_class, predicted = cell
            title = f"'{result.classes[true_class]}' predicted as '{result.classes[predicted]}'"
            self.selection.offer([_MISTAKES, _ALL, title], title)
        elif self._result is None or self._result.identity != result.identity:
            self._cell = None
            self.selection.offer([_MISTAKES, _ALL], _MISTAKES)
        self._result = result
        self._refresh()

    def _scored_data(self, result: Result) -> Dataset | None:
        """Return the data that the scores' rows refer to, or None if the run's data is not open."""
        dataset = self._data.dataset
        if dataset is None or dataset.digest != result.job.data.digest:
            return None
        return dataset.test if result.scores.in_test_set else dataset

    def _selected_indices(self, result: Result) -> np.ndarray:
        selection = self.selection.currentText()
        if selection == _ALL:
            return np.arange(len(result.y_true))
        return result.scores.most_confident(None if selection == _MISTAKES else self._cell)

    def _refresh(self) -> None:
        """Fill the table and the gallery with the selected samples, and show one of the two."""
        result = self._result
        if result is None:
            return
        self._indices = self._selected_indices(result)
        samples = self._scored_data(result)
        has_images = samples is not None and result.image_shape is not None
        self._fill_table(result, None if has_images else samples)
        self._fill_gallery(result, samples if has_images else None)

        show_gallery = has_images and not self.as_table.isChecked()
        self.as_table.setVisible(has_images)
        self.gallery.setVisible(show_gallery)
        self.gallery.size_control.setVisible(show_gallery)
        self.table.setVisible(not show_gallery)
        if len(self._indices) == 0 and self.selection.currentText() == _MISTAKES:
            self.caption.setText("No mistakes")
        else:
            self.caption.setText(counted(len(self._indices), f"{result.scores.part} sample"))
        self._pick(0)

    def _fill_table(self, result: Result, samples: Dataset | None) -> None:
        """Show each sample's prediction and, if `samples` is given, its features."""
        indices = self._indices
        dataset = self._data.dataset  # It has the names and categories, for its test set too.
        titles = [result.scores.id_column or "Sample", "Class", "Predicted", "Probability"]
        n_prediction_columns = len(titles)
        if samples and dataset:
            n_features = min(dataset.X.shape[1], _MOST_FEATURES_SHOWN)
            titles += [dataset.column_name(feature) for feature in range(n_features)]

        def cell_text(position: int, column: int) -> str:
            index = indices[position]
            if column < n_prediction_columns:
                return _prediction_cells(result, index)[column]
            assert samples and dataset
            feature = column - n_prediction_columns
            return dataset.as_text(samples.X[result.scores.rows[index], feature], feature)

        self.table.show_cells(titles, len(indices), cell_text)

    def _fill_gallery(self, result: Result, samples: Dataset | None) -> None:
        """Show the selected images, or none if `samples` is None."""
        if samples is None or self._data.loaded is None:
            self.gallery.clear()
            return
        self.gallery.show_samples(
            ImageSet.of(samples, self._data.loaded.pixel_range),
            result.scores.rows[self._indices],
            partial(_caption, result, self._indices),
            [list(result.classes), [_predicted_as(name) for name in result.classes]],
        )

    def _pick(self, position: int) -> None:
        """Show the image and the class probabilities of the sample at this position."""
        result = self._result
        if result is None or not 0 <= position < len(self._indices):
            self.details.clear()
            return
        index = self._indices[position]
        self.details.show_sample(
            result.classes,
            result.probabilities[index],
            self.gallery.sharp.images,
            int(result.scores.rows[index]),
            true_class=result.classes[result.y_true[index]],
        )


def _prediction_cells(result: Result, index: int) -> tuple[str, str, str, str]:
    """Return a scored sample's name, its class, its prediction and that one's probability."""
    scores = result.scores
    name = scores.origins[index] if scores.ids is None else scores.ids[index]
    predicted = scores.predicted[index]
    probability = percent(scores.probabilities[index, predicted])
    return str(name), result.classes[scores.y_true[index]], result.classes[predicted], probability


def _caption(result: Result, indices: np.ndarray, position: int) -> str:
    """Return the true class of the sample at a position and, if it differs, the predicted one."""
    true_class = result.classes[result.scores.y_true[indices[position]]]
    predicted = result.classes[result.scores.predicted[indices[position]]]
    return true_class if predicted == true_class else f"{true_class}\n{_predicted_as(predicted)}"


def _predicted_as(name: str) -> str:
    """Return a caption's line for a predicted class. No line break parts it from its arrow."""
    return f"→\u00a0{name}"

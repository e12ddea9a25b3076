"""The samples behind the numbers: the surest mistakes, one cell of the matrix, or all of them."""

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.utils.errors import counted
from classifiers.utils.formatting import percent
from reml_gui.pages.samples.gallery import Gallery
from reml_gui.state.data import DataController
from reml_gui.widgets.controls import Choice, label, row
from reml_gui.widgets.painting import as_image
from reml_gui.widgets.probabilities import Probabilities
from reml_gui.widgets.table import Table

_MISTAKES, _ALL = "Surest mistakes first", "All samples"


class MistakesPage(QWidget):
    def __init__(self, data: DataController) -> None:
        super().__init__()
        self._data, self.places = data, np.arange(0)
        self._result: Result | None = None
        self._cell: tuple[int, int] | None = None
        self.which, self.count, self.listed = (
            Choice("Samples shown"),
            label(look="muted"),
            QCheckBox("As a list"),
        )
        self.gallery, self.table = Gallery(None), Table("Samples", 92, stretch_names=False)
        self.gallery.setAccessibleName("Samples")
        self.probabilities, left = Probabilities(), QVBoxLayout()
        left.addLayout(row(self.which, self.count, self.listed))
        left.addWidget(self.gallery)
        left.addWidget(self.table)
        self.setLayout(layout := row(left, self.probabilities))
        layout.setContentsMargins(0, 6, 0, 0)
        self.which.activated.connect(self._refresh)
        self.listed.toggled.connect(self._refresh)
        self.gallery.picked.connect(self._pick)
        self.table.selectionModel().currentRowChanged.connect(lambda index: self._pick(index.row()))

    def show_result(self, result: Result, cell: tuple[int, int] | None = None) -> None:
        if cell or self._result is None or self._result.identity != result.identity:
            self._cell = cell
            names = (
                [f"'{result.classes[cell[0]]}' taken for '{result.classes[cell[1]]}'"]
                if cell
                else []
            )
            self.which.offer([_MISTAKES, _ALL, *names], [_MISTAKES, *names][-1])
        self._result = result
        self._refresh()

    def _samples(self) -> Dataset | None:
        """None if the run's data is not open."""
        data, result = self._data, self._result
        if result is None or data.dataset is None or data.dataset.digest != result.job.data.digest:
            return None
        return data.dataset.test if result.scores.in_test_set else data.dataset

    def _refresh(self) -> None:
        if (result := self._result) is None:
            return
        scores, names, samples, mode = (
            result.scores,
            result.classes,
            self._samples(),
            self.which.currentIndex(),
        )
        places = (
            np.arange(len(scores.y_true))
            if mode == 1
            else scores.most_confident(self._cell if mode else None)
        )
        self.places, whole, shape = places, self._data.dataset, result.image_shape
        shades = self._data.loaded.shades if self._data.loaded else (0, 1)

        def image(number: int) -> tuple[QImage, str, int]:
            assert samples and shape
            n = places[number]
            caption = names[scores.y_true[n]] + f"→{names[scores.predicted[n]]}" * bool(
                scores.y_true[n] != scores.predicted[n]
            )
            return as_image(samples.X[scores.rows[n]].reshape(shape), shades), caption, 0

        def cell(number: int, column: int) -> str:
            n = places[number]
            if column > 3 and samples and whole:
                return whole.as_text(samples.X[scores.rows[n], column - 4], column - 4)
            own = scores.predicted[n]
            return (
                str(scores.origins[n] if scores.ids is None else scores.ids[n]),
                names[scores.y_true[n]],
                names[own],
                percent(scores.probabilities[n, own]),
            )[column]

        has_images = bool(samples and shape)
        columns = (
            map(whole.column_name, range(min(whole.X.shape[1], 200)))
            if samples and whole and not shape
            else ()
        )
        self.table.show_cells(
            [scores.id_column or "Sample", "Class", "Predicted", "Probability", *columns],
            len(places),
            cell,
        )
        self.gallery.show_samples(len(places) * has_images, image)
        self.listed.setVisible(has_images)
        self.gallery.setVisible(has_images and not self.listed.isChecked())
        self.table.setVisible(not has_images or self.listed.isChecked())
        self.count.setText(counted(len(places), f"{scores.part} sample"))
        self._pick(0)

    def _pick(self, number: int) -> None:
        result, samples = self._result, self._samples()
        if result is None or not 0 <= number < len(self.places):
            self.probabilities.clear()
            return
        n, shape = self.places[number], result.image_shape
        image = samples.X[result.scores.rows[n]].reshape(shape) if samples and shape else None
        self.probabilities.show_sample(result.classes, result.probabilities[n], image)

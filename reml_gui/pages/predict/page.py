"""Try a model on new images, a table, or a sketch."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QPushButton, QVBoxLayout, QWidget

from classifiers.core.predictions import Predictions
from classifiers.evaluation.threshold import checked_threshold
from classifiers.storage.study import Run
from classifiers.utils.errors import Message
from reml_gui.pages.predict.sketch_pad import SketchPad
from reml_gui.state.problems import for_window
from reml_gui.state.study import Study
from reml_gui.widgets import dialogs
from reml_gui.widgets.controls import Button, label, row, scrolling
from reml_gui.widgets.probabilities import Probabilities
from reml_gui.widgets.table import Table
from reml_gui.workers import tasks

_HINT = "Open new samples to classify them. The run's own are under Samples."


class PredictPage(QWidget):
    chosen = Signal()

    def __init__(self, study: Study, export: QAction) -> None:
        super().__init__()
        self._study = study
        self.model: Run | str | None = None  # A run, or a saved model's path.
        self.report: Predictions | None = None
        self.file, self.folder, self.erase = map(QPushButton, ("File…", "Folder…", "Clear"))
        for button in (self.file, self.folder):
            button.setFixedWidth(67)
        self.pad, self.probabilities, self.table = (
            SketchPad(),
            Probabilities(),
            Table("Predictions", 84),
        )
        self.transpose, self._path = QCheckBox("Transpose"), ""
        self.transpose.clicked.connect(lambda on: self._classify(self._path, on))
        self.transpose.hide()
        self.message = label(look="muted", wrap=True)
        left, middle, side = QVBoxLayout(), QVBoxLayout(), QWidget()
        left.addLayout(row(self.file, self.folder))
        left.addWidget(self.transpose)
        left.addWidget(self.pad)
        left.addWidget(self.erase)
        left.addStretch()
        left.setContentsMargins(0, 0, 0, 0)
        side.setLayout(left)
        (area := scrolling(side)).setFixedWidth(158)
        self.save = Button(export, "Save…")
        middle.addLayout(top := row(self.message, self.save))
        top.setStretch(0, 1)
        middle.addWidget(self.table, 1)
        self.setLayout(layout := row(area, middle, self.probabilities))
        layout.setContentsMargins(0, 6, 0, 0)
        self.file.clicked.connect(
            lambda: dialogs.choose(self, "Open new samples", self._classify, "Any (*)")
        )
        self.folder.clicked.connect(
            lambda: dialogs.choose(self, "Open a folder of new samples", self._classify, None)
        )
        self.erase.clicked.connect(self._erase)
        self.pad.drawn.connect(self._classify_sketch)
        self.table.selectionModel().currentRowChanged.connect(lambda index: self._pick(index.row()))

    def use(self, model: Run | str, images: bool) -> None:
        same = getattr(model, "identity", model) == getattr(self.model, "identity", self.model)
        self.model = model
        for part in (self.pad, self.erase):
            part.setVisible(images)
        if not same:
            self._erase()
        elif self.report and self.report.threshold != self._at_threshold(self.report).threshold:
            self._show(self.report)

    def describe_file(self) -> None:
        """Open the saved model, and say what it takes."""

        def say(text: str) -> None:
            self._show(f"{Path(str(self.model)).name}: {text}")

        self._study.work.questions.submit(
            "try", tasks.describe_model, self.model, done=say, failed=self._show
        )

    def _classify(self, path: str, transpose: bool = False) -> None:
        self._path = path
        self.transpose.setChecked(transpose)
        study, model = self._study, self.model
        work: tuple[Any, ...] = (tasks.classify_by_file, model, path, transpose)
        message = "Classifying…"
        if isinstance(model, Run):
            lacking = study.history.store.lacks_final_model(model)
            shared = study.data_of(model, self._show) if lacking else None
            if lacking and shared is None:
                return
            work = (tasks.classify_by_run, model, study.history.store, shared, path, transpose)
            message = "Training once more, on all the folds…" if lacking else message
        self._show(message)
        study.work.questions.submit("try", *work, done=self._show, failed=self._show)

    def _classify_sketch(self) -> None:
        if isinstance(self.model, Run) and (strokes := self.pad.strokes()):
            self._study.work.questions.ask(
                "try",
                self.model,
                "classify_sketch",
                {"strokes": strokes},
                done=self._show,
                failed=self._show,
            )

    def _erase(self) -> None:
        self._study.work.questions.forget("try")
        self.pad.clear()
        self.transpose.setChecked(False)
        self._show(_HINT)

    def _show(self, answer: Predictions | Exception | str) -> None:
        found = self._at_threshold(answer) if isinstance(answer, Predictions) else None
        self.report = found
        self.save.setVisible(found is not None)
        on_their_side = found is not None and any(
            Message.of(text).option == "transpose" for text in found.notices
        )
        self.transpose.setVisible(on_their_side or self.transpose.isChecked())
        if found is None:
            failed = isinstance(answer, Exception)
            self.message.setText(f"Nothing was classified. {answer}" if failed else str(answer))
            self.table.show_rows((), [])
        else:
            self._study.data.files_read.update(found.files)
            name = f"{Path(self.model).name}: " if isinstance(self.model, str) else ""
            text = "\n".join([name + found.headline(), *map(for_window, found.notices)])
            self.message.setText(text)
            self.table.show_cells(found.titles(), len(found.origins), lambda n, c: found.row(n)[c])
        self._pick(0)
        self.chosen.emit()

    def _at_threshold(self, predictions: Predictions) -> Predictions:
        """Return them under the threshold that the run has now."""
        if not isinstance(self.model, Run):
            return predictions
        job = self.model.job
        rule = checked_threshold(predictions.classes, job.positive, job.threshold)
        return replace(predictions, threshold=rule)

    def _pick(self, number: int) -> None:
        if (found := self.report) is None or number < 0:
            self.probabilities.clear()
            return
        image = (
            found.images[number]
            if found.images is not None and number < len(found.images)
            else None
        )
        self.probabilities.show_sample(found.classes, found.probabilities[number], image)

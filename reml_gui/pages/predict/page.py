"""Try a model on new images, a table, or a sketch."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QPushButton, QVBoxLayout, QWidget

from classifiers.core.predictions import Predictions
from classifiers.evaluation.threshold import checked_threshold
from classifiers.storage.study_state import Run
from classifiers.utils.errors import InputError, Message
from reml_gui.pages.predict.sketch_pad import SketchPad
from reml_gui.state.controller import StudyController
from reml_gui.state.problems import error_text, for_window
from reml_gui.widgets import dialogs
from reml_gui.widgets.controls import Button, label, row, scrolling
from reml_gui.widgets.probabilities import Probabilities
from reml_gui.widgets.table import Table
from reml_gui.workers import model_tasks
from reml_gui.workers.tasks import Task

_HINT = "Open new samples to classify them. The run's own are under Samples."


class PredictPage(QWidget):
    chosen = Signal()

    def __init__(self, controller: StudyController, export: QAction) -> None:
        super().__init__()
        self._controller = controller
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

        task = Task(model_tasks.describe_model, str(self.model))
        self._controller.questions.submit("try", task, done=say, failed=self._show)

    def _classify(self, path: str, transpose: bool = False) -> None:
        self._path = path
        self.transpose.setChecked(transpose)
        message = "Classifying…"
        if isinstance(self.model, Run):
            must_refit = self._controller.study.must_refit(self.model)
            stored = self._stored(self.model, with_data=must_refit)
            if stored is None:
                return
            task = Task(model_tasks.classify_by_run, stored, path, transpose)
            if must_refit:
                message = "Training once more, on all the folds…"
        else:
            task = Task(model_tasks.classify_by_file, str(self.model), path, transpose)
        self._show(message)
        self._submit(task)

    def _classify_sketch(self) -> None:
        strokes = self.pad.strokes()
        if not strokes or not isinstance(self.model, Run):
            return
        if stored := self._stored(self.model, with_data=True):
            self._submit(Task(model_tasks.classify_sketch, stored, strokes))

    def _stored(self, run: Run, with_data: bool) -> model_tasks.StoredRun | None:
        """Return the run as a worker takes it, or else show that its data is not open."""
        try:
            return self._controller.questions.stored(run, with_data=with_data)
        except InputError as error:
            self._show(error)
            return None

    def _submit(self, task: Task[Predictions]) -> None:
        self._controller.questions.submit("try", task, done=self._show, failed=self._show)

    def _erase(self) -> None:
        self._controller.questions.forget("try")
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
            if isinstance(answer, Exception):
                answer = f"Nothing was classified. {error_text(answer)}"
            self.message.setText(str(answer))
            self.table.show_rows((), [])
        else:
            self._controller.study.data.files_read.update(found.files)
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

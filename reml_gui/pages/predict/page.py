"""The Predict tab: apply a model to new images, a table, or a sketch."""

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
from reml_gui.widgets.controls import Button, label, row, scrolling, show_text, tip
from reml_gui.widgets.sample_details import SampleDetails
from reml_gui.widgets.table import Table
from reml_gui.workers import model_tasks
from reml_gui.workers.tasks import Task

_HINT = "Open a file or folder of new samples to predict their classes."
_QUESTION_KEY = "predict"


class PredictPage(QWidget):
    """This page has the sources of new samples, their predictions, and one's probabilities."""

    shown_changed = Signal()

    def __init__(self, controller: StudyController, export: QAction) -> None:
        super().__init__()
        self._controller = controller
        self._path = ""  # Of the samples last opened.
        self.model: Run | str | None = None  # A run, or a saved model's path.
        self.report: Predictions | None = None
        self.file = QPushButton("File…")
        self.folder = QPushButton("Folder…")
        self.transpose = QCheckBox("Transpose")
        self.transpose.setToolTip(tip("Swap each image's rows and columns."))
        self.transpose.hide()
        self.pad = SketchPad()
        self.erase = QPushButton("Clear")
        self.message = label(look="muted", wrap=True)
        self.problem = label(look="problem", wrap=True)
        self.problem.hide()
        self.save = Button(export, "Save…")
        self.table = Table("Predictions", 84)
        self.details = SampleDetails()
        self._lay_out()

        self.file.clicked.connect(self._choose_file)
        self.folder.clicked.connect(self._choose_folder)
        self.transpose.clicked.connect(lambda on: self._predict_path(self._path, transpose=on))
        self.erase.clicked.connect(self._clear)
        self.pad.drawn.connect(self._predict_sketch)
        self.table.selectionModel().currentRowChanged.connect(lambda index: self._pick(index.row()))

    def _lay_out(self) -> None:
        """Put the sources at the left, the table in the middle and the bars at the right."""
        for button in (self.file, self.folder):
            button.setFixedWidth(67)
        sources = QWidget()
        left = QVBoxLayout(sources)
        left.setContentsMargins(0, 0, 0, 0)
        left.addLayout(row(self.file, self.folder))
        for widget in (self.transpose, self.pad, self.erase):
            left.addWidget(widget)
        left.addStretch()
        sidebar = scrolling(sources)
        sidebar.setFixedWidth(158)

        message_row = row(self.message, self.save)
        message_row.setStretchFactor(self.message, 1)
        middle = QVBoxLayout()
        middle.addWidget(self.problem)
        middle.addLayout(message_row)
        middle.addWidget(self.table, stretch=1)

        layout = row(sidebar)
        layout.addLayout(middle, stretch=4)
        layout.addWidget(self.details, stretch=3)
        layout.setContentsMargins(0, 6, 0, 0)
        self.setLayout(layout)

    @property
    def uses_saved_model(self) -> bool:
        """Return whether the model comes from a file, and not from one of the study's runs."""
        return isinstance(self.model, str)

    def use(self, model: Run | str, *, can_sketch: bool) -> None:
        """Predict with this run or saved model from now on. Another model's predictions go."""
        is_same_model = _identity(model) == _identity(self.model)
        self.model = model
        self.pad.setVisible(can_sketch)
        self.erase.setVisible(can_sketch)
        if not is_same_model:
            self._clear()
        elif self.report and self.report.threshold != self._at_threshold(self.report).threshold:
            self._show_predictions(self.report)

    def describe_file(self) -> None:
        """Open the saved model, and say what it takes."""

        def show_description(text: str) -> None:
            self._show_message(f"{Path(str(self.model)).name}: {text}")

        task = Task(model_tasks.describe_model, str(self.model))
        self._controller.questions.submit(
            _QUESTION_KEY, task, done=show_description, failed=self._show_error
        )

    def _choose_file(self) -> None:
        dialogs.choose(self, "Open new samples", self._predict_path, "Any (*)")

    def _choose_folder(self) -> None:
        dialogs.choose(self, "Open a folder of new samples", self._predict_path, None)

    def _predict_path(self, path: str, *, transpose: bool = False) -> None:
        """Have a worker predict the classes of the samples in a file or folder."""
        self._path = path
        self.transpose.setChecked(transpose)
        message = "Predicting…"
        if isinstance(self.model, Run):
            must_refit = self._controller.study.must_refit(self.model)
            stored = self._stored(self.model, with_data=must_refit)
            if stored is None:
                return
            task = Task(model_tasks.classify_by_run, stored, path, transpose)
            if must_refit:
                message = "Training one model on the samples of all the folds…"
        else:
            task = Task(model_tasks.classify_by_file, str(self.model), path, transpose)
        self._show_message(message)
        self._submit(task)

    def _predict_sketch(self) -> None:
        """Have a worker predict the sketch's class, for which the run's data must be open."""
        strokes = self.pad.strokes()
        if not strokes or not isinstance(self.model, Run):
            return
        stored = self._stored(self.model, with_data=True)
        if stored is not None:
            self._submit(Task(model_tasks.classify_sketch, stored, strokes))

    def _stored(self, run: Run, *, with_data: bool) -> model_tasks.StoredRun | None:
        """Return the run as a worker takes it, or else show that its data is not open."""
        try:
            return self._controller.questions.stored(run, with_data=with_data)
        except InputError as error:
            self._show_error(error)
            return None

    def _submit(self, task: Task[Predictions]) -> None:
        self._controller.questions.submit(
            _QUESTION_KEY, task, done=self._show_predictions, failed=self._show_error
        )

    def _clear(self) -> None:
        self._controller.questions.forget(_QUESTION_KEY)
        self.pad.clear()
        self.transpose.setChecked(False)
        self._show_message(_HINT)

    def _show_message(self, text: str) -> None:
        self._show(None, message=text)

    def _show_error(self, error: Exception) -> None:
        self._show(None, problem=f"Nothing was predicted. {error_text(error)}")

    def _show_predictions(self, predictions: Predictions) -> None:
        """Show the predictions, and note their files so that no export replaces one."""
        predictions = self._at_threshold(predictions)
        self._controller.study.data.files_read.update(predictions.files)
        prefix = f"{Path(str(self.model)).name}: " if self.uses_saved_model else ""
        lines = [prefix + predictions.headline(), *map(for_window, predictions.notices)]
        self._show(predictions, message="\n".join(lines))

    def _show(self, predictions: Predictions | None, message: str = "", problem: str = "") -> None:
        """Replace all that the page shows: its predictions, its message and its error."""
        self.report = predictions
        show_text(self.message, message)
        show_text(self.problem, problem)
        self.save.setVisible(predictions is not None)
        notices = predictions.notices if predictions is not None else ()
        looks_transposed = any(Message.of(notice).option == "transpose" for notice in notices)
        self.transpose.setVisible(looks_transposed or self.transpose.isChecked())
        if predictions is None:
            self.table.show_rows((), [])
        else:
            self.table.show_cells(
                predictions.titles(),
                len(predictions.origins),
                lambda index, column: predictions.row(index)[column],
            )
        self._pick(0)
        self.shown_changed.emit()

    def _at_threshold(self, predictions: Predictions) -> Predictions:
        """Return the predictions under the threshold that the run has now."""
        if not isinstance(self.model, Run):
            return predictions
        job = self.model.job
        rule = checked_threshold(predictions.classes, job.positive, job.threshold)
        return replace(predictions, threshold=rule)

    def _pick(self, index: int) -> None:
        """Show one sample's class probabilities, and its image if that was kept or can be read."""
        predictions = self.report
        if predictions is None or index < 0:
            self.details.clear()
            return
        images = predictions.image_set
        if images is not None and not images.has(index):
            images = None
        self.details.show_sample(
            predictions.classes, predictions.probabilities[index], images, index
        )


def _identity(model: Run | str | None) -> str | None:
    """Return what tells one model from another, even after its run is renamed or edited."""
    return model.identity if isinstance(model, Run) else model

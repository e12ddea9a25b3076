"""The window's side of the open study: its workers, and the signals that widgets follow."""

import shutil
from dataclasses import replace
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from classifiers.core.estimate import Estimate
from classifiers.io.source import DataSource
from classifiers.storage.run_store import Store
from classifiers.storage.study_state import Run, StudyState
from classifiers.study.settings import read_forms
from classifiers.study.study import Study
from classifiers.utils import computed
from classifiers.utils.errors import InputError
from classifiers.utils.writing import require_not_an_input
from reml_gui.state.data import DataController
from reml_gui.state.document import Document
from reml_gui.state.execution_settings import ExecutionSettings
from reml_gui.state.problems import Problems
from reml_gui.state.questions import Questions
from reml_gui.state.recovery import Recovery
from reml_gui.state.region_finding import Finding
from reml_gui.state.regions import Regions
from reml_gui.state.work import Work
from reml_gui.workers import scratch, training_tasks
from reml_gui.workers.client import Client
from reml_gui.workers.tasks import Task


class StudyController(QObject):
    """The controller connects a `Study` to Qt and to two workers. The rules are all the study's.

    Widgets read `study`, and change its settings and history directly. Whatever takes a worker or
    the disk goes through `data`, `regions`, `finding`, `work`, `questions` or `document`.
    """

    settings_changed = Signal()  # Also another classifier, and the arrival of the forms.
    planned = Signal()  # The estimate.
    history_changed = Signal()
    runs_changed = Signal()  # The history, or which runs are on the open data and split.

    def __init__(self) -> None:
        super().__init__()
        self._scratch = scratch.new_folder()
        recovery = Recovery.new()
        self.study = study = Study(Store(recovery.runs))
        self.estimate: Estimate | None = None
        self.execution = ExecutionSettings.remembered()
        # Two processes, so that reading and drawing go on during training and survive Stop.
        self.assistant = Client(self._scratch)
        self.trainer = Client(self._scratch, training_tasks.TRAINER_IMPORTS)

        self.problems = Problems()
        self.data = DataController(study.data, self.assistant, self._scratch, self.problems)
        self.regions = Regions(self.problems, study.drawings)
        self.finding = Finding(study, self.assistant, self.data, self.regions, self.problems)
        self.questions = Questions(study, self.data, self.trainer, lambda: self.execution)
        self.work = Work(study, self.data, self.questions, self.problems)
        self.document = Document(study, recovery, self.problems, self._restore)
        self._connect()
        self._ask_for_forms()
        self.assistant.submit("sweep", Task(scratch.remove_abandoned))

    def close(self) -> None:
        """End the workers, and remove the window's own files."""
        self.trainer.close()
        self.assistant.close()
        self.document.close()
        self.data.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def open(self, source: DataSource) -> None:
        """Start to read data into the study."""
        self.data.open(source)

    def choose_model(self, name: str) -> None:
        """Choose a classifier, whose latest run then comes into sight."""
        self.study.settings.choose_model(name)
        self.runs_changed.emit()

    def choose_execution(self, execution: ExecutionSettings) -> None:
        """Have training run on another device or cluster, in later windows too."""
        self.execution = execution
        execution.remember()
        self._plan()

    def clear_feature_cache(self) -> None:
        """Delete the cached features, which the estimate must then count again."""
        try:
            computed.clear()
        except InputError as error:
            self.problems.report("train", error)
        self._plan()

    def restore_run(self, run: Run) -> None:
        """Bring back a run's settings, and read its data if that is not open."""
        self.study.restore_run(run)
        self._follow_restoring()

    def require_not_an_input(self, path: str | Path, is_study: bool = False) -> None:
        """Raise InputError if an output would replace data that was read, or else the study."""
        study_file = [] if is_study or self.document.path is None else [self.document.path]
        require_not_an_input(path, chain(study_file, self.study.input_files()))

    def _connect(self) -> None:
        """Have each part follow the changes of the others."""
        self.study.settings.on_change = self._follow_settings
        self.study.history.on_change = self.history_changed.emit
        self.history_changed.connect(self.runs_changed)
        self.data.changed.connect(self._follow_data)
        self.regions.changed.connect(self._plan)
        for signal in (self.work.changed, self.history_changed):
            signal.connect(self._tidy_soon)
        for signal in (self.settings_changed, self.regions.changed, self.runs_changed):
            signal.connect(self.document.follow_study)
        self.work.run_added.connect(self.document.record)
        self.work.weights_settled.connect(self._follow_settings)
        self.work.ended.connect(self._renew_estimate)
        self.work.stopped.connect(self._renew_estimate)

    def _restore(self, state: StudyState, store: Store) -> None:
        self.work.abandon()
        self.study.restore(state, store)
        self._follow_restoring()

    def _follow_restoring(self) -> None:
        """Bring the data, the regions and the widgets into line with a restored study or run."""
        if self.study.data.dataset is None:
            self.data.open_restored()
        self.regions.adopt(self.study.data.path, self.study.drawing)
        self._follow_settings()
        self.runs_changed.emit()

    def _follow_data(self) -> None:
        self.study.suit_model_to_data()
        self._tidy()
        self._follow_settings()
        self.runs_changed.emit()

    def _follow_settings(self) -> None:
        layout = self.study.layout
        self.regions.follow(self.study.data.path, layout.shape, layout.default_specs)
        self.settings_changed.emit()
        self._plan()

    def _tidy_soon(self) -> None:
        # Not at once: a run that has just ended is not in the history yet.
        if not self.work.busy:
            QTimer.singleShot(0, self, self._tidy)

    def _tidy(self) -> None:
        if not self.work.busy:
            self.data.remove_old_copies()
            self.document.sweep()

    def _ask_for_forms(self) -> None:
        """Have the training process read the forms, which means importing every classifier."""
        self.trainer.submit(
            "forms",
            Task(read_forms),
            done=self.study.settings.take_forms,
            failed=lambda error: self.problems.report("train", error),
        )

    def _plan(self) -> None:
        """Have the job checked, and its time and memory estimated, before Train is pressed."""
        self.trainer.drop("plan")
        has_forms = bool(self.study.settings.forms.classifiers)
        if not has_forms and not self.trainer.waiting_for("forms"):
            self._ask_for_forms()
        if self.data.loaded is None or self.data.training is None or not has_forms:
            self._take_plan(None)
            return
        try:
            job = self.study.job()
        except InputError as error:
            self._take_plan(error)
            return
        if job.features == "auto" and self.work.does_without_weights:
            job = replace(job, features="pixels")
        task = Task(training_tasks.plan, job, self.data.loaded.shared)
        task = self.execution.applied_to(task, use_cluster=False)
        self.trainer.submit("plan", task, done=self._take_plan, failed=self._take_plan)

    def _renew_estimate(self) -> None:
        """Estimate again if the work that has just ended may have cached some of the features."""
        if self.estimate is not None and self.estimate.feature_seconds:
            self.estimate = None
            self.planned.emit()
            self._plan()

    def _take_plan(self, answer: Estimate | Exception | None) -> None:
        """Show the estimate, or else what is wrong with the job. With None, neither is known."""
        self.estimate = answer if isinstance(answer, Estimate) else None
        if isinstance(answer, InputError):
            self.problems.report("parameters", answer)
        else:
            self.problems.clear("parameters")
        self.planned.emit()

"""The long work of the training process: one task at a time, whose progress shows and Stop ends."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from PySide6.QtCore import QObject, Signal

from classifiers.models.learned import Epoch
from classifiers.study.on_disk import DataChanged
from classifiers.utils.errors import InputError
from reml_gui.state.data import DataController
from reml_gui.state.problems import Problems
from reml_gui.state.questions import Questions
from reml_gui.workers import training_tasks
from reml_gui.workers.client import OnFailure
from reml_gui.workers.tasks import Task, Value

_OUTDATED = "Not trained: the data has changed. See Load Data."


@dataclass
class Training:
    """This is how far the task that is under way has come."""

    model: str
    started: float = field(default_factory=monotonic)
    stage: str = "Starting"
    done: float = 0.0
    history: tuple[Epoch, ...] = ()  # The training curves so far.
    after_stop: Callable[[], None] | None = None


class LongWork(QObject):
    """This starts, follows and stops one long task at a time. `Work` says which there are."""

    changed = Signal()
    ended = Signal()
    stopped = Signal()

    def __init__(self, data: DataController, questions: Questions, problems: Problems) -> None:
        super().__init__()
        self._data = data
        self._questions = questions
        self._problems = problems
        self.training: Training | None = None
        self.outcome = ""  # How the last task ended.
        questions.changed.connect(self.changed)
        data.changed.connect(self._forget_refusal)

    @property
    def busy(self) -> bool:
        """Return whether the training process has anything to do that Stop would end."""
        return bool(self.training or self._questions.open)

    def obstacle(self) -> str:
        """Return why training cannot start, or "" if it can."""
        if self.training:
            return "Training is under way."
        if self._data.progress is not None:
            return "The data is being read."
        if self._data.loaded is None:
            return "Open data first."
        return "Mend what Load Data reports first." if self._problems["split"] else ""

    def stop(self) -> None:
        """End the task and all questions at once. A search goes on to train its best so far."""
        self._questions.stop()
        training = self.training
        if training is None:
            return
        self._questions.trainer.cancel("train")
        self._end(f"Stopped after {monotonic() - training.started:.1f} s.")
        if training.after_stop:
            training.after_stop()
        self.stopped.emit()

    def abandon(self) -> None:
        """Stop, and keep nothing of the task."""
        if self.training:
            self.training.after_stop = None
        self.stop()

    def _start(
        self,
        training: Training,
        task: Task[Value],
        *,
        done: Callable[[Value], object],
        failed: OnFailure | None = None,
        interim: Callable[[object], None] | None = None,
        use_cluster: bool = True,
    ) -> None:
        """Send a task to the training process, in place of any open questions."""

        def finish(answer: Value) -> None:
            self._problems.clear("parameters")
            self._end(f"Done in {monotonic() - training.started:.1f} s.")
            done(answer)
            self.ended.emit()

        self._questions.stop()
        self._problems.clear("train", "results")
        self.training = training
        self._questions.trainer.submit(
            "train",
            self._questions.execution().applied_to(task, use_cluster=use_cluster),
            done=finish,
            failed=failed or self._fail,
            progress=self._advance,
            interim=interim or self._take_curves,
        )
        self.changed.emit()

    def _if_data_unchanged(self, task: Task[Value]) -> Task[Value]:
        """Return the task, to be refused if the data has changed and the user does not know."""
        if self._data.loaded is None or self._data.is_outdated:
            return task
        return Task(training_tasks.if_unchanged, self._data.loaded.on_disk, task)

    def _advance(self, stage: str, done: float) -> None:
        assert self.training
        self.training.stage = stage
        self.training.done = max(done, self.training.done)
        self.changed.emit()

    def _take_curves(self, interim: object) -> None:
        if self.training and isinstance(interim, tuple):
            self.training.history = interim
            self.changed.emit()

    def _fail(self, error: Exception) -> None:
        """End the task, and report the error in the panel where the user can mend it."""
        if isinstance(error, DataChanged):
            self._data.report_outdated(error)
            self._end(_OUTDATED)
        elif isinstance(error, InputError) and error.topic == "parameters":
            self._problems.report("parameters", error)
            self._end("")
        else:
            self._problems.report("train", error)
            self._end("Not done.")

    def _forget_refusal(self) -> None:
        if self.outcome == _OUTDATED and not self._data.is_outdated:
            self._end("")

    def _end(self, outcome: str) -> None:
        self.training = None
        self.outcome = outcome
        self.changed.emit()

"""Shorter work of the training process, which waits for training and gives way to new training."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from classifiers.features.weights import NoWeights
from classifiers.storage.study_state import Run
from classifiers.study.study import Study
from classifiers.utils.errors import InputError
from classifiers.utils.progress import Listener
from reml_gui.state.data import DataController
from reml_gui.state.execution_settings import ExecutionSettings
from reml_gui.state.weights import WeightsRequest
from reml_gui.workers import model_tasks
from reml_gui.workers.client import Client, OnFailure
from reml_gui.workers.model_tasks import StoredRun
from reml_gui.workers.tasks import Question, Task, Value


class Questions(QObject):
    """This sends the training process short tasks, each under a key, and knows which are open."""

    changed = Signal()
    weights_wanted = Signal(object)  # A `WeightsRequest`.

    def __init__(
        self,
        study: Study,
        data: DataController,
        trainer: Client,
        execution: Callable[[], ExecutionSettings],
    ) -> None:
        super().__init__()
        self._study = study
        self._data = data
        self.trainer = trainer
        self.execution = execution
        self.open: dict[str, OnFailure] = {}  # By key, what to tell if the question is stopped.
        self._awaiting_weights: dict[str, Callable[[], None]] = {}  # By key, what asks again.

    def stored(self, run: Run, *, with_data: bool = True) -> StoredRun:
        """Return a run as a worker takes it. Raise InputError if wanted data is not open."""
        shared = self._data.shared_for(run.job) if with_data else None
        return StoredRun(run, self._study.history.store, shared)

    def ask(
        self,
        key: str,
        run: Run,
        question: Question[Value],
        *,
        done: Callable[[Value], object],
        failed: OnFailure,
        progress: Listener | None = None,
        use_cluster: bool = False,
    ) -> None:
        """Put a question to a run's model. It fails at once if the run's data is not open."""
        try:
            task = Task(model_tasks.answer, question, self.stored(run))
        except InputError as error:
            failed(error)
            return
        self._send(key, task, done=done, failed=failed, progress=progress, use_cluster=use_cluster)

    def submit(
        self,
        key: str,
        task: Task[Value],
        *,
        done: Callable[[Value], object],
        failed: OnFailure,
        progress: Listener | None = None,
        use_cluster: bool = False,
    ) -> None:
        """Send a task that the user asked for. If it lacks the weights, offer to get them."""

        def send() -> None:
            self._send(
                key, task, done=done, failed=fail, progress=progress, use_cluster=use_cluster
            )

        def fail(error: Exception) -> None:
            failed(error)
            if isinstance(error, NoWeights):
                self._awaiting_weights[key] = send
                self.weights_wanted.emit(WeightsRequest(partial(self._ask_again, key)))

        self._awaiting_weights.pop(key, None)
        send()

    def _ask_again(self, key: str) -> None:
        """Send the task that lacked the weights, unless it has been forgotten or replaced since."""
        if send := self._awaiting_weights.pop(key, None):
            send()

    def _send(
        self,
        key: str,
        task: Task[Value],
        *,
        done: Callable[[Value], object],
        failed: OnFailure,
        progress: Listener | None,
        use_cluster: bool,
    ) -> None:
        """Send a task, in place of any open one with this key."""

        def finish(answer: Value) -> None:
            self._close(key)
            done(answer)

        def fail(error: Exception) -> None:
            self._close(key)
            failed(error)

        self.open[key] = failed
        task = self.execution().applied_to(task, use_cluster=use_cluster)
        self.trainer.submit(key, task, done=finish, failed=fail, progress=progress)
        self.changed.emit()

    def forget(self, key: str) -> None:
        """Ignore the answer to a question, if it is open."""
        self._awaiting_weights.pop(key, None)
        if key in self.open:
            self.trainer.drop(key)
            self._close(key)

    def stop(self) -> None:
        """End all open questions, and tell each one's asker so."""
        stopped = self.open
        self.open = {}
        for key, failed in stopped.items():
            self.trainer.cancel(key)
            failed(InputError("Stopped. Choose it again to start anew."))
        self.changed.emit()

    def _close(self, key: str) -> None:
        self.open.pop(key, None)
        self.changed.emit()

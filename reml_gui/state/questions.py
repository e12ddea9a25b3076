"""Shorter work of the training process, which waits for training and gives way to new training."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from classifiers.storage.study import Run
from classifiers.utils.errors import InputError
from reml_gui.workers import tasks

if TYPE_CHECKING:
    from reml_gui.state.study import Study


class Questions(QObject):
    changed = Signal()

    def __init__(self, study: "Study") -> None:
        super().__init__()
        self._study = study
        self.open: dict[str, Callable[[Exception], None]] = {}  # What to tell if each is stopped.

    def ask(
        self, key: str, run: Run, question: str, options: dict[str, Any], **answers: Any
    ) -> None:
        """Put a question to a run's model. `answers` are as `Client.submit` takes them."""
        if shared := self._study.data_of(run, answers["failed"]):
            work = tasks.ask, question, run, self._study.history.store, shared, options
            self.submit(key, *work, spread=question == "cross_validated", **answers)

    def submit(
        self,
        key: str,
        *work: Any,
        done: Any,
        failed: Any,
        progress: Any = None,
        spread: bool = False,
    ) -> None:
        def answer(receiver: Callable[[Any], None], value: Any) -> None:
            self.open.pop(key, None)
            self.changed.emit()
            receiver(value)

        self.open[key], execution = failed, self._study.execution
        answers: dict[str, Any] = {"done": partial(answer, done), "failed": partial(answer, failed)}
        work = tasks.at, execution if spread else execution.here, *work
        self._study.trainer.submit(key, *work, progress=progress, **answers)
        self.changed.emit()

    def forget(self, key: str) -> None:
        """Its answer is no longer wanted."""
        if self.open.pop(key, None):
            self._study.trainer.drop(key)
            self.changed.emit()

    def stop(self) -> None:
        questions, self.open = self.open, {}
        for key, failed in questions.items():
            self._study.trainer.cancel(key)
            failed(InputError("Stopped. Choose it again to start anew."))
        self.changed.emit()

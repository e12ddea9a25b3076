"""What is wrong at the moment, by the part of the window that it concerns."""

from traceback import format_exception

from PySide6.QtCore import QObject, Signal

from classifiers.errors import InputError
from classifiers.experiment.worker import WorkerFailure


class Problems(QObject):
    changed = Signal()
    faulted = Signal(str)  # The details of an error that nobody foresaw.

    def __init__(self) -> None:
        super().__init__()
        self._messages: dict[str, str] = {}

    def __getitem__(self, topic: str) -> str:
        return self._messages.get(topic, "")

    def report(self, topic: str, error: Exception) -> None:
        foreseen = isinstance(error, InputError | WorkerFailure)
        if details := getattr(
            error, "details", "" if foreseen else "".join(format_exception(error))
        ):
            self.faulted.emit(details)
        self._messages[topic] = str(error)
        self.changed.emit()

    def clear(self, *topics: str) -> None:
        if any([self._messages.pop(topic, None) for topic in topics]):  # noqa: C419
            self.changed.emit()

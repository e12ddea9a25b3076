"""What is wrong at the moment, by the part of the window that it concerns."""

import re
from traceback import format_exception

from PySide6.QtCore import QObject, Signal

from classifiers.errors import InputError
from classifiers.experiment.worker import WorkerFailure

_OPTION = re.compile(r" \(--([a-z-]+)[^)]*\)")
_PLACES = {
    **dict.fromkeys(("targets", "inputs", "sheet", "letter-case", "seal"), ""),
    **dict.fromkeys(
        ("decimal", "encoding", "image-shape", "labels-file", "size"),
        " (under Options in Load Data)",
    ),
    "categories": " (under Columns…)",
    "boxes": " (Find ▸ Import Boxes…)",
}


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

    def shown(self, topic: str) -> str:
        """Where a remedy names an option of the command, with its place in the window instead."""
        return _OPTION.sub(lambda found: _PLACES.get(found[1], found[0]), self[topic])

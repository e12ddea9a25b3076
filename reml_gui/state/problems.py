"""What is wrong at the moment, by the part of the window that it concerns."""

import re
from traceback import format_exception

from PySide6.QtCore import QObject, Signal

from classifiers.execution.worker import WorkerFailure
from classifiers.io.options import OPTIONS, UNDOING, flag
from classifiers.utils.errors import InputError

_OPTION = re.compile(r" \((--[a-z-]+)[^)]*\)")
_PLACES = {
    flag(name): {"Load Data": "", "Options": " (under Options in Load Data)"}.get(
        option.place, f" (under {option.place})"
    )
    for name, option in OPTIONS.items()
} | {"--seal": "", "--digest": "", "--boxes": " (Find ▸ Import Boxes…)"}


def for_window(text: str) -> str:
    """Return a message with each option of the command replaced by its place in the window."""
    text = UNDOING.sub(lambda found: f" That can be undone{_PLACES[found[1]]}.", text)
    return _OPTION.sub(lambda found: _PLACES.get(found[1], found[0]), text)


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
        return for_window(self[topic])

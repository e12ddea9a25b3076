"""What is wrong at the moment, by the part of the window that it concerns."""

from traceback import format_exception

from PySide6.QtCore import QObject, Signal

from classifiers.execution.worker import WorkerFailure
from classifiers.io.options import OPTIONS
from classifiers.utils.errors import InputError, Message

_PLACES_OF_OTHER_OPTIONS = {"boxes": " (Find ▸ Import Boxes…)"}


def _place_of(option: str) -> str:
    """Return where the window has an option's control, or nothing if it is in plain sight."""
    if option not in OPTIONS:
        return _PLACES_OF_OTHER_OPTIONS.get(option, "")
    place = OPTIONS[option].place
    if place == "Load Data":
        return ""
    return " (under Options in Load Data)" if place == "Options" else f" (under {place})"


def for_window(text: str) -> str:
    """Return a message that names the window's control, where the command would name its option."""
    message = Message.of(text)
    if message.option is None or message.undoes:  # Load Data has a button that undoes it.
        return message.text
    return f"{message.text.removesuffix('.')}{_place_of(message.option)}."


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
        self._messages[topic] = error.message if isinstance(error, InputError) else str(error)
        self.changed.emit()

    def clear(self, *topics: str) -> None:
        if any([self._messages.pop(topic, None) for topic in topics]):  # noqa: C419
            self.changed.emit()

    def shown(self, topic: str) -> str:
        """Where a remedy names an option of the command, with its place in the window instead."""
        return for_window(self[topic])

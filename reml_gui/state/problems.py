"""What is wrong at the moment, by the part of the window that it concerns."""

from traceback import format_exception

from PySide6.QtCore import QObject, Signal

from classifiers.execution.worker import WorkerFailure
from classifiers.io.options import OPTIONS
from classifiers.utils.errors import InputError, Message

_PLACES_OF_OTHER_OPTIONS = {
    "boxes": " (Find ▸ Import Boxes…)",
    "features": " (under Features in Network Parameters)",
    "weights": " (Run ▸ Get the Pretrained Network…)",
}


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


def error_text(error: Exception) -> str:
    """Return an error's message as the window shows it."""
    return for_window(_message_of(error))


def _message_of(error: Exception) -> Message:
    return error.message if isinstance(error, InputError) else Message(str(error))


class Problems(QObject):
    """This holds the latest error of each topic, such as "data" or "train", until it is cleared."""

    changed = Signal()
    faulted = Signal(str)  # The details of an error that nobody foresaw.

    def __init__(self) -> None:
        super().__init__()
        self._messages: dict[str, Message] = {}

    def __getitem__(self, topic: str) -> str:
        return self._messages.get(topic, "")

    def report(self, topic: str, error: Exception) -> None:
        """Show an error under a topic. One that is no fault of the input also raises `faulted`."""
        if isinstance(error, WorkerFailure):
            if error.details:
                self.faulted.emit(error.details)
        elif not isinstance(error, InputError):
            self.faulted.emit("".join(format_exception(error)))
        self._messages[topic] = _message_of(error)
        self.changed.emit()

    def clear(self, *topics: str) -> None:
        """Stop showing the errors of these topics."""
        shown_topics = [topic for topic in topics if topic in self._messages]
        for topic in shown_topics:
            del self._messages[topic]
        if shown_topics:
            self.changed.emit()

    def option(self, topic: str) -> str | None:
        """Return the option that would mend the topic's error, if there is one."""
        return Message.of(self[topic]).option

    def shown(self, topic: str) -> str:
        """Return the topic's message, with its option's place in the window."""
        return for_window(self[topic])

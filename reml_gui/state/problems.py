"""What is wrong at the moment, by the part of the window that it concerns."""

import sys

from PySide6.QtCore import QObject, Signal


class Problems(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._messages: dict[str, str] = {}

    def __getitem__(self, topic: str) -> str:
        return self._messages.get(topic, "")

    def report(self, topic: str, error: Exception) -> None:
        if details := getattr(error, "details", ""):
            print(details, file=sys.stderr)
        self._messages[topic] = str(error)
        self.changed.emit()

    def clear(self, *topics: str) -> None:
        if any([self._messages.pop(topic, None) for topic in topics]):  # noqa: C419
            self.changed.emit()

"""The error that users can act on."""

from collections.abc import Iterable
from typing import Literal

Topic = Literal["data", "region", "parameters", "train", "results"]


class InputError(ValueError):
    """Bad input. The message gives the cause and the remedy; `topic` says where to show it."""

    def __init__(self, message: str, topic: Topic = "data") -> None:
        super().__init__(message)
        self.topic = topic


class Notice(UserWarning):
    """Something that the user should know of a fit. A result lists these."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names for a message, and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(count: int, noun: str) -> str:
    """'1 row', '2 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

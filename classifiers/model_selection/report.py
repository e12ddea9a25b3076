"""What several runs found together, in the same words for the window and the terminal."""

from typing import Any, Protocol

from classifiers.utils.formatting import TextTable


class Report(Protocol):
    @property
    def figures(self) -> list[str]: ...

    def headline(self) -> str:
        """The finding, in a sentence."""

    def table(self) -> TextTable: ...

    def notes(self) -> list[str]:
        """How it came about."""

    def summary(self) -> dict[str, Any]:
        """For JSON."""

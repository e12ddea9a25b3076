"""What several runs found together, in the same words for the window and the terminal."""

from typing import Any, Protocol

from classifiers.utils.formatting import TextTable


class Report(Protocol):
    """A report is a finding that can be shown as a headline, a table, notes and figures."""

    @property
    def figures(self) -> list[str]:
        """Return the names of its figures."""

    def headline(self) -> str:
        """Return the finding, in a sentence or two."""

    def table(self) -> TextTable:
        """Return its numbers, as column titles and rows of text."""

    def notes(self) -> list[str]:
        """Return how the finding came about, and what limits it."""

    def summary(self) -> dict[str, Any]:
        """Return its numbers as plain values, for JSON."""

"""What several runs found together, in the same words for the window and the terminal."""

from typing import Any, Protocol

TextTable = tuple[tuple[str, ...], list[tuple[str, ...]]]  # Column titles, and rows.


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


def points(share: float) -> str:
    return f"{100 * share:+.2f}".replace("-", "−")


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"

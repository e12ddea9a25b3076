"""Numbers as text, in the same form in the window, the terminal and reports."""

from math import isnan

UNDEFINED = "n/a"


def percent(share: float) -> str:
    return UNDEFINED if isnan(share) else f"{100 * share:.2f} %"


def interval(bounds: tuple[float, float]) -> str:
    return f"{100 * bounds[0]:.1f} to {100 * bounds[1]:.1f} %"


TextTable = tuple[tuple[str, ...], list[tuple[str, ...]]]  # Column titles, and rows.


def points(share: float) -> str:
    return f"{100 * share:+.2f}".replace("-", "−")


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"

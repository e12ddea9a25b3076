"""Numbers as text, in the same form in the window, the terminal and reports."""

from math import isnan

UNDEFINED = "n/a"
TextTable = tuple[tuple[str, ...], list[tuple[str, ...]]]  # Column titles, and rows.


def percent(share: float) -> str:
    """Return a share as a percentage, such as "97.50 %", or "n/a" for NaN."""
    return UNDEFINED if isnan(share) else f"{100 * share:.2f} %"


def interval(bounds: tuple[float, float]) -> str:
    """Return two shares as a range, such as "93.1 to 99.2 %"."""
    return f"{100 * bounds[0]:.1f} to {100 * bounds[1]:.1f} %"


def points(share: float) -> str:
    """Return a difference of shares in percentage points, with its sign."""
    return f"{100 * share:+.2f}".replace("-", "−")


def p_text(p_value: float) -> str:
    """Return a p-value to three decimals, or "< 0.001"."""
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"

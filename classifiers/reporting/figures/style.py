"""What all figures share."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes

from classifiers.core.result import Result
from classifiers.models.registry import find_model
from classifiers.reporting.figures.colours import COLOURS
from classifiers.reporting.figures.fonts import OWN
from classifiers.reporting.figures.look import FONT

REGION_RED = "#e5281e"
GREY = "#999999"
MARKERS = "o^sDvP"
_UNDRAWABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_DASHES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class Colours:
    paper: str = "white"
    ink: str = "#1a1a1a"


@contextmanager
def styled(colours: Colours, fonts: Sequence[str] = (OWN,), size: float = FONT) -> Iterator[None]:
    """Build and draw figures inside this."""
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    settings = {
        **dict.fromkeys(inked, colours.ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), colours.paper),
        "text.parse_math": False,  # A class named "$5 to $10" is not a formula.
        "text.usetex": False,
        "font.family": list(fonts),
        "font.size": size,
        "axes.titlesize": size * 10 / 9,
        "figure.titlesize": size * 10 / 9,
        "axes.linewidth": 0.6,
        "legend.frameon": False,
        "legend.fontsize": size * 8.5 / 9,
        "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    }
    with mpl.rc_context(settings):  # type: ignore[arg-type]
        yield


def line_style(number: int) -> dict[str, Any]:
    turn, place = divmod(number, len(COLOURS))
    return {"color": COLOURS[place], "linestyle": _DASHES[turn % len(_DASHES)]}


def legend_beside(axes: Axes, entries: Sequence[tuple[Any, str]], title: str = "") -> None:
    """Labels are passed by hand, or matplotlib would drop a name that starts with "_"."""
    marks, labels = [mark for mark, _ in entries], [label for _, label in entries]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "borderaxespad": 0}
    axes.legend(marks, labels, title=title or None, alignment="left", labelspacing=0.25, **place)


def open_frame(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)


def legend_size(result: Result) -> tuple[float, float]:
    """Inches for a plot with the class names beside it."""
    return 6.4 + 0.09 * max(map(len, result.classes)), 4.6


def model_title(subject: Any) -> str:
    return find_model(subject.job.model).title


def shortened(names: tuple[str, ...], most: int | None) -> list[str]:
    """Return names fit to draw, cut in the middle to `most` letters if there is no more room."""
    names = tuple(map(drawable, names))
    if most is None:
        return list(names)
    return [n if len(n) <= most else f"{n[: most // 2]}…{n[1 - most // 2 :]}" for n in names]


def drawable(text: str) -> str:
    """Return the text with a placeholder for each character that no font or SVG file can hold."""
    return _UNDRAWABLE.sub("\N{REPLACEMENT CHARACTER}", text)

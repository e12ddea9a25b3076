"""What all figures share: colours, fonts, legends and the treatment of names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from classifiers.core.result import Result
from classifiers.models.registry import find_model
from classifiers.reporting.figures.colours import COLOURS
from classifiers.reporting.figures.fonts import DEFAULT_FAMILY
from classifiers.reporting.figures.look import FONT

Size = tuple[float, float]  # Width and height, in inches.
LegendEntry = tuple[Artist, str]

BLUE = COLOURS[0]
ORANGE = COLOURS[1]
VERMILION = COLOURS[3]
REGION_RED = "#e5281e"
GREY = "#999999"
MOST_CLASSES_IN_LEGEND = 12
_MARKERS = "o^sDvP"
_DASHES = ("-", "--", ":", "-.")
# Control characters other than the line break, lone surrogates, and two non-characters.
_UNDRAWABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Colours:
    """These are the colours of a figure's background, and of its text and axes."""

    paper: str = "white"
    ink: str = "#1a1a1a"


@contextmanager
def styled(
    colours: Colours, fonts: Sequence[str] = (DEFAULT_FAMILY,), size: float = FONT
) -> Iterator[None]:
    """Apply the toolbox's matplotlib settings. Figures must be both built and drawn inside this."""
    settings = {
        "figure.facecolor": colours.paper,
        "axes.facecolor": colours.paper,
        "text.color": colours.ink,
        "axes.labelcolor": colours.ink,
        "axes.edgecolor": colours.ink,
        "xtick.color": colours.ink,
        "ytick.color": colours.ink,
        "text.parse_math": False,  # A class named "$5 to $10" is not a formula.
        "text.usetex": False,
        "font.family": list(fonts),
        "font.size": size,
        "axes.titlesize": size * 10 / FONT,
        "figure.titlesize": size * 10 / FONT,
        "axes.linewidth": 0.6,
        "legend.frameon": False,
        "legend.fontsize": size * 8.5 / FONT,
        "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    }
    with mpl.rc_context(settings):  # type: ignore[arg-type]
        yield


def nth_colour(number: int) -> str:
    """Return the colour of a series. After the last colour, they start again."""
    return COLOURS[number % len(COLOURS)]


def nth_marker(number: int) -> str:
    """Return the marker of a series. After the last marker, they start again."""
    return _MARKERS[number % len(_MARKERS)]


def line_style(number: int) -> dict[str, Any]:
    """Return a series' keywords for `plot`. Each time that the colours repeat, the dash changes."""
    n_repeats = number // len(COLOURS)
    return {"color": nth_colour(number), "linestyle": _DASHES[n_repeats % len(_DASHES)]}


def legend_beside(axes: Axes, entries: Sequence[LegendEntry], title: str = "") -> None:
    """Put a legend to the right of the axes.

    Labels are passed by hand, or matplotlib would drop a name that starts with "_".
    """
    axes.legend(
        [handle for handle, _ in entries],
        [label for _, label in entries],
        title=title or None,
        alignment="left",
        labelspacing=0.25,
        loc="upper left",
        bbox_to_anchor=(1.02, 1),
        borderaxespad=0,
    )


def open_frame(axes: Axes) -> None:
    """Remove the top and right lines of the frame."""
    axes.spines[["top", "right"]].set_visible(False)


def longest(names: Iterable[str]) -> int:
    """Return the number of letters in the longest name, or 0 if there is none."""
    return max(map(len, names), default=0)


def size_with_legend(result: Result) -> Size:
    """Return the size of a plot that has the class names beside it."""
    return 6.4 + 0.09 * longest(result.classes), 4.6


def model_title(subject: Any) -> str:
    """Return the title of the classifier of a result, or of anything else that has a `job`."""
    return find_model(subject.job.model).title


def shortened(names: Sequence[str], most_letters: int | None) -> list[str]:
    """Return names fit to draw, with the middle left out of any that has too many letters."""
    short_names = []
    for name in map(drawable, names):
        if most_letters is not None and len(name) > most_letters:
            n_first = most_letters // 2
            n_last = n_first - 1  # The ellipsis takes one place.
            name = f"{name[:n_first]}…{name[-n_last:]}"
        short_names.append(name)
    return short_names


def drawable(text: str) -> str:
    """Return the text with a placeholder for each character that no font or SVG file can hold."""
    return _UNDRAWABLE.sub("\N{REPLACEMENT CHARACTER}", text)

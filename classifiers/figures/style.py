"""What all figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager

from classifiers.experiment.result import Result
from classifiers.figures.colours import COLOURS
from classifiers.models.registry import find_model

REGION_RED = "#e5281e"
_DASHES = ("-", "--", ":", "-.")
# Tried in turn for letters that matplotlib's own font lacks.
_WIDER_FONTS = (
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
)


@dataclass(frozen=True)
class Colours:
    paper: str = "white"
    ink: str = "#1a1a1a"


@contextmanager
def styled(colours: Colours) -> Iterator[None]:
    """Build and draw figures inside this."""
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    settings = {
        **dict.fromkeys(inked, colours.ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), colours.paper),
        "text.parse_math": False,  # A class named "$5 to $10" is not a formula.
        "text.usetex": False,
        "font.family": _fonts(),
        "font.size": 9,
        "axes.titlesize": 10,
        "figure.titlesize": 10,
        "axes.linewidth": 0.6,
        "legend.frameon": False,
        "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    }
    with mpl.rc_context(settings):  # type: ignore[arg-type]
        yield


@cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed)]


def line_style(number: int) -> dict[str, str]:
    turn, place = divmod(number, len(COLOURS))
    return {"color": COLOURS[place], "linestyle": _DASHES[turn % len(_DASHES)]}


def legend_size(result: Result) -> tuple[float, float]:
    """Inches for a plot with the class names beside it."""
    return 6.4 + 0.09 * max(map(len, result.classes)), 4.6


def model_title(subject: Any) -> str:
    return find_model(subject.job.model).title


def shortened(names: tuple[str, ...], most: int | None) -> list[str]:
    """Names cut in the middle to `most` letters, for a screen with no room to grow."""
    if most is None:
        return list(names)
    return [n if len(n) <= most else f"{n[: most // 2]}…{n[1 - most // 2 :]}" for n in names]

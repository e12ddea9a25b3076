"""The figures by name: drawn to a size for the screen, or at their own size for a file."""

import io
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from classifiers.errors import InputError, listing
from classifiers.figures.confusion import confusion_size, draw_confusion
from classifiers.figures.curves import draw_training, draw_variance
from classifiers.figures.learned import draw_projection, draw_weights, weights_size
from classifiers.figures.paper import draw_reproduction
from classifiers.figures.reconstruction import draw_reconstruction, reconstruction_size
from classifiers.figures.regions import draw_heat, draw_occlusion, draw_region_test, occlusion_size
from classifiers.figures.roc import draw_roc
from classifiers.figures.style import Colours, legend_size, shortened, styled
from classifiers.writing import write_whole

FORMATS = ("png", "svg", "pdf")
_SCREEN_DPI, _FILE_DPI = 96, 200

Subject = Any  # A result, a report or an analysis: whatever lists its `figures`.
Draw = Callable[[Figure, Subject, list[str]], None]
FIGURES: dict[str, tuple[Draw, Callable[[Subject], tuple[float, float]]]] = {
    "confusion": (draw_confusion, confusion_size),
    "confusion-percent": (partial(draw_confusion, percent=True), confusion_size),
    "roc": (draw_roc, legend_size),
    "reconstruction": (draw_reconstruction, reconstruction_size),
    "weights": (draw_weights, weights_size),
    "projection": (draw_projection, legend_size),
    "training": (draw_training, lambda result: (7.5, 3.4)),
    "variance": (draw_variance, lambda result: (6.0, 3.8)),
    "heat": (draw_heat, lambda result: (5.6, 4.4)),
    "occlusion": (draw_occlusion, occlusion_size),
    "region-test": (draw_region_test, lambda test: (7.5, 2.8)),
    "reproduction": (draw_reproduction, lambda found: (8.0, 2.8)),
}


def build(
    result: Subject, name: str, inches: tuple[float, float] | None = None, dpi: float = _FILE_DPI
) -> Figure:
    """Call inside `styled`. Without `inches`, the figure is as large as its text needs."""
    if name not in result.figures:
        raise InputError(
            f"This run has no figure '{name}'. It has {listing(result.figures)}.", "results"
        )
    draw, own_size = FIGURES[name]
    figure = Figure(inches or own_size(result), dpi, layout="constrained")
    most = None if inches is None else 8 if name in ("reconstruction", "weights") else 16
    draw(figure, result, shortened(getattr(result, "classes", ()), most))
    return figure


def render(
    result: Subject, name: str, size: tuple[int, int], ratio: float, colours: Colours
) -> np.ndarray:
    """RGBA pixels for a screen area of `size`, at `ratio` device pixels to each of its own."""
    with styled(colours):
        inches = (size[0] / _SCREEN_DPI, size[1] / _SCREEN_DPI)
        canvas = FigureCanvasAgg(build(result, name, inches, _SCREEN_DPI * ratio))
        canvas.draw()
        return np.array(canvas.buffer_rgba())


def figure_bytes(result: Subject, name: str, kind: str) -> bytes:
    """The figure as a file's content, on white, with margins that fit whatever it holds."""
    with styled(Colours()), io.BytesIO() as file:
        build(result, name).savefig(file, format=kind, bbox_inches="tight", pad_inches=0.08)
        return file.getvalue()


def save_figure(result: Subject, name: str, path: str | os.PathLike[str]) -> None:
    """Write PNG, SVG or PDF, by the path's ending. A failure leaves an earlier file whole."""
    path = Path(path)
    if (kind := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"End the name '{path.name}' in .png, .svg or .pdf.", "results")
    write_whole(path, figure_bytes(result, name, kind))

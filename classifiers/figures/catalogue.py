"""The figures by name: drawn to a size for the screen, or at their own size for a file."""

import io
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from classifiers.errors import InputError, listing
from classifiers.experiment.result import Result
from classifiers.figures.confusion import confusion_size, draw_confusion
from classifiers.figures.curves import draw_training, draw_variance
from classifiers.figures.learned import draw_projection, draw_weights, weights_size
from classifiers.figures.reconstruction import draw_reconstruction, reconstruction_size
from classifiers.figures.roc import draw_roc
from classifiers.figures.style import Colours, legend_size, shortened, styled

FORMATS = ("png", "svg", "pdf")
_SCREEN_DPI, _FILE_DPI = 96, 200

Draw = Callable[[Figure, Result, list[str]], None]
FIGURES: dict[str, tuple[Draw, Callable[[Result], tuple[float, float]]]] = {
    "confusion": (draw_confusion, confusion_size),
    "confusion-percent": (partial(draw_confusion, percent=True), confusion_size),
    "roc": (draw_roc, legend_size),
    "reconstruction": (draw_reconstruction, reconstruction_size),
    "weights": (draw_weights, weights_size),
    "projection": (draw_projection, legend_size),
    "training": (draw_training, lambda result: (7.5, 3.4)),
    "variance": (draw_variance, lambda result: (6.0, 3.8)),
}


def build(
    result: Result, name: str, inches: tuple[float, float] | None = None, dpi: float = _FILE_DPI
) -> Figure:
    """Call inside `styled`. Without `inches`, the figure is as large as its text needs."""
    if name not in result.figures:
        raise InputError(
            f"This run has no figure '{name}'. It has {listing(result.figures)}.", "results"
        )
    draw, own_size = FIGURES[name]
    figure = Figure(inches or own_size(result), dpi, layout="constrained")
    most = None if inches is None else 8 if name in ("reconstruction", "weights") else 16
    draw(figure, result, shortened(result.classes, most))
    return figure


def render(
    result: Result, name: str, size: tuple[int, int], ratio: float, colours: Colours
) -> np.ndarray:
    """RGBA pixels for a screen area of `size`, at `ratio` device pixels to each of its own."""
    with styled(colours):
        inches = (size[0] / _SCREEN_DPI, size[1] / _SCREEN_DPI)
        canvas = FigureCanvasAgg(build(result, name, inches, _SCREEN_DPI * ratio))
        canvas.draw()
        return np.array(canvas.buffer_rgba())


def figure_bytes(result: Result, name: str, kind: str) -> bytes:
    """The figure as a file's content, on white, with margins that fit whatever it holds."""
    with styled(Colours()), io.BytesIO() as file:
        build(result, name).savefig(file, format=kind, bbox_inches="tight", pad_inches=0.08)
        return file.getvalue()


def save_figure(result: Result, name: str, path: str | os.PathLike[str]) -> None:
    """Write PNG, SVG or PDF, by the path's ending. A failure leaves an earlier file whole."""
    path = Path(path)
    if (kind := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"End the name '{path.name}' in .png, .svg or .pdf.", "results")
    content, draft = figure_bytes(result, name, kind), path.with_name(f".{uuid4().hex}.part")
    try:
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Choose another place.", "results"
        ) from error

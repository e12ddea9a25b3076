"""The figures by name: drawn to a size for the screen, or as a `Look` says for a file."""

import io
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from classifiers.reporting.figures import (
    class_curves,
    comparison_plots,
    inspection_plots,
    region_plots,
)
from classifiers.reporting.figures.confusion import confusion_size, draw_confusion
from classifiers.reporting.figures.fonts import fonts_for
from classifiers.reporting.figures.look import FONT, FORMATS, Look
from classifiers.reporting.figures.reconstruction import draw_reconstruction, reconstruction_size
from classifiers.reporting.figures.style import Colours, drawable, legend_size, shortened, styled
from classifiers.reporting.figures.training_plots import draw_training, draw_variance
from classifiers.reporting.figures.weight_plots import draw_projection, draw_weights, weights_size
from classifiers.reporting.paper_reproduction import draw_reproduction
from classifiers.utils.errors import InputError, Notice, listing
from classifiers.utils.writing import make_folder, write_whole

_SCREEN_DPI = 96
_MOST_PIXELS = 9000  # Each way, of a figure that takes its own size.
Subject = Any  # A result, a report or an answer: whatever lists its `figures`.
Size = tuple[float, float]
Draw = Callable[[Figure, Subject, list[str]], None]
FIGURES: dict[str, tuple[Draw, Callable[[Subject], Size] | Size]] = {
    "confusion": (draw_confusion, confusion_size),
    "confusion-percent": (partial(draw_confusion, percent=True), confusion_size),
    "roc": (class_curves.draw_roc, legend_size),
    "precision-recall": (class_curves.draw_precision_recall, legend_size),
    "calibration": (class_curves.draw_calibration, (6.0, 4.4)),
    "reconstruction": (draw_reconstruction, reconstruction_size),
    "weights": (draw_weights, weights_size),
    "projection": (draw_projection, legend_size),
    "training": (draw_training, (7.5, 3.4)),
    "variance": (draw_variance, (6.0, 3.8)),
    "heat": (region_plots.draw_heat, (5.6, 4.4)),
    "occlusion": (region_plots.draw_occlusion, region_plots.occlusion_size),
    "region-test": (region_plots.draw_region_test, (7.5, 2.8)),
    "reproduction": (draw_reproduction, (8.0, 2.8)),
    "learning-curve": (inspection_plots.draw_learning_curve, (6.0, 4.0)),
    "importance": (inspection_plots.draw_importance, inspection_plots.importance_size),
    "decision-regions": (inspection_plots.draw_decision_regions, legend_size),
    "ranking": (comparison_plots.draw_ranking, comparison_plots.contest_size),
    "accuracy-time": (comparison_plots.draw_accuracy_time, comparison_plots.contest_size),
    "roc-overlay": (comparison_plots.draw_roc_overlay, comparison_plots.contest_size),
    "differences": (comparison_plots.draw_differences, comparison_plots.contest_size),
    "tuning": (comparison_plots.draw_tuning, (7.0, 3.6)),
}


def build(
    subject: Subject,
    name: str,
    inches: Size | None = None,
    dpi: float = 200,
    most: int | None = None,
) -> Figure:
    """Call inside `styled`. Names are cut to `most` letters."""
    if name not in subject.figures:
        raise InputError(
            f"This run has no figure '{name}'. It has {listing(subject.figures, 12)}.", "results"
        )
    draw, own = FIGURES[name]
    if inches is None:
        width, height = np.multiply(
            own(subject) if callable(own) else own, mpl.rcParams["font.size"] / FONT
        )
        inches, dpi = (width, height), min(dpi, _MOST_PIXELS / max(width, height))
    figure = Figure(inches, dpi, layout="constrained")
    draw(figure, subject, shortened(_names(subject), most))
    for text in figure.findobj(Text):  # Titles and axes hold the user's words too.
        text.set_text(drawable(text.get_text()))
    return figure


def render(
    subject: Subject, name: str, size: tuple[int, int], ratio: float, colours: Colours
) -> tuple[np.ndarray, tuple[float, ...]]:
    """RGBA pixels for a screen area of `size`, at `ratio` device pixels to each of its own, and
    the first plot's left, top, width and height as shares of them."""
    with styled(colours, fonts_for(texts_of(subject))[0]), _quietly():
        inches = (size[0] / _SCREEN_DPI, size[1] / _SCREEN_DPI)
        most = 8 if name in ("reconstruction", "weights", "occlusion") else 22
        canvas = FigureCanvasAgg(build(subject, name, inches, _SCREEN_DPI * ratio, most))
        canvas.draw()
        box = canvas.figure.axes[0].get_position()
        return np.array(canvas.buffer_rgba()), (box.x0, 1 - box.y1, box.width, box.height)


@contextmanager
def on_paper(texts: list[str], font: float = FONT) -> Iterator[None]:
    """Draw for a file inside this: on white, and with a `Notice` of letters that cannot be."""
    families, lacking = fonts_for(texts)
    if lacking:
        text = f"No installed font has the letters {lacking[:8]}, so figures show boxes."
        warnings.warn(f"{text} Install one that has them.", Notice, stacklevel=4)
    with styled(Colours(), families, font), _quietly():
        yield


def figure_bytes(subject: Subject, name: str, kind: str, look: Look | None = None) -> bytes:
    look = look or Look()
    with on_paper(texts_of(subject), look.font), io.BytesIO() as file:
        if look.centimetres is None:
            figure = build(subject, name, dpi=look.dpi)
            figure.savefig(file, format=kind, bbox_inches="tight", pad_inches=0.08)
        else:
            width, height = look.centimetres
            figure = build(subject, name, (width / 2.54, height / 2.54), look.dpi)
            _require_room(figure, name, look)
            figure.savefig(file, format=kind)
        return file.getvalue()


def save_figure(
    subject: Subject, name: str, path: str | os.PathLike[str], look: Look | None = None
) -> None:
    """Write PNG, SVG or PDF, by the path's ending. A failure leaves an earlier file whole."""
    path = Path(path)
    if (kind := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"End the name '{path.name}' in .png, .svg or .pdf.", "results")
    write_whole(path, figure_bytes(subject, name, kind, look))


def save_figures(
    subject: Subject, folder: str | os.PathLike[str], kind: str = "png", look: Look | None = None
) -> None:
    """All that it has, each under its name."""
    make_folder(Path(folder))
    for name in subject.figures:
        save_figure(subject, name, Path(folder, f"{name}.{kind}"), look)


def texts_of(subject: Subject) -> list[str]:
    """The user's own words in it."""
    return [*_names(subject), *(getattr(subject, "columns", None) or ())]


def _names(subject: Subject) -> tuple[str, ...]:
    return next(
        (getattr(subject, k) for k in ("classes", "names", "columns") if hasattr(subject, k)), ()
    )


def _require_room(figure: Figure, name: str, look: Look) -> None:
    """Titles wrap to the width at hand. Nothing is ever cut off."""
    for title in (*figure.texts, *(axes.title for axes in figure.axes)):
        title.set_wrap(True)
    for _ in range(2):  # A wrapped title changes the layout once more.
        FigureCanvasAgg(figure).draw()
    box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    if max(-box.x0, -box.y0, box.x1 - width, box.y1 - height) > 0.02:
        raise InputError(
            f"The text of '{name}' does not fit {2.54 * width:g}×{2.54 * height:g} cm at "
            f"{look.font:g} points. Give a larger size, no size or a smaller font.",
            "results",
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """Matplotlib's warnings about room and letters are about what is checked here."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout|Glyph")
        yield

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

from classifiers.inspection.evidence import Evidence
from classifiers.reporting.figures import (
    class_curves,
    comparison_plots,
    inspection_plots,
    region_plots,
)
from classifiers.reporting.figures.confusion import confusion_size, draw_confusion
from classifiers.reporting.figures.fonts import fonts_for
from classifiers.reporting.figures.look import CM_PER_INCH, FONT, FORMATS, Look
from classifiers.reporting.figures.reconstruction import draw_reconstruction, reconstruction_size
from classifiers.reporting.figures.style import (
    Colours,
    Size,
    drawable,
    shortened,
    size_with_legend,
    styled,
)
from classifiers.reporting.figures.training_plots import draw_training, draw_variance
from classifiers.reporting.figures.weight_plots import (
    draw_feature_scatter,
    draw_projection,
    draw_weights,
    weights_size,
)
from classifiers.utils.errors import InputError, Notice, listing
from classifiers.utils.writing import make_folder, write_whole

_SCREEN_DPI = 96
_MOST_PIXELS = 9000  # Each way, of a figure that takes its natural size.
_MOST_OVERHANG = 0.02  # Inches by which text may reach past the edge of a figure.
_MOST_LETTERS_ON_SCREEN = 22
_MOST_LETTERS_UNDER_IMAGE = 8  # On screen, in these figures:
_ROWS_OF_IMAGES = ("reconstruction", "weights", "occlusion")

Subject = Any  # What is drawn: a result, a comparison, or anything else that lists its `figures`.
# A function that draws gets an empty figure, the subject, and the names of the subject's classes
# (or else of its runs, or of its columns), shortened to fit.
Draw = Callable[[Figure, Subject, list[str]], None]

# Each figure's function, and its natural size or a function that gives it.
FIGURES: dict[str, tuple[Draw, Callable[[Subject], Size] | Size]] = {
    "confusion": (draw_confusion, confusion_size),
    "confusion-percent": (partial(draw_confusion, percent=True), confusion_size),
    "roc": (class_curves.draw_roc, size_with_legend),
    "precision-recall": (class_curves.draw_precision_recall, size_with_legend),
    "calibration": (class_curves.draw_calibration, (6.0, 4.4)),
    "reconstruction": (draw_reconstruction, reconstruction_size),
    "weights": (draw_weights, weights_size),
    "projection": (draw_projection, size_with_legend),
    "feature-scatter": (draw_feature_scatter, size_with_legend),
    "training": (draw_training, (7.5, 3.4)),
    "variance": (draw_variance, (6.0, 3.8)),
    "heat": (region_plots.draw_heat, (5.6, 4.4)),
    "occlusion": (region_plots.draw_occlusion, region_plots.occlusion_size),
    "region-test": (region_plots.draw_region_test, (7.5, 2.8)),
    "reproduction": (comparison_plots.draw_reproduction, (8.0, 2.8)),
    "learning-curve": (inspection_plots.draw_learning_curve, (6.0, 4.0)),
    "importance": (inspection_plots.draw_importance, inspection_plots.importance_size),
    "decision-regions": (inspection_plots.draw_decision_regions, size_with_legend),
    "ranking": (comparison_plots.draw_ranking, comparison_plots.comparison_size),
    "accuracy-time": (comparison_plots.draw_accuracy_time, comparison_plots.comparison_size),
    "roc-overlay": (comparison_plots.draw_roc_overlay, comparison_plots.comparison_size),
    "differences": (comparison_plots.draw_differences, comparison_plots.comparison_size),
    "tuning": (comparison_plots.draw_tuning, (7.0, 3.6)),
}


def save_figure(
    subject: Subject, name: str, path: str | os.PathLike[str], look: Look | None = None
) -> None:
    """Write one figure as PNG, SVG or PDF. A failure leaves an earlier file whole.

    Parameters
    ----------
    subject : Result, or anything else that has `figures`
        What to draw: a run's result, or what `compare`, `importance` and their like return.
    name : str
        One of `subject.figures`, such as "confusion" or "roc".
    path : str or path
        The file. Its ending, .png, .svg or .pdf, gives the format.
    look : Look, optional
        The size, resolution and font size.

    Examples
    --------
    >>> from classifiers import Job, run, save_figure
    >>> result = run(Job("example:iris", "fisher"))
    >>> save_figure(result, "roc", "roc.svg")
    """
    path = Path(path)
    kind = path.suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise InputError(f"End the name '{path.name}' in .png, .svg or .pdf.", "results")
    write_whole(path, figure_bytes(subject, name, kind, look))


def save_figures(
    subject: Subject, folder: str | os.PathLike[str], kind: str = "png", look: Look | None = None
) -> None:
    """Write all of a subject's figures into a folder, each under its name.

    Parameters
    ----------
    subject : Result, or anything else that has `figures`
        What to draw: a run's result, or what `compare`, `importance` and their like return.
    folder : str or path
        The folder, which is made if it does not exist.
    kind : {"png", "svg", "pdf"}, default="png"
        The format.
    look : Look, optional
        The size, resolution and font size of every figure.

    Examples
    --------
    >>> import os
    >>> from classifiers import Job, fit, importance, save_figures
    >>> save_figures(importance(fit(Job("example:iris", "fisher"))), "iris-importance")
    >>> os.listdir("iris-importance")
    ['importance.png']
    """
    make_folder(Path(folder))
    for name in subject.figures:
        save_figure(subject, name, Path(folder, f"{name}.{kind}"), look)


def figure_bytes(subject: Subject, name: str, kind: str, look: Look | None = None) -> bytes:
    """Return the content of a figure's file, in the format `kind`."""
    look = look or Look()
    with on_paper(user_texts(subject), look.font), io.BytesIO() as file:
        if look.centimetres is None:
            figure = build(subject, name, dpi=look.dpi)
            figure.savefig(file, format=kind, bbox_inches="tight", pad_inches=0.08)
        else:
            width, height = look.centimetres
            figure = build(subject, name, (width / CM_PER_INCH, height / CM_PER_INCH), look.dpi)
            _wrap_titles(figure)
            _require_text_to_fit(figure, name, look)
            figure.savefig(file, format=kind)
        return file.getvalue()


def render(
    subject: Subject, name: str, size: tuple[int, int], ratio: float, colours: Colours
) -> tuple[np.ndarray, tuple[float, ...]]:
    """Draw a figure for the screen. Return its RGBA pixels, and where its first plot lies.

    `size` is the width and height in logical pixels, each of which is `ratio` device pixels wide.
    The plot's left, top, width and height are given as shares of the figure's.
    """
    families, _ = fonts_for(user_texts(subject))
    inches = (size[0] / _SCREEN_DPI, size[1] / _SCREEN_DPI)
    has_small_images = name in _ROWS_OF_IMAGES and not isinstance(subject, Evidence)
    most_letters = _MOST_LETTERS_UNDER_IMAGE if has_small_images else _MOST_LETTERS_ON_SCREEN
    with styled(colours, families), _without_layout_warnings():
        figure = build(subject, name, inches, _SCREEN_DPI * ratio, most_letters)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        box = figure.axes[0].get_position()
        return np.array(canvas.buffer_rgba()), (box.x0, 1 - box.y1, box.width, box.height)


def build(
    subject: Subject,
    name: str,
    inches: Size | None = None,
    dpi: float = 200,
    most_letters: int | None = None,
) -> Figure:
    """Return one of the subject's figures. Call this inside `styled` or `on_paper`.

    Without `inches`, the figure takes its natural size. Names are shortened to `most_letters`.
    """
    if name not in subject.figures:
        raise InputError(
            f"This run has no figure '{name}'. It has {listing(subject.figures, 12)}.", "results"
        )
    draw, natural_size = FIGURES[name]
    if inches is None:
        width, height = natural_size(subject) if callable(natural_size) else natural_size
        font_scale = mpl.rcParams["font.size"] / FONT
        inches = (width * font_scale, height * font_scale)
        dpi = min(dpi, _MOST_PIXELS / max(inches))
    figure = Figure(inches, dpi, layout="constrained")
    draw(figure, subject, shortened(_names(subject), most_letters))
    for text in figure.findobj(Text):  # Titles and axes hold the user's words too.
        text.set_text(drawable(text.get_text()))
    return figure


@contextmanager
def on_paper(texts: list[str], font: float = FONT) -> Iterator[None]:
    """Apply the style for files: on white, in fonts that have the letters of `texts`.

    If no installed font has some of the letters, warn with a `Notice`.
    """
    families, lacking = fonts_for(texts)
    if lacking:
        text = f"No installed font has the letters {lacking[:8]}, so figures show boxes."
        warnings.warn(f"{text} Install one that has them.", Notice, stacklevel=4)
    with styled(Colours(), families, font), _without_layout_warnings():
        yield


def user_texts(subject: Subject) -> list[str]:
    """Return the user's own words in a subject's figures, which may need further fonts."""
    columns = getattr(subject, "columns", None) or ()
    files = subject.files if isinstance(subject, Evidence) else ()
    return [*_names(subject), *columns, *files]


def _names(subject: Subject) -> tuple[str, ...]:
    """Return the names of the subject's classes, or else of its runs, or else of its columns."""
    for attribute in ("classes", "names", "columns"):
        if hasattr(subject, attribute):
            return getattr(subject, attribute)
    return ()


def _wrap_titles(figure: Figure) -> None:
    """Wrap the titles to the figure's width, and lay the figure out."""
    for title in (*figure.texts, *(axes.title for axes in figure.axes)):
        title.set_wrap(True)
    for _ in range(2):  # A wrapped title changes the layout once more.
        FigureCanvasAgg(figure).draw()


def _require_text_to_fit(figure: Figure, name: str, look: Look) -> None:
    """Raise InputError if anything would be cut off at the figure's edge."""
    content = figure.get_tightbbox()
    width, height = figure.get_size_inches()
    overhang = max(-content.x0, -content.y0, content.x1 - width, content.y1 - height)
    if overhang > _MOST_OVERHANG:
        raise InputError(
            f"The text of '{name}' does not fit {CM_PER_INCH * width:g}×{CM_PER_INCH * height:g} "
            f"cm at {look.font:g} points. Give a larger size, no size or a smaller font.",
            "results",
        )


@contextmanager
def _without_layout_warnings() -> Iterator[None]:
    """Silence matplotlib about lack of room and missing letters, which this module checks for."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout|Glyph")
        yield

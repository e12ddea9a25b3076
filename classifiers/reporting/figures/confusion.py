"""The confusion matrix."""

from math import ceil

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap, PowerNorm, to_rgb
from matplotlib.figure import Figure
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from classifiers.core.result import Result
from classifiers.reporting.figures.look import FONT
from classifiers.reporting.figures.style import GREY, Size, longest, model_title

_FEW_CLASSES = 12  # With more, zeros are left blank, and lines lead from a cell to its names,
_MOST_CLASSES_WITH_LINES = 100  # unless there are more than this.
_STRONG_SHADE = 0.68  # Further up the colour scale, a number is written in the paper's colour.

# Lengths are in points at the default font size. `_font_scale` converts them to real points.
_POINTS_PER_INCH = 72
_SMALLEST_FONT = 4.5
_LARGEST_FONT = 10
_NARROWEST_CELL_WITH_DECIMALS = 30
_DIGIT_WIDTH = 0.66  # These two are shares of the font size.
_HALF_DIGIT_HEIGHT = 0.365


def confusion_size(result: Result) -> Size:
    """Return a size that leaves room for every name and number."""
    n_digits = max(3, len(str(result.confusion.max())))
    matrix_inches = float(np.clip(len(result.classes) * 0.07 * n_digits, 3.4, 30))
    name_inches = 0.09 * longest(result.classes)
    return matrix_inches + name_inches + 1.6, matrix_inches + name_inches + 1.0


def draw_confusion(figure: Figure, result: Result, names: list[str], percent: bool = False) -> None:
    """Draw the matrix as counts or, with `percent`, as shares of each true class."""
    counts = result.confusion
    n_classes = len(names)
    support = counts.sum(axis=1, keepdims=True)
    matrix = 100 * counts / support.clip(min=1) if percent else counts
    # The square root keeps a single mistake visible beside a diagonal of thousands.
    norm = PowerNorm(gamma=0.5, vmin=0, vmax=100 if percent else counts.max())
    axes = figure.subplots()
    # Cells stretch to the space at hand, which leaves wide ones for the numbers.
    image = axes.imshow(matrix, _colour_map(), norm, aspect="auto", interpolation="nearest")
    bar = figure.colorbar(image, fraction=0.04, pad=0.02, aspect=35)
    bar.set_ticks(MaxNLocator(5, integer=True))
    bar.set_label("% of the true class" if percent else "Samples")
    axes.set(xlabel="Predicted class", ylabel="True class")
    axes.set_title(
        f"{model_title(result)}: {result.scores.part} accuracy {100 * result.accuracy:.2f} %"
    )
    axes.tick_params(length=0)
    if _FEW_CLASSES < n_classes <= _MOST_CLASSES_WITH_LINES:
        edges = np.arange(1, n_classes) - 0.5
        axes.hlines(edges, -0.5, n_classes - 0.5, colors=GREY, linewidth=0.4, alpha=0.3)
        axes.vlines(edges, -0.5, n_classes - 0.5, colors=GREY, linewidth=0.4, alpha=0.3)

    cell_width, cell_height, rotation = _cell_layout(figure, names)
    _name_ticks(axes.xaxis, names, cell_width, rotation)
    _name_ticks(axes.yaxis, names, cell_height, rotation=0)

    if n_classes > _FEW_CLASSES:
        is_numbered = counts > 0
    else:
        is_numbered = np.broadcast_to(support > 0, counts.shape)
    decimals = 1 if percent and cell_width > _NARROWEST_CELL_WITH_DECIMALS else 0
    texts = [_cell_text(value, decimals) for value in matrix[is_numbered]]
    font = min(_LARGEST_FONT, 1.05 * cell_height, cell_width / (_DIGIT_WIDTH * longest(texts)))
    if font >= _SMALLEST_FONT:
        is_strong = norm(matrix[is_numbered]) > _STRONG_SHADE
        _write_in_cells(axes, np.argwhere(is_numbered), texts, is_strong, font * _font_scale())


def _font_scale() -> float:
    return mpl.rcParams["font.size"] / FONT


def _colour_map() -> LinearSegmentedColormap:
    """Return a scale from the paper's colour to the blue that stands out most against it."""
    paper = mpl.rcParams["figure.facecolor"]
    is_dark = np.mean(to_rgb(paper)) < 0.5
    blues = ["#2f6fb5", "#bfe0ff"] if is_dark else ["#6baed6", "#08306b"]
    return LinearSegmentedColormap.from_list("confusion", [paper, *blues])


def _cell_layout(figure: Figure, names: list[str]) -> tuple[float, float, int]:
    """Return a cell's width and height, and the rotation of the names under the matrix.

    The figure is not laid out yet, so the room for names, titles and the colour bar is estimated.
    """
    width, height = _POINTS_PER_INCH * figure.get_size_inches() / _font_scale()
    n_letters = longest(names)
    side_margins = 100 + 5 * n_letters
    cell_width = max(width - side_margins, 20) / len(names)
    names_fit_level = cell_width >= 5.8 * n_letters + 2
    top_and_bottom_margins = 52 if names_fit_level else 52 + 4 * n_letters
    cell_height = max(height - top_and_bottom_margins, 20) / len(names)
    return cell_width, cell_height, 0 if names_fit_level else 90


def _name_ticks(axis: Axis, names: list[str], cell_size: float, rotation: int) -> None:
    """Name the cells along an axis. If they are too small for that, name only every few."""
    step = ceil(_SMALLEST_FONT / cell_size)
    font = min(FONT, 0.95 * cell_size * step)
    ticks = range(0, len(names), step)
    axis.set_ticks(ticks, names[::step], fontsize=font * _font_scale(), rotation=rotation)


def _cell_text(value: float, decimals: int) -> str:
    """Return a cell's number. A share that is not 0, or not 100, never reads as if it were."""
    text = f"{value:.{decimals}f}"
    rounded = float(text)
    step = 10.0**-decimals
    if rounded == 0 and value > 0:
        return f"<{step:g}"
    if rounded == 100 and value < 100:
        return f">{100 - step:g}"
    return text.removesuffix(".0")


def _write_in_cells(
    axes: Axes, cells: np.ndarray, texts: list[str], is_strong: np.ndarray, font: float
) -> None:
    """Write each text in its cell. `cells` has a row and a column for each.

    One collection of outlines draws many times faster than a Text for each cell.
    """
    outlines = {text: _centred_outline(text, font) for text in set(texts)}
    paper = mpl.rcParams["figure.facecolor"]
    ink = mpl.rcParams["text.color"]
    numbers = PathCollection(
        [outlines[text] for text in texts],
        sizes=[1],
        offsets=cells[:, ::-1],  # As x and y.
        offset_transform=axes.transData,
        transform=Affine2D(),
        facecolors=[paper if strong else ink for strong in is_strong],
        linewidths=0,
    )
    axes.add_collection(numbers, autolim=False)


def _centred_outline(text: str, font: float) -> mpl.path.Path:
    """Return the outline of a number, with its middle at the origin."""
    outline = TextPath((0, 0), text, font)
    x = outline.vertices[:, 0]
    shift = Affine2D().translate(-(x.min() + x.max()) / 2, -_HALF_DIGIT_HEIGHT * font)
    return outline.transformed(shift)

"""The confusion matrix."""

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap, PowerNorm, to_rgb
from matplotlib.figure import Figure
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from classifiers.core.result import Result
from classifiers.reporting.figures.style import model_title

_SMALLEST_TYPE = 4.5  # Points.


def confusion_size(result: Result) -> tuple[float, float]:
    """Inches that leave room for every name and number."""
    digits = max(3, len(str(result.confusion.max())))
    cells = float(np.clip(len(result.classes) * 0.07 * digits, 3.4, 30))
    names = 0.09 * max(map(len, result.classes))
    return cells + names + 1.6, cells + names + 1.0


def draw_confusion(figure: Figure, result: Result, names: list[str], percent: bool = False) -> None:
    counts, n_classes = result.confusion, len(names)
    support = counts.sum(1, keepdims=True)
    values = 100 * counts / support.clip(min=1) if percent else counts
    paper = mpl.rcParams["figure.facecolor"]
    dark = sum(to_rgb(paper)) < 1.5
    ramp = [paper, "#2f6fb5", "#bfe0ff"] if dark else [paper, "#6baed6", "#08306b"]
    # The root keeps a single mistake visible beside a diagonal of thousands.
    norm = PowerNorm(0.5, 0, 100 if percent else counts.max())
    axes = figure.subplots()
    # Cells stretch to the space at hand, which leaves wide ones for the numbers.
    image = axes.imshow(
        values,
        LinearSegmentedColormap.from_list("confusion", ramp),
        norm,
        aspect="auto",
        interpolation="nearest",
    )
    bar = figure.colorbar(image, fraction=0.04, pad=0.02, aspect=35)
    bar.set_ticks(MaxNLocator(5, integer=True))
    bar.set_label("% of the true class" if percent else "Samples")
    axes.set(xlabel="Predicted class", ylabel="True class")
    axes.set_title(
        f"{model_title(result)}: {result.scores.part} accuracy {100 * result.accuracy:.2f} %"
    )
    axes.tick_params(length=0)
    if 12 < n_classes <= 100:  # Leads the eye from a lone cell to its names.
        edges, faint = np.arange(1, n_classes) - 0.5, {"linewidth": 0.4, "alpha": 0.3}
        for lines in (axes.hlines, axes.vlines):
            lines(edges, -0.5, n_classes - 0.5, colors="#999999", **faint)  # type: ignore[arg-type]

    longest = max(map(len, names))
    scale = mpl.rcParams["font.size"] / 9  # Lengths below are in points at a font of 9.
    width, height = 72 * figure.get_size_inches() / scale
    across = max(width - 100 - 5 * longest, 20) / n_classes
    upright = across >= 5.8 * longest + 2
    down = max(height - 52 - (0 if upright else 4 * longest), 20) / n_classes
    for axis, room, turn in ((axes.xaxis, across, 0 if upright else 90), (axes.yaxis, down, 0)):
        every = int(np.ceil(_SMALLEST_TYPE / room))
        size = min(9, 0.95 * room * every)
        axis.set_ticks(
            range(0, n_classes, every), names[::every], fontsize=size * scale, rotation=turn
        )

    cells = np.argwhere(counts if n_classes > 12 else support.repeat(n_classes, 1))
    decimals = int(percent and across > 30)
    texts = [_number(values[row, column], decimals) for row, column in cells]
    size = min(10, 1.05 * down, across / (0.66 * max(map(len, texts))))
    if size < _SMALLEST_TYPE:
        return
    # One collection of outlines draws many times faster than a Text for each cell.
    outlines = {text: _centred(text, size * scale) for text in set(texts)}
    strong = norm(values[tuple(cells.T)]) > 0.68
    axes.add_collection(
        PathCollection(
            [outlines[text] for text in texts],
            sizes=[1],
            offsets=cells[:, ::-1],
            offset_transform=axes.transData,
            transform=Affine2D(),
            facecolors=[paper if s else mpl.rcParams["text.color"] for s in strong],
            linewidths=0,
        ),
        autolim=False,
    )


def _number(value: float, decimals: int) -> str:
    """A share that is not nothing, or not everything, never reads as if it were."""
    text, least = f"{value:.{decimals}f}", 10.0**-decimals
    if value and not float(text):
        return f"<{least:g}"
    return f">{100 - least:g}" if float(text) == 100 > value else text.removesuffix(".0")


def _centred(text: str, size: float) -> mpl.path.Path:
    outline = TextPath((0, 0), text, size)
    left, right = outline.vertices[:, 0].min(), outline.vertices[:, 0].max()
    return outline.transformed(Affine2D().translate(-(left + right) / 2, -0.365 * size))

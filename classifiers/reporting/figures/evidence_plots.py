"""Photographs, each under a heat map of the evidence for its predicted class."""

from math import ceil

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from PIL import Image

from classifiers.inspection.evidence import Evidence
from classifiers.reporting.figures.style import Size, longest, model_title, shortened
from classifiers.utils.formatting import percent

_MOST_PER_ROW = 5
_MOST_LETTERS_OF_FILE = 32
_SMOOTH_SIDE = 256  # A map is enlarged to so many points each way before it is coloured.
_COLOURS = "inferno"
# Without evidence a photograph is only a little darker, so that it stays easy to see.
_LEAST_OPACITY = 0.25
_MOST_OPACITY = 0.6
_OUTLINED_SHARE = 0.5  # Of the strongest evidence. A line shows on a photograph of any colour.


def _grid_shape(n_images: int) -> tuple[int, int]:
    n_rows = ceil(n_images / _MOST_PER_ROW)
    return n_rows, ceil(n_images / n_rows)


def evidence_size(evidence: Evidence) -> Size:
    """Return a size with room for each photograph and its classes. A single one is drawn larger."""
    name_inches = 0.075 * longest(evidence.classes)
    if len(evidence.maps) == 1:
        return 2 * max(3.6, 1.5 + name_inches), 3.6
    n_rows, n_columns = _grid_shape(len(evidence.maps))
    return max(5.5, 1 + max(2.1, 1 + name_inches) * n_columns), 0.4 + 2.3 * n_rows


def draw_evidence(figure: Figure, evidence: Evidence, names: list[str]) -> None:
    """Draw each photograph under its heat map. A single one is also drawn bare."""
    figure.set_layout_engine("compressed")
    if len(evidence.maps) == 1:
        grid = _draw_one(figure, evidence, names)
    else:
        grid = _draw_several(figure, evidence, names)
    for axes in grid.flat:
        axes.set_axis_off()
    bar = figure.colorbar(ScalarMappable(cmap=_COLOURS), ax=grid, pad=0.02, aspect=25)
    bar.set_ticks([0, 1], labels=["None", "Most"])


def _draw_one(figure: Figure, evidence: Evidence, names: list[str]) -> np.ndarray:
    """Draw the photograph with its file and class, and again with the evidence. Return the axes."""
    [image] = evidence.images
    width, height = figure.get_size_inches()
    is_tall_figure = height / width > image.shape[0] / image.shape[1]
    grid = figure.subplots(2, 1) if is_tall_figure else figure.subplots(1, 2)
    bare, heated = grid
    [file] = shortened(evidence.files, _MOST_LETTERS_OF_FILE)
    sample = file or f"Test sample {evidence.samples[0] + 1}"
    bare.imshow(image)
    bare.set_title(f"{sample}\nTrue class: {names[evidence.y_true[0]]}", size="medium")
    _draw_heat(heated, image, evidence.maps[0])
    verdict = "Predicted" if evidence.predicted[0] == evidence.y_true[0] else "Wrongly predicted"
    title = f"{verdict} at {percent(evidence.probabilities[0])}"
    heated.set_title(f"{title}\nEvidence for {names[evidence.predicted[0]]}", size="medium")
    return grid


def _draw_several(figure: Figure, evidence: Evidence, names: list[str]) -> np.ndarray:
    """Draw a grid of heat maps under their predicted classes, and return its axes."""
    grid = figure.subplots(*_grid_shape(len(evidence.maps)), squeeze=False)
    for number, image in enumerate(evidence.images):
        axes = grid.flat[number]
        _draw_heat(axes, image, evidence.maps[number])
        title = names[evidence.predicted[number]]
        if evidence.predicted[number] != evidence.y_true[number]:
            title += f"\n(true class: {names[evidence.y_true[number]]})"
        axes.set_title(title, size="medium", pad=3)
    figure.suptitle(f"{model_title(evidence)}: evidence for the predicted class")
    return grid


def _draw_heat(axes: Axes, image: np.ndarray, falls: np.ndarray) -> None:
    """Draw an image under its smoothed map, on a scale from none to its own strongest evidence."""
    height, width = image.shape[:2]
    extent = (0, width, height, 0)
    coarse = Image.fromarray(falls.astype(np.float32))
    smooth = np.asarray(coarse.resize((_SMOOTH_SIDE, _SMOOTH_SIDE), Image.Resampling.BICUBIC))
    heat = smooth.clip(min=0) / max(smooth.max(), 1e-30)  # There may be no evidence at all.
    overlay = mpl.colormaps[_COLOURS](heat)
    overlay[..., 3] = np.interp(heat, (0, 1), (_LEAST_OPACITY, _MOST_OPACITY))
    axes.imshow(image, extent=extent)
    axes.imshow(overlay, extent=extent, interpolation="bilinear")
    if heat.min() < _OUTLINED_SHARE < heat.max():
        centres = (np.arange(_SMOOTH_SIDE) + 0.5) / _SMOOTH_SIDE
        x = width * centres
        y = height * centres
        axes.contour(x, y, heat, [_OUTLINED_SHARE], colors="white", linewidths=0.8)

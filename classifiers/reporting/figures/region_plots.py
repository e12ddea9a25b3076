"""Where the classes differ, where a model looks, and whether a region helped."""

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from classifiers.core.result import Result
from classifiers.data.display import displayable, value_range
from classifiers.inspection.evidence import Evidence
from classifiers.inspection.occlusion import Occlusion
from classifiers.model_selection.region_test import ARMS, RegionTest
from classifiers.reporting.figures.evidence_plots import draw_evidence, evidence_size
from classifiers.reporting.figures.style import (
    GREY,
    ORANGE,
    REGION_RED,
    Size,
    longest,
    model_title,
    nth_colour,
    open_frame,
)
from classifiers.utils.formatting import points

_MAPS_PER_ROW = 5
_VERDICTS = {"helps": "the region helps", "hurts": "the region hurts"}


def outline_boxes(axes: Axes, boxes: np.ndarray, left: float = 0.0) -> None:
    """Draw boxes, each an x, y, width and height, on an image whose left edge is at `left`.

    The corners of the image's pixels must lie at whole numbers from there.
    """
    for x, y, width, height in boxes:
        rectangle = Rectangle((left + x, y), width, height, fill=False, clip_on=False)
        rectangle.set(edgecolor=REGION_RED, linewidth=1.2)
        axes.add_patch(rectangle)


def draw_heat(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw the map by which the region "auto" was chosen, with the regions on it."""
    assert result.heat is not None
    height, width = result.heat.shape
    axes = figure.subplots()
    image = axes.imshow(result.heat, "viridis", vmin=0, extent=(0, width, height, 0))
    outline_boxes(axes, np.array([box.place for box in result.boxes]))
    figure.colorbar(image, label="Correlation ratio with the class", pad=0.03)
    axes.set(xlabel="x", ylabel="y")
    figure.suptitle("Where the training set's classes differ, and the regions")


def _grid_shape(n_maps: int) -> tuple[int, int]:
    return ceil(n_maps / _MAPS_PER_ROW), min(n_maps, _MAPS_PER_ROW)


def occlusion_size(occlusion: Occlusion | Evidence) -> Size:
    """Return a size with room for each map and its name. A single map is drawn larger."""
    if isinstance(occlusion, Evidence):
        return evidence_size(occlusion)
    n_maps = len(occlusion.maps)
    n_rows, n_columns = _grid_shape(n_maps)
    column_width = max(1.5, 0.085 * longest(occlusion.classes))
    row_height = 1.6 if n_maps > 1 else 3.2
    return max(5.5, 1 + column_width * n_columns), 1 + row_height * n_rows


def draw_occlusion(figure: Figure, occlusion: Occlusion | Evidence, names: list[str]) -> None:
    """Draw each occlusion map over its image, all on one colour scale."""
    if isinstance(occlusion, Evidence):
        draw_evidence(figure, occlusion, names)
        return
    limit = float(np.abs(occlusion.maps).max())
    if limit == 0:
        limit = 1.0
    grid = figure.subplots(*_grid_shape(len(occlusion.maps)), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for number, name in enumerate(names):
        axes = grid.flat[number]
        image = occlusion.images[number]
        axes.imshow(displayable(image, *value_range(image)), "gray", vmin=0, vmax=255)
        overlay = axes.imshow(occlusion.maps[number], "RdBu_r", vmin=-limit, vmax=limit, alpha=0.7)
        title = name if occlusion.sample is None else f"Test sample {occlusion.sample + 1}: {name}"
        axes.set_title(title, size="medium", pad=2)
    figure.colorbar(overlay, ax=grid, label="Fall in log-odds", pad=0.02, aspect=30)
    figure.suptitle(f"{model_title(occlusion)}: red pixels matter most for the true class")


def draw_region_test(figure: Figure, test: RegionTest, names: list[str]) -> None:
    """Draw the accuracies with and without the region, and beside them what the region gains."""
    left, right = figure.subplots(1, 2)
    _draw_accuracies(left, test)
    _draw_gains(right, test)
    verdict = _VERDICTS.get(test.verdict, "no significant difference")
    figure.suptitle(f"{model_title(test)}, region test: {verdict}")


def _draw_accuracies(axes: Axes, test: RegionTest) -> None:
    """Draw a row for each arm of the test, with a dot for each seed and a bar at their mean."""
    for row, accuracies in enumerate(test.accuracies.values()):
        colour = nth_colour(row)
        rows = [row] * len(accuracies)
        axes.plot(100 * accuracies, rows, "o", alpha=0.5, markersize=5, color=colour)
        axes.plot(100 * accuracies.mean(), row, "|", markersize=18, markeredgewidth=2, color=colour)
    axes.set_yticks(range(3), [ARMS[arm] for arm in test.accuracies])
    axes.set(xlabel="Accuracy of each seed, %", ylim=(2.6, -0.6))
    open_frame(axes)


def _draw_gains(axes: Axes, test: RegionTest) -> None:
    """Draw the region's gain over no region and over the control regions, with their intervals."""
    for row, gain in enumerate((test.over_baseline, test.over_control)):
        x = 100 * gain.mean
        margins = 100 * np.array([[gain.mean - gain.low], [gain.high - gain.mean]])
        axes.errorbar(x, row, xerr=margins, fmt="o", capsize=4, color=ORANGE)
        axes.annotate(points(gain.mean), (x, row), (0, 6), textcoords="offset points", ha="center")
    axes.axvline(0, color=GREY, linewidth=0.8, linestyle=":")
    axes.set_yticks([0, 1], ["Over no region", "Over controls"])
    axes.set(xlabel="Gain in points, 95 % interval", ylim=(1.6, -0.8))
    open_frame(axes)

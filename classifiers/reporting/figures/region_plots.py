"""Where the classes differ, where a model looks, and whether a region helped."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from classifiers.core.result import Result
from classifiers.data.display import displayable, value_range
from classifiers.inspection.occlusion import Occlusion
from classifiers.model_selection.region_test import ARMS, RegionTest
from classifiers.reporting.figures.style import (
    GREY,
    REGION_RED,
    line_style,
    model_title,
    open_frame,
)
from classifiers.utils.formatting import points


def outline(axes: Axes, boxes: np.ndarray, left: float = 0.0) -> None:
    """On an image whose pixels' corners lie at whole numbers."""
    for x, y, width, height in boxes:
        box = Rectangle((left + x, y), width, height, fill=False, clip_on=False)
        axes.add_patch(box).set(edgecolor=REGION_RED, linewidth=1.2)


def draw_heat(figure: Figure, result: Result, names: list[str]) -> None:
    assert result.heat is not None
    axes, (height, width) = figure.subplots(), result.heat.shape
    image = axes.imshow(result.heat, "viridis", vmin=0, extent=(0, width, height, 0))
    outline(axes, np.array([box.place for box in result.boxes]))
    figure.colorbar(image, label="Correlation ratio with the class", pad=0.03)
    axes.set(xlabel="x", ylabel="y")
    figure.suptitle("Where the training set's classes differ, and the regions")


def occlusion_size(found: Occlusion) -> tuple[float, float]:
    count, across = len(found.maps), max(1.5, 0.085 * max(map(len, found.classes)))
    return max(5.5, 1 + across * min(count, 5)), 1 + (1.6 if count > 1 else 3.2) * -(-count // 5)


def draw_occlusion(figure: Figure, found: Occlusion, names: list[str]) -> None:
    count, reach = len(found.maps), float(np.abs(found.maps).max()) or 1.0
    grid = figure.subplots(-(-count // 5), min(count, 5), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, image, falls, name in zip(grid.flat, found.images, found.maps, names, strict=False):
        axes.imshow(displayable(image, *value_range(image)), "gray", vmin=0, vmax=255)
        overlay = axes.imshow(falls, "RdBu_r", vmin=-reach, vmax=reach, alpha=0.7)
        axes.set_title(
            name if found.sample is None else f"Test sample {found.sample + 1}: {name}",
            size="medium",
            pad=2,
        )
    figure.colorbar(overlay, ax=grid, label="Fall in log-odds", pad=0.02, aspect=30)
    figure.suptitle(f"{model_title(found)}: red where hiding costs the true class most")


def draw_region_test(figure: Figure, test: RegionTest, names: list[str]) -> None:
    runs, gains = figure.subplots(1, 2)
    for place, values in enumerate(test.accuracies.values()):
        style = {"color": line_style(place)["color"]}
        runs.plot(100 * values, [place] * len(values), "o", alpha=0.5, markersize=5, **style)
        runs.plot(100 * values.mean(), place, "|", markersize=18, markeredgewidth=2, **style)
    runs.set_yticks(range(3), [ARMS[arm] for arm in test.accuracies])
    runs.set(xlabel="Accuracy of each seed, %", ylim=(2.6, -0.6))
    for place, d in enumerate((test.over_baseline, test.over_control)):
        reach = 100 * np.array([[d.mean - d.low], [d.high - d.mean]])
        gains.errorbar(
            100 * d.mean, place, xerr=reach, fmt="o", capsize=4, color=line_style(1)["color"]
        )
        gains.annotate(
            points(d.mean), (100 * d.mean, place), (0, 6), textcoords="offset points", ha="center"
        )
    gains.axvline(0, color=GREY, linewidth=0.8, linestyle=":")
    gains.set_yticks([0, 1], ["Over none", "Over controls"])
    gains.set(xlabel="Gain in points, 95 % interval", ylim=(1.6, -0.8))
    for axes in (runs, gains):
        open_frame(axes)
    figure.suptitle(f"{model_title(test)}, region against none and controls: {test.verdict}")

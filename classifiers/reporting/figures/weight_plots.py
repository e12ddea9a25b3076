"""A model's weights, and Fisher's projection."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from classifiers.core.result import Result
from classifiers.reporting.figures.style import (
    MARKERS,
    legend_beside,
    line_style,
    model_title,
    open_frame,
    shortened,
)

_ACROSS = 10
_MOST_NAMED = 12


def weights_size(result: Result) -> tuple[float, float]:
    weights = result.learned.weights
    assert weights
    names = 0.085 * max(map(len, weights.names), default=0)
    if weights.values.ndim == 2:
        columns = 0.07 * max(map(len, result.columns or [""]))
        return 8 + names, 2 + columns + 0.16 * len(weights.values)
    count = len(weights.values)
    return max(min(count, _ACROSS) * max(0.85, names), 5.5), 0.7 + 1.1 * -(-count // _ACROSS)


def draw_weights(figure: Figure, result: Result, names: list[str]) -> None:
    weights = result.learned.weights
    assert weights
    values, axes = weights.values, figure.subplots()
    name_of = dict(zip(result.classes, names, strict=True))
    labels = [name_of[name] for name in weights.names[: len(values)]]
    title = f"{model_title(result)}: {weights.title}"
    # The few largest weights, on pixels that hardly ever vary, would wash out all the others.
    reach = np.quantile(np.abs(values).reshape(len(values), -1), 0.98, axis=1).clip(1e-30)
    if values.ndim == 2:
        top = float(np.abs(values).max())
        matrix = axes.imshow(
            values, "RdBu_r", vmin=-top, vmax=top, aspect="auto", interpolation="nearest"
        )
        figure.colorbar(matrix, pad=0.02, aspect=35)
        on_components = result.explained_variance is not None
        axes.set(title=title, xlabel="Principal component, from 0" if on_components else "Input")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
        if labels:
            axes.set_yticks(range(len(labels)), labels)
        if result.columns and len(result.columns) <= 40:
            axes.set_xticks(
                range(values.shape[1]), shortened(result.columns, 24), rotation=45, ha="right"
            )
        return
    height, width = values.shape[1:3]
    pitch = np.array([1.1 * width, (1.4 if labels else 1.1) * height])
    for number, image in enumerate(values / reach.reshape(-1, *[1] * (values.ndim - 1))):
        left, top = pitch * (number % _ACROSS, number // _ACROSS)
        if image.ndim == 3:
            image = (image / 2 + 0.5).clip(0, 1) if image.shape[2] == 3 else image[..., 0]
        place = (left, left + width, top + height, top)
        axes.imshow(image, "RdBu_r", vmin=-1, vmax=1, extent=place, interpolation="nearest")
        if labels:
            axes.text(
                left + width / 2,
                top + 1.04 * height,
                labels[number],
                ha="center",
                va="top",
                size="small",
            )
    right, bottom = pitch * (min(len(values), _ACROSS), -(-len(values) // _ACROSS))
    colour = values.shape[3:] == (3,)
    axes.set(xlim=(0, right), ylim=(bottom, 0), title=title + " (red is positive)" * (not colour))
    axes.set_axis_off()


def draw_projection(figure: Figure, result: Result, names: list[str]) -> None:
    points, axes = result.learned.projection, figure.subplots()
    assert points is not None
    marks: list[Artist] = []
    labels = []
    for c in np.unique(result.projection_y_true):
        own, colour = points[result.projection_y_true == c], line_style(c)["color"]
        if points.shape[1] == 1:
            bins = np.histogram_bin_edges(points, 30)
            heights = np.histogram(own, bins)[0]
            marks.append(axes.stairs(heights, bins, fill=True, color=colour, alpha=0.6))
        else:
            marker = MARKERS[c // 7 % len(MARKERS)]
            marks.append(
                axes.scatter(
                    own[:, 0], own[:, 1], s=12, color=colour, marker=marker, alpha=0.7, linewidths=0
                )
            )
            if len(names) > _MOST_NAMED:
                x, y = np.median(own, 0)
                axes.text(x, y, names[c], size="x-small", clip_on=True)
        labels.append(names[c])
    if len(names) <= _MOST_NAMED:
        legend_beside(axes, list(zip(marks, labels, strict=True)))
    second = "Second discriminant" if points.shape[1] > 1 else "Samples"
    axes.set(xlabel="First discriminant", ylabel=second)
    open_frame(axes)
    axes.set_title(f"{model_title(result)}: {len(points):,} test samples on its best axes")

"""A model's weights, Fisher's projection, and the scatter of pretrained features."""

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from classifiers.core.result import Result
from classifiers.reporting.figures.colours import COLOURS
from classifiers.reporting.figures.style import (
    MOST_CLASSES_IN_LEGEND,
    LegendEntry,
    Size,
    legend_beside,
    longest,
    model_title,
    nth_colour,
    nth_marker,
    open_frame,
    shortened,
)

_IMAGES_PER_ROW = 10
_MOST_FEATURES_NAMED = 40
_MOST_LETTERS = 24  # In a feature's name.
# The few largest weights, on pixels that hardly ever vary, would wash out all the others.
_FULL_COLOUR_QUANTILE = 0.98
_N_BINS = 30


def _grid_shape(n_images: int) -> tuple[int, int]:
    return ceil(n_images / _IMAGES_PER_ROW), min(n_images, _IMAGES_PER_ROW)


def weights_size(result: Result) -> Size:
    """Return a size with room for the matrix of weights, or for their images, and the names."""
    weights = result.learned.weights
    assert weights
    name_inches = 0.085 * longest(weights.names)
    if weights.values.ndim == 2:
        feature_name_inches = 0.07 * longest(result.columns or ())
        return 8 + name_inches, 2 + feature_name_inches + 0.16 * len(weights.values)
    n_rows, n_columns = _grid_shape(len(weights.values))
    column_width = max(0.85, name_inches)
    return max(n_columns * column_width, 5.5), 0.7 + 1.1 * n_rows


def draw_weights(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw the weights of each class or unit: as a row of a matrix, or as an image."""
    weights = result.learned.weights
    assert weights
    short_name_of = dict(zip(result.classes, names, strict=True))
    labels = [short_name_of[name] for name in weights.names[: len(weights.values)]]
    title = f"{model_title(result)}: {weights.title}"
    axes = figure.subplots()
    if weights.values.ndim == 2:
        _draw_weight_matrix(axes, result, weights.values, labels)
    else:
        _draw_weight_images(axes, weights.values, labels)
        is_rgb = weights.values.shape[3:] == (3,)
        if not is_rgb:
            title += " (red is positive)"
    axes.set_title(title)


def _draw_weight_matrix(axes: Axes, result: Result, weights: np.ndarray, labels: list[str]) -> None:
    """Draw weights of the shape (n_units, n_features). `labels` name the units, or are empty."""
    limit = float(np.abs(weights).max())
    image = axes.imshow(
        weights, "RdBu_r", vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest"
    )
    axes.figure.colorbar(image, pad=0.02, aspect=35)
    has_pca = result.explained_variance is not None
    axes.set_xlabel("Principal component, from 0" if has_pca else "Feature")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    if labels:
        axes.set_yticks(range(len(labels)), labels)
    if result.columns and len(result.columns) <= _MOST_FEATURES_NAMED:
        feature_names = shortened(result.columns, _MOST_LETTERS)
        axes.set_xticks(range(weights.shape[1]), feature_names, rotation=45, ha="right")


def _draw_weight_images(axes: Axes, weights: np.ndarray, labels: list[str]) -> None:
    """Draw weights of the shape (n_units, *image_shape) as a grid, with any labels under them."""
    n_images, height, width = weights.shape[:3]
    column_width = 1.1 * width
    row_height = 1.4 * height if labels else 1.1 * height
    for number, unit_weights in enumerate(weights):
        row, column = divmod(number, _IMAGES_PER_ROW)
        left = column * column_width
        top = row * row_height
        extent = (left, left + width, top + height, top)
        image = _scaled_for_display(unit_weights)
        axes.imshow(image, "RdBu_r", vmin=-1, vmax=1, extent=extent, interpolation="nearest")
        if labels:
            below = top + 1.04 * height
            axes.text(left + width / 2, below, labels[number], ha="center", va="top", size="small")
    n_rows, n_columns = _grid_shape(n_images)
    axes.set(xlim=(0, n_columns * column_width), ylim=(n_rows * row_height, 0))
    axes.set_axis_off()


def _scaled_for_display(weights: np.ndarray) -> np.ndarray:
    """Return one unit's weights as one channel from about −1 to 1, or as RGB from 0 to 1."""
    limit = np.quantile(np.abs(weights), _FULL_COLOUR_QUANTILE)
    scaled = weights / max(limit, 1e-30)  # All of them may be 0.
    if scaled.ndim == 2:
        return scaled
    if scaled.shape[2] == 3:
        return (scaled / 2 + 0.5).clip(0, 1)
    return scaled[:, :, 0]


def draw_projection(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw test samples on Fisher's first two discriminants, or as histograms on the only one."""
    points = result.learned.projection
    assert points is not None
    y_true = result.projection_y_true
    axes = figure.subplots()
    if points.shape[1] == 1:
        entries = _draw_histograms(axes, points[:, 0], y_true, names)
        axes.set_ylabel("Samples")
    else:
        entries = _draw_scatter(axes, points, y_true, names)
        axes.set_ylabel("Second discriminant")
    if len(names) <= MOST_CLASSES_IN_LEGEND:
        legend_beside(axes, entries)
    axes.set_xlabel("First discriminant")
    open_frame(axes)
    axes.set_title(f"{model_title(result)}: projection of {len(points):,} test samples")


def draw_feature_scatter(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw training images as points, near each other if their features are alike."""
    scatter = result.learned.scatter
    assert scatter
    axes = figure.subplots()
    entries = _draw_scatter(axes, scatter.points, scatter.y_true, names)
    if len(names) <= MOST_CLASSES_IN_LEGEND:
        legend_beside(axes, entries)
    low, high = scatter.limits
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])
    axes.set_xlabel("t-SNE: close points are alike, but long distances mean little")
    axes.set_title(f"Pretrained features of {len(scatter.points):,} training images")


def _draw_histograms(
    axes: Axes, positions: np.ndarray, y_true: np.ndarray, names: list[str]
) -> list[LegendEntry]:
    """Draw a histogram for each class, all with the same bins, and return their legend."""
    edges = np.histogram_bin_edges(positions, _N_BINS)
    entries: list[LegendEntry] = []
    for number in np.unique(y_true):
        heights, _ = np.histogram(positions[y_true == number], edges)
        bars = axes.stairs(heights, edges, fill=True, color=nth_colour(number), alpha=0.6)
        entries.append((bars, names[number]))
    return entries


def _draw_scatter(
    axes: Axes, points: np.ndarray, y_true: np.ndarray, names: list[str]
) -> list[LegendEntry]:
    """Draw each class's points, and return their legend. Many classes are named in the plot."""
    entries: list[LegendEntry] = []
    for number in np.unique(y_true):
        x, y = points[y_true == number, :2].T
        marker = nth_marker(number // len(COLOURS))  # It changes when the colours repeat.
        dots = axes.scatter(
            x, y, s=12, color=nth_colour(number), marker=marker, alpha=0.7, linewidths=0
        )
        entries.append((dots, names[number]))
        if len(names) > MOST_CLASSES_IN_LEGEND:
            axes.text(np.median(x), np.median(y), names[number], size="x-small", clip_on=True)
    return entries

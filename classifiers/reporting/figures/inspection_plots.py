"""The learning curve, the columns' importance, and decision regions."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from classifiers.inspection.decision_regions import DecisionRegions
from classifiers.inspection.importance import Importance
from classifiers.model_selection.learning_curve import LearningCurve
from classifiers.reporting.figures.style import (
    BLUE,
    GREY,
    MOST_CLASSES_IN_LEGEND,
    ORANGE,
    Size,
    legend_beside,
    longest,
    model_title,
    nth_colour,
    nth_marker,
    open_frame,
)

_MOST_BARS = 15


def draw_learning_curve(figure: Figure, curve: LearningCurve, names: list[str]) -> None:
    """Draw the training and the test accuracy against the number of training samples."""
    axes = figure.subplots()
    sizes = curve.sizes
    axes.plot(sizes, 100 * curve.training, "o-", markersize=4, color=BLUE, label="Training")
    test_label = "Test, with 95 % interval"
    axes.plot(sizes, 100 * curve.test, "^-", markersize=4, color=ORANGE, label=test_label)
    low, high = 100 * curve.intervals.T
    axes.fill_between(sizes, low, high, color=ORANGE, alpha=0.2, linewidth=0)
    axes.set(xlabel="Training samples", ylabel="Accuracy, %")
    axes.set_title(f"{model_title(curve)}: learning curve")
    axes.legend(loc="lower right")
    open_frame(axes)


def importance_size(importance: Importance) -> Size:
    """Return a size with room for each bar and its column's name."""
    n_bars = min(len(importance.columns), _MOST_BARS)
    return 5.2 + 0.08 * longest(importance.columns), 1.2 + 0.24 * n_bars


def draw_importance(figure: Figure, importance: Importance, names: list[str]) -> None:
    """Draw a bar for each of the most important columns, the largest first."""
    falls = 100 * importance.falls
    means = falls.mean(axis=1)
    shown = np.argsort(-means, kind="stable")[:_MOST_BARS]
    n_bars = len(shown)
    axes = figure.subplots()
    axes.barh(range(n_bars), means[shown], xerr=falls[shown].std(axis=1), color=BLUE, ecolor=GREY)
    axes.set_yticks(range(n_bars), [names[column] for column in shown])
    axes.set_xlabel("Fall in test accuracy, points (± standard deviation)")
    axes.set_ylim(n_bars - 0.4, -0.6)
    if n_bars == len(names):
        columns = "each column"
    else:
        columns = f"the top {n_bars} of {len(names):,} columns"
    figure.suptitle(f"{model_title(importance)}: shuffling {columns}")
    open_frame(axes)


def draw_decision_regions(figure: Figure, regions: DecisionRegions, names: list[str]) -> None:
    """Shade the plane by the predicted class, and draw the test samples on it."""
    axes = figure.subplots()
    colours = np.array([to_rgb(nth_colour(number)) for number in range(len(names))])
    grid_x, grid_y = regions.axes
    extent = (grid_x[0], grid_x[-1], grid_y[0], grid_y[-1])
    shading = colours[regions.predicted]
    axes.imshow(shading, origin="lower", extent=extent, aspect="auto", alpha=0.25)
    entries = []
    for number in np.unique(regions.y_true):
        x, y = regions.points[regions.y_true == number].T
        marker = nth_marker(number)
        dots = axes.scatter(x, y, s=14, color=colours[number], marker=marker, linewidths=0)
        entries.append((dots, names[number]))
    if len(entries) <= MOST_CLASSES_IN_LEGEND:
        legend_beside(axes, entries, "Test samples")
    title = model_title(regions)
    if regions.retrained is not None:
        title += f" on these two columns: accuracy {100 * regions.retrained:.1f} %"
    axes.set(xlabel=regions.columns[0], ylabel=regions.columns[1], title=title)

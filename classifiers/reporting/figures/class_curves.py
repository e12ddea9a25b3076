"""ROC, precision-recall and calibration curves, from the predicted probabilities."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.metrics import precision_recall_curve, roc_curve

from classifiers.core.result import Result
from classifiers.evaluation.metrics import macro_average
from classifiers.reporting.figures.style import (
    GREY,
    MOST_CLASSES_IN_LEGEND,
    VERMILION,
    LegendEntry,
    legend_beside,
    line_style,
    model_title,
    open_frame,
)

Curves = dict[int, tuple[np.ndarray, np.ndarray]]  # Each curve's x and y, by class number.

_N_WEAKEST_NAMED = 7  # If there are too many classes to name them all.
_CORNER_SIDES = (0.02, 0.05, 0.1, 0.2)
_N_BINS = 10


def draw_roc(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw the ROC curve of each class against the rest, or of just the positive class."""
    axes = figure.subplots()
    curves: Curves = {}
    for number in _classes_with_curves(result):
        fpr, tpr, _ = roc_curve(result.y_true == number, result.probabilities[:, number])
        curves[number] = fpr, tpr
    entries = _draw_curves(axes, curves, result.metrics.auc, names)
    entries.append((_draw_diagonal(axes), "Chance   0.5"))
    if curves and result.scores.threshold:
        positive, threshold = result.scores.threshold
        recall = result.metrics.recall
        false_positive_rate = 1 - recall[1 - positive]
        entries.append(_mark_threshold(axes, threshold, false_positive_rate, recall[positive]))
    elif curves:
        side = _corner_side(curves)
        if side is not None:
            _enlarge_corner(axes, side)
    _add_legend_and_title(axes, result, entries, "AUC", macro_average(result.metrics.auc))
    axes.set(xlabel="False positive rate", ylabel="True positive rate")


def draw_precision_recall(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw the precision-recall curve of each class against the rest, or of the positive class."""
    axes = figure.subplots()
    curves: Curves = {}
    areas = np.full(len(names), np.nan)
    for number in _classes_with_curves(result):
        precision, recall, _ = precision_recall_curve(
            result.y_true == number, result.probabilities[:, number], drop_intermediate=True
        )
        # This is the sum in `average_precision_score`, which would compute the curve again.
        areas[number] = -np.diff(recall) @ precision[:-1]
        # Each point stands twice, to draw the steps whose area that is.
        curves[number] = recall.repeat(2)[1:], precision.repeat(2)[:-1]
    entries = _draw_curves(axes, curves, areas, names)
    if curves and result.scores.threshold:
        positive, threshold = result.scores.threshold
        metrics = result.metrics
        entries.append(
            _mark_threshold(axes, threshold, metrics.recall[positive], metrics.precision[positive])
        )
    _add_legend_and_title(axes, result, entries, "average precision", macro_average(areas))
    axes.set(xlabel="Recall", ylabel="Precision")


def draw_calibration(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw how often a class was the true one, against the probability that it was given.

    That is the positive class if there is one, and otherwise whichever class was predicted.
    """
    scores = result.scores
    positive = result.positive_class
    if positive is not None:
        class_name = names[positive]
        probabilities = scores.probabilities[:, positive]
        is_true = scores.y_true == positive
    else:
        class_name = "the predicted class"
        probabilities = scores.probabilities.max(axis=1)
        is_true = scores.hits
    predicted, observed, bin_counts = _calibration_bins(probabilities, is_true)

    axes = figure.subplots()
    axes.plot(predicted, observed, marker="o", markersize=4, **line_style(0))
    _draw_diagonal(axes)
    for x, y, n_samples in zip(predicted, observed, bin_counts, strict=True):
        axes.annotate(
            f"{n_samples:,}",
            (x, y),
            (0, 5),
            textcoords="offset points",
            ha="center",
            size="x-small",
        )
    axes.set(
        xlabel=f"Probability given to {class_name}\n(above each point: its number of samples)",
        ylabel="Observed frequency",
    )
    axes.set(xlim=(-0.02, 1.04), ylim=(-0.02, 1.1))
    error = 100 * np.average(np.abs(predicted - observed), weights=bin_counts)
    axes.set_title(f"{model_title(result)}, {scores.part}: calibration error {error:.1f} points")
    open_frame(axes)


def _calibration_bins(
    probabilities: np.ndarray, is_true: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean probability, observed frequency and size of each bin that is not empty.

    Scikit-learn's `calibration_curve` has the same bins, but does not give their sizes.
    """
    inner_edges = np.linspace(0, 1, _N_BINS + 1)[1:-1]
    bins = np.searchsorted(inner_edges, probabilities)
    filled, bin_counts = np.unique(bins, return_counts=True)
    predicted = np.bincount(bins, weights=probabilities)[filled] / bin_counts
    observed = np.bincount(bins, weights=is_true)[filled] / bin_counts
    return predicted, observed, bin_counts


def _classes_with_curves(result: Result) -> list[int]:
    """Return the numbers of the classes that have an AUC; of two, only the positive's."""
    defined = np.flatnonzero(~np.isnan(result.metrics.auc)).tolist()
    positive = result.positive_class
    if positive is None:
        return defined
    return [positive] if positive in defined else []


def _draw_curves(
    axes: Axes, curves: Curves, areas: np.ndarray, names: list[str]
) -> list[LegendEntry]:
    """Draw the curves, and return their legend. Of many, all but the weakest are thin and grey."""
    named = list(curves)
    if len(curves) > MOST_CLASSES_IN_LEGEND:
        weakest_first = sorted(curves, key=lambda number: areas[number])
        named = weakest_first[:_N_WEAKEST_NAMED]
    entries: list[LegendEntry] = []
    for position, number in enumerate(named):
        (line,) = axes.plot(*curves[number], linewidth=1.4, zorder=3, **line_style(position))
        entries.append((line, f"{names[number]}   {areas[number]:.4f}"))
    others = [number for number in curves if number not in named]
    if others:
        lines = _grey_lines([np.column_stack(curves[number]) for number in others])
        axes.add_collection(lines)
        lowest = np.floor(1e4 * areas[others].min()) / 1e4  # Rounded down, so that "≥" holds.
        entries.append((lines, f"{len(others)} better classes   ≥ {lowest:.4f}"))
    return entries


def _draw_diagonal(axes: Axes) -> Line2D:
    (line,) = axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    return line


def _mark_threshold(axes: Axes, threshold: float, x: float, y: float) -> LegendEntry:
    """Mark the point of a curve that the threshold gives, and return its legend entry."""
    (point,) = axes.plot(x, y, "o", color=VERMILION, zorder=4, clip_on=False)
    return point, f"Threshold {threshold:g}"


def _add_legend_and_title(
    axes: Axes, result: Result, entries: list[LegendEntry], area_name: str, mean_area: float
) -> None:
    """Finish a plot of curves, the area under which is called `area_name`."""
    n_undefined = int(np.isnan(result.metrics.auc).sum())
    if n_undefined:
        (blank,) = axes.plot([], [], linestyle="none")
        reason = f"{n_undefined} undefined: these samples lack\nthe class or all others"
        entries = [*entries, (blank, reason)]
    legend_beside(axes, entries, f"Class and {area_name}")
    axes.set(xlim=(-0.01, 1.005), ylim=(0, 1.01))
    open_frame(axes)
    if np.isnan(mean_area):
        score = "undefined"
    elif result.positive_class is not None:
        score = f"{area_name} {mean_area:.4f}"
    else:
        score = f"macro mean {area_name} {mean_area:.4f}"
    axes.set_title(f"{model_title(result)}, {result.scores.part}: {score}")


def _corner_side(curves: Curves) -> float | None:
    """Return the side of the smallest top left square that all curves enter by halfway across."""
    for side in _CORNER_SIDES:
        if all(np.interp(side / 2, fpr, tpr) > 1 - side for fpr, tpr in curves.values()):
            return side
    return None


def _enlarge_corner(axes: Axes, side: float) -> None:
    """Draw the top left corner again, larger, in the room that good ROC curves leave."""
    inset = axes.inset_axes(
        (0.3, 0.14, 0.66, 0.62), xlim=(-side / 100, side), ylim=(1 - side, 1 + side / 50)
    )
    for line in axes.lines:
        style: dict[str, Any] = {"color": line.get_color(), "linestyle": line.get_linestyle()}
        inset.plot(*line.get_data(), linewidth=1.2, zorder=3, **style)
    for lines in axes.collections:
        inset.add_collection(_grey_lines([path.vertices for path in lines.get_paths()]))
    inset.set(xticks=[0, side / 2, side], yticks=[1 - side, 1 - side / 2, 1])
    inset.tick_params(labelsize="small")
    inset.set_title("Top left corner, enlarged", fontsize="small", loc="left", pad=3)


def _grey_lines(vertices: list[Any]) -> LineCollection:
    return LineCollection(vertices, colors=GREY, linewidths=0.5)

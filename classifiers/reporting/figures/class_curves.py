"""ROC, precision-recall and calibration curves, from the predicted probabilities."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from sklearn import metrics

from classifiers.core.result import Result
from classifiers.evaluation.metrics import macro_average
from classifiers.reporting.figures.style import (
    GREY,
    legend_beside,
    line_style,
    model_title,
    open_frame,
)

_MOST_NAMED = 12
_WEAKEST_NAMED = 7
_CORNERS = (0.02, 0.05, 0.1, 0.2)
_BINS = 10


def draw_roc(figure: Figure, result: Result, names: list[str]) -> None:
    axes, auc, scores = figure.subplots(), result.metrics.auc, result.scores
    curves = {
        c: np.array(metrics.roc_curve(*pair)[:2]) for c, pair in _against_the_rest(result).items()
    }
    entries = _draw_curves(axes, curves, auc, names)
    entries.append(
        (axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")[0], "Chance   0.5")
    )
    for side in _CORNERS if curves and not scores.threshold else ():
        if min(np.interp(side / 2, *curve) for curve in curves.values()) > 1 - side:
            _enlarge_corner(axes, side)
            break
    if scores.threshold and curves:
        recall = result.metrics.recall
        entries.append(
            _mark(axes, result, 1 - recall[1 - scores.threshold[0]], recall[scores.threshold[0]])
        )
    _finish(axes, result, entries, "AUC", macro_average(auc))
    axes.set(xlabel="False positive rate", ylabel="True positive rate")


def draw_precision_recall(figure: Figure, result: Result, names: list[str]) -> None:
    axes, curves, areas = figure.subplots(), {}, np.full(len(names), np.nan)
    for c, pair in _against_the_rest(result).items():
        precision, recall, _ = metrics.precision_recall_curve(*pair, drop_intermediate=True)
        areas[c] = -np.diff(recall) @ precision[:-1]
        curves[c] = np.array([recall.repeat(2)[1:], precision.repeat(2)[:-1]])
    entries = _draw_curves(axes, curves, areas, names)
    if result.scores.threshold and curves:
        own = result.scores.threshold[0]
        entries.append(
            _mark(axes, result, result.metrics.recall[own], result.metrics.precision[own])
        )
    _finish(axes, result, entries, "average precision", macro_average(areas))
    axes.set(xlabel="Recall", ylabel="Precision")


def draw_calibration(figure: Figure, result: Result, names: list[str]) -> None:
    """Of the positive class if there is one, and otherwise of whichever class was predicted."""
    scores, axes = result.scores, figure.subplots()
    said, happened, subject = scores.probabilities.max(1), scores.hits, "the predicted class"
    if scores.threshold:
        own = scores.threshold[0]
        said, happened, subject = scores.probabilities[:, own], scores.y_true == own, names[own]
    bins = np.searchsorted(np.linspace(0, 1, _BINS + 1)[1:-1], said)
    counts = np.bincount(bins)
    x, y = (
        np.bincount(bins, values)[counts > 0] / counts[counts > 0] for values in (said, happened)
    )
    counts = counts[counts > 0]
    axes.plot(x, y, marker="o", markersize=4, **line_style(0))
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    for place, count in zip(zip(x, y, strict=True), counts, strict=True):
        axes.annotate(
            f"{count:,}", place, (0, 5), textcoords="offset points", ha="center", size="x-small"
        )
    axes.set(xlabel=f"Probability given to {subject}", ylabel="Observed frequency")
    axes.set(xlim=(-0.02, 1.04), ylim=(-0.02, 1.1))
    gap = 100 * np.average(np.abs(x - y), weights=counts)
    axes.set_title(
        f"{model_title(result)}, {scores.part}: off by {gap:.1f} points, with each bin's count"
    )
    open_frame(axes)


def _against_the_rest(result: Result) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """For each class with a curve, or just the positive one."""
    defined, threshold = (
        np.flatnonzero(~np.isnan(result.metrics.auc)).tolist(),
        result.scores.threshold,
    )
    shown = (c for c in defined if not threshold or c == threshold[0])
    return {c: (result.y_true == c, result.probabilities[:, c]) for c in shown}


def _draw_curves(
    axes: Axes, curves: dict[int, np.ndarray], areas: np.ndarray, names: list[str]
) -> list[tuple[Any, str]]:
    named = list(curves)
    if len(curves) > _MOST_NAMED:
        named = sorted(curves, key=lambda c: areas[c])[:_WEAKEST_NAMED]
    entries: list[tuple[Any, str]] = [
        (
            axes.plot(*curves[c], linewidth=1.4, zorder=3, **line_style(n))[0],
            f"{names[c]}   {areas[c]:.4f}",
        )
        for n, c in enumerate(named)
    ]
    if others := [c for c in curves if c not in named]:
        lowest = np.floor(1e4 * areas[others].min()) / 1e4
        grey = axes.add_collection(_grey([curves[c].T for c in others]))
        entries.append((grey, f"{len(others)} better ones   ≥ {lowest:.4f}"))
    return entries


def _mark(axes: Axes, result: Result, x: float, y: float) -> tuple[Any, str]:
    assert result.scores.threshold
    (mark,) = axes.plot(x, y, "o", color=line_style(3)["color"], zorder=4, clip_on=False)
    return mark, f"Threshold {result.scores.threshold[1]:g}"


def _finish(
    axes: Axes, result: Result, entries: list[tuple[Any, str]], area: str, mean: float
) -> None:
    if undefined := int(np.isnan(result.metrics.auc).sum()):
        reason = f"{undefined} undefined: these samples lack\nthe class or all others"
        entries.append((axes.plot([], [], linestyle="none")[0], reason))
    legend_beside(axes, entries, f"Class and {area}")
    axes.set(xlim=(-0.01, 1.005), ylim=(0, 1.01))
    open_frame(axes)
    found = f"{'' if result.scores.threshold else 'macro mean '}{area} {mean:.4f}"
    axes.set_title(
        f"{model_title(result)}, {result.scores.part}: {'undefined' if np.isnan(mean) else found}"
    )


def _enlarge_corner(axes: Axes, side: float) -> None:
    """Good curves all hug the top left corner, so show it again where they leave room."""
    inset = axes.inset_axes(
        (0.3, 0.14, 0.66, 0.62), xlim=(-side / 100, side), ylim=(1 - side, 1 + side / 50)
    )
    for line in axes.lines:
        style: dict[str, Any] = {"color": line.get_color(), "linestyle": line.get_linestyle()}
        inset.plot(*line.get_data(), linewidth=1.2, zorder=3, **style)
    for grey in axes.collections:
        inset.add_collection(_grey([path.vertices for path in grey.get_paths()]))
    inset.set(xticks=[0, side / 2, side], yticks=[1 - side, 1 - side / 2, 1])
    inset.tick_params(labelsize="small")
    inset.set_title("Top left corner, enlarged", fontsize="small", loc="left", pad=3)


def _grey(curves: list[Any]) -> LineCollection:
    return LineCollection(curves, colors=GREY, linewidths=0.5)

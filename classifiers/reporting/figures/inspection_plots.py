"""The learning curve, the columns' importance, and decision regions."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from classifiers.inspection.decision_regions import DecisionRegions
from classifiers.inspection.importance import Importance
from classifiers.model_selection.learning_curve import LearningCurve
from classifiers.reporting.figures.style import (
    GREY,
    MARKERS,
    legend_beside,
    line_style,
    model_title,
    open_frame,
)

_MOST_COLUMNS, _MOST_NAMED = 15, 12


def draw_learning_curve(figure: Figure, curve: LearningCurve, names: list[str]) -> None:
    axes = figure.subplots()
    for number, (label, values) in enumerate(
        (("Training", curve.training), ("Test, with 95 % interval", curve.test))
    ):
        axes.plot(
            curve.sizes,
            100 * values,
            marker=MARKERS[number],
            markersize=4,
            label=label,
            **line_style(number),
        )
    axes.fill_between(
        curve.sizes, *100 * curve.intervals.T, color=line_style(1)["color"], alpha=0.2, linewidth=0
    )
    axes.set(
        xlabel="Training samples",
        ylabel="Accuracy, %",
        title=f"{model_title(curve)}: learning curve",
    )
    axes.legend(loc="lower right")
    open_frame(axes)


def importance_size(found: Importance) -> tuple[float, float]:
    return 5.2 + 0.08 * max(map(len, found.columns)), 1.2 + 0.24 * min(
        len(found.columns), _MOST_COLUMNS
    )


def draw_importance(figure: Figure, found: Importance, names: list[str]) -> None:
    axes, falls = figure.subplots(), 100 * found.falls
    top = (-falls.mean(1)).argsort(kind="stable")[:_MOST_COLUMNS]
    axes.barh(
        range(len(top)),
        falls[top].mean(1),
        xerr=falls[top].std(1),
        color=line_style(0)["color"],
        ecolor=GREY,
    )
    axes.set_yticks(range(len(top)), [names[column] for column in top])
    axes.set(
        xlabel="Fall in test accuracy, points (± standard deviation)", ylim=(len(top) - 0.4, -0.6)
    )
    which = (
        "each column" if len(top) == len(names) else f"the top {len(top)} of {len(names):,} columns"
    )
    figure.suptitle(f"{model_title(found)}: shuffling {which}")
    open_frame(axes)


def draw_decision_regions(figure: Figure, found: DecisionRegions, names: list[str]) -> None:
    axes, colours = (
        figure.subplots(),
        np.array([to_rgb(line_style(c)["color"]) for c in range(len(names))]),
    )
    extent = (*found.axes[0, [0, -1]], *found.axes[1, [0, -1]])
    axes.imshow(colours[found.predicted], origin="lower", extent=extent, aspect="auto", alpha=0.25)
    entries = []
    for c in np.unique(found.y_true):
        own, marker = found.points[found.y_true == c], MARKERS[c % len(MARKERS)]
        entries.append(
            (
                axes.scatter(
                    own[:, 0], own[:, 1], 14, color=colours[c], marker=marker, linewidths=0
                ),
                names[c],
            )
        )
    if len(entries) <= _MOST_NAMED:
        legend_beside(axes, entries, "Test samples")
    alone = "" if found.retrained is None else f" on these two alone, {100 * found.retrained:.1f} %"
    axes.set(xlabel=found.columns[0], ylabel=found.columns[1], title=f"{model_title(found)}{alone}")

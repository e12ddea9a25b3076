"""Several runs side by side, and the trials of a search."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from classifiers.evaluation.metrics import FALSE_RATES
from classifiers.evaluation.paired import LEVEL
from classifiers.model_selection.comparison import Comparison
from classifiers.model_selection.tuning import Tuning
from classifiers.reporting.figures.style import (
    GREY,
    MARKERS,
    legend_beside,
    line_style,
    model_title,
    open_frame,
)

_MOST = 14


def contest_size(found: Comparison) -> tuple[float, float]:
    return 5.6 + 0.08 * max(map(len, found.names)), max(
        3.4, 1.2 + 0.24 * min(len(found.names), _MOST)
    )


def draw_ranking(figure: Figure, found: Comparison, names: list[str]) -> None:
    axes, shown = figure.subplots(), found.standings[:_MOST]
    for place, own in enumerate(shown):
        close = found.p_values[0, place] >= LEVEL
        colour = line_style(0)["color"] if close else GREY
        axes.plot(100 * np.array(own.interval), [place, place], color=colour)
        axes.plot(100 * own.accuracy, place, "os"[not close], color=colour, markersize=5)
    axes.set_yticks(range(len(shown)), names[:_MOST])
    axes.set(xlabel="Accuracy, %, with 95 % interval", ylim=(len(shown) - 0.5, -0.5))
    worse = "Grey squares are" if found.p_values[0].min() < LEVEL else "None is"
    figure.suptitle(f"{worse} worse than the best by more than noise")
    open_frame(axes)


def draw_accuracy_time(figure: Figure, found: Comparison, names: list[str]) -> None:
    axes, entries = figure.subplots(), []
    for n, own in enumerate(found.standings[:_MOST]):
        (mark,) = axes.plot(
            own.seconds, 100 * own.accuracy, MARKERS[n % len(MARKERS)], color=line_style(n)["color"]
        )
        entries.append((mark, names[n]))
    axes.set(xscale="log", xlabel="Time to fit, s", ylabel="Accuracy, %")
    low, high = axes.get_xlim()
    axes.set_xlim(low / 2, high * 2)  # Wide enough for two labels, however alike the times.
    # Matplotlib's own labels for a logarithmic axis are formulas, which are turned off.
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(FuncFormatter(lambda v, _: f"{v:g}" * (f"{v:e}"[0] in "25")))
    legend_beside(axes, entries)
    open_frame(axes)


def draw_roc_overlay(figure: Figure, found: Comparison, names: list[str]) -> None:
    axes, curves = figure.subplots(), np.array([own.mean_roc for own in found.standings[:_MOST]])
    entries = [
        (axes.plot(FALSE_RATES, c, linewidth=1.3, **line_style(n))[0], names[n])
        for n, c in enumerate(curves)
    ]
    # Good curves differ only in the top left corner.
    side = next(
        (s for s in (0.05, 0.2, 0.5) if (curves[:, FALSE_RATES.searchsorted(s / 2)] > 1 - s).all()),
        1,
    )
    axes.set(
        xlim=(-side / 100, side),
        ylim=(1 - side, 1 + side / 100),
        title="ROC, mean over the classes",
    )
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    legend_beside(axes, entries)
    open_frame(axes)


def draw_differences(figure: Figure, found: Comparison, names: list[str]) -> None:
    axes, p = figure.subplots(), found.p_values[:_MOST, :_MOST]
    for row, column in zip(*np.triu_indices(len(p), 1), strict=True):
        clear = p[row, column] < LEVEL
        axes.plot(
            column, row, "s" if clear else ".", color=line_style(0)["color"] if clear else GREY
        )
    axes.set_yticks(range(len(p)), [f"{name}  {n}" for n, name in enumerate(names[:_MOST], 1)])
    axes.set_xticks(range(len(p)), [str(n + 1) for n in range(len(p))])
    axes.set(xlim=(-0.5, len(p) - 0.5), ylim=(len(p) - 0.5, -0.5))
    figure.suptitle("A square: the row beats the column by more than noise")


def draw_tuning(figure: Figure, tuning: Tuning, names: list[str]) -> None:
    axes, folds = figure.subplots(), np.array([trial.fold for trial in tuning.trials])
    numbers, scores = np.arange(1, len(folds) + 1), 100 * np.array([t.score for t in tuning.trials])
    axes.plot(numbers, scores, ".", color=GREY, label="Each trial")
    for fold in np.unique(folds):
        best, label = np.maximum.accumulate(scores[folds == fold]), "" if fold else "Best so far"
        axes.step(
            np.r_[numbers[folds == fold], len(folds)],
            np.r_[best, best[-1]],
            where="post",
            color=line_style(0)["color"],
            label=label,
        )
    low, high = min(np.quantile(scores, 0.2), scores[0]), scores.max()
    axes.set(
        xlabel="Trial",
        ylabel=f"Validation {tuning.measure}, %",
        title=f"Tuning {model_title(tuning)}",
    )
    axes.set_ylim(low - 0.15 * (high - low) - 0.2, high + 0.1 * (high - low) + 0.2)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    open_frame(axes)

"""Several runs side by side: a comparison, the trials of a search, and the paper's results."""

from itertools import combinations

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from classifiers.evaluation.metrics import FALSE_POSITIVE_RATES
from classifiers.evaluation.paired import SIGNIFICANCE_LEVEL
from classifiers.model_selection.comparison import Comparison
from classifiers.model_selection.paper_reproduction import PUBLISHED, Reproduction
from classifiers.model_selection.tuning import Tuning
from classifiers.models.registry import MODELS
from classifiers.reporting.figures.style import (
    BLUE,
    GREY,
    VERMILION,
    Size,
    legend_beside,
    line_style,
    longest,
    model_title,
    nth_colour,
    nth_marker,
    open_frame,
)

_MOST_RUNS = 14  # Only the best are shown.
_CORNER_SIDES = (0.05, 0.2, 0.5)


def comparison_size(comparison: Comparison) -> Size:
    """Return a size with room for each run's name, on a line of its own."""
    n_shown = min(len(comparison.names), _MOST_RUNS)
    return 5.6 + 0.08 * longest(comparison.names), max(3.4, 1.2 + 0.24 * n_shown)


def draw_ranking(figure: Figure, comparison: Comparison, names: list[str]) -> None:
    """Draw each run's accuracy and interval, in grey if it is significantly below the best's."""
    axes = figure.subplots()
    runs = comparison.standings[:_MOST_RUNS]
    is_worse = comparison.p_values[0] < SIGNIFICANCE_LEVEL
    for rank, run in enumerate(runs):
        colour = GREY if is_worse[rank] else BLUE
        marker = "s" if is_worse[rank] else "o"
        axes.plot(100 * np.array(run.interval), [rank, rank], color=colour)
        axes.plot(100 * run.accuracy, rank, marker, color=colour, markersize=5)
    axes.set_yticks(range(len(runs)), names[:_MOST_RUNS])
    axes.set(xlabel="Accuracy, %, with 95 % interval", ylim=(len(runs) - 0.5, -0.5))
    if is_worse.any():
        figure.suptitle("Grey squares are significantly worse than the best")
    else:
        figure.suptitle("No significant difference from the best")
    open_frame(axes)


def draw_accuracy_time(figure: Figure, comparison: Comparison, names: list[str]) -> None:
    """Draw each run's accuracy against the time that it took to fit."""
    axes = figure.subplots()
    entries = []
    for rank, run in enumerate(comparison.standings[:_MOST_RUNS]):
        (point,) = axes.plot(
            run.seconds, 100 * run.accuracy, nth_marker(rank), color=nth_colour(rank)
        )
        entries.append((point, names[rank]))
    axes.set(xscale="log", xlabel="Time to fit, s", ylabel="Accuracy, %")
    low, high = axes.get_xlim()
    axes.set_xlim(low / 2, high * 2)  # Wide enough for two labels, however alike the times.
    # Matplotlib's own labels for a logarithmic axis are formulas, which are turned off.
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(FuncFormatter(lambda value, _: _minor_tick_label(value)))
    legend_beside(axes, entries)
    open_frame(axes)


def _minor_tick_label(value: float) -> str:
    """Return a label for 2 or 5 times a power of ten, and none for other ticks."""
    first_digit = f"{value:e}"[0]
    return f"{value:g}" if first_digit in ("2", "5") else ""


def draw_roc_overlay(figure: Figure, comparison: Comparison, names: list[str]) -> None:
    """Draw each run's mean ROC curve."""
    axes = figure.subplots()
    curves = np.array([run.mean_roc for run in comparison.standings[:_MOST_RUNS]])
    entries = []
    for rank, curve in enumerate(curves):
        (line,) = axes.plot(FALSE_POSITIVE_RATES, curve, linewidth=1.3, **line_style(rank))
        entries.append((line, names[rank]))
    side = _corner_side(curves)
    axes.set(xlim=(-side / 100, side), ylim=(1 - side, 1 + side / 100))
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.set_title("ROC, mean over the classes")
    legend_beside(axes, entries)
    open_frame(axes)


def _corner_side(curves: np.ndarray) -> float:
    """Return the side of the smallest top left square that all curves enter by halfway across.

    Good ROC curves differ only in that corner.
    """
    for side in _CORNER_SIDES:
        halfway = FALSE_POSITIVE_RATES.searchsorted(side / 2)
        if (curves[:, halfway] > 1 - side).all():
            return side
    return 1


def draw_differences(figure: Figure, comparison: Comparison, names: list[str]) -> None:
    """Draw a mark for each pair of runs: a square if they differ significantly, or else a dot."""
    axes = figure.subplots()
    n_runs = min(len(names), _MOST_RUNS)
    for row, column in combinations(range(n_runs), 2):
        if comparison.p_values[row, column] < SIGNIFICANCE_LEVEL:
            axes.plot(column, row, "s", color=BLUE)
        else:
            axes.plot(column, row, ".", color=GREY)
    axes.set_yticks(range(n_runs), [f"{names[rank]}  {rank + 1}" for rank in range(n_runs)])
    axes.set_xticks(range(n_runs), [str(rank + 1) for rank in range(n_runs)])
    axes.set(xlim=(-0.5, n_runs - 0.5), ylim=(n_runs - 0.5, -0.5))
    figure.suptitle("Square: the row is significantly better than the column")


def draw_tuning(figure: Figure, tuning: Tuning, names: list[str]) -> None:
    """Draw each trial's validation score, and the best so far in each fold's search."""
    axes = figure.subplots()
    n_trials = len(tuning.trials)
    numbers = np.arange(1, n_trials + 1)
    folds = np.array([trial.fold for trial in tuning.trials])
    scores = 100 * np.array([trial.score for trial in tuning.trials])
    axes.plot(numbers, scores, ".", color=GREY, label="Each trial")
    for fold in np.unique(folds):
        best_so_far = np.maximum.accumulate(scores[folds == fold])
        axes.step(
            np.append(numbers[folds == fold], n_trials),  # The line runs on to the right edge.
            np.append(best_so_far, best_so_far[-1]),
            where="post",
            color=BLUE,
            label="Best so far" if fold == 0 else "",
        )
    axes.set(xlabel="Trial", ylabel=f"Validation {tuning.measure}, %")
    axes.set_title(f"Tuning {model_title(tuning)}")
    # The worst fifth of the trials would squeeze the rest together. The first is always shown.
    low = min(np.quantile(scores, 0.2), scores[0])
    high = scores.max()
    axes.set_ylim(low - 0.15 * (high - low) - 0.2, high + 0.1 * (high - low) + 0.2)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    open_frame(axes)


def draw_reproduction(figure: Figure, reproduction: Reproduction, names: list[str]) -> None:
    """Draw a plot for each of the paper's data sets, with our accuracies and the published ones."""
    models_by_dataset: dict[str, list[str]] = {}
    for dataset, model in reproduction.scores:
        models_by_dataset.setdefault(dataset, []).append(model)
    (plots,) = figure.subplots(1, len(models_by_dataset), squeeze=False)
    for axes, (dataset, models) in zip(plots, models_by_dataset.items(), strict=True):
        for row, model in enumerate(models):
            accuracies = 100 * np.array(reproduction.scores[dataset, model])[:, 0]
            axes.plot(accuracies, [row] * len(accuracies), "o", alpha=0.6, color=BLUE)
            if (dataset, model) in PUBLISHED:
                axes.plot(100 * PUBLISHED[dataset, model], row, "x", color=VERMILION)
        axes.set_yticks(range(len(models)), [MODELS[model].title for model in models])
        axes.set(title=dataset, xlabel="Test accuracy, %", ylim=(len(models) - 0.5, -0.5))
        open_frame(axes)
    figure.suptitle("Each seed (dots), and the published accuracies (crosses)")

"""How training went epoch by epoch, and how much each principal component explains."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from classifiers.core.result import Result
from classifiers.reporting.figures.style import BLUE, ORANGE, model_title, open_frame

_TOO_MANY_TO_MARK = 30  # A line of so many points has no dots on it.


def draw_training(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw the loss and the accuracy after each epoch."""
    history = result.learned.history
    loss_axes, accuracy_axes = figure.subplots(1, 2)
    _draw_by_epoch(
        loss_axes,
        "Loss",
        training=[epoch.loss for epoch in history],
        validation=[epoch.validation_loss for epoch in history],
    )
    _draw_by_epoch(
        accuracy_axes,
        "Accuracy, %",
        training=[100 * epoch.accuracy for epoch in history],
        validation=[100 * epoch.validation_accuracy for epoch in history],
    )
    figure.suptitle(f"{model_title(result)}: training, validated on samples of the training set")


def _draw_by_epoch(axes: Axes, label: str, training: list[float], validation: list[float]) -> None:
    """Draw one measure's course on the training and on the validation samples."""
    epochs = np.arange(1, len(training) + 1)
    marker = _marker_for(len(epochs))
    axes.plot(epochs, training, marker=marker, label="Training", color=BLUE)
    axes.plot(epochs, validation, marker=marker, label="Validation", color=ORANGE)
    axes.set(xlabel="Epoch", ylabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    open_frame(axes)
    axes.legend()


def draw_variance(figure: Figure, result: Result, names: list[str]) -> None:
    """Draw the share of the variance that each principal component explains, and their sum."""
    assert result.explained_variance is not None
    shares = 100 * result.explained_variance
    cumulative = shares.cumsum()
    n_components = len(shares)
    components = np.arange(1, n_components + 1)
    edges = np.arange(n_components + 1) + 0.5
    axes = figure.subplots()
    axes.stairs(shares, edges, fill=True, color=BLUE, label="Each component")
    marker = _marker_for(n_components)
    axes.plot(components, cumulative, marker=marker, label="Cumulative", color=ORANGE)
    axes.set(xlabel="Principal component", ylabel="Variance explained, %", ylim=(0, 101))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    open_frame(axes)
    axes.set_title(
        f"PCA: {n_components} components explain {cumulative[-1]:.1f} % of the training variance"
    )
    axes.legend(loc="center right")


def _marker_for(n_points: int) -> str:
    return "." if n_points < _TOO_MANY_TO_MARK else ""

"""How training went epoch by epoch, and how much each principal component explains."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from classifiers.core.result import Result
from classifiers.reporting.figures.style import line_style, model_title, open_frame


def draw_training(figure: Figure, result: Result, names: list[str]) -> None:
    history = result.learned.history
    epochs = np.arange(1, len(history) + 1)
    figure.suptitle(f"{model_title(result)}: training, with a validation set of the training data")
    plots = (("loss", "Loss", 1), ("accuracy", "Accuracy, %", 100))
    for axes, (name, label, factor) in zip(figure.subplots(1, 2), plots, strict=True):
        for number, (part, prefix) in enumerate((("Training", ""), ("Validation", "validation_"))):
            values = [factor * getattr(epoch, prefix + name) for epoch in history]
            axes.plot(
                epochs, values, marker="." * (len(history) < 30), label=part, **line_style(number)
            )
        axes.set(xlabel="Epoch", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        open_frame(axes)
        axes.legend()


def draw_variance(figure: Figure, result: Result, names: list[str]) -> None:
    assert result.explained_variance is not None
    shares, axes = 100 * result.explained_variance, figure.subplots()
    edges = np.arange(len(shares) + 1) + 0.5
    axes.stairs(shares, edges, fill=True, color=line_style(0)["color"], label="Each")
    totals = shares.cumsum()
    axes.plot(
        edges[1:] - 0.5,
        totals,
        marker="." * (len(shares) < 30),
        label="Together",
        color=line_style(1)["color"],
    )
    axes.set(xlabel="Principal component", ylabel="Variance explained, %", ylim=(0, 101))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    open_frame(axes)
    axes.set_title(
        f"PCA: {len(shares)} components explain {totals[-1]:.1f} % of the training variance"
    )
    axes.legend(loc="center right")

"""ROC curves, each class against the rest, from the predicted probabilities."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from classifiers.evaluation.metrics import macro_average
from classifiers.experiment.result import Result
from classifiers.figures.style import line_style, model_title

_MOST_NAMED = 12
_WEAKEST_NAMED = 7
_CORNERS = (0.02, 0.05, 0.1, 0.2)


def draw_roc(figure: Figure, result: Result, names: list[str]) -> None:
    metrics, axes = result.metrics, figure.subplots()
    curves = {c: curve for c, curve in enumerate(metrics.curves) if curve is not None}
    named = list(curves)
    if len(curves) > _MOST_NAMED:
        named = sorted(curves, key=lambda c: metrics.auc[c])[:_WEAKEST_NAMED]
    lines, labels = [], []
    for number, c in enumerate(named):
        lines += axes.plot(*curves[c], linewidth=1.4, zorder=3, **line_style(number))  # type: ignore[arg-type]
        labels.append(f"{names[c]}   {metrics.auc[c]:.4f}")
    if others := [c for c in curves if c not in named]:
        grey = _grey([curves[c].T for c in others])
        lines.append(axes.add_collection(grey))  # type: ignore[arg-type]
        lowest = np.floor(1e4 * metrics.auc[others].min()) / 1e4
        labels.append(f"{len(others)} others   ≥ {lowest:.4f}")
    lines += axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.8, linestyle=":")
    labels.append("Chance   0.5")
    for side in _CORNERS if curves else ():
        if min(np.interp(side / 2, *curve) for curve in curves.values()) > 1 - side:
            _enlarge_corner(axes, side)
            break
    if len(curves) < len(names):
        lines += axes.plot([], [], linestyle="none")
        labels.append(
            f"{len(names) - len(curves)} undefined: the test part lacks\nthe class or all others"
        )
    # Labels are passed by hand, or matplotlib would drop a class whose name starts with "_".
    axes.legend(
        lines,
        labels,
        title="Class and AUC" + ", weakest first" * bool(others),
        loc="upper left",
        bbox_to_anchor=(1.02, 1),
        alignment="left",
        borderaxespad=0,
        labelspacing=0.3,
    )
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01))
    axes.spines[["top", "right"]].set_visible(False)
    mean = f"mean AUC {macro_average(metrics.auc):.4f}" if curves else "AUC undefined"
    axes.set_title(f"{model_title(result)}: {mean}")


def _enlarge_corner(axes: Axes, side: float) -> None:
    """Good curves all hug the top left corner, so show it again where they leave room."""
    inset = axes.inset_axes(
        (0.3, 0.14, 0.66, 0.62), xlim=(-side / 100, side), ylim=(1 - side, 1 + side / 50)
    )
    for line in axes.lines:
        style = {"color": line.get_color(), "linestyle": line.get_linestyle()}
        inset.plot(*line.get_data(), linewidth=1.2, zorder=3, **style)  # type: ignore[arg-type]
    for grey in axes.collections:
        inset.add_collection(_grey([path.vertices for path in grey.get_paths()]))
    inset.set(xticks=[0, side / 2, side], yticks=[1 - side, 1 - side / 2, 1])
    inset.tick_params(labelsize=8)
    inset.set_title("Top left corner, enlarged", fontsize=8, loc="left", pad=3)


def _grey(curves: list[Any]) -> LineCollection:
    return LineCollection(curves, colors="#999999", linewidths=0.5)

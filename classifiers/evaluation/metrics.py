"""Every figure that is reported about a set of predictions. NaN marks what is undefined."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Metrics:
    """Arrays run over classes. `confusion` has the true class by row."""

    confusion: np.ndarray
    accuracy: float
    precision: np.ndarray  # Undefined for a class that was never predicted.
    recall: np.ndarray  # Undefined for a class with no sample.
    f1: np.ndarray
    auc: np.ndarray  # One class against the rest.
    curves: tuple[np.ndarray | None, ...]  # Rows: false and true positive rates.

    @property
    def support(self) -> np.ndarray:
        return self.confusion.sum(1)


def measure(truth: np.ndarray, probabilities: np.ndarray) -> Metrics:
    """`truth` holds column numbers of `probabilities`."""
    from sklearn.metrics import roc_curve  # Too slow for the window to import.

    n_classes = probabilities.shape[1]
    confusion = np.zeros((n_classes, n_classes), np.int64)
    np.add.at(confusion, (truth, probabilities.argmax(1)), 1)
    hits, actual, predicted = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    curves = tuple(
        np.array(roc_curve(truth == c, probabilities[:, c])[:2])
        if 0 < actual[c] < len(truth)
        else None
        for c in range(n_classes)
    )
    auc = np.array([np.nan if xy is None else np.trapezoid(xy[1], xy[0]) for xy in curves])
    with np.errstate(invalid="ignore"):
        shares = hits / predicted, hits / actual, 2 * hits / (actual + predicted)
    return Metrics(confusion, float(hits.sum() / len(truth)), *shares, auc, curves)


def macro_average(values: np.ndarray) -> float:
    """The mean over the classes for which the value is defined."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan

"""Every figure that is reported about a set of predictions. NaN marks what is undefined."""

from dataclasses import dataclass

import numpy as np

FALSE_RATES = np.r_[0, np.geomspace(1e-4, 0.1, 60), np.linspace(0.1, 1, 46)[1:]]
_Z = 1.959964


@dataclass(frozen=True, eq=False)
class Metrics:
    """Arrays run over classes. `confusion` has the true class by row."""

    confusion: np.ndarray
    auc: np.ndarray  # One class against the rest.
    mean_roc: np.ndarray  # At `FALSE_RATES`, the classes' mean; of two classes, the second's.
    design_effect: float = 1.0  # How many samples are worth one independent sample.

    @property
    def support(self) -> np.ndarray:
        return self.confusion.sum(1)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval of the accuracy."""
        n, p = self.confusion.sum() / self.design_effect, self.accuracy
        middle, reach = p + _Z**2 / (2 * n), _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n * n))
        low, high = np.clip((middle + np.array([-reach, reach])) / (1 + _Z**2 / n), 0, 1)
        return float(low), float(high)

    @property
    def balanced_accuracy(self) -> float:
        return macro_average(self.recall)

    @property
    def precision(self) -> np.ndarray:
        """Undefined for a class that was never predicted."""
        return self._share(self.confusion.sum(0))

    @property
    def recall(self) -> np.ndarray:
        """Undefined for a class with no sample."""
        return self._share(self.support)

    @property
    def f1(self) -> np.ndarray:
        return self._share((self.support + self.confusion.sum(0)) / 2)

    def of_guessing(self, guess: int) -> "Metrics":
        """Those of always answering with one class."""
        confusion = np.zeros_like(self.confusion)
        confusion[:, guess] = self.support
        return Metrics(confusion, np.where(np.isnan(self.auc), np.nan, 0.5), FALSE_RATES)

    def _share(self, counts: np.ndarray) -> np.ndarray:
        return self.confusion.diagonal() / np.where(counts > 0, counts, np.nan)


def measure(
    y_true: np.ndarray,
    probabilities: np.ndarray,
    predicted: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> Metrics:
    """`truth` and `predicted` hold column numbers of `probabilities`."""
    n_classes = probabilities.shape[1]
    predicted = probabilities.argmax(1) if predicted is None else predicted
    confusion = np.bincount(y_true * n_classes + predicted, minlength=n_classes**2)
    auc, curves = np.full(n_classes, np.nan), []
    for c in np.flatnonzero(np.bincount(y_true) % len(y_true)):
        own, others = (np.sort(probabilities[:, c][side]) for side in (y_true == c, y_true != c))
        below = others.searchsorted(own, "left") + others.searchsorted(own, "right")
        auc[c] = below.mean() / 2 / len(others)
        passing = len(others) - 1 - (FALSE_RATES * len(others) + 1e-9).astype(int)
        thresholds = np.where(passing < 0, -np.inf, others[passing])
        curves.append(1 - own.searchsorted(thresholds, "right") / len(own))
    mean_roc = np.mean(curves[n_classes == 2 :] or [FALSE_RATES * np.nan], 0)
    design_effect = 1.0 if groups is None else _design_effect(y_true == predicted, groups)
    return Metrics(confusion.reshape(n_classes, -1), auc, mean_roc, design_effect)


def _design_effect(hits: np.ndarray, groups: np.ndarray) -> float:
    """The design effect: one person's samples tend to be right or wrong together."""
    units = np.unique(groups, return_inverse=True)[1]
    if hits.all() or not hits.any() or not units.any():
        return len(hits) / (units.max() + 1)
    sums = np.bincount(units, hits - hits.mean())
    return max(
        1.0, float(np.square(sums).sum() * len(sums) / (len(sums) - 1) / hits.var() / len(hits))
    )


def macro_average(values: np.ndarray) -> float:
    """The mean over the classes for which the value is defined."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan

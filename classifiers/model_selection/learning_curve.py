"""Further questions about a run, each of which takes its model or more training."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.data.rows import sample_index
from classifiers.evaluation.metrics import measure
from classifiers.evaluation.splits import Fold, Split
from classifiers.utils import progress
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.core.runner import Fitted

_SHARES = (0.1, 0.2, 0.4, 0.7)
_ROWS = 2000


@dataclass(frozen=True, eq=False)
class LearningCurve:
    job: Job
    sizes: np.ndarray
    training: np.ndarray  # Accuracies.
    test: np.ndarray
    intervals: np.ndarray  # Of the test accuracies.
    figures = ("learning-curve",)


def learning_curve(fitted: "Fitted") -> LearningCurve:
    """Train on shares of the training set, and test each on the same test set."""
    from classifiers.core.runner import fit

    job, data, fold, points = fitted.result.job, fitted.data, fitted.fold, {}
    for share in (*_SHARES, 1):
        with progress.stage(share=share / (sum(_SHARES) + 0.1), prefix=f"{100 * share:.0f} %: "):
            try:
                rows = (
                    Split(1 - share).within(data, fold.train)[0].train if share < 1 else fold.train
                )
                own = fit(job, data, True, [Fold(rows, fold.test)]) if share < 1 else fitted
            except InputError:  # Too few samples for these settings.
                continue
            index = rows[sample_index(len(rows), 5 * _ROWS, np.random.default_rng(0))]
            training, _ = Fold(index, fold.test).train_and_test(data, list(fitted.result.classes))
            accuracy, scores = own.accuracy_on(*training), own.result.scores
        first = scores.folds == 0
        groups = None if scores.groups is None else scores.groups[first]
        metrics = measure(
            scores.y_true[first], scores.probabilities[first], scores.predicted[first], groups
        )
        points[len(rows)] = accuracy, metrics.accuracy, metrics.interval
    columns = (np.array(values) for values in zip(*points.values(), strict=True))
    return LearningCurve(job, np.array(list(points)), *columns)

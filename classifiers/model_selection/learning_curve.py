"""The learning curve: how a run's accuracy grows with the size of its training set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.core.result import Scores
from classifiers.data.rows import sample_index
from classifiers.evaluation.metrics import Metrics, measure
from classifiers.evaluation.splits import Fold, Split
from classifiers.utils import progress
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.core.runner import Fitted

_SHARES = (0.1, 0.2, 0.4, 0.7)  # Of the training set. The run itself gives the last point.
_MOST_RESCORED = 10_000  # Training samples that are scored for each point.


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """A learning curve holds the training and the test accuracy at several training set sizes."""

    job: Job
    sizes: np.ndarray  # Numbers of training samples.
    training: np.ndarray  # The accuracy on those samples.
    test: np.ndarray  # The accuracy on the test set.
    intervals: np.ndarray  # The 95 % intervals of the test accuracies, (n_sizes, 2).
    figures = ("learning-curve",)


def learning_curve(fitted: "Fitted") -> LearningCurve:
    """Train on 10, 20, 40 and 70 % of a run's training set, and score each on its test set.

    A curve that still rises at its end says that more data would help. A size with too few samples
    for the run's settings is left out. With cross-validation, the first fold is used.

    Parameters
    ----------
    fitted : Fitted
        The run, as `fit` gives it. It is the curve's last point.

    Returns
    -------
    curve : LearningCurve
        It has the arrays `sizes`, the `training` and `test` accuracies, and the 95 % `intervals`
        of the latter. `save_figure` draws it as "learning-curve".

    Examples
    --------
    >>> from classifiers import Job, fit, learning_curve
    >>> curve = learning_curve(fit(Job("example:iris", "fisher")))
    >>> int(curve.sizes[-1])
    105
    """
    fold = fitted.fold
    total_work = sum(_SHARES) + 0.1  # The last point needs only scoring.
    training_by_size = {}
    test_by_size = {}
    for share in (*_SHARES, 1):
        with progress.stage(share=share / total_work, prefix=f"{100 * share:.0f} %: "):
            try:
                indices, smaller_run = _fit_on_share(fitted, fold, share)
            except InputError:  # There are too few samples for these settings.
                continue
            training_by_size[len(indices)] = _training_accuracy(smaller_run, indices, fold)
        test_by_size[len(indices)] = _first_fold_metrics(smaller_run.result.scores)
    return LearningCurve(
        job=fitted.result.job,
        sizes=np.array(list(training_by_size)),
        training=np.array(list(training_by_size.values())),
        test=np.array([metrics.accuracy for metrics in test_by_size.values()]),
        intervals=np.array([metrics.interval for metrics in test_by_size.values()]),
    )


def _fit_on_share(fitted: "Fitted", fold: Fold, share: float) -> tuple[np.ndarray, "Fitted"]:
    """Return the indices of a share of the fold's training set, and the job trained on those."""
    from classifiers.core.runner import fit  # It brings scikit-learn.

    if share == 1:
        return fold.train, fitted
    indices = Split(holdout=1 - share).within(fitted.data, fold.train)[0].train
    smaller_fold = Fold(indices, fold.test)
    return indices, fit(fitted.result.job, fitted.data, brief=True, folds=[smaller_fold])


def _training_accuracy(fitted: "Fitted", indices: np.ndarray, fold: Fold) -> float:
    """Return the accuracy on the samples at `indices`, or on a random choice if they are many."""
    chosen = indices[sample_index(len(indices), _MOST_RESCORED, np.random.default_rng(0))]
    classes = list(fitted.result.classes)
    (rows, y_true), _ = Fold(chosen, fold.test).train_and_test(fitted.data, classes)
    return fitted.accuracy_on(rows, y_true)


def _first_fold_metrics(scores: Scores) -> Metrics:
    """Return the metrics of the first fold's test samples alone."""
    mask = scores.folds == 0
    groups = None if scores.groups is None else scores.groups[mask]
    return measure(scores.y_true[mask], scores.probabilities[mask], scores.predicted[mask], groups)

"""The metrics of a set of predictions. NaN marks what is undefined."""

from dataclasses import dataclass, replace

import numpy as np

# The false positive rates at which the mean ROC curve is kept. They lie densest near 0, where
# good curves differ.
FALSE_POSITIVE_RATES = np.r_[0, np.geomspace(1e-4, 0.1, 60), np.linspace(0.1, 1, 46)[1:]]
_ROUNDING = 1e-12  # Two rates that are closer than this count as equal.
_Z = 1.959964  # The normal distribution has 95 % within so many standard deviations.


@dataclass(frozen=True, eq=False)
class Metrics:
    """These are the metrics of some predictions. Those that are arrays have a value for each class.

    Attributes
    ----------
    confusion : ndarray of shape (n_classes, n_classes)
        The number of samples, with the true class by row and the predicted class by column.
    auc : ndarray of shape (n_classes,)
        The area under the ROC curve of each class against the rest.
    mean_roc : ndarray
        The true positive rate at each of `FALSE_POSITIVE_RATES`, averaged over the classes. Of two
        classes, it is the second's.
    design_effect : float
        How many samples are worth one independent sample. It exceeds 1 only with groups.
    """

    confusion: np.ndarray
    auc: np.ndarray
    mean_roc: np.ndarray
    design_effect: float = 1.0

    @property
    def support(self) -> np.ndarray:
        """The number of samples of each class."""
        return self.confusion.sum(axis=1)

    @property
    def accuracy(self) -> float:
        """The share of the samples that are classified rightly."""
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95 % interval of the accuracy, by Wilson (1927)."""
        n = self.confusion.sum() / self.design_effect  # The effective number of samples.
        p = self.accuracy
        centre = p + _Z**2 / (2 * n)
        margin = _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n * n))
        divisor = 1 + _Z**2 / n
        low, high = np.clip([(centre - margin) / divisor, (centre + margin) / divisor], 0, 1)
        return float(low), float(high)

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes."""
        return macro_average(self.recall)

    @property
    def precision(self) -> np.ndarray:
        """Each class's precision, which is undefined for one that was never predicted."""
        return self._true_positives_over(self.confusion.sum(axis=0))

    @property
    def recall(self) -> np.ndarray:
        """Each class's recall, which is undefined for one with no sample."""
        return self._true_positives_over(self.support)

    @property
    def f1(self) -> np.ndarray:
        """Each class's F1 score: the harmonic mean of its precision and recall."""
        return self._true_positives_over((self.support + self.confusion.sum(axis=0)) / 2)

    def of_always_predicting(self, guess: int) -> "Metrics":
        """Return the metrics of always predicting one class, as the majority baseline does."""
        confusion = np.zeros_like(self.confusion)
        confusion[:, guess] = self.support
        auc = np.where(np.isnan(self.auc), np.nan, 0.5)
        return Metrics(confusion, auc, mean_roc=FALSE_POSITIVE_RATES)

    def with_predictions(
        self, y_true: np.ndarray, y_pred: np.ndarray, groups: np.ndarray | None = None
    ) -> "Metrics":
        """Return the metrics of the same probabilities when they predict other classes.

        A new threshold leaves the ROC curves as they are, so this needs only NumPy.
        """
        return replace(
            self,
            confusion=_confusion_matrix(y_true, y_pred, len(self.confusion)),
            design_effect=_design_effect(y_true == y_pred, groups),
        )

    def _true_positives_over(self, totals: np.ndarray) -> np.ndarray:
        """Return each class's true positives divided by its total, or NaN where that is 0."""
        return self.confusion.diagonal() / np.where(totals > 0, totals, np.nan)


def measure(
    y_true: np.ndarray,
    probabilities: np.ndarray,
    y_pred: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> Metrics:
    """Return the metrics of probabilities of the shape (n_samples, n_classes).

    `y_true` and `y_pred` hold class numbers. By default, the likeliest class is predicted.
    """
    if y_pred is None:
        y_pred = probabilities.argmax(axis=1)
    confusion = _confusion_matrix(y_true, y_pred, n_classes=probabilities.shape[1])
    auc, mean_roc = _auc_and_mean_roc(y_true, probabilities)
    return Metrics(confusion, auc, mean_roc, _design_effect(y_true == y_pred, groups))


def macro_average(values: np.ndarray) -> float:
    """Return the mean over the classes for which the value is defined."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def _confusion_matrix(y_true: np.ndarray, y_pred: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the number of samples for each true class (row) and predicted class (column)."""
    cells = y_true * n_classes + y_pred
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def _auc_and_mean_roc(
    y_true: np.ndarray, probabilities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's AUC against the rest, and the mean ROC at `FALSE_POSITIVE_RATES`."""
    from sklearn import config_context, metrics  # Too slow for the window to import.

    n_samples, n_classes = probabilities.shape
    class_counts = np.bincount(y_true)
    auc = np.full(n_classes, np.nan)
    curves = []
    for class_number in np.flatnonzero((class_counts > 0) & (class_counts < n_samples)):
        labels, scores, weights = _pool_lowest_negatives(
            y_true == class_number, probabilities[:, class_number]
        )
        # Checking the arguments anew for each of many classes would add much to the time.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            fpr, tpr, _ = metrics.roc_curve(
                labels, scores, pos_label=True, sample_weight=weights, drop_intermediate=False
            )
            auc[class_number] = metrics.auc(fpr, tpr)
        last_point_within_rate = fpr.searchsorted(FALSE_POSITIVE_RATES + _ROUNDING) - 1
        curves.append(tpr[last_point_within_rate])
    if not curves:
        return auc, np.full(len(FALSE_POSITIVE_RATES), np.nan)
    if n_classes == 2:
        return auc, curves[1]
    return auc, np.mean(curves, axis=0)


def _pool_lowest_negatives(
    is_positive: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the labels, scores and weights of fewer samples that have the same ROC curve.

    The samples that score below every positive one only draw the curve's last, level stretch, so
    one weighted sample stands for them all. With many classes, that is most of the samples.
    """
    lowest_positive = scores[is_positive].min()
    is_below = scores < lowest_positive
    labels = np.append(is_positive[~is_below], False)
    pooled_scores = np.append(scores[~is_below], lowest_positive - 1)
    weights = np.ones(len(labels))
    weights[-1] = is_below.sum()
    return labels, pooled_scores, weights


def _design_effect(is_correct: np.ndarray, groups: np.ndarray | None) -> float:
    """Return how many samples are worth one independent sample (Kish, 1965).

    One person's samples tend to be right or wrong together. This is the variance of the accuracy
    when whole groups are drawn, over its variance when single samples are.
    """
    if groups is None:
        return 1.0
    group_names, group_numbers = np.unique(groups, return_inverse=True)
    n_samples = len(is_correct)
    n_groups = len(group_names)
    if is_correct.all() or not is_correct.any() or n_groups == 1:
        # There is no variance to estimate, so a whole group counts as one sample.
        return n_samples / n_groups
    group_sums = np.bincount(group_numbers, weights=is_correct - is_correct.mean())
    sum_of_squares = np.square(group_sums).sum() * n_groups / (n_groups - 1)
    return max(1.0, float(sum_of_squares / is_correct.var() / n_samples))

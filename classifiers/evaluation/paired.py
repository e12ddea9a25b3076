"""Tests of whether two runs on the same test samples differ significantly in accuracy.

They work on gains. A sample's gain is 1 if only the first run classifies it rightly, −1 if only
the second does, and otherwise 0. SciPy is imported where it is used, to keep it out of the window.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SIGNIFICANCE_LEVEL = 0.05  # The significance level.


@dataclass(frozen=True)
class Difference:
    """This is a mean difference in accuracy, with its 95 % interval and two-sided p-value."""

    mean: float
    low: float
    high: float
    p_value: float


class _Variance(NamedTuple):
    """This is an estimate of the variance of the mean gain, from one source of noise."""

    value: float
    degrees_of_freedom: int


def paired_difference(
    gains: np.ndarray, folds: np.ndarray, groups: np.ndarray | None = None
) -> Difference:
    """Return the mean gain, with the interval and p-value of a paired t-test.

    `gains` has the shape (n_seeds, n_samples). `folds` and `groups` give each sample's fold and
    group. Seeds do not make new test samples, so two variances add: that of the samples, and that
    of the seeds.
    """
    from scipy import stats

    n_seeds = len(gains)
    mean = float(gains.mean())
    gain_by_sample = gains.mean(axis=0)
    of_samples = _variance_over_samples(gain_by_sample - mean, groups)
    if folds.any():
        of_samples = max(of_samples, _variance_over_folds(gain_by_sample, folds))
    sources = [of_samples]
    if n_seeds > 1:
        gain_by_seed = gains.mean(axis=1)
        sources.append(_Variance(float(gain_by_seed.var(ddof=1)) / n_seeds, n_seeds - 1))

    variance = sum(source.value for source in sources)
    # The degrees of freedom of a sum of variances, by Satterthwaite (1946).
    degrees_of_freedom = variance**2 / sum(
        source.value**2 / source.degrees_of_freedom for source in sources
    )
    standard_error = variance**0.5
    margin = float(stats.t.ppf(1 - SIGNIFICANCE_LEVEL / 2, degrees_of_freedom)) * standard_error
    p_value = 2 * float(stats.t.sf(abs(mean) / standard_error, degrees_of_freedom))
    return Difference(mean, max(mean - margin, -1), min(mean + margin, 1), p_value)


def _variance_over_samples(deviations: np.ndarray, groups: np.ndarray | None) -> _Variance:
    """Return the variance of the mean gain, given each sample's deviation from that mean.

    The samples of a group are not independent, so their deviations are summed first.
    """
    n_samples = len(deviations)
    if groups is None:
        group_numbers = np.arange(n_samples)
    else:
        _, group_numbers = np.unique(groups, return_inverse=True)
    group_sums = np.bincount(group_numbers, weights=deviations)
    n_groups = len(group_sums)
    degrees_of_freedom = max(n_groups - 1, 1)
    sum_of_squares = np.square(group_sums).sum() * n_groups / degrees_of_freedom
    # One imagined disagreement keeps a handful of real ones from looking certain.
    return _Variance(float((sum_of_squares + 1) / n_samples**2), degrees_of_freedom)


def _variance_over_folds(gain_by_sample: np.ndarray, folds: np.ndarray) -> _Variance:
    """Return the variance of the mean gain, as the folds' means show it.

    Folds share their training samples, which the correction of Nadeau and Bengio (2003) allows for.
    """
    gain_by_fold = np.bincount(folds, weights=gain_by_sample) / np.bincount(folds)
    n_folds = len(gain_by_fold)
    correction = 1 / n_folds + 1 / (n_folds - 1)
    return _Variance(float(gain_by_fold.var(ddof=1)) * correction, n_folds - 1)


def paired_p_value(gains: np.ndarray, folds: np.ndarray, groups: np.ndarray | None) -> float:
    """Return the two-sided p-value of one run against another. `gains` is (n_samples,).

    On one split of independent samples, this is McNemar's exact test. With cross-validation or
    groups, it is the t-test of `paired_difference`.
    """
    if folds.any() or groups is not None:
        return paired_difference(gains[np.newaxis], folds, groups).p_value
    from scipy.special import bdtr as binomial_cdf

    n_wins = int((gains > 0).sum())
    n_losses = int((gains < 0).sum())
    one_tail = float(binomial_cdf(min(n_wins, n_losses), n_wins + n_losses, 0.5))
    return min(1.0, 2 * one_tail)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Return the p-values adjusted for multiple comparisons, by the method of Holm (1979).

    The chance of any false finding among them all then keeps to the significance level.
    """
    order = p_values.argsort()
    n_remaining = np.arange(len(order), 0, -1)
    adjusted = np.maximum.accumulate(p_values[order] * n_remaining).clip(max=1)
    return adjusted[order.argsort()]

"""Whether one way of training beats another by more than noise, on the same test samples."""

from dataclasses import dataclass

import numpy as np

LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    """In accuracy, with its 95 % interval and two-sided p-value."""

    mean: float
    low: float
    high: float
    p_value: float


def paired_difference(
    gains: np.ndarray, folds: np.ndarray, groups: np.ndarray | None = None
) -> Difference:
    """`gains` is seeds × test samples: 1, 0 or −1. `folds` and `groups` number each sample's.

    Seeds do not make new test samples, so two variances add: that of the samples, and that of the
    seeds. Folds share their training samples, which Nadeau and Bengio's correction allows for.
    """
    seeds, count = gains.shape
    by_sample, mean, k = gains.mean(0), float(gains.mean()), int(folds.max()) + 1
    units = np.arange(count) if groups is None else np.unique(groups, return_inverse=True)[1]
    sums = np.bincount(units, by_sample - mean)
    # One imagined disagreement keeps a handful of real ones from looking certain.
    spread = (np.square(sums).sum() * len(sums) / max(len(sums) - 1, 1) + 1) / count**2
    parts = [(float(spread), max(len(sums) - 1, 1))]
    if k > 1:
        by_fold = np.bincount(folds, by_sample) / np.bincount(folds)
        parts = [max(parts[0], (float(by_fold.var(ddof=1)) * (1 / k + 1 / (k - 1)), k - 1))]
    if seeds > 1:
        parts.append((float(gains.mean(1).var(ddof=1)) / seeds, seeds - 1))
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / df for part, df in parts)  # Satterthwaite's.
    from scipy import stats  # Too slow for the window to import.

    reach = float(stats.t.ppf(1 - LEVEL / 2, freedom)) * variance**0.5
    p_value = 2 * float(stats.t.sf(abs(mean) / variance**0.5, freedom))
    return Difference(mean, max(mean - reach, -1), min(mean + reach, 1), p_value)


def paired_p_value(gains: np.ndarray, folds: np.ndarray, groups: np.ndarray | None) -> float:
    """For one run against another. On one split of independent samples, McNemar's exact test."""
    if folds.any() or groups is not None:
        return paired_difference(gains[None], folds, groups).p_value
    from scipy.special import bdtr

    wins, losses = int((gains > 0).sum()), int((gains < 0).sum())
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjusted so that the chance of any false finding among them all keeps to the level."""
    order = p_values.argsort()
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)[order.argsort()]

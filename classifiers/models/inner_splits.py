"""Which training rows a classifier leaves out in turn, to choose its settings and to calibrate."""

import warnings

import numpy as np

from classifiers.data.duplicates import strata
from classifiers.utils.errors import Notice

_MOST_HELD, _ENOUGH_HELD = 2000, 600


def held_out_parts(
    y_true: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
) -> list[np.ndarray]:
    """Row numbers to leave out in turn: five stratified folds of few rows, one part of many."""
    folds = group_folds(y_true, groups, rng)
    folds = _dealt(y_true, np.arange(len(y_true)), rng) if folds is None else folds
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds[folds >= 0])]


def group_folds(
    y_true: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray | None:
    """Each row's fold, the same for a whole group, or −1. None if groups cannot be kept whole."""
    if groups is None:
        return None
    groups = np.unique(groups, return_inverse=True)[1]
    folds, sizes = _dealt(y_true, groups, rng), np.bincount(y_true)
    for fold in range(folds.max() + 1):  # No fold may take a whole class away.
        whole = np.bincount(y_true[folds == fold], minlength=len(sizes)) == sizes
        folds[np.isin(groups, groups[whole[y_true]])] = -1
    if folds.max() >= 0:
        return folds
    warnings.warn(
        "The training set has too few groups to leave one out, so automatic settings and "
        "probabilities were judged within groups, and may be too sure. Add groups.",
        Notice,
        stacklevel=2,
    )
    return None


def _dealt(y_true: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    classes = strata(y_true, groups)
    order = rng.permutation(len(classes))
    order = order[classes[order].argsort(kind="stable")]
    every = min(len(classes), max(5, len(y_true) // _MOST_HELD))
    folds = (order.argsort() % every)[groups]
    return np.where(folds < -(-_ENOUGH_HELD * every // len(y_true)), folds, -1)

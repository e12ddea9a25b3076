"""Which training rows a classifier leaves out in turn, to choose its settings and to calibrate."""

import warnings
from math import ceil

import numpy as np

from classifiers.data.duplicates import group_strata
from classifiers.utils.errors import Notice

_FEWEST_FOLDS = 5
_FOLD_ROWS = 2000  # Many rows are dealt into more folds, each of about this size.
_ENOUGH_HELD = 600  # No more folds are left out than it takes to hold this many rows.


def held_out_parts(
    y_true: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return the indices to leave out in turn: five stratified folds of few rows, one of many."""
    folds = group_folds(y_true, groups, rng)
    if folds is None:
        each_row_alone = np.arange(len(y_true))
        folds = _deal_folds(y_true, each_row_alone, rng)
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds[folds >= 0])]


def group_folds(
    y_true: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray | None:
    """Return each row's fold, which is the same for a whole group, or −1 if it is never left out.

    Return None if there are no groups, or, with a warning, if none of them can be left out.
    """
    if groups is None:
        return None
    _, group_numbers = np.unique(groups, return_inverse=True)
    folds = _deal_folds(y_true, group_numbers, rng)
    class_counts = np.bincount(y_true)
    for fold in range(folds.max() + 1):  # No fold may take a whole class away.
        counts_in_fold = np.bincount(y_true[folds == fold], minlength=len(class_counts))
        is_taken_whole = counts_in_fold == class_counts
        groups_to_keep = group_numbers[is_taken_whole[y_true]]
        folds[np.isin(group_numbers, groups_to_keep)] = -1
    if folds.max() >= 0:
        return folds
    warnings.warn(
        "The training set has too few groups to leave one out, so automatic settings and "
        "probabilities were judged within groups, and may be too sure. Add groups.",
        Notice,
        stacklevel=2,
    )
    return None


def _deal_folds(
    y_true: np.ndarray, group_numbers: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return each row's fold or −1, after dealing the shuffled groups out, class by class."""
    n_samples = len(y_true)
    group_classes = group_strata(y_true, group_numbers)
    n_groups = len(group_classes)
    shuffled = rng.permutation(n_groups)
    by_class = shuffled[group_classes[shuffled].argsort(kind="stable")]
    n_folds = min(n_groups, max(_FEWEST_FOLDS, n_samples // _FOLD_ROWS))
    fold_of_group = by_class.argsort() % n_folds
    folds = fold_of_group[group_numbers]
    n_folds_held = ceil(_ENOUGH_HELD * n_folds / n_samples)
    return np.where(folds < n_folds_held, folds, -1)

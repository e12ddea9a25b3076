"""How many samples, or groups, each class has, and whether that is enough to split it."""

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.utils.errors import InputError, counted, listing


def classes_and_groups(
    data: Dataset, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return the names of the classes among `rows`, and each row's class and group number.

    Both are numbered from 0 without gaps. Copies of a sample count as a group. If there are neither
    groups nor copies, the groups are None.
    """
    class_names = list(data.class_counts)
    present, y = np.unique(data.class_numbers(class_names)[rows], return_inverse=True)
    groups = None
    if data.split_groups is not None:
        _, groups = np.unique(data.split_groups[rows], return_inverse=True)
    return np.array(class_names)[present], y, groups


def class_sizes(y: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Return the number of samples that each class has or, with groups, the number of groups."""
    if groups is None:
        return np.bincount(y)
    n_classes = y.max() + 1
    group_and_class_pairs = np.unique(groups * n_classes + y)  # Each pair as one number.
    return np.bincount(group_and_class_pairs % n_classes)


def rarest_classes(data: Dataset, rows: np.ndarray) -> tuple[int, np.ndarray]:
    """Return the fewest samples, or groups, that a class has among `rows`, and those classes."""
    class_names, y, groups = classes_and_groups(data, rows)
    sizes = class_sizes(y, groups)
    return int(sizes.min()), class_names[sizes == sizes.min()]


def require_enough_per_class(data: Dataset, rows: np.ndarray, n_folds: int | None) -> None:
    """Raise InputError if a class among `rows` is too small for a holdout, or for `n_folds`."""
    fewest, rarest = rarest_classes(data, rows)
    unit = _unit_name(data)
    left = " left" if len(rows) < len(data.y) else ""
    if fewest < 2:
        text = (
            f"Class {listing(rarest)} has 1 {unit}{left}, too few to both train and test on. "
            f"Check the label's spelling, add {unit}s, leave the class out, or choose other "
            "targets."
        )
        if data.groups is None:
            raise InputError(text)
        raise InputError(f"{text} Or group by nothing.", option="groups", usage="--groups none")
    if n_folds and fewest < n_folds:
        raise InputError(
            f"Class {listing(rarest)} has {counted(fewest, unit)}{left}, too few for "
            f"{n_folds} folds. Use {fewest} folds or fewer, or leave the class out."
        )


def _unit_name(data: Dataset) -> str:
    """Return the word for what a split of this data moves as a whole."""
    if data.groups is not None:
        return "group"
    if data.split_groups is not None:
        return "different image" if data.image_shape else "different row"
    return "sample"

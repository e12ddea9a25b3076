"""Which samples train and which test: stratified, seeded, and the same for every classifier.

A sample's side is its fold's number or, in a holdout, 1 for test and 0 for training. A sample that
is not sealed is open. `rows` are always indices into the data.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.duplicates import group_strata
from classifiers.data.rows import Rows
from classifiers.evaluation.class_sizes import (
    class_sizes,
    classes_and_groups,
    rarest_classes,
    require_enough_per_class,
)
from classifiers.evaluation.sides import UNKNOWN, assign_sides, fill_in_sides, unpack_sides
from classifiers.utils.errors import InputError, listing

DEFAULT_HOLDOUT = 0.3
DEFAULT_SEALED = 0.2
_LARGEST_SEED = 2**32 - 1
_FEW_COPIES = 0.02  # So small a share sways no automatic choice, and is not worth a second fit.


@dataclass(frozen=True)
class Fold:
    """A fold is one training set and its test set, as indices into the data."""

    train: np.ndarray
    test: np.ndarray | None  # None for the data's own test set.

    def train_and_test(self, data: Dataset, classes: list[str]) -> list[tuple[Rows, np.ndarray]]:
        """Return `[(X_train, y_train), (X_test, y_test)]`, with each y as indices into `classes`.

        The rows carry their groups, so that a classifier's inner splits keep those together too.
        """
        X = data.rows()
        y = data.class_numbers(classes)
        if _groups_matter(data):
            X = replace(X, groups=data.split_groups)
        if len(self.train) == len(X):
            training_set = X, y
        else:
            training_set = X.subset(self.train), y[self.train]
        if self.test is None:
            assert data.test is not None
            test_set = data.rows(test=True), data.test.class_numbers(classes)
        else:
            test_set = X.subset(self.test), y[self.test]
        return [training_set, test_set]


def _groups_matter(data: Dataset) -> bool:
    """Return whether the data has groups, or more than a few copies of samples."""
    if data.split_groups is None:
        return False
    has_many_copies = data.split_groups.max() < (1 - _FEW_COPIES) * len(data.split_groups)
    return data.groups is not None or bool(has_many_copies)


@dataclass(frozen=True)
class Split:
    """A split says how the data is divided into training and test sets.

    With neither `holdout` nor `folds`, the data's own test set is used if it has one, and
    otherwise 30 % is held out. With either, that test set stays unused.

    Every split is stratified, and keeps groups and copies of a sample on one side. Renaming or
    leaving out classes moves no sample.

    Parameters
    ----------
    holdout : float, optional
        The share of the samples to test on, between 0 and 1.
    folds : int, optional
        The number of folds for cross-validation, instead of a holdout.
    seed : int, default=0
        The seed of the random division. It has no effect on which samples are sealed.
    sealed : float, optional
        The share of the samples to set aside first, for one final test. If the data has its own
        test set, that is set aside instead.
    final : bool, default=False
        Whether to test on the sealed set, after training on all other samples. No other split
        touches it.
    sides, sealed_sides : str, optional
        Each sample's side, and whether it is sealed, as `keep_split` writes them. They pin the
        samples, so that none moves when the file itself changes.

    Attributes
    ----------
    has_folds : bool
        Whether it cross-validates. Every parameter is an attribute too.

    Examples
    --------
    >>> from classifiers import Split, load
    >>> data = load("example:iris")
    >>> [len(fold.test) for fold in Split(folds=3).apply(data)]
    [50, 50, 50]
    >>> Split(holdout=0.2).describe(data)
    '20 % held out, seed 0'
    """

    holdout: float | None = None
    folds: int | None = None
    seed: int = 0
    sealed: float | None = None
    final: bool = False
    sides: str | None = field(default=None, repr=False)
    sealed_sides: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.holdout is not None and self.folds is not None:
            raise InputError("Give a holdout share or a number of folds, not both.")
        for name, share in (("holdout", self.holdout), ("sealed set", self.sealed)):
            if share is not None and not 0 < share < 1:
                raise InputError(
                    f"The {name} is {share:g}, but it is the share of samples tested. "
                    "Give a number between 0 and 1, such as 0.3."
                )
        if self.folds is not None and self.folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {self.folds}.")
        if not 0 <= self.seed <= _LARGEST_SEED:
            raise InputError(f"The seed must be from 0 to {_LARGEST_SEED}, not {self.seed}.")
        if self.final and self.sealed is None:
            raise InputError(
                "A final test needs a sealed set. Seal one first.",
                option="seal",
                usage="--seal 0.2",
            )

    @property
    def has_folds(self) -> bool:
        """Whether a run under it trains several models, and tests each on one fold."""
        return bool(self.folds) and not self.final

    def uses_test_set(self, data: Dataset) -> bool:
        """Return whether a run under it is tested on the data's own test set."""
        is_default = self.holdout is None and self.folds is None and self.sealed is None
        return data.test is not None and (is_default or self.final)

    def describe(self, data: Dataset) -> str:
        """Return what a run on this data is tested on, in words."""
        if self.final:
            return "the sealed set"
        if self.uses_test_set(data):
            return "the data's own test set"
        share = self.holdout or DEFAULT_HOLDOUT
        text = f"{self.folds} folds" if self.folds else f"{100 * share:g} % held out"
        if data.groups is not None:
            text += " by group"
        text += f", seed {self.seed}"
        if self.sealed is not None:
            text += ", beside a sealed set"
        return text

    def apply(self, data: Dataset) -> list[Fold]:
        """Divide the data into training and test sets.

        Parameters
        ----------
        data : Dataset
            The samples to divide.

        Returns
        -------
        list of Fold
            One for a holdout, or one for each fold. Each has the indices `train` and `test`.
            Its `test` is None if the data's own test set is used.

        Examples
        --------
        >>> from classifiers import Split, load
        >>> (fold,) = Split(holdout=0.2).apply(load("example:iris"))
        >>> len(fold.train), len(fold.test)
        (120, 30)
        """
        if len(data.class_counts) < 2:
            raise InputError(
                f"All {len(data.y):,} samples are of one class, {listing(data.class_counts)}. A "
                "classifier needs at least two: add another class, or choose other targets."
            )
        outer = self.unsealed(data)
        if self.final or self.uses_test_set(data):
            return [outer]
        return self._folds(outer.train, self._open_sides(data, outer.train))

    def unsealed(self, data: Dataset) -> Fold:
        """Return a fold whose `train` is all the open samples, and whose `test` is the sealed set.

        If no share of the data is sealed, its `test` is None.
        """
        all_rows = np.arange(len(data.y))
        if self.sealed is None or data.test is not None:
            return Fold(all_rows, None)
        if self.sealed_sides is not None:
            known = unpack_sides(self.sealed_sides, len(data.y), n_sides=2)
        else:
            known = self._sides_before_edits(data, of_sealing=True)
        is_sealed = self._sealing_split()._sides(data, all_rows, known) == 1
        if self.final and not is_sealed.any():
            raise InputError("Every sealed sample has left the data. Put some back.")
        return Fold(all_rows[~is_sealed], all_rows[is_sealed])

    def within(self, data: Dataset, rows: np.ndarray) -> list[Fold]:
        """Return the holdout, or the folds, of just these rows."""
        return self._folds(rows, self._sides(data, rows, _all_unknown(data)))

    def assigned_sides(self, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Return 1 for each sample that is sealed and 0 for others, and each open one's side.

        Where nothing is assigned, as with the data's own test set, a sample is `UNKNOWN`.
        """
        split = replace(self, final=False)
        outer = split.unsealed(data)
        sealed = _all_unknown(data)
        if outer.test is not None:
            sealed[outer.train] = 0
            sealed[outer.test] = 1
        sides = _all_unknown(data)
        if not split.uses_test_set(data):
            sides[outer.train] = split._open_sides(data, outer.train)
        return sealed, sides

    def unpinned(self) -> "Split":
        """Return its settings alone, without the sides of any samples."""
        return replace(self, sides=None, sealed_sides=None)

    def _sealing_split(self) -> "Split":
        """Return the holdout whose test set is sealed. Its seed is fixed, so none can open it."""
        return Split(holdout=self.sealed, seed=_LARGEST_SEED)

    def _open_sides(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        """Return the side of each of the open `rows`. Pinned samples keep theirs."""
        if self.sides is not None:
            known = unpack_sides(self.sides, len(data.y), n_sides=self.folds or 2)
        elif self.sealed_sides is not None:
            known = _all_unknown(data)
        else:
            known = self._sides_before_edits(data, of_sealing=False)
        return self._sides(data, rows, known)

    def _sides_before_edits(self, data: Dataset, *, of_sealing: bool) -> np.ndarray:
        """Return each sample's side before classes were renamed or left out, or `UNKNOWN`.

        With `of_sealing`, the sides are 1 for sealed and 0 for open.
        """
        unedited = data.unedited
        if unedited is None or len(unedited.kept) != len(data.y):
            return _all_unknown(data)
        rows = np.arange(len(unedited.y))
        no_features = np.empty((len(rows), 0))  # A split looks only at labels and groups.
        original = Dataset(no_features, unedited.y, groups=unedited.split_groups, copy_of=rows)
        if self.sealed is not None and data.test is None:
            sealed = self._sealing_split()._sides_where_possible(original, rows)
            if of_sealing:
                return sealed[unedited.kept]
            rows = rows[sealed != 1]
        return self._sides_where_possible(original, rows)[unedited.kept]

    def _sides_where_possible(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        """Return every sample's side, as unknown outside `rows` and in too small a class."""
        _, y, groups = classes_and_groups(data, rows)
        is_large_enough = class_sizes(y, groups) >= (self.folds or 2)
        rows = rows[is_large_enough[y]]
        sides = _all_unknown(data)
        if len(rows):
            with suppress(InputError):  # The user's edits to the classes may be the very remedy.
                sides[rows] = self._sides(data, rows, _all_unknown(data))
        return sides

    def _sides(self, data: Dataset, rows: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Return the side of each of `rows`.

        `known` has a side, or `UNKNOWN`, for every sample of the data. Those that have one keep it.
        """
        class_names, y, groups = classes_and_groups(data, rows)
        require_enough_per_class(data, rows, self.folds)
        known = known[rows]
        is_any_known = (known != UNKNOWN).any()
        if self.folds and groups is None and not is_any_known:
            return _stratified_k_fold(y, self.folds, self.seed)

        if groups is None:
            groups = np.arange(len(rows))  # Each sample is a group of one.
        group_classes = group_strata(y, groups)
        share = self.holdout or DEFAULT_HOLDOUT
        if is_any_known:
            group_sides = _sides_of_groups(known, groups)
            return fill_in_sides(group_sides, group_classes, share, self.folds, self.seed)[groups]
        sides = assign_sides(group_classes, share, self.folds, self.seed)[groups]
        for is_tested in self._test_masks(sides):
            untrained = np.setdiff1d(y[is_tested], y[~is_tested])
            if len(untrained):
                raise InputError(
                    f"Every group of class {listing(class_names[untrained])} falls in the test "
                    "set. Use another seed, a smaller holdout, or more folds."
                )
        return sides

    def _test_masks(self, sides: np.ndarray) -> list[np.ndarray]:
        """Return, for each fold, a mask of the samples that it tests."""
        if self.folds:
            return [sides == number for number in range(self.folds)]
        return [sides == 1]

    def _folds(self, rows: np.ndarray, sides: np.ndarray) -> list[Fold]:
        """Return the folds that these sides make of `rows`. Raise InputError if a set is empty."""
        masks = self._test_masks(sides)
        if any(is_tested.all() or not is_tested.any() for is_tested in masks):
            raise InputError("One side of the split has no sample left. Use another seed.")
        return [Fold(rows[~is_tested], rows[is_tested]) for is_tested in masks]


def inner_folds(data: Dataset, rows: np.ndarray, most: int, seed: int) -> list[Fold]:
    """Return folds inside a training set: `most` of them, or as many as its rarest class allows."""
    fewest, _ = rarest_classes(data, rows)
    n_folds = max(2, min(most, fewest))
    return Split(folds=n_folds, seed=seed).within(data, rows)


def _all_unknown(data: Dataset) -> np.ndarray:
    return np.full(len(data.y), UNKNOWN)


def _stratified_k_fold(y: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Return each sample's fold under scikit-learn's shuffled `StratifiedKFold`."""
    from sklearn.model_selection import StratifiedKFold  # Too slow for the window to import.

    splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    sides = np.empty(len(y), int)
    for number, (_, test) in enumerate(splitter.split(X=y, y=y)):  # Only X's length is used.
        sides[test] = number
    return sides


def _sides_of_groups(sides: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return each group's side: the lowest that is known among its samples, or `UNKNOWN`.

    A group with samples on both sides of a holdout has been seen, so it trains.
    """
    is_known = sides != UNKNOWN
    group_sides = np.full(groups.max() + 1, UNKNOWN)
    group_sides[groups[is_known]] = sides[is_known]
    np.minimum.at(group_sides, groups[is_known], sides[is_known])
    return group_sides

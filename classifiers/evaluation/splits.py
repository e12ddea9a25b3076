"""Which samples train and which test. Stratified, seeded, and the same for every classifier."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.duplicates import strata
from classifiers.data.rows import Rows
from classifiers.evaluation.dealing import UNKNOWN, completed, dealt, unpacked
from classifiers.utils.errors import InputError, counted, listing

DEFAULT_HOLDOUT, DEFAULT_SEALED = 0.3, 0.2
_FEW_COPIES = 0.02  # So few sway no automatic choice, and are not worth a second fit.


@dataclass(frozen=True)
class Fold:
    train: np.ndarray
    test: np.ndarray | None  # None for the data's own test set.

    def parts(self, data: Dataset, classes: list[str]) -> list[tuple[Rows, np.ndarray]]:
        """The rows and class numbers of the training set, then of the test set."""
        rows, y_true, together = data.rows(), data.class_numbers(classes), data.together
        if together is not None and (
            data.groups is not None or together.max() < (1 - _FEW_COPIES) * len(together)
        ):
            rows = replace(rows, groups=together)
        train = (
            (rows, y_true)
            if len(self.train) == len(rows)
            else (rows.subset(self.train), y_true[self.train])
        )
        if self.test is not None:
            return [train, (rows.subset(self.test), y_true[self.test])]
        assert data.test is not None
        return [train, (data.rows(test=True), data.test.class_numbers(classes))]


@dataclass(frozen=True)
class Split:
    """With neither `holdout` (the share tested) nor `folds`, the data's own test set is used
    if it has one, and otherwise 30 % is held out. With either, that test set stays unused.

    `sealed` first sets the data's own test set aside or, if it has none, that share of it. Only
    a `final` split touches those samples: it trains on all others, and tests on them.

    Renaming or leaving out classes moves no sample. So that none moves when the file itself
    changes, `sides` and `sealed_sides` can pin each sample's side, as a `Ledger` writes them.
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
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")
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
        unsplit = self.holdout is None and self.folds is None and self.sealed is None
        return data.test is not None and (unsplit or self.final)

    def describe(self, data: Dataset) -> str:
        if self.final:
            return "the sealed set"
        if self.uses_test_set(data):
            return "the data's own test set"
        share = self.holdout or DEFAULT_HOLDOUT
        kind = f"{self.folds} folds" if self.folds else f"{100 * share:g} % held out"
        sealed = ", beside a sealed set" * (self.sealed is not None)
        return f"{kind}{' by group' * (data.groups is not None)}, seed {self.seed}{sealed}"

    def apply(self, data: Dataset) -> list[Fold]:
        if len(data.class_counts) < 2:
            raise InputError(
                f"All {len(data.y):,} samples are of one class, {listing(data.class_counts)}. A "
                "classifier needs at least two: add another class, or choose other targets."
            )
        whole = self.unsealed(data)
        if self.final or self.uses_test_set(data):
            return [whole]
        return self._folds(whole.train, self._open_sides(data, whole.train))

    def unsealed(self, data: Dataset) -> Fold:
        """What may be trained on, and the sealed set. No other seed can open it."""
        everything = np.arange(len(data.y))
        if self.sealed is None or data.test is not None:
            return Fold(everything, None)
        if self.sealed_sides is not None:
            known = unpacked(self.sealed_sides, len(data.y), 2)
        else:
            known = self._before_edits(data, sealing=True)
        sealed = self._sealing()._sides(data, everything, known) == 1
        if self.final and not sealed.any():
            raise InputError("Every sealed sample has left the data. Put some back.")
        return Fold(everything[~sealed], everything[sealed])

    def within(self, data: Dataset, rows: np.ndarray) -> list[Fold]:
        """The share, or the folds, of just these rows."""
        return self._folds(rows, self._sides(data, rows, np.full(len(data.y), UNKNOWN)))

    def dealt_sides(self, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Return 1 for each sample that is sealed and 0 for others, and each open one's side.

        Where nothing is dealt, as with the data's own test set, a sample is `UNKNOWN`.
        """
        sealed, sides = np.full((2, len(data.y)), UNKNOWN)
        split = replace(self, final=False)
        whole = split.unsealed(data)
        if whole.test is not None:
            sealed[whole.train], sealed[whole.test] = 0, 1
        if not split.uses_test_set(data):
            sides[whole.train] = split._open_sides(data, whole.train)
        return sealed, sides

    def unpinned(self) -> "Split":
        """Return its settings alone."""
        return replace(self, sides=None, sealed_sides=None)

    def _sealing(self) -> "Split":
        return Split(self.sealed, seed=2**32 - 1)

    def _open_sides(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        if self.sides is not None:
            known = unpacked(self.sides, len(data.y), self.folds or 2)
        elif self.sealed_sides is not None:
            known = np.full(len(data.y), UNKNOWN)
        else:
            known = self._before_edits(data, sealing=False)
        return self._sides(data, rows, known)

    def _before_edits(self, data: Dataset, sealing: bool) -> np.ndarray:
        """Return the sides, or the seals, that the samples had before the classes were edited."""
        unedited = data.unedited
        if unedited is None or len(unedited.kept) != len(data.y):
            return np.full(len(data.y), UNKNOWN)
        rows = np.arange(len(unedited.y))
        before = Dataset(
            np.empty((len(rows), 0)), unedited.y, groups=unedited.together, copy_of=rows
        )
        if self.sealed is not None and data.test is None:
            sealed = self._sealing()._sides_where_possible(before, rows)
            if sealing:
                return sealed[unedited.kept]
            rows = rows[sealed != 1]
        return self._sides_where_possible(before, rows)[unedited.kept]

    def _sides_where_possible(self, data: Dataset, rows: np.ndarray) -> np.ndarray:
        """Return every sample's side, as unknown outside `rows` and in too small a class."""
        sides = np.full(len(data.y), UNKNOWN)
        _, y_true, together = _units(data, rows)
        rows = rows[(_class_sizes(y_true, together) >= (self.folds or 2))[y_true]]
        with suppress(InputError):  # The edits may be the very remedy.
            sides[rows] = self._sides(data, rows, sides) if len(rows) else UNKNOWN
        return sides

    def _sides(self, data: Dataset, rows: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Return the side of each of `rows`. Those that are `known`, by sample, keep theirs."""
        names, y_true, together = _units(data, rows)
        self._check_sizes(data, rows)
        units = np.arange(len(rows)) if together is None else together
        how = strata(y_true, units), self.holdout or DEFAULT_HOLDOUT, self.folds, self.seed
        is_known = known[rows] != UNKNOWN
        if is_known.any():
            # A group with samples on both sides has been seen, so it trains.
            by_unit = np.full(units.max() + 1, UNKNOWN)
            by_unit[units[is_known]] = known[rows][is_known]
            np.minimum.at(by_unit, units[is_known], known[rows][is_known])
            return completed(by_unit, *how)[units]
        if together is None and self.folds:
            from sklearn.model_selection import StratifiedKFold  # Too slow for the window.

            sides = np.empty(len(rows), int)
            folds = StratifiedKFold(self.folds, shuffle=True, random_state=self.seed)
            for number, (_, test) in enumerate(folds.split(y_true, y_true)):
                sides[test] = number
            return sides
        sides = dealt(*how)[units]
        for tested in self._tested(sides):
            if len(lost := np.setdiff1d(y_true[tested], y_true[~tested])):
                raise InputError(
                    f"Every group of class {listing(names[lost])} falls in the test set. Use "
                    "another seed, a smaller share, or more folds."
                )
        return sides

    def _tested(self, sides: np.ndarray) -> list[np.ndarray]:
        """Return, for each fold, a mask of the samples that it tests."""
        return [sides == side for side in (range(self.folds) if self.folds else [1])]

    def _folds(self, rows: np.ndarray, sides: np.ndarray) -> list[Fold]:
        folds = [Fold(rows[~tested], rows[tested]) for tested in self._tested(sides)]
        if any(len(fold.train) in (0, len(rows)) for fold in folds):
            raise InputError("One side of the split has no sample left. Use another seed.")
        return folds

    def _check_sizes(self, data: Dataset, rows: np.ndarray) -> None:
        fewest, rare = rarest(data, rows)
        unit = "sample"
        if data.groups is not None:
            unit = "group"
        elif data.together is not None:
            unit = "different image" if data.image_shape else "different row"
        left = " left" if len(rows) < len(data.y) else ""
        if fewest < 2:
            text = (
                f"Class {listing(rare)} has 1 {unit}{left}, too few to both train and test on. "
                f"Check the label's spelling, add {unit}s, leave the class out, or choose other "
                "targets."
            )
            if data.groups is None:
                raise InputError(text)
            raise InputError(f"{text} Or group by nothing.", option="groups", usage="--groups none")
        if self.folds and fewest < self.folds:
            raise InputError(
                f"Class {listing(rare)} has {counted(fewest, unit)}{left}, too few for "
                f"{self.folds} folds. Use {fewest} folds or fewer, or leave the class out."
            )


def inner_folds(data: Dataset, rows: np.ndarray, most: int, seed: int) -> list[Fold]:
    """Folds inside a training set: `most`, or as many as its rarest class allows."""
    return Split(folds=max(2, min(most, rarest(data, rows)[0])), seed=seed).within(data, rows)


def rarest(data: Dataset, rows: np.ndarray) -> tuple[int, np.ndarray]:
    """The fewest samples, or groups, that a class has among `rows`, and those classes."""
    names, y_true, together = _units(data, rows)
    sizes = _class_sizes(y_true, together)
    return int(sizes.min()), names[sizes == sizes.min()]


def _class_sizes(y_true: np.ndarray, together: np.ndarray | None) -> np.ndarray:
    """Return the number of samples, or of groups, that each class has."""
    n_classes = y_true.max() + 1
    if together is None:
        return np.bincount(y_true)
    return np.bincount(np.unique(together * n_classes + y_true) % n_classes)


def _units(data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The classes among `rows`, and each row's class and group, all numbered from 0."""
    names = list(data.class_counts)
    present, y_true = np.unique(data.class_numbers(names)[rows], return_inverse=True)
    together = data.together
    together = None if together is None else np.unique(together[rows], return_inverse=True)[1]
    return np.array(names)[present], y_true, together

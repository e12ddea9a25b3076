"""Which samples train and which test. Stratified, seeded, and the same for every classifier."""

from dataclasses import dataclass, replace

import numpy as np

from classifiers.data.copies import strata
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows
from classifiers.errors import InputError, counted, listing

DEFAULT_HOLDOUT, DEFAULT_SEALED = 0.3, 0.2
_FEW_COPIES = 0.02  # So few sway no automatic choice, and are not worth a second fit.


@dataclass(frozen=True)
class Fold:
    train: np.ndarray
    test: np.ndarray | None  # None for the data's own test part.

    def parts(self, data: Dataset, classes: list[str]) -> list[tuple[Rows, np.ndarray]]:
        """The rows and class numbers of the training part, then of the test part."""
        rows, truth, together = data.rows(), data.class_numbers(classes), data.together
        if together is not None and (
            data.groups is not None or together.max() < (1 - _FEW_COPIES) * len(together)
        ):
            rows = replace(rows, groups=together)
        train = (
            (rows, truth)
            if len(self.train) == len(rows)
            else (rows.subset(self.train), truth[self.train])
        )
        if self.test is not None:
            return [train, (rows.subset(self.test), truth[self.test])]
        assert data.test is not None
        return [train, (data.rows(test=True), data.test.class_numbers(classes))]


@dataclass(frozen=True)
class Split:
    """With neither `holdout` (the share tested) nor `folds`, the data's own test part is used
    if it has one, and otherwise 30 % is held out. With either, that test part stays unused.

    `sealed` first sets the data's own test part aside or, if it has none, that share of it. Only
    a `final` split touches those samples: it trains on all others, and tests on them.
    """

    holdout: float | None = None
    folds: int | None = None
    seed: int = 0
    sealed: float | None = None
    final: bool = False

    def __post_init__(self) -> None:
        if self.holdout is not None and self.folds is not None:
            raise InputError("Give a holdout share or a number of folds, not both.")
        for name, share in (("holdout", self.holdout), ("sealed part", self.sealed)):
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
            raise InputError("A final test needs a sealed part. Seal one first (--seal 0.2).")

    def uses_test_part(self, data: Dataset) -> bool:
        unsplit = self.holdout is None and self.folds is None and self.sealed is None
        return data.test is not None and (unsplit or self.final)

    def describe(self, data: Dataset) -> str:
        if self.final:
            return "the sealed part"
        if self.uses_test_part(data):
            return "the data's own test part"
        share = self.holdout or DEFAULT_HOLDOUT
        kind = f"{self.folds} folds" if self.folds else f"{100 * share:g} % held out"
        sealed = ", beside a sealed part" * (self.sealed is not None)
        return f"{kind}{' by group' * (data.groups is not None)}, seed {self.seed}{sealed}"

    def apply(self, data: Dataset) -> list[Fold]:
        if len(data.class_counts) < 2:
            raise InputError(
                f"All {len(data.y):,} samples are of one class, {listing(data.class_counts)}. A "
                "classifier needs at least two: add another class, or choose other targets."
            )
        whole = self.unsealed(data)
        return (
            [whole] if self.final or self.uses_test_part(data) else self.within(data, whole.train)
        )

    def unsealed(self, data: Dataset) -> Fold:
        """What may be trained on, and the sealed part. No other seed can open it."""
        everything = np.arange(len(data.y))
        if self.sealed is None or data.test is not None:
            return Fold(everything, None)
        return Split(self.sealed, seed=2**32 - 1).within(data, everything)[0]

    def within(self, data: Dataset, rows: np.ndarray) -> list[Fold]:
        """The share, or the folds, of just these rows."""
        names, truth, together = _units(data, rows)
        self._check_sizes(data, rows)
        if together is None and self.folds:
            from sklearn.model_selection import StratifiedKFold  # Too slow for the window.

            folds = StratifiedKFold(self.folds, shuffle=True, random_state=self.seed)
            return [Fold(rows[train], rows[test]) for train, test in folds.split(truth, truth)]
        together = np.arange(len(truth)) if together is None else together
        tested = [marks[together] for marks in self._tested(strata(truth, together))]
        for marks in tested:
            if len(lost := np.setdiff1d(truth[marks], truth[~marks])):
                raise InputError(
                    f"Every group of class {listing(names[lost])} falls in the test part. Use "
                    "another seed, a smaller share, or more folds."
                )
        return [Fold(rows[~marks], rows[marks]) for marks in tested]

    def _check_sizes(self, data: Dataset, rows: np.ndarray) -> None:
        fewest, rare = rarest(data, rows)
        unit = "sample" if data.together is None else "different picture"
        unit = unit if data.groups is None else "group"
        left = " left" * (len(rows) < len(data.y))
        if fewest < 2:
            raise InputError(
                f"Class {listing(rare)} has 1 {unit}{left}, too few to both train and test on. "
                f"Check the label's spelling, add {unit}s, leave the class out, or choose other "
                "targets."
            )
        if self.folds and fewest < self.folds:
            raise InputError(
                f"Class {listing(rare)} has {counted(fewest, unit)}{left}, too few for "
                f"{self.folds} folds. Use {fewest} folds or fewer, or leave the class out."
            )

    def _tested(self, classes: np.ndarray) -> list[np.ndarray]:
        """For each fold, a mask of the samples or groups, of these classes, that it tests."""
        counts = np.bincount(classes)
        shuffled = np.random.default_rng(self.seed).permutation(len(classes))
        place = shuffled[classes[shuffled].argsort(kind="stable")].argsort()
        if self.folds:
            return [place % self.folds == fold for fold in range(self.folds)]
        # Rounding the running total keeps the overall share right with many small classes.
        totals = np.round(counts.cumsum() * (self.holdout or DEFAULT_HOLDOUT))
        # Never all or none of a class, so that every class is scored.
        tested = np.diff(totals, prepend=0).clip(1, counts - 1)
        if tested.max() < 1:
            return [classes == classes.max()]
        return [place - (counts.cumsum() - counts)[classes] < tested[classes]]


def inner_folds(data: Dataset, rows: np.ndarray, most: int, seed: int) -> list[Fold]:
    """Folds inside a training part: `most`, or as many as its rarest class allows."""
    return Split(folds=max(2, min(most, rarest(data, rows)[0])), seed=seed).within(data, rows)


def rarest(data: Dataset, rows: np.ndarray) -> tuple[int, np.ndarray]:
    """The fewest samples, or groups, that a class has among `rows`, and those classes."""
    names, truth, together = _units(data, rows)
    pairs = truth if together is None else np.unique(together * len(names) + truth) % len(names)
    sizes = np.bincount(pairs)
    return int(sizes.min()), names[sizes == sizes.min()]


def _units(data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The classes among `rows`, and each row's class and group, all numbered from 0."""
    names = list(data.class_counts)
    present, truth = np.unique(data.class_numbers(names)[rows], return_inverse=True)
    together = data.together
    together = None if together is None else np.unique(together[rows], return_inverse=True)[1]
    return np.array(names)[present], truth, together

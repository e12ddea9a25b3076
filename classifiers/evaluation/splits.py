"""Which samples train and which test. Stratified, seeded, and the same for every classifier."""

from dataclasses import dataclass, replace

import numpy as np

from classifiers.data.copies import strata
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows
from classifiers.errors import InputError, counted, listing

DEFAULT_HOLDOUT = 0.3
_FEW_COPIES = 0.02  # So few sway no automatic choice, and are not worth a second fit.


@dataclass(frozen=True)
class Fold:
    train: np.ndarray
    test: np.ndarray | None  # None for the data's own test part.

    def parts(self, data: Dataset, classes: list[str]) -> list[tuple[Rows, np.ndarray]]:
        """The rows and class numbers of the training part, then of the test part."""
        rows, truth = data.rows(), data.class_numbers(classes)
        together = data.together
        if together is not None and (
            data.groups is not None or together.max() < (1 - _FEW_COPIES) * len(together)
        ):
            rows = replace(rows, groups=together)
        if self.test is not None:
            return [(rows.subset(index), truth[index]) for index in (self.train, self.test)]
        assert data.test is not None
        test = data.rows(test=True), data.test.class_numbers(classes)
        return [(rows, truth), test]


@dataclass(frozen=True)
class Split:
    """With neither `holdout` (the share tested) nor `folds`, the data's own test part is used
    if it has one, and otherwise 30 % is held out. With either, that test part stays unused."""

    holdout: float | None = None
    folds: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.holdout is not None and self.folds is not None:
            raise InputError("Give a holdout share or a number of folds, not both.")
        if self.holdout is not None and not 0 < self.holdout < 1:
            raise InputError(
                f"The holdout is {self.holdout:g}, but it is the share of samples tested. "
                "Give a number between 0 and 1, such as 0.3."
            )
        if self.folds is not None and self.folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {self.folds}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")

    def uses_test_part(self, data: Dataset) -> bool:
        return data.test is not None and self.holdout is None and self.folds is None

    def describe(self, data: Dataset) -> str:
        if self.uses_test_part(data):
            return "the data's own test part"
        share = self.holdout or DEFAULT_HOLDOUT
        kind = f"{self.folds} folds" if self.folds else f"{100 * share:g} % held out"
        return f"{kind}{' by group' * (data.groups is not None)}, seed {self.seed}"

    def apply(self, data: Dataset) -> list[Fold]:
        counts = data.class_counts
        if len(counts) < 2:
            raise InputError(
                f"All {len(data.y):,} samples are of one class, {listing(counts)}. A classifier "
                "needs at least two: add another class, or choose other targets."
            )
        if self.uses_test_part(data):
            return [Fold(np.arange(len(data.y)), None)]
        truth, together = data.class_numbers(list(counts)), data.together
        self._check_sizes(data, truth)
        if together is None and self.folds:
            from sklearn.model_selection import StratifiedKFold  # Too slow for the window.

            folds = StratifiedKFold(self.folds, shuffle=True, random_state=self.seed)
            return [Fold(*pair) for pair in folds.split(data.y, data.y)]
        together = np.arange(len(truth)) if together is None else together
        tested = [marks[together] for marks in self._tested(strata(truth, together))]
        for marks in tested:
            if lost := sorted(set(truth[marks].tolist()) - set(truth[~marks].tolist())):
                raise InputError(
                    f"Every group of class {listing(list(counts)[c] for c in lost)} falls in the "
                    "test part. Use another seed, a smaller share, or more folds."
                )
        return [Fold(np.flatnonzero(~marks), np.flatnonzero(marks)) for marks in tested]

    def _check_sizes(self, data: Dataset, truth: np.ndarray) -> None:
        unit, sizes = "sample", np.bincount(truth)
        if data.together is not None:
            unit = "different picture" if data.groups is None else "group"
            sizes = np.bincount(np.unique(data.together * len(sizes) + truth) % len(sizes))
        fewest = int(sizes.min())
        rare = listing(np.array(list(data.class_counts))[sizes == fewest])
        if fewest < 2:
            raise InputError(
                f"Class {rare} has 1 {unit}, too few to both train and test on. Check the "
                f"label's spelling, add {unit}s, leave the class out, or choose other targets."
            )
        if self.folds and fewest < self.folds:
            raise InputError(
                f"Class {rare} has {counted(fewest, unit)}, too few for {self.folds} folds. "
                f"Use {fewest} folds or fewer, or leave the class out."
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

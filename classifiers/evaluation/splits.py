"""Which samples train and which test. Stratified, seeded, and the same for every classifier."""

from dataclasses import dataclass

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows
from classifiers.errors import InputError, counted, listing

DEFAULT_HOLDOUT = 0.3


@dataclass(frozen=True)
class Fold:
    train: np.ndarray
    test: np.ndarray | None  # None for the data's own test part.

    def parts(self, data: Dataset, classes: list[str]) -> list[tuple[Rows, np.ndarray]]:
        """The rows and class numbers of the training part, then of the test part."""
        rows, truth = Rows.of(data.X, data.image_shape), data.class_numbers(classes)
        if self.test is not None:
            return [(rows.subset(index), truth[index]) for index in (self.train, self.test)]
        assert data.test is not None
        test = Rows.of(data.test.X, data.image_shape), data.test.class_numbers(classes)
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
        return f"{kind}, seed {self.seed}"

    def apply(self, data: Dataset) -> list[Fold]:
        counts = data.class_counts
        if len(counts) < 2:
            raise InputError(
                f"All {len(data.y):,} samples are of one class, {listing(counts)}. A classifier "
                "needs at least two: add another class, or choose other targets."
            )
        if self.uses_test_part(data):
            return [Fold(np.arange(len(data.y)), None)]
        self._check_sizes(counts)
        if self.folds is None:
            return [self._hold_out(data)]
        from sklearn.model_selection import StratifiedKFold  # Too slow for the window to import.

        folds = StratifiedKFold(self.folds, shuffle=True, random_state=self.seed)
        return [Fold(*pair) for pair in folds.split(data.y, data.y)]

    def _check_sizes(self, counts: dict[str, int]) -> None:
        fewest = min(counts.values())
        rare = listing(name for name, count in counts.items() if count == fewest)
        if fewest < 2:
            raise InputError(
                f"Class {rare} has 1 sample, too few to both train and test on. Check the "
                "label's spelling, add samples or remove it, or choose other targets."
            )
        if self.folds and fewest < self.folds:
            raise InputError(
                f"Class {rare} has {counted(fewest, 'sample')}, too few for {self.folds} folds. "
                f"Use {fewest} folds or fewer."
            )

    def _hold_out(self, data: Dataset) -> Fold:
        """The share of each class, but never all or none of it, so that every class is scored."""
        truth = data.class_numbers(list(data.class_counts))
        counts = np.bincount(truth)
        shuffled = np.random.default_rng(self.seed).permutation(len(truth))
        by_class = shuffled[truth[shuffled].argsort(kind="stable")]
        # Rounding the running total keeps the overall share right with many small classes.
        totals = np.round(counts.cumsum() * (self.holdout or DEFAULT_HOLDOUT))
        tested = np.diff(totals, prepend=0).clip(1, counts - 1)
        rank = np.arange(len(truth)) - (counts.cumsum() - counts).repeat(counts)
        is_test = rank < tested.repeat(counts)
        return Fold(np.sort(by_class[~is_test]), np.sort(by_class[is_test]))

"""A memory of each sample's side of the split, which outlives changes to the data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.identity import Identities, has_true_ids, identities, matched
from classifiers.evaluation.dealing import UNKNOWN, packed
from classifiers.evaluation.splits import Split
from classifiers.io.options import ReadOptions
from classifiers.utils.errors import InputError

_MOST_FORMER = 4  # Samples that have left are remembered, up to so many for each that is present.


@dataclass(frozen=True, eq=False)
class Ledger:
    """The samples that a study has had, with their sides.

    Attributes:
        names, inputs, labels: What each sample is known by, as in `Identities`.
        sealed: 1 for a sealed sample, 0 for an open one, or `UNKNOWN`.
        sides: Each open sample's side, or `UNKNOWN`.
        sealed_under, dealt_under: The settings under which those two hold.
    """

    names: np.ndarray
    inputs: np.ndarray
    labels: np.ndarray
    sealed: np.ndarray
    sides: np.ndarray
    sealed_under: tuple[Any, ...]
    dealt_under: tuple[Any, ...]

    @classmethod
    def of(
        cls, split: Split, data: Dataset, options: ReadOptions, earlier: "Ledger | None" = None
    ) -> "Ledger":
        """Return the ledger of this split, with the samples of an `earlier` one that have left."""
        present = identities(data)
        sealed, sides = split.dealt_sides(data)
        sealed_under, dealt_under = _settings(split, options)
        columns = [*present, sealed, sides]
        if earlier is not None:
            places, same_inputs = matched(present, earlier.identities, has_true_ids(data))
            former_sealed, former_sides = earlier.valid_sides(split, options)
            if (sealed == UNKNOWN).all():  # Sealing again must seal the same samples.
                former_sealed, sealed_under = earlier.sealed, earlier.sealed_under
                sealed[:] = np.where(places < 0, UNKNOWN, former_sealed[places])
            left = np.setdiff1d(np.arange(len(earlier.names)), places[same_inputs])
            left = left[: _MOST_FORMER * max(len(data.y), 10_000)]
            former = [*earlier.identities, former_sealed, former_sides]
            columns = [np.r_[now, then[left]] for now, then in zip(columns, former, strict=True)]
        names, inputs, labels, sealed, sides = columns
        sealed, sides = sealed.astype(np.int8), sides.astype(np.int32)
        return cls(names, inputs, labels, sealed, sides, sealed_under, dealt_under)

    @property
    def sealed_share(self) -> float | None:
        """The share with which its samples were sealed, if any were."""
        return self.sealed_under[0] if (self.sealed == 1).any() else None

    @property
    def identities(self) -> Identities:
        """What its samples are known by."""
        return Identities(self.names, self.inputs, self.labels)

    def valid_sides(self, split: Split, options: ReadOptions) -> tuple[np.ndarray, np.ndarray]:
        """Return `sealed` and `sides`, each as unknown if the user has changed its settings."""
        sealed_under, dealt_under = _settings(split, options)
        unknown = np.full(len(self.names), UNKNOWN)
        return (
            self.sealed if sealed_under == self.sealed_under else unknown,
            self.sides if dealt_under == self.dealt_under else unknown,
        )

    def pinned(self, split: Split, data: Dataset, options: ReadOptions) -> Split:
        """Return the split under which each sample that is known keeps its side in this data.

        Where the plain settings deal them so anyway, it lists no sides.
        """
        plain = split.unpinned()
        places, _ = matched(identities(data), self.identities, has_true_ids(data))
        sealed, sides = (
            np.where(places < 0, UNKNOWN, known[places])
            for known in self.valid_sides(split, options)
        )
        pinned = replace(
            plain,
            sealed_sides=packed(sealed) if (sealed != UNKNOWN).any() else None,
            sides=packed(sides) if (sides != UNKNOWN).any() else None,
        )
        try:
            outcomes = zip(plain.dealt_sides(data), pinned.dealt_sides(data), strict=True)
        except InputError:  # The pins must last until the user has mended that.
            return pinned
        return plain if all(np.array_equal(*pair) for pair in outcomes) else pinned

    def loses_seal(self, split: Split, options: ReadOptions) -> bool:
        """Return whether these settings deal anew a sealed set that it knows."""
        was_sealed = split.sealed is not None and self.sealed_share is not None
        return bool(was_sealed and _settings(split, options)[0] != self.sealed_under)


def _settings(split: Split, options: ReadOptions) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """Return the user's choices by which samples are sealed, and those by which they are dealt."""
    sealing = (split.sealed, options.sheet, options.groups)
    return sealing, (
        *sealing,
        split.holdout,
        split.folds,
        split.seed,
        options.targets,
        options.copies,
    )

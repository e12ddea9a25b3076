"""A record of each sample's side of the split, which outlives changes to the data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.identity import Identities, has_true_ids, identities, match_samples
from classifiers.evaluation.sides import UNKNOWN, pack_sides
from classifiers.evaluation.splits import Split
from classifiers.io.options import ReadOptions
from classifiers.utils.errors import InputError

# Samples that have left the data are remembered, up to so many for each that is present,
_MOST_FORMER_PER_SAMPLE = 4
_MOST_FORMER_IN_SMALL_DATA = 40_000  # or up to so many, if that is more.


@dataclass(frozen=True, eq=False)
class Ledger:
    """A ledger records every sample that a study has had, and where the split put it.

    When rows are added to a file, removed or reordered, a new random split would move test samples
    into the training set. The ledger recognises the old samples, so that they stay where they were.

    Attributes
    ----------
    names, inputs, labels : ndarray of shape (n_recorded,)
        The hashes by which each sample is recognised, as in `Identities`.
    sealed : ndarray of shape (n_recorded,)
        1 for a sealed sample, 0 for an open one, or `UNKNOWN`.
    sides : ndarray of shape (n_recorded,)
        Each open sample's fold or, in a holdout, 1 for test and 0 for training; or `UNKNOWN`.
    sealed_under : tuple
        The user's settings when `sealed` was assigned. Under other settings, it does not hold.
    dealt_under : tuple
        The same for `sides`.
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
        samples = identities(data)
        sealed, sides = split.assigned_sides(data)
        sealed_under = _sealing_settings(split, options)
        if earlier is not None:
            positions, has_same_inputs = match_samples(
                samples, earlier.identities, has_true_ids(data)
            )
            former_sealed, former_sides = earlier.valid_sides(split, options)
            if (sealed == UNKNOWN).all():
                # Nothing is sealed now, but sealing again must seal the same samples.
                former_sealed = earlier.sealed
                sealed_under = earlier.sealed_under
                sealed = _look_up(former_sealed, positions)
            departed = np.setdiff1d(np.arange(len(earlier.names)), positions[has_same_inputs])
            most_former = max(_MOST_FORMER_PER_SAMPLE * len(data.y), _MOST_FORMER_IN_SMALL_DATA)
            departed = departed[:most_former]
            samples = Identities(
                np.concatenate([samples.names, earlier.names[departed]]),
                np.concatenate([samples.inputs, earlier.inputs[departed]]),
                np.concatenate([samples.labels, earlier.labels[departed]]),
            )
            sealed = np.concatenate([sealed, former_sealed[departed]])
            sides = np.concatenate([sides, former_sides[departed]])
        return cls(
            names=samples.names,
            inputs=samples.inputs,
            labels=samples.labels,
            sealed=sealed.astype(np.int8),
            sides=sides.astype(np.int32),
            sealed_under=sealed_under,
            dealt_under=_splitting_settings(split, options),
        )

    @property
    def sealed_share(self) -> float | None:
        """The share with which its samples were sealed, if any were."""
        return self.sealed_under[0] if (self.sealed == 1).any() else None

    @property
    def identities(self) -> Identities:
        """The hashes by which its samples are recognised."""
        return Identities(self.names, self.inputs, self.labels)

    def valid_sides(self, split: Split, options: ReadOptions) -> tuple[np.ndarray, np.ndarray]:
        """Return `sealed` and `sides`, each as unknown if the user has changed its settings."""
        unknown = np.full(len(self.names), UNKNOWN)
        sealed = self.sealed if _sealing_settings(split, options) == self.sealed_under else unknown
        sides = self.sides if _splitting_settings(split, options) == self.dealt_under else unknown
        return sealed, sides

    def pinned(self, split: Split, data: Dataset, options: ReadOptions) -> Split:
        """Return the split under which each recorded sample keeps its side in this data.

        If the split's settings alone put them there anyway, the result lists no sides.
        """
        positions, _ = match_samples(identities(data), self.identities, has_true_ids(data))
        sealed, sides = self.valid_sides(split, options)
        plain = split.unpinned()
        pinned = replace(
            plain,
            sealed_sides=_pack_if_any_known(_look_up(sealed, positions)),
            sides=_pack_if_any_known(_look_up(sides, positions)),
        )
        try:
            pins_change_nothing = np.array_equal(
                plain.assigned_sides(data), pinned.assigned_sides(data)
            )
        except InputError:  # The data cannot be split. The pins must last until it is mended.
            return pinned
        return plain if pins_change_nothing else pinned

    def loses_seal(self, split: Split, options: ReadOptions) -> bool:
        """Return whether these settings would replace the recorded sealed set by another."""
        if split.sealed is None or self.sealed_share is None:
            return False
        return _sealing_settings(split, options) != self.sealed_under


def _look_up(recorded: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the recorded side at each position, or `UNKNOWN` where the position is −1."""
    return np.where(positions < 0, UNKNOWN, recorded[positions])


def _pack_if_any_known(sides: np.ndarray) -> str | None:
    return pack_sides(sides) if (sides != UNKNOWN).any() else None


def _sealing_settings(split: Split, options: ReadOptions) -> tuple[Any, ...]:
    """Return the user's choices that decide which samples are sealed."""
    return split.sealed, options.sheet, options.groups


def _splitting_settings(split: Split, options: ReadOptions) -> tuple[Any, ...]:
    """Return the user's choices that decide the sides of the samples that are not sealed."""
    sealing = _sealing_settings(split, options)
    return *sealing, split.holdout, split.folds, split.seed, options.targets, options.copies

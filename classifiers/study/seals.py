"""Whether work that was done earlier kept clear of the samples that are sealed now.

An equal share proves nothing, since other groups, another sheet or other data seal other samples.
"""

import hashlib
from dataclasses import dataclass

import numpy as np

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource


def seal_key(source: DataSource, split: Split) -> str:
    """Return a hash of all that decides which samples a split seals."""
    return hashlib.sha256(
        ascii((source.digest, split.sealed, split.sealed_sides)).encode()
    ).hexdigest()


def first_seal_key(source: DataSource, split: Split, carried_seals: dict[str, str]) -> str:
    """Return the key that a sealed set had when it was dealt, before any change of the data."""
    key = seal_key(source, split)
    return carried_seals.get(key, key)


@dataclass(frozen=True)
class SealedSet:
    """This is the sealed set of a job on the open `data`, with the study's `carried_seals`."""

    job: Job
    data: Dataset
    carried_seals: dict[str, str]

    def was_hidden_from(self, source: DataSource, split: Split) -> bool:
        """Return whether work on that data and split surely saw none of the sealed samples."""
        if source.digest == self.data.digest:
            return self._is_left_out_by(split)
        if self.job.data.test not in (None, source.test, source.path):
            return True  # It is a file of its own, which that work never read.
        # Other data is no longer at hand, so only a seal that was carried over from it is sure.
        their_key = first_seal_key(source, split, self.carried_seals)
        return their_key == first_seal_key(self.job.data, self.job.split, self.carried_seals)

    def was_seen_by(self, other: Job) -> bool:
        """Return whether another job may have trained or tested on any of the sealed samples."""
        source = self.job.data
        shared_files = {source.path, source.test} & {other.data.path, other.data.test} - {None}
        is_related = bool(shared_files) or other.data.digest == source.digest
        return is_related and not self.was_hidden_from(other.data, other.split)

    def _is_left_out_by(self, split: Split) -> bool:
        """Return whether a split of the open data uses none of the sealed samples."""
        sealed_rows = self.job.split.unsealed(self.data).test
        if sealed_rows is None:  # The data's own test set is sealed.
            return not split.uses_test_set(self.data)
        return not np.isin(sealed_rows, split.unsealed(self.data).train).any()

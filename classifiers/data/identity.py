"""Recognise a sample after its file has changed, by its name, its features and its label."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.memmap import blocks

_N_NEIGHBOURS = 20  # On each side. So many show whether the rows around one have stayed in place.
_MAX_DIGITS = 18  # A whole number of this length always fits into 64 bits.


class Identities(NamedTuple):
    """These are three hashes for each sample.

    Studies store them, so the way that they are computed must never change.
    """

    names: np.ndarray  # Of its ID, or else of its path or line number.
    inputs: np.ndarray  # Of its features.
    labels: np.ndarray


def identities(data: Dataset) -> Identities:
    """Return the hashes of the data's samples, without those of its test set."""
    if data.ids is not None:
        names = data.ids
    elif data.origins is not None:
        names = data.origins
    else:
        names = np.arange(1, len(data.y) + 1)
    # With its columns' names hashed in, a row cannot match one that was read from other columns.
    if data.columns and data.image_shape is None:
        column_hashes = _hashes(np.array(data.columns))
    else:
        column_hashes = _hashes(np.arange(data.X.shape[1]))
    inputs = np.concatenate([_row_hashes(block, data, column_hashes) for block in blocks(data.X)])
    return Identities(_hashes(names), inputs, _hashes(data.y))


def has_true_ids(data: Dataset) -> bool:
    """Return whether each sample has a unique ID, which is not just the number of its row."""
    if data.ids is None:
        return False
    are_row_numbers = data.ids.dtype.kind in "iu" and (np.diff(data.ids) == 1).all()
    return not are_row_numbers and len(np.unique(data.ids)) == len(data.ids)


def match_samples(
    new: Identities, old: Identities, true_ids: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return each new sample's index among the old, or −1, and whether its features are the same.

    Samples are paired in rounds, from the surest evidence to the weakest. A name alone is not
    trusted, since lines shift when a row is deleted, row numbers are written anew, and an image's
    path changes when it is moved to another class. Features alone are not trusted either, since in
    a table of a few codes many rows are alike.
    """
    old_indices = np.full(len(new.names), -1)
    old_is_free = np.ones(len(old.names), bool)

    def pair_by(*fields: str, among: np.ndarray | bool = True) -> None:
        """Pair the unpaired samples that agree in these fields. `among` masks the new ones."""
        unpaired_new = np.flatnonzero((old_indices < 0) & among)
        unpaired_old = np.flatnonzero(old_is_free)
        _, in_new, in_old = np.intersect1d(
            _unique_keys(new, fields, unpaired_new),
            _unique_keys(old, fields, unpaired_old),
            assume_unique=True,
            return_indices=True,
        )
        old_indices[unpaired_new[in_new]] = unpaired_old[in_old]
        old_is_free[unpaired_old[in_old]] = False

    pair_by("names", "inputs", "labels")
    if (old_indices < 0).any():
        name_is_reliable = _names_are_reliable(new, old, true_ids)
        pair_by("names", "inputs", among=name_is_reliable)
        known_by_features = _match_one_free_sample(new.inputs, old.inputs, old_is_free)
        pair_by("names", among=name_is_reliable & ~known_by_features)
        pair_by("inputs", "labels")
        pair_by("inputs")
        pair_by("names")
    same_features = (old_indices >= 0) & (old.inputs[old_indices] == new.inputs)
    return old_indices, same_features


def _match_one_free_sample(
    new_inputs: np.ndarray, old_inputs: np.ndarray, old_is_free: np.ndarray
) -> np.ndarray:
    """Return whether each new sample's features were those of just one old one, still unpaired."""
    hashes, first, counts = np.unique(old_inputs, return_index=True, return_counts=True)
    return np.isin(new_inputs, hashes[(counts == 1) & old_is_free[first]])


def _names_are_reliable(new: Identities, old: Identities, true_ids: bool) -> np.ndarray:
    """Return, for each new sample, whether most before it and most after it are unchanged.

    An unchanged sample has kept both its name and its features. For `true_ids`, it is enough that
    most of all the samples have.
    """
    n_samples = len(new.names)
    indices = np.arange(n_samples)
    new_keys = _unique_keys(new, ("names", "inputs"), indices)
    old_keys = _unique_keys(old, ("names", "inputs"), np.arange(len(old.names)))
    is_unchanged = np.isin(new_keys, old_keys)

    # "Most" is half-way between all and the share of rows that would agree by chance.
    _, counts = np.unique(new.inputs, return_counts=True)
    chance_agreement = np.square(counts / n_samples).sum()
    min_share = (1 + chance_agreement) / 2
    if true_ids and is_unchanged.sum() >= min_share * np.isin(new.names, old.names).sum():
        return np.ones(n_samples, bool)

    running_total = np.r_[0, is_unchanged.cumsum()]

    def mostly_unchanged(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        n_unchanged = running_total[stops] - running_total[starts]
        return n_unchanged >= np.floor(min_share * (stops - starts))

    before = mostly_unchanged((indices - _N_NEIGHBOURS).clip(min=0), indices)
    after = mostly_unchanged(indices + 1, (indices + 1 + _N_NEIGHBOURS).clip(0, n_samples))
    return before & after


def _unique_keys(samples: Identities, fields: tuple[str, ...], indices: np.ndarray) -> np.ndarray:
    """Return a key for each sample at `indices`, hashed from these of its fields.

    The number of earlier samples with the same fields is hashed in too. So no two keys are equal,
    and the second of several equal new samples pairs with the second old one.
    """
    keys = np.zeros(len(indices), np.uint64)
    for name in fields:
        keys = _scrambled(keys + getattr(samples, name)[indices])
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    n_equal_before = np.arange(len(indices)) - ordered.searchsorted(ordered)
    keys[order] = _scrambled(ordered + n_equal_before.astype(np.uint64))
    return keys


def _row_hashes(block: np.ndarray, data: Dataset, column_hashes: np.ndarray) -> np.ndarray:
    """Return a hash of each row in a block of `data.X`."""
    if data.image_shape is not None:
        pixels = np.ascontiguousarray(block)
        row_bytes = pixels.shape[1] * pixels.itemsize
        word_bytes = np.gcd(row_bytes, 8)  # The widest word, up to 8 bytes, that divides a row.
        words = pixels.view(f"u{word_bytes}").astype(np.uint64)
    else:
        # Equal values need equal bits: every NaN becomes infinity, and adding 0 turns −0 into 0.
        features = np.where(np.isnan(block), np.inf, block).astype(np.float64, order="C") + 0.0
        words = features.view(np.uint64)
        # A category's index shifts when a new one appears, so its name is hashed.
        for column, levels in data.categories.items():
            codes = np.nan_to_num(block[:, column], nan=len(levels)).astype(int)
            words[:, column] = _hashes(np.array([*levels, ""]))[codes]
    return _scrambled(words + column_hashes[: words.shape[1]]).sum(axis=1)


def _hashes(values: np.ndarray) -> np.ndarray:
    """Return a hash of each value, which is the same for the number 7 and the text '7'."""
    if values.dtype.kind in "iu":
        return _scrambled(values.astype(np.uint64))
    texts, inverse = np.unique(values.astype(str), return_inverse=True)
    numbers = np.array([_as_number(text) for text in texts.tolist()], np.uint64)
    return _scrambled(numbers)[inverse]


def _as_number(text: str) -> int:
    """Return the whole number that a text plainly spells, or else a 64-bit hash of the text."""
    if text.isdecimal() and len(text) <= _MAX_DIGITS and str(int(text)) == text:
        return int(text)
    digest = blake2b(text.encode(errors="backslashreplace"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def _scrambled(words: np.ndarray) -> np.ndarray:
    """Return each word scrambled, as by SplitMix64 (Steele, Lea and Flood, 2014)."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))

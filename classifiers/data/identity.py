"""What a sample is known by when its file changes: its ID, its inputs and its label."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.memmap import blocks

_NEIGHBOURS = 20  # Each way. So many show whether the rows around one have stayed in place.


class Identities(NamedTuple):
    """Three hashes for each sample. Studies store them, so they must never change."""

    names: np.ndarray  # Of its ID, or else of its path or line.
    inputs: np.ndarray
    labels: np.ndarray


def identities(data: Dataset) -> Identities:
    """Return the hashes of the data's samples, without those of its own test set."""
    names = data.origins if data.ids is None else data.ids
    if names is None:
        names = np.arange(1, len(data.y) + 1)
    # With its columns' names in it, a row cannot match one that was read from other columns.
    named = data.columns and data.image_shape is None
    salts = _hashes(np.array(data.columns) if named else np.arange(data.X.shape[1]))
    inputs = np.concatenate([_row_hashes(block, data, salts) for block in blocks(data.X)])
    return Identities(_hashes(names), inputs, _hashes(data.y))


def has_true_ids(data: Dataset) -> bool:
    """Return whether each sample has an ID of its own, which is not just the number of its row."""
    if data.ids is None or (data.ids.dtype.kind in "iu" and (np.diff(data.ids) == 1).all()):
        return False
    return len(np.unique(data.ids)) == len(data.ids)


def matched(new: Identities, old: Identities, true_ids: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return each new sample's place among the old, or −1, and whether its inputs are the same.

    A name alone is not trusted, since lines shift when a row is deleted, row numbers are written
    anew, and an image's path changes when it is moved to another class. Inputs alone are not
    trusted either, since in a table of a few codes many rows are alike.
    """
    places = np.full(len(new.names), -1)
    free = np.ones(len(old.names), bool)

    def pair_off(keys: tuple[str, ...], among: np.ndarray | bool = True) -> None:
        wanted, offered = np.flatnonzero((places < 0) & among), np.flatnonzero(free)
        in_wanted, in_offered = _equal(_numbered(new, keys, wanted), _numbered(old, keys, offered))
        places[wanted[in_wanted]] = offered[in_offered]
        free[offered[in_offered]] = False

    pair_off(("names", "inputs", "labels"))
    if (places < 0).any():
        named_alike = _names_hold(new, old, true_ids)
        pair_off(("names", "inputs"), named_alike)
        pair_off(("names",), named_alike & ~_occur_once(new.inputs, old.inputs, free))
        for keys in (("inputs", "labels"), ("inputs",), ("names",)):
            pair_off(keys)
    return places, (places >= 0) & (old.inputs[places] == new.inputs)


def _equal(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places, in each of two lists without repeats, of the values that both have."""
    return np.intersect1d(first, second, assume_unique=True, return_indices=True)[1:]


def _occur_once(inputs: np.ndarray, old_inputs: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Return whether each of the inputs belonged to just one old sample, which is still free."""
    values, first, counts = np.unique(old_inputs, return_index=True, return_counts=True)
    return np.isin(inputs, values[(counts == 1) & free[first]])


def _names_hold(new: Identities, old: Identities, true_ids: bool) -> np.ndarray:
    """Return, for each sample, whether most before and most after it have kept name and inputs.

    For `true_ids`, it is enough that most of all the samples have.
    """
    numbers, keys = np.arange(len(new.names)), ("names", "inputs")
    kept = np.isin(_numbered(new, keys, numbers), _numbered(old, keys, np.arange(len(old.names))))
    shares = np.unique(new.inputs, return_counts=True)[1] / len(numbers)
    least = (1 + np.square(shares).sum()) / 2  # Half-way from what chance gives to all.
    if true_ids and kept.sum() >= least * np.isin(new.names, old.names).sum():
        return np.ones(len(numbers), bool)
    totals = np.r_[0, kept.cumsum()]
    starts, ends = (numbers - _NEIGHBOURS).clip(0), (numbers + 1 + _NEIGHBOURS).clip(0, len(kept))
    before = totals[numbers] - totals[starts] >= np.floor(least * (numbers - starts))
    after = totals[ends] - totals[numbers + 1] >= np.floor(least * (ends - numbers - 1))
    return before & after


def _numbered(samples: Identities, keys: tuple[str, ...], index: np.ndarray) -> np.ndarray:
    """Return a hash of the `keys` of some samples, and of how many before each have the same."""
    hashes = np.zeros(len(index), np.uint64)
    for key in keys:
        hashes = _mixed(hashes + getattr(samples, key)[index])
    order = hashes.argsort(kind="stable")
    ordered = hashes[order]
    n_before = np.arange(len(index)) - ordered.searchsorted(ordered)
    hashes[order] = _mixed(ordered + n_before.astype(np.uint64))
    return hashes


def _row_hashes(block: np.ndarray, data: Dataset, salts: np.ndarray) -> np.ndarray:
    if data.image_shape is not None:
        pixels = np.ascontiguousarray(block)
        words = pixels.view(f"u{np.gcd(pixels.shape[1] * pixels.itemsize, 8)}").astype(np.uint64)
    else:
        values = np.where(np.isnan(block), np.inf, block).astype(np.float64, order="C") + 0.0
        words = values.view(np.uint64)
        # A category's number shifts when a new one appears, so its name is taken.
        for column, levels in data.categories.items():
            codes = np.nan_to_num(block[:, column], nan=len(levels)).astype(int)
            words[:, column] = _hashes(np.array([*levels, ""]))[codes]
    return _mixed(words + salts[: words.shape[1]]).sum(1)


def _hashes(values: np.ndarray) -> np.ndarray:
    """Return a hash of each value, which is the same for the number 7 and the text '7'."""
    if values.dtype.kind in "iu":
        return _mixed(values.astype(np.uint64))
    texts, inverse = np.unique(values.astype(str), return_inverse=True)
    return _mixed(np.array(list(map(_as_number, texts.tolist())), np.uint64))[inverse]


def _as_number(text: str) -> int:
    if text.isdecimal() and len(text) < 19 and str(int(text)) == text:
        return int(text)
    digest = blake2b(text.encode(errors="backslashreplace"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def _mixed(words: np.ndarray) -> np.ndarray:
    """Return each word scrambled, as by SplitMix64 (Steele, Lea and Flood, 2014)."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))

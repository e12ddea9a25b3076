"""What a sample is known by when its file changes: its ID, its inputs and its label."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.mapping import blocks


class Identities(NamedTuple):
    """Three hashes for each sample. Studies store them, so they must never change."""

    names: np.ndarray  # Of its ID, or else of its path or line.
    inputs: np.ndarray
    labels: np.ndarray


def identities(data: Dataset) -> Identities:
    """Return the hashes of the data's samples, without those of its own test part."""
    names = data.origins if data.ids is None else data.ids
    if names is None:
        names = np.arange(1, len(data.y) + 1)
    inputs = np.concatenate([_row_hashes(block, data) for block in blocks(data.X)])
    return Identities(_hashes(names), inputs, _hashes(data.y))


def matched(new: Identities, old: Identities) -> tuple[np.ndarray, np.ndarray]:
    """Return each new sample's place among the old, or −1, and whether its inputs are the same.

    Inputs count before names, since lines shift when a row is deleted, and a picture's path changes
    when it is moved to another class. A sample whose cells were corrected is found by its name.
    """
    places = np.full(len(new.names), -1)
    free = np.ones(len(old.names), bool)
    for keys in (("names", "inputs", "labels"), ("inputs", "labels"), ("inputs",), ("names",)):
        same_inputs = places >= 0
        wanted, offered = np.flatnonzero(places < 0), np.flatnonzero(free)
        _, in_wanted, in_offered = np.intersect1d(
            _numbered(new, keys, wanted),
            _numbered(old, keys, offered),
            assume_unique=True,
            return_indices=True,
        )
        places[wanted[in_wanted]] = offered[in_offered]
        free[offered[in_offered]] = False
    return places, same_inputs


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


def _row_hashes(block: np.ndarray, data: Dataset) -> np.ndarray:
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
    return _mixed(words + _mixed(np.arange(words.shape[1], dtype=np.uint64))).sum(1)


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

"""Assign samples to the sides of a split at random, class by class.

A sample's side is its fold's number in cross-validation. In a holdout, it is 1 for the test set
and 0 for the training set. The functions treat a group that must stay together as one sample.
"""

import base64
import binascii
import zlib

import numpy as np

from classifiers.utils.errors import InputError

UNKNOWN = -1  # The side of a sample that has not been assigned one yet.
_PACKED_TYPE = np.dtype("<i4")


def assign_sides(y: np.ndarray, test_share: float, n_folds: int | None, seed: int) -> np.ndarray:
    """Return a side for each sample, stratified by the class numbers `y`.

    With `n_folds`, the sides are folds. Without, `test_share` of the samples are held out.
    """
    shuffled = np.random.default_rng(seed).permutation(len(y))
    shuffled_by_class = shuffled[y[shuffled].argsort(kind="stable")]
    rank = shuffled_by_class.argsort()  # Each sample's position in that order.
    if n_folds:
        return rank % n_folds

    class_counts = np.bincount(y)
    class_ends = class_counts.cumsum()
    # Rounding the running total keeps the overall share right with many small classes.
    n_tested = np.diff(np.round(class_ends * test_share), prepend=0)
    # Never all or none of a class, so that every class is scored.
    n_tested = n_tested.clip(1, class_counts - 1)
    if n_tested.max() < 1:  # No class has one to spare, so the last is tested whole.
        return (y == y.max()).astype(int)
    class_starts = class_ends - class_counts
    rank_in_class = rank - class_starts[y]
    return (rank_in_class < n_tested[y]).astype(int)


def fill_in_sides(
    sides: np.ndarray, y: np.ndarray, test_share: float, n_folds: int | None, seed: int
) -> np.ndarray:
    """Return `sides` with the unknown ones assigned so as to even out each class.

    No sample that has a side moves. The other arguments are those of `assign_sides`.
    """
    sides = sides.copy()
    rng = np.random.default_rng(seed)
    for class_number in np.unique(y[sides == UNKNOWN]):
        members = np.flatnonzero(y == class_number)
        is_new = sides[members] == UNKNOWN
        new = rng.permutation(members[is_new])
        side_counts = np.bincount(sides[members[~is_new]], minlength=n_folds or 2)
        if n_folds:
            sides[new] = _emptiest_folds(side_counts, len(new), rng)
        else:
            n_tested = min(max(round(test_share * len(members)), 1), len(members) - 1)
            n_lacking = n_tested - side_counts[1]
            sides[new] = np.where(np.arange(len(new)) < n_lacking, 1, 0)
    return sides


def _emptiest_folds(fold_sizes: np.ndarray, n_new: int, rng: np.random.Generator) -> np.ndarray:
    """Return a fold for each new sample, always the one that then has the fewest."""
    n_folds = len(fold_sizes)
    full_size = int(np.ceil((fold_sizes.sum() + n_new) / n_folds))
    # List every free slot: its fold, and that fold's size just before the slot is filled.
    slot_folds = np.repeat(np.arange(n_folds), (full_size - fold_sizes).clip(min=0))
    sizes_before = np.concatenate([np.arange(size, full_size) for size in fold_sizes])
    tie_breakers = rng.random(len(slot_folds))
    emptiest_first = np.lexsort((tie_breakers, sizes_before))
    return slot_folds[emptiest_first[:n_new]]


def pack_sides(sides: np.ndarray) -> str:
    """Return sides as a short text, which can stand in a script or a job file."""
    compressed = zlib.compress(sides.astype(_PACKED_TYPE).tobytes())
    return base64.b64encode(compressed).decode()


def unpack_sides(text: str, n_samples: int, n_sides: int) -> np.ndarray:
    """Return the sides that `pack_sides` wrote. An empty text leaves all of them unknown.

    Raise InputError unless the text holds a legal side for each of `n_samples`.
    """
    if not text:
        return np.full(n_samples, UNKNOWN)
    # One side too many is enough to tell that the text is too long, however large it would grow.
    most_bytes = (n_samples + 1) * _PACKED_TYPE.itemsize
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(text), most_bytes)
    except (binascii.Error, zlib.error):
        content = b""
    n_listed = len(content) // _PACKED_TYPE.itemsize
    sides = np.frombuffer(content, _PACKED_TYPE, count=n_listed).astype(int)
    if n_listed != n_samples or sides.min() < UNKNOWN or sides.max() >= n_sides:
        raise InputError(
            f"The split lists the side of each sample, but not of these {n_samples:,}. Use it "
            "with the data that it was made for, or remove its 'sides' and 'sealed_sides'."
        )
    return sides

"""Deal samples, or groups, to the sides of a split, class by class.

A side is a fold's number or, for a holdout, 1 for the test set and 0 for the training set.
"""

import base64
import binascii
import zlib

import numpy as np

from classifiers.utils.errors import InputError

UNKNOWN = -1  # The side of a sample that has not been dealt yet.


def dealt(classes: np.ndarray, share: float, n_folds: int | None, seed: int) -> np.ndarray:
    """Return a side for each sample of these class numbers."""
    counts = np.bincount(classes)
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    place = shuffled[classes[shuffled].argsort(kind="stable")].argsort()
    if n_folds:
        return place % n_folds
    # Rounding the running total keeps the overall share right with many small classes.
    totals = np.round(counts.cumsum() * share)
    # Never all or none of a class, so that every class is scored.
    n_tested = np.diff(totals, prepend=0).clip(1, counts - 1)
    if n_tested.max() < 1:
        return (classes == classes.max()).astype(int)
    place_in_class = place - (counts.cumsum() - counts)[classes]
    return (place_in_class < n_tested[classes]).astype(int)


def completed(
    sides: np.ndarray, classes: np.ndarray, share: float, n_folds: int | None, seed: int
) -> np.ndarray:
    """Return `sides` with the unknown ones dealt so as to even out each class. No other moves."""
    sides, rng = sides.copy(), np.random.default_rng(seed)
    for number in np.unique(classes[sides == UNKNOWN]):
        members = np.flatnonzero(classes == number)
        new = rng.permutation(members[sides[members] == UNKNOWN])
        counts = np.bincount(sides[members][sides[members] != UNKNOWN], minlength=n_folds or 2)
        if n_folds:
            sides[new] = _emptiest_folds(counts, len(new), rng)
        else:
            n_tested = min(max(round(share * len(members)), 1), len(members) - 1)
            sides[new] = np.arange(len(new)) < n_tested - counts[1]
    return sides


def _emptiest_folds(counts: np.ndarray, n_new: int, rng: np.random.Generator) -> np.ndarray:
    """Return a fold for each new sample, always the one that then has the fewest."""
    full = -(-(counts.sum() + n_new) // len(counts))
    folds = np.repeat(np.arange(len(counts)), (full - counts).clip(0))
    heights = np.concatenate([np.arange(count, full) for count in counts])
    return folds[np.lexsort((rng.random(len(folds)), heights))[:n_new]]


def packed(sides: np.ndarray) -> str:
    """Return sides as a short text, which can stand in a script or a job file."""
    return base64.b64encode(zlib.compress(sides.astype("<i4").tobytes())).decode()


def unpacked(text: str, n_samples: int, n_sides: int) -> np.ndarray:
    """Return the sides that `packed` wrote. An empty text leaves all of them unknown."""
    if not text:
        return np.full(n_samples, UNKNOWN)
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(text), 4 * n_samples + 4)
    except (binascii.Error, zlib.error):
        content = b""
    sides = np.frombuffer(content[: len(content) // 4 * 4], "<i4").astype(int)
    if len(sides) != n_samples or sides.min() < UNKNOWN or sides.max() >= n_sides:
        raise InputError(
            f"The split lists the side of each sample, but not of these {n_samples:,}. Use it "
            "with the data that it was made for, or remove its 'sides' and 'sealed_sides'."
        )
    return sides

"""Samples that are exactly alike, and samples that must stay on one side of a split."""

from hashlib import sha256
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.rows import BLOCK_VALUES, slices
from classifiers.errors import counted, listing

if TYPE_CHECKING:
    from classifiers.data.dataset import Dataset


def first_copies(*parts: np.ndarray) -> np.ndarray:
    """For each row of `parts`, taken as one matrix, the number of the first row equal to it."""
    kind, starts = np.result_type(*parts), np.cumsum([0, *map(len, parts)])
    width = parts[0].shape[1]

    def rows_of(numbers: np.ndarray) -> np.ndarray:
        owned = np.split(numbers, numbers.searchsorted(starts[1:-1]))
        found = [p[own - s] for p, own, s in zip(parts, owned, starts, strict=False)]
        return np.concatenate(found, dtype=kind)

    # Two columns clear nearly every row of measurements; a checksum clears nearly all the rest.
    middle = slice(max(width // 2 - 1, 0), width // 2 + 1)
    pairs = [_checksums(part[:, middle].astype(kind, copy=False)) for part in parts]
    suspects, firsts = _repeated(np.concatenate(pairs)), np.arange(starts[-1])
    step = max(1, BLOCK_VALUES // 8 // width)
    if blocks := slices(len(suspects), step):
        sums = [_checksums(rows_of(suspects[block])) for block in blocks]
        suspects = suspects[_repeated(np.concatenate(sums))]
    seen: dict[bytes, int] = {}
    for block in slices(len(suspects), step):
        for number, row in zip(suspects[block].tolist(), rows_of(suspects[block]), strict=True):
            key = row.tobytes() if row.nbytes <= 64 else sha256(row.tobytes()).digest()
            firsts[number] = seen.setdefault(key, number)
    return firsts


def _checksums(block: np.ndarray) -> np.ndarray:
    if block.shape[1] <= 2:
        words = block.view(f"u{block.itemsize}")
        return words[:, 0] * np.uint64(0x9E3779B97F4A7C15) + words[:, -1]
    words = np.ascontiguousarray(block).view(f"u{np.gcd(block.shape[1] * block.itemsize, 4)}")
    return words @ np.random.default_rng(0).integers(2**63, size=words.shape[1], dtype=np.uint64)


def _repeated(sums: np.ndarray) -> np.ndarray:
    ordered = np.sort(sums)
    return np.flatnonzero(np.isin(sums, ordered[1:][ordered[1:] == ordered[:-1]], kind="sort"))


def linked(groups: np.ndarray | None, copies: np.ndarray | None) -> np.ndarray | None:
    """A number from 0 for each sample, shared by those of one group and by copies."""
    labels = [np.unique(v, return_inverse=True)[1] for v in (groups, copies) if v is not None]
    if len(labels) < 2:
        return labels[0] if labels else None
    from scipy import sparse

    size = labels[0].max() + labels[1].max() + 2
    links = (np.ones(len(labels[0])), (labels[0], labels[0].max() + 1 + labels[1]))
    components = sparse.csgraph.connected_components(sparse.coo_array(links, (size, size)), False)
    return np.unique(components[1][labels[0]], return_inverse=True)[1]


def strata(truth: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's class number. Groups of several classes share one further number."""
    classes = np.zeros(groups.max() + 1, int)
    classes[groups] = truth
    classes[groups[classes[groups] != truth]] = truth.max() + 1
    return classes


def copy_notices(data: "Dataset") -> list[str]:
    count, test = len(data.X), data.test
    firsts = first_copies(data.X, *([] if test is None else [test.X]))
    within = np.flatnonzero(firsts[:count] != np.arange(count))
    across, notices = np.flatnonzero(firsts[count:] < count), []
    if len(within) and data.image_shape:
        clashes = within[data.y[within] != data.y[firsts[within]]]
        notices.append(
            f"Found {counted(len(within), 'repeated picture')}: {data.places(within)}. Copies stay "
            "on one side of a split."
            + f" Under another label: {data.places(clashes)}."
            * bool(len(clashes))
        )
    elif len(within):
        notices.append(
            f"Found {counted(len(within), 'row')} equal to an earlier one, and kept all."
        )
    if test and len(across) and data.image_shape:
        notices.append(
            f"The training part has exact copies of {counted(len(across), 'test picture')}, which "
            f"flatters the test score: {test.places(across)}."
        )
    elif len(across):
        notices.append(f"Found {counted(len(across), 'test row')} equal to a training row.")
    grouped = test is not None and test.groups is not None and data.groups is not None
    if grouped and len(shared := np.intersect1d(data.groups, test.groups)):  # type: ignore[arg-type, union-attr]
        notices.append(
            f"Both the training part and the test part have the group {listing(shared)}, which "
            "flatters the test score."
        )
    return notices

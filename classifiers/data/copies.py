"""Samples that are exactly alike, and samples that must stay on one side of a split."""

from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.rows import BLOCK_VALUES, slices
from classifiers.errors import counted, listing

if TYPE_CHECKING:
    from classifiers.data.dataset import Dataset


def first_copies(*parts: np.ndarray) -> np.ndarray:
    """For each row of `parts`, taken as one matrix, the number of the first row equal to it."""
    kind = np.result_type(*parts)
    sums = np.concatenate(
        [
            _checksums(part[rows].astype(kind, copy=False))
            for part in parts
            for rows in slices(len(part), max(1, BLOCK_VALUES // 8 // part.shape[1]))
        ]
    )
    ordered, firsts = np.sort(sums), np.arange(len(sums))
    suspects = np.flatnonzero(np.isin(sums, ordered[1:][ordered[1:] == ordered[:-1]]))
    starts = np.cumsum([0, *map(len, parts)])
    seen: dict[bytes, int] = {}
    for part, start, stop in zip(parts, starts, starts[1:], strict=False):
        for row in suspects[(suspects >= start) & (suspects < stop)].tolist():
            firsts[row] = seen.setdefault(part[row - start].astype(kind).tobytes(), row)
    return firsts


def _checksums(block: np.ndarray) -> np.ndarray:
    row_bytes = block.shape[1] * block.itemsize
    words = np.ascontiguousarray(block).view(f"u{np.gcd(row_bytes, 4)}")
    return words @ np.random.default_rng(0).integers(2**63, size=words.shape[1], dtype=np.uint64)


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

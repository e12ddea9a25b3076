"""Copies among the samples, and the samples that must stay on one side of a split."""

from collections.abc import Sequence
from hashlib import sha256

import numpy as np

from classifiers.data import near_duplicates
from classifiers.data.rows import BLOCK_VALUES, slices

# In larger arrays, a search for re-saved images would take longer than many a fit.
MOST_SEARCHED = 10_000
_CHANCE = 0.01  # Equal rows are no coincidence if fewer such pairs than this are to be expected.
_MOST_COUNTED_ROWS, _MOST_COUNTED_COLUMNS = 5000, 500


def copied_rows(X: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Return `firsts`, less the links between equal rows that may be a coincidence.

    A row is as likely as the product of its values' frequencies. Two patients can well share three
    yes-or-no answers, but not ten measurements to five digits.
    """
    numbers = np.arange(len(X))
    repeated = np.unique(firsts[firsts != numbers])
    if not len(repeated) or len(distinct := np.flatnonzero(firsts == numbers)) < 3:
        return numbers
    counted = distinct[:: -(-len(distinct) // _MOST_COUNTED_ROWS)]
    is_counted = np.isin(repeated, counted)
    columns = slice(None, None, -(-X.shape[1] // _MOST_COUNTED_COLUMNS))
    log_pairs_expected = np.full(len(repeated), np.log(len(X) ** 2 / 2))
    for sample, values in zip(X[counted, columns].T, X[repeated, columns].T, strict=True):
        log_pairs_expected += np.log(_frequencies(values, sample, is_counted))
    copied = repeated[log_pairs_expected < np.log(_CHANCE)]
    return np.where(np.isin(firsts, copied), firsts, numbers)


def _frequencies(values: np.ndarray, sample: np.ndarray, is_counted: np.ndarray) -> np.ndarray:
    """Return how often each value occurs in the other rows of a column's `sample`."""
    levels, counts = np.unique(sample, return_counts=True)
    ordered = np.sort(sample)
    others = ordered.searchsorted(values, "right") - ordered.searchsorted(values) - is_counted
    # A value that no other row has is taken to be as likely as that any two rows agree.
    n_pairs = len(sample) * (len(sample) - 1) / 2
    agreement = max((counts * (counts - 1) / 2).sum(), 0.5) / n_pairs
    return np.where(others > 0, others / (len(sample) - 1), min(agreement, 1 / len(levels)))


def copied_images(
    parts: Sequence[np.ndarray],
    shape: tuple[int, ...],
    y: np.ndarray,
    firsts: np.ndarray,
    thumbnails: np.ndarray | None = None,
    sizes: np.ndarray | None = None,
) -> np.ndarray:
    """Return `firsts`, with further links between resized, re-saved or turned copies.

    `parts` are taken as one matrix. `thumbnails` and `sizes` are those of the original files.
    """
    searched = np.flatnonzero(firsts == np.arange(len(firsts)))
    if thumbnails is None and len(searched) > MOST_SEARCHED:
        sums = np.concatenate([near_duplicates.symmetric_checksums(part, shape) for part in parts])
        searched = searched[_repeated(sums[searched])]
    if len(searched) < 2:
        return firsts
    if thumbnails is None:
        batches = (searched[part] for part in slices(len(searched), 256))
        squares = np.concatenate(
            [near_duplicates.thumbnails(_rows(parts, b), shape) for b in batches]
        )
    else:
        squares = thumbnails[searched]
    if not np.isfinite(squares).all():
        return firsts
    pairs = near_duplicates.pairs_of_copies(squares, None if sizes is None else sizes[searched])
    if not len(pairs):
        return firsts
    families = _components(len(firsts), *searched[pairs].T)[firsts]
    # If most of a class is alike, that is how the class looks.
    classes = np.unique(y, return_inverse=True)[1]
    _, cells, counts = np.unique(
        families * (classes.max() + 1) + classes, return_inverse=True, return_counts=True
    )
    typical = families[2 * counts[cells] > np.maximum(np.bincount(classes)[classes], 2)]
    return np.where(np.isin(families, typical), firsts, first_with_same(families))


def first_with_same(values: np.ndarray) -> np.ndarray:
    """Return, for each value, the place of the first that is equal to it."""
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts[inverse]


def first_copies(*parts: np.ndarray) -> np.ndarray:
    """For each row of `parts`, taken as one matrix, the number of the first row equal to it."""
    kind = np.result_type(*parts)
    width = parts[0].shape[1]

    # Two columns clear nearly every row of measurements; a checksum clears nearly all the rest.
    middle = slice(max(width // 2 - 1, 0), width // 2 + 1)
    pairs = [_checksums(part[:, middle].astype(kind, copy=False)) for part in parts]
    suspects, firsts = _repeated(np.concatenate(pairs)), np.arange(sum(map(len, parts)))
    step = max(1, BLOCK_VALUES // 8 // width)
    if blocks := slices(len(suspects), step):
        sums = [_checksums(_rows(parts, suspects[block])) for block in blocks]
        suspects = suspects[_repeated(np.concatenate(sums))]
    seen: dict[bytes, int] = {}
    for block in slices(len(suspects), step):
        for number, row in zip(
            suspects[block].tolist(), _rows(parts, suspects[block]), strict=True
        ):
            key = row.tobytes() if row.nbytes <= 64 else sha256(row.tobytes()).digest()
            firsts[number] = seen.setdefault(key, number)
    return firsts


def _rows(parts: Sequence[np.ndarray], numbers: np.ndarray) -> np.ndarray:
    """Return the rows of these rising numbers, from `parts` taken as one matrix."""
    starts = np.cumsum([0, *map(len, parts[:-1])])
    by_part = np.split(numbers, numbers.searchsorted(starts[1:]))
    rows = [
        part[wanted - start] for part, wanted, start in zip(parts, by_part, starts, strict=True)
    ]
    return np.concatenate(rows, dtype=np.result_type(*parts))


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
    n_groups = labels[0].max() + 1
    components = _components(n_groups + labels[1].max() + 1, labels[0], n_groups + labels[1])
    return np.unique(components[labels[0]], return_inverse=True)[1]


def _components(n_nodes: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return a number for each node of a graph, shared by those that its links connect."""
    from scipy import sparse  # Slow to import, and the window needs none of this.

    graph = sparse.coo_array((np.ones(len(starts)), (starts, ends)), (n_nodes, n_nodes))
    return sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.int64)


def strata(y_true: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's class number. Groups of several classes share one further number."""
    classes = np.zeros(groups.max() + 1, int)
    classes[groups] = y_true
    classes[groups[classes[groups] != y_true]] = y_true.max() + 1
    return classes

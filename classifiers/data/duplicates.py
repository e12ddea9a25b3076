"""Copies among the samples, and the samples that must stay on one side of a split.

Copies are given as an array of shape (n_samples,) that holds, for each sample, the index of the
first sample of its kind. A sample that repeats no earlier one has its own index.
"""

from collections.abc import Sequence
from hashlib import sha256
from math import ceil

import numpy as np

from classifiers.data import near_duplicates
from classifiers.data.rows import BLOCK_VALUES, slices

# In larger arrays, a search for re-saved images would take longer than many a fit.
MAX_SEARCHED_IMAGES = 10_000
_CHANCE = 0.01  # Equal rows are no coincidence if fewer such pairs than this are to be expected.
# The frequencies of values are estimated from at most this many rows and columns.
_MAX_SAMPLED_ROWS = 5000
_MAX_SAMPLED_COLUMNS = 500
_THUMBNAIL_BATCH = 256
_LONGEST_PLAIN_KEY = 64  # Bytes. A longer row is remembered by its hash, to save memory.
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio; it spreads bits well.


def first_with_same(values: np.ndarray) -> np.ndarray:
    """Return, for each value, the index of the first that is equal to it."""
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts[inverse]


def first_equal_rows(*matrices: np.ndarray) -> np.ndarray:
    """Return, for each row of the stacked matrices, the index of the first row equal to it.

    Two cheap tests rule out most rows, and only the remaining suspects are compared in full.
    """
    dtype = np.result_type(*matrices)
    n_features = matrices[0].shape[1]
    block_size = max(1, BLOCK_VALUES // 8 // n_features)

    # The two middle columns clear nearly every row of measurements.
    middle = slice(max(n_features // 2 - 1, 0), n_features // 2 + 1)
    checksums = [_checksums(X[:, middle].astype(dtype, copy=False)) for X in matrices]
    suspects = _indices_of_repeated(np.concatenate(checksums))

    # A checksum of the whole row clears nearly all the rest.
    if len(suspects) > 0:
        blocks = slices(len(suspects), block_size)
        checksums = [_checksums(_rows_at(matrices, suspects[block])) for block in blocks]
        suspects = suspects[_indices_of_repeated(np.concatenate(checksums))]

    first_equal = np.arange(sum(len(X) for X in matrices))
    first_by_key: dict[bytes, int] = {}
    for block in slices(len(suspects), block_size):
        indices = suspects[block]
        for index, row in zip(indices.tolist(), _rows_at(matrices, indices), strict=True):
            key = row.tobytes()
            if len(key) > _LONGEST_PLAIN_KEY:
                key = sha256(key).digest()
            first_equal[index] = first_by_key.setdefault(key, index)
    return first_equal


def _rows_at(matrices: Sequence[np.ndarray], indices: np.ndarray) -> np.ndarray:
    """Return the rows at these rising indices of the stacked matrices, without stacking them."""
    starts = np.cumsum([0, *map(len, matrices[:-1])])
    indices_by_matrix = np.split(indices, indices.searchsorted(starts[1:]))
    rows = [
        X[wanted - start]
        for X, wanted, start in zip(matrices, indices_by_matrix, starts, strict=True)
    ]
    return np.concatenate(rows, dtype=np.result_type(*matrices))


def _checksums(block: np.ndarray) -> np.ndarray:
    """Return a number for each row, made from its bits. Equal rows get equal numbers."""
    if block.shape[1] <= 2:
        words = block.view(f"u{block.itemsize}")
        return words[:, 0] * _ODD_MULTIPLIER + words[:, -1]
    row_bytes = block.shape[1] * block.itemsize
    word_bytes = np.gcd(row_bytes, 4)  # The widest word, up to 4 bytes, that divides a row.
    words = np.ascontiguousarray(block).view(f"u{word_bytes}")
    weights = np.random.default_rng(0).integers(2**63, size=words.shape[1], dtype=np.uint64)
    return words @ weights


def _indices_of_repeated(values: np.ndarray) -> np.ndarray:
    """Return the indices of all the values that occur more than once."""
    ordered = np.sort(values)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return np.flatnonzero(np.isin(values, repeated, kind="sort"))


def copied_rows(X: np.ndarray, first_equal: np.ndarray) -> np.ndarray:
    """Return `first_equal` without the links between equal rows that may be a coincidence.

    A row is taken to be as likely as the product of its values' frequencies. Two patients can well
    share three yes-or-no answers, but not ten measurements to five digits.
    """
    n_samples, n_features = X.shape
    indices = np.arange(n_samples)
    repeated = np.unique(first_equal[first_equal != indices])
    if len(repeated) == 0:
        return indices
    distinct = np.flatnonzero(first_equal == indices)
    if len(distinct) < 3:  # Too few to estimate frequencies from.
        return indices

    sampled = distinct[:: ceil(len(distinct) / _MAX_SAMPLED_ROWS)]
    is_sampled = np.isin(repeated, sampled)
    columns = slice(None, None, ceil(n_features / _MAX_SAMPLED_COLUMNS))
    n_pairs = n_samples**2 / 2
    log_pairs_expected = np.full(len(repeated), np.log(n_pairs))
    for column, values in zip(X[sampled, columns].T, X[repeated, columns].T, strict=True):
        log_pairs_expected += np.log(_frequencies(values, column, is_sampled))
    copied = repeated[log_pairs_expected < np.log(_CHANCE)]
    return np.where(np.isin(first_equal, copied), first_equal, indices)


def _frequencies(values: np.ndarray, column: np.ndarray, is_in_column: np.ndarray) -> np.ndarray:
    """Return, for each of the values, the share of the other rows of `column` that have it.

    `is_in_column` says which of the values come from a row of `column`, which must not count.
    """
    ordered = np.sort(column)
    n_equal = ordered.searchsorted(values, "right") - ordered.searchsorted(values, "left")
    n_others = n_equal - is_in_column

    # A value that no other row has is taken to be as likely as that any two rows agree.
    levels, counts = np.unique(column, return_counts=True)
    n_pairs = len(column) * (len(column) - 1) / 2
    n_equal_pairs = max((counts * (counts - 1) / 2).sum(), 0.5)
    unseen_frequency = min(n_equal_pairs / n_pairs, 1 / len(levels))
    return np.where(n_others > 0, n_others / (len(column) - 1), unseen_frequency)


def copied_images(
    matrices: Sequence[np.ndarray],
    image_shape: tuple[int, ...],
    y: np.ndarray,
    first_equal: np.ndarray,
    thumbnails: np.ndarray | None = None,
    sizes: np.ndarray | None = None,
) -> np.ndarray:
    """Return `first_equal` with further links between resized, re-saved or turned copies.

    The matrices, of one image a row, are taken as stacked. `thumbnails` and `sizes` are those of
    the original files, if the images were read from files.
    """
    n_samples = len(first_equal)
    searched = np.flatnonzero(first_equal == np.arange(n_samples))
    if thumbnails is None and len(searched) > MAX_SEARCHED_IMAGES:
        # Among so many, look only for copies that were mirrored or turned and are otherwise exact.
        checksums = [near_duplicates.symmetric_checksums(X, image_shape) for X in matrices]
        searched = searched[_indices_of_repeated(np.concatenate(checksums)[searched])]
    if len(searched) < 2:
        return first_equal

    if thumbnails is None:
        thumbnails = _thumbnails_at(matrices, searched, image_shape)
    else:
        thumbnails = thumbnails[searched]
    if not np.isfinite(thumbnails).all():
        return first_equal
    pairs = near_duplicates.pairs_of_copies(thumbnails, None if sizes is None else sizes[searched])
    if len(pairs) == 0:
        return first_equal

    # A family is a set of images that pairs of copies connect.
    components = _connected_components(n_samples, searched[pairs[:, 0]], searched[pairs[:, 1]])
    families = components[first_equal]
    return np.where(_is_typical_of_a_class(families, y), first_equal, first_with_same(families))


def _thumbnails_at(
    matrices: Sequence[np.ndarray], indices: np.ndarray, image_shape: tuple[int, ...]
) -> np.ndarray:
    """Return the thumbnails of the images at these rising indices of the stacked matrices."""
    batches = [
        near_duplicates.thumbnails(_rows_at(matrices, indices[batch]), image_shape)
        for batch in slices(len(indices), _THUMBNAIL_BATCH)
    ]
    return np.concatenate(batches)


def _is_typical_of_a_class(families: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return, for each image, whether its family holds several images and most of some class.

    If most of a class is alike, that is how the class looks, and its images are not copies.
    """
    _, classes = np.unique(y, return_inverse=True)
    n_classes = classes.max() + 1
    family_and_class = families * n_classes + classes
    _, inverse, counts = np.unique(family_and_class, return_inverse=True, return_counts=True)
    n_alike_in_class = counts[inverse]
    class_size = np.bincount(classes)[classes]
    is_majority = (n_alike_in_class > 1) & (2 * n_alike_in_class > class_size)
    return np.isin(families, families[is_majority])


def merged_groups(groups: np.ndarray | None, copies: np.ndarray | None) -> np.ndarray | None:
    """Return a number from 0 for each sample, shared by the samples of a group and by copies.

    Two groups become one if a sample of one has a copy in the other. None stands for no groups, or
    no copies, and is returned if there are neither.
    """
    if groups is None:
        return None if copies is None else _codes(copies)
    group_codes = _codes(groups)
    if copies is None:
        return group_codes
    # The graph has a node for each group and each set of copies. A sample links its two nodes.
    copy_nodes = group_codes.max() + 1 + _codes(copies)
    components = _connected_components(copy_nodes.max() + 1, group_codes, copy_nodes)
    return _codes(components[group_codes])


def _codes(values: np.ndarray) -> np.ndarray:
    """Return each value's index among the sorted distinct values."""
    return np.unique(values, return_inverse=True)[1]


def _connected_components(n_nodes: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return a number for each node of a graph, shared by the nodes that its edges connect."""
    from scipy import sparse  # Slow to import, and the window needs none of this.

    graph = sparse.coo_array((np.ones(len(starts)), (starts, ends)), shape=(n_nodes, n_nodes))
    _, components = sparse.csgraph.connected_components(graph, directed=False)
    return components.astype(np.int64)


def group_strata(y_true: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return each group's class number. All groups of several classes share one further number."""
    group_classes = np.zeros(groups.max() + 1, int)
    group_classes[groups] = y_true
    mixed_groups = groups[group_classes[groups] != y_true]
    group_classes[mixed_groups] = y_true.max() + 1
    return group_classes

"""Find images that are resized, re-saved, mirrored or quarter-turned copies of one another.

Each image is reduced to a thumbnail, a small grey square. Two are copies if, in one of the eight
ways to lay one on the other, they differ by far less than neighbouring pixels do.
"""

from collections.abc import Callable, Iterator

import numpy as np

from classifiers.data.memmap import blocks
from classifiers.data.rows import slices

SIDE = 32  # Of a thumbnail, in pixels.
# The most that copies differ, as a share of the difference between neighbouring pixels. The most
# alike of MNIST's digits differ by 0.21, and of the ORL faces by 0.34.
_RESAVED = 0.12
_RESIZED = 0.28
_ROUNDING = 0.003  # Of the range from black to white. It matters for images with little detail.
_SPOT = 8  # In a single pixel, copies may differ by this many times the limit.
_N_FREQUENCIES = 5  # Down and across, in the descriptor by which candidates are found.
_N_CANDIDATES = 6  # Each image is compared with at most this many others.
_BATCH = 2048  # This many thumbnails are worked on at a time.


def thumbnails(X: np.ndarray, image_shape: tuple[int, ...]) -> np.ndarray:
    """Return the images in the rows of X as thumbnails, of shape (n_samples, SIDE, SIDE)."""
    height, width = image_shape[:2]
    resample_down = _resampling_matrix(height)
    resample_across = _resampling_matrix(width)
    squares = []
    for block in blocks(X):
        grey = block.reshape(len(block), height, width, -1).mean(axis=3, dtype=np.float32)
        squares.append(resample_down @ grey @ resample_across.T)
    return np.concatenate(squares)


def pairs_of_copies(squares: np.ndarray, sizes: np.ndarray | None) -> np.ndarray:
    """Return the indices of the pairs of thumbnails that show one image, of shape (n_pairs, 2).

    `sizes` are the heights and widths of the originals, or None if all are the same.
    """
    detail = _in_batches(_detail, squares)
    rounding = _ROUNDING * (float(squares.max()) - float(squares.min()))
    resaved_limits = _RESAVED * detail + rounding
    resized_limits = _RESIZED * detail + rounding
    pairs = _candidate_pairs(squares, resaved_limits if sizes is None else resized_limits)

    # A pair is held to the stricter limit of its two images.
    limits = resaved_limits[pairs].min(axis=1)
    if sizes is not None:
        sides = np.sort(sizes, axis=1)  # A quarter turn is no resizing.
        is_resized = (sides[pairs[:, 0]] != sides[pairs[:, 1]]).any(axis=1)
        limits = np.where(is_resized, resized_limits[pairs].min(axis=1), limits)
    are_copies = np.zeros(len(pairs), bool)
    for batch in slices(len(pairs), _BATCH):
        differences = _difference(squares[pairs[batch, 0]], squares[pairs[batch, 1]])
        are_copies[batch] = differences <= limits[batch]
    return pairs[are_copies]


def _candidate_pairs(squares: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Return the pairs of thumbnails whose descriptors are within the limit of one of the two.

    Descriptors are never further apart than their thumbnails. Those of copies are much nearer,
    since resizing and saving change the fine detail, so the search may be a rough one.
    """
    from scipy.spatial import KDTree  # Slow to import, and the window needs none of this.

    descriptors = _in_batches(_descriptors, squares)
    distances, neighbours = KDTree(descriptors).query(
        descriptors, k=_N_CANDIDATES + 1, eps=2, distance_upper_bound=limits.max(), workers=-1
    )
    indices, ranks = np.nonzero(distances <= limits[:, None])
    pairs = np.column_stack([indices, neighbours[indices, ranks]])
    pairs = np.unique(np.sort(pairs, axis=1), axis=0)
    return pairs[pairs[:, 0] != pairs[:, 1]]  # Each image is among its own neighbours.


def _in_batches(function: Callable[[np.ndarray], np.ndarray], squares: np.ndarray) -> np.ndarray:
    """Return `function` of the thumbnails as float32, converting only a batch at a time."""
    batches = slices(len(squares), _BATCH)
    return np.concatenate([function(squares[batch].astype(np.float32)) for batch in batches])


def symmetric_checksums(X: np.ndarray, image_shape: tuple[int, ...]) -> np.ndarray:
    """Return a number for each image that no mirroring or quarter turn of it changes.

    It is a weighted sum of the pixels' bits, with random weights that have those symmetries.
    """
    noise = np.random.default_rng(0).integers(2**60, size=image_shape[:2], dtype=np.uint64)
    orientations = [turned for turned in _orientations(noise) if turned.shape == noise.shape]
    pixel_weights = np.sum(orientations, axis=0)
    n_channels = X.shape[1] // pixel_weights.size
    weights = pixel_weights.repeat(n_channels)
    return np.concatenate(
        [np.einsum("ij,j->i", block.view(f"u{X.itemsize}"), weights) for block in blocks(X)]
    )


def _resampling_matrix(length: int) -> np.ndarray:
    """Return the matrix, of shape (SIDE, length), that resizes a line with a bilinear filter."""
    step = length / SIDE
    old_centres = np.arange(length) + 0.5
    new_centres = (np.arange(SIDE)[:, None] + 0.5) * step
    weights = (1 - np.abs(old_centres - new_centres) / max(step, 1)).clip(min=0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _orientations(images: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the images in each of four quarter turns, plain and mirrored."""
    for side in (images, images[..., ::-1]):
        for n_turns in range(4):
            yield np.rot90(side, n_turns, axes=(-2, -1))


def _detail(squares: np.ndarray) -> np.ndarray:
    """Return each thumbnail's root mean square difference between neighbouring pixels."""
    down = np.square(np.diff(squares, axis=1)).mean(axis=(1, 2))
    across = np.square(np.diff(squares, axis=2)).mean(axis=(1, 2))
    return np.sqrt((down + across) / 2)


def _descriptors(squares: np.ndarray) -> np.ndarray:
    """Return a short vector for each thumbnail that no mirroring or quarter turn changes.

    It holds the absolute values of the lowest terms of the cosine transform (DCT-II). Mirroring
    changes only their signs. Transposing swaps terms (i, j) and (j, i), so those two are sorted.
    """
    basis = np.cos(np.pi * np.outer(np.arange(_N_FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE)
    basis = (basis / np.linalg.norm(basis, axis=1, keepdims=True)).astype(np.float32)
    terms = np.abs(basis @ squares @ basis.T) / SIDE
    transposed = terms.swapaxes(1, 2)
    is_upper = np.triu(np.ones((_N_FREQUENCIES, _N_FREQUENCIES), bool))
    arranged = np.where(is_upper, np.maximum(terms, transposed), np.minimum(terms, transposed))
    return arranged.reshape(len(squares), -1)


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the root mean square difference of each pair, laid on each other as they fit best.

    A flaw in one spot of a product would vanish in the mean. So the result is at least the largest
    difference in one pixel, divided by `_SPOT`.
    """
    first = first.astype(np.float32)
    errors = []
    for turned in _orientations(second):
        squared = np.square(first - turned)
        mean_error = squared.mean(axis=(1, 2))
        spot_error = squared.max(axis=(1, 2)) / _SPOT**2
        errors.append(np.maximum(mean_error, spot_error))
    return np.sqrt(np.min(errors, axis=0))

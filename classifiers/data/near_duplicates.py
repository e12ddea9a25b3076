"""Find images that are resized, re-saved, mirrored or quarter-turned copies of one another.

Each image is reduced to a grey square. Two are copies if, in one of the eight ways to lay one
square on the other, they differ by far less than neighbouring pixels do.
"""

from collections.abc import Iterator

import numpy as np

from classifiers.data.memmap import blocks
from classifiers.data.rows import slices

SIDE = 32  # Of a thumbnail.
# The most that copies differ, as a share of the difference between neighbouring pixels. The most
# alike of MNIST's digits differ by 0.21, and of the ORL faces by 0.34.
_RESAVED, _RESIZED = 0.12, 0.28
_ROUNDING = 0.003  # Of the range from black to white. It matters for images with little detail.
_SPOT = 8  # Times the limit, by which copies may differ in a single pixel.
_FREQUENCIES = 5  # Each way, in the description by which candidates are found.
_CANDIDATES = 6


def thumbnails(X: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return each row's image as a grey square."""
    down, across = _resampling(shape[0]), _resampling(shape[1])
    squares = []
    for block in blocks(X):
        grey = block.reshape(len(block), shape[0], shape[1], -1).mean(3, np.float32)
        squares.append(down @ grey @ across.T)
    return np.concatenate(squares)


def pairs_of_copies(squares: np.ndarray, sizes: np.ndarray | None) -> np.ndarray:
    """Return the pairs of thumbnails that show one image, as two columns of their numbers.

    `sizes` are the heights and widths of the originals, or None if all are the same.
    """
    from scipy.spatial import KDTree  # Slow to import, and the window needs none of this.

    parts = slices(len(squares), 2048)
    detail = np.concatenate([_detail(squares[part].astype(np.float32)) for part in parts])
    described = np.concatenate([_description(squares[part].astype(np.float32)) for part in parts])
    rounding = _ROUNDING * (float(squares.max()) - float(squares.min()))
    limits = _RESAVED * detail + rounding
    widest_limits = limits if sizes is None else _RESIZED * detail + rounding

    # Descriptions are never further apart than their thumbnails. Those of copies are much nearer,
    # since resizing and saving change the fine detail, so the search may be a rough one.
    distances, neighbours = KDTree(described).query(
        described, _CANDIDATES + 1, eps=2, distance_upper_bound=widest_limits.max(), workers=-1
    )
    first, place = np.nonzero(distances <= widest_limits[:, None])
    pairs = np.unique(np.sort(np.column_stack([first, neighbours[first, place]]), 1), axis=0)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]

    allowed = limits[pairs].min(1)
    if sizes is not None:
        sides = np.sort(sizes, 1)
        resized = (sides[pairs[:, 0]] != sides[pairs[:, 1]]).any(1)
        allowed = np.where(resized, widest_limits[pairs].min(1), allowed)
    alike = np.zeros(len(pairs), bool)
    for part in slices(len(pairs), 2048):
        alike[part] = _difference(squares[pairs[part, 0]], squares[pairs[part, 1]]) <= allowed[part]
    return pairs[alike]


def symmetric_checksums(X: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return a number for each image that no mirroring or quarter turn of it changes."""
    drawn = np.random.default_rng(0).integers(2**60, size=shape[:2], dtype=np.uint64)
    symmetric = np.sum([turned for turned in _turned(drawn) if turned.shape == drawn.shape], 0)
    weights = symmetric.repeat(X.shape[1] // symmetric.size)
    return np.concatenate(
        [np.einsum("ij,j->i", block.view(f"u{X.itemsize}"), weights) for block in blocks(X)]
    )


def _resampling(length: int) -> np.ndarray:
    """Return the matrix that takes a line of pixels to `SIDE`, with a bilinear filter."""
    step = length / SIDE
    offsets = (np.arange(length) + 0.5) - (np.arange(SIDE)[:, None] + 0.5) * step
    weights = (1 - np.abs(offsets) / max(step, 1)).clip(0)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def _turned(images: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the images in each of four quarter turns, plain and mirrored."""
    for side in (images, images[..., ::-1]):
        for turns in range(4):
            yield np.rot90(side, turns, (-2, -1))


def _detail(squares: np.ndarray) -> np.ndarray:
    """Return the root mean square difference between neighbouring pixels."""
    down, across = (np.square(np.diff(squares, axis=axis)).mean((1, 2)) for axis in (1, 2))
    return np.sqrt((down + across) / 2)


def _description(squares: np.ndarray) -> np.ndarray:
    """Return the sizes of the lowest cosine terms, arranged so that turning changes nothing.

    Mirroring changes only their signs, and transposing swaps the two directions.
    """
    waves = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE)
    waves = (waves / np.linalg.norm(waves, axis=1, keepdims=True)).astype(np.float32)
    terms = np.abs(waves @ squares @ waves.T) / SIDE
    swapped = terms.swapaxes(1, 2)
    upper = np.triu(np.ones((_FREQUENCIES, _FREQUENCIES), bool))
    arranged = np.where(upper, np.maximum(terms, swapped), np.minimum(terms, swapped))
    return arranged.reshape(len(squares), -1)


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the root mean square difference of each pair, laid on each other as they fit best.

    A difference in one spot, such as a flaw in a product, counts by a share of its own size.
    """
    first = first.astype(np.float32)
    errors = []
    for turned in _turned(second):
        squares = np.square(first - turned)
        errors.append(np.maximum(squares.mean((1, 2)), squares.max((1, 2)) / _SPOT**2))
    return np.sqrt(np.min(errors, 0))

"""The region "auto": the rectangles whose pixels best separate the classes."""

from dataclasses import replace

import numpy as np
from scipy import ndimage, sparse

from classifiers.data.rows import Rows
from classifiers.regions.spec import Box, chosen_weight

_MOST_BOXES = 3
_MOST_AREA = 0.4  # The share of the image that the boxes may cover together.
_LOWEST_LEVEL = 0.3  # The share of the greatest heat above which a pixel is worth including.
_LEVEL_STEP = 0.03
_GRID_SIDE = 96  # Larger images are reduced to this side for the search.


def heat_map(rows: Rows, y: np.ndarray) -> np.ndarray:
    """Return how well each pixel separates the classes, as an image of values from 0 to 1.

    It is the correlation ratio: the root of the share of the pixel's variance that lies between the
    classes, less the share that chance gives. That is found for the pixel's value and for its local
    contrast, which tells textures apart, and the larger counts.
    """
    shape = rows.layout[0].shape
    class_numbers = np.unique(y, return_inverse=True)[1]
    class_counts = np.bincount(class_numbers)
    class_sums, squares = _sums_by_class(rows, class_numbers, len(class_counts))
    of_the_mean = class_sums.sum(0) ** 2 / len(y)
    total = squares - of_the_mean
    between = (class_sums**2 / class_counts[:, None]).sum(0) - of_the_mean
    chance = (len(class_counts) - 1) / max(len(y) - 1, 1)
    # A pixel that hardly ever varies has a share of almost nothing, however it is spread.
    floor = 0.05 * total.reshape(2, -1).mean(1).repeat(rows.width) + 1e-300
    shares = (between - chance * total) / (total + floor)
    maps = shares.reshape(2, *shape[:2], -1).mean(3)  # Of values and contrasts, over the channels.
    smooth = ndimage.gaussian_filter(maps, max(shape[:2]) / 50, axes=(1, 2))
    return np.sqrt(smooth.max(0).clip(0)).astype(np.float32)


def best_boxes(heat: np.ndarray, weight: int | None) -> list[Box]:
    """Return up to three boxes over the hottest pixels. Without a `weight`, one is chosen.

    The level that a pixel must pass is raised until the boxes are small enough.
    """
    reduction = max(1, max(heat.shape) / _GRID_SIDE)
    grid = ndimage.zoom(heat, 1 / reduction, order=1) if reduction > 1 else heat
    for level in np.arange(_LOWEST_LEVEL, 1, _LEVEL_STEP):
        threshold = level * grid.max() or 1  # With no heat at all, no pixel is worth including.
        boxes = _hot_boxes(grid - threshold)
        if _area(boxes) <= _MOST_AREA * grid.size:
            break
    boxes = [box.rescaled(grid.shape, heat.shape) for box in boxes]
    weight = weight or chosen_weight(_area(boxes), heat.shape)
    return [replace(box, weight=weight) for box in boxes]


def _area(boxes: list[Box]) -> int:
    return sum(box.width * box.height for box in boxes)


def _sums_by_class(
    rows: Rows, class_numbers: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums by class, and the sums of squares, of the pixels and then their contrasts."""
    shape = rows.layout[0].shape
    # Measured from the first image, a large offset cannot swamp a small variance.
    first = rows.take(slice(1)).astype(np.float64)
    class_sums = np.zeros((n_classes, 2 * rows.width))
    squares = np.zeros(2 * rows.width)
    for indices in rows.blocks():
        block = rows.take(indices)
        images = block.reshape(-1, *shape).astype(np.float32)
        down = np.abs(np.diff(images, axis=1, prepend=images[:, :1]))
        across = np.abs(np.diff(images, axis=2, prepend=images[:, :, :1]))
        values = np.hstack([block - first, (down + across).reshape(block.shape)])
        cells = (class_numbers[indices], np.arange(len(block)))
        membership = sparse.csr_array((np.ones(len(block)), cells), (n_classes, len(block)))
        class_sums += membership @ values
        squares += np.einsum("ij,ij->j", values, values)
    return class_sums, squares


def _hot_boxes(worth: np.ndarray) -> list[Box]:
    """Return the box with the greatest sum, and further ones that add over a quarter of that.

    It overwrites the pixels of each box that it takes, so that no two boxes overlap.
    """
    boxes: list[Box] = []
    first_gain = 0.0
    while len(boxes) < _MOST_BOXES:
        gain, box = _greatest_sum(worth)
        if boxes and gain <= max(first_gain / 4, 0):
            break
        boxes.append(box)
        first_gain = first_gain or gain
        worth[box.y : box.y + box.height, box.x : box.x + box.width] = -np.abs(worth).sum()
    return boxes


def _greatest_sum(worth: np.ndarray) -> tuple[float, Box]:
    """Return the greatest sum of any rectangle, and that rectangle.

    This is Kadane's search for the best run, made along every horizontal strip at once.
    """
    integral = np.pad(worth.astype(np.float64).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    tops, bottoms = np.triu_indices(len(integral), 1)
    running_sums = integral[bottoms] - integral[tops]  # Of each strip, from its left end.
    # The best run that ends at a column starts where the running sum was lowest before it.
    gains = running_sums[:, 1:] - np.minimum.accumulate(running_sums, 1)[:, :-1]
    strip, last_column = divmod(int(gains.argmax()), gains.shape[1])
    left = int(running_sums[strip, : last_column + 1].argmin())
    top = int(tops[strip])
    return float(gains.max()), Box(left, top, last_column + 1 - left, int(bottoms[strip]) - top)

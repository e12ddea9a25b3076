"""The rectangles whose pixels best separate the classes."""

from dataclasses import replace

import numpy as np
from scipy import ndimage, sparse

from classifiers.data.rows import Rows
from classifiers.regions.spec import Box, chosen_weight

_MOST_BOXES, _MOST_AREA = 3, 0.4
_LEVEL = 0.3  # Of the greatest heat, above which a pixel is worth including.
_GRID = 96  # Larger images are searched on so many lines.


def heat_map(rows: Rows, y_true: np.ndarray) -> np.ndarray:
    """The root of the share of each pixel's variance that lies between the classes, beyond chance.

    It is taken of the values and of their local contrast, which tells textures apart.
    """
    shape = rows.layout[0].shape
    y_true = np.unique(y_true, return_inverse=True)[1]
    counts = np.bincount(y_true)
    first = rows.take(slice(1)).astype(np.float64)
    sums, squares = np.zeros((len(counts), 2 * rows.width)), np.zeros(2 * rows.width)
    for part in rows.blocks():
        block = rows.take(part)
        x = block.reshape(-1, *shape).astype(np.float32)
        edges = sum(np.abs(np.diff(x, axis=a, prepend=x.take([0], a))) for a in (1, 2))
        values = np.hstack([block - first, np.reshape(edges, block.shape)])
        own = (np.ones(len(block)), (y_true[part], np.arange(len(block))))
        sums += sparse.csr_array(own, (len(counts), len(block))) @ values
        squares += np.einsum("ij,ij->j", values, values)
    base = sums.sum(0) ** 2 / len(y_true)
    total, between = squares - base, (sums**2 / counts[:, None]).sum(0) - base
    chance = (len(counts) - 1) / max(len(y_true) - 1, 1)
    # A pixel that hardly ever varies has a share of almost nothing, however it is spread.
    floor = 0.05 * total.reshape(2, -1).mean(1).repeat(rows.width) + 1e-300
    shares = ((between - chance * total) / (total + floor)).reshape(2, *shape[:2], -1).mean(3)
    smooth = ndimage.gaussian_filter(shares, max(shape[:2]) / 50, axes=(1, 2))
    return np.sqrt(smooth.max(0).clip(0)).astype(np.float32)


def best_boxes(heat: np.ndarray, weight: int | None) -> list[Box]:
    step = max(1, max(heat.shape) / _GRID)
    grid = ndimage.zoom(heat, 1 / step, order=1) if step > 1 else heat
    for level in np.arange(_LEVEL, 1, 0.03):
        boxes = _hot_boxes(grid - (level * grid.max() or 1))
        if sum(box.width * box.height for box in boxes) <= _MOST_AREA * grid.size:
            break
    boxes = [box.rescaled(grid.shape, heat.shape) for box in boxes]
    weight = weight or chosen_weight(sum(box.width * box.height for box in boxes), heat.shape)
    return [replace(box, weight=weight) for box in boxes]


def _hot_boxes(worth: np.ndarray) -> list[Box]:
    """The rectangle with the greatest sum, and further ones that add a good share of that."""
    boxes: list[Box] = []
    first = 0.0
    while len(boxes) < _MOST_BOXES:
        gain, box = _greatest_sum(worth)
        if boxes and gain <= max(first / 4, 0):
            break
        boxes.append(box)
        first = first or gain
        worth[box.y : box.y + box.height, box.x : box.x + box.width] = -np.abs(worth).sum()
    return boxes


def _greatest_sum(worth: np.ndarray) -> tuple[float, Box]:
    sums = np.pad(worth.astype(np.float64).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    tops, bottoms = np.triu_indices(len(sums), 1)
    strips = sums[bottoms] - sums[tops]
    gains = strips[:, 1:] - np.minimum.accumulate(strips, 1)[:, :-1]
    strip, last = divmod(int(gains.argmax()), gains.shape[1])
    left, top = int(strips[strip, : last + 1].argmin()), int(tops[strip])
    return float(gains.max()), Box(left, top, last + 1 - left, int(bottoms[strip]) - top)

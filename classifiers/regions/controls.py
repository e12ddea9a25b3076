"""Control regions: of the same sizes as the real ones, and as far off them as they can be."""

import numpy as np

from classifiers.data.rows import slices

_STEPS = 9


def displaced(boxes: np.ndarray, shape: tuple[int, ...], seed: int) -> np.ndarray:
    """`boxes` is (images, regions, 4). Among equally good places, the seed chooses."""
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, _STEPS)] * 2), 2).reshape(-1, 2)
    grid, moved = np.random.default_rng(seed).permutation(grid), boxes.copy()
    for part in slices(len(boxes), 2000):
        for view in range(boxes.shape[1]):
            sizes = boxes[part, view, None, 2:]
            corners = (grid * (np.array(shape[1::-1]) - sizes)).round().astype(boxes.dtype)
            places = np.concatenate([corners, np.broadcast_to(sizes, corners.shape)], 2)
            cost = overlap(places, boxes[part]) + 1e-6 * overlap(places, moved[part, :view])
            moved[part, view] = places[np.arange(len(places)), cost.argmin(1)]
    return moved


def overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of an image's `boxes`, the pixels that it shares with its `others`."""
    a, b = boxes[:, :, None], others[:, None]
    ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    return (ends - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(3).sum(2)

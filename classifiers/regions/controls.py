"""Control regions: of the same sizes as the real ones, and as far off them as they can be."""

import numpy as np

from classifiers.data.rows import slices

_GRID_STEPS = 9  # The places that are tried for a control, across and down.
_IMAGES_AT_ONCE = 2000
_TIE_BREAK = 1e-6  # Overlap with another control counts only among otherwise equal places.


def displaced(boxes: np.ndarray, shape: tuple[int, ...], seed: int) -> np.ndarray:
    """Return the boxes, each moved to where it overlaps its image's real boxes least.

    `boxes` is (n_images, n_regions, 4), as x, y, width and height. Among equally good places, the
    seed chooses.
    """
    steps = np.linspace(0, 1, _GRID_STEPS)
    grid = np.stack(np.meshgrid(steps, steps), 2).reshape(-1, 2)
    grid = np.random.default_rng(seed).permutation(grid)
    image_sides = np.array([shape[1], shape[0]])
    moved = boxes.copy()
    for block in slices(len(boxes), _IMAGES_AT_ONCE):
        for region in range(boxes.shape[1]):
            sides = boxes[block, region, None, 2:]
            corners = (grid * (image_sides - sides)).round().astype(boxes.dtype)
            candidates = np.concatenate([corners, np.broadcast_to(sides, corners.shape)], 2)
            with_real = overlap(candidates, boxes[block])
            with_controls = overlap(candidates, moved[block, :region])
            best = (with_real + _TIE_BREAK * with_controls).argmin(1)
            moved[block, region] = candidates[np.arange(len(candidates)), best]
    return moved


def overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return how many pixels each box shares with the `others` of its image.

    Both are (n_images, any number, 4), as x, y, width and height.
    """
    first = boxes[:, :, None]
    second = others[:, None]
    starts = np.maximum(first[..., :2], second[..., :2])
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return (ends - starts).clip(0).prod(3).sum(2)

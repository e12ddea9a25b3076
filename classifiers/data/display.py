"""Samples as they are shown: in what order, and as 8-bit grey or colour."""

import numpy as np


def value_range(values: np.ndarray) -> tuple[float, float]:
    """The values that are shown as black and white."""
    low, high = float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))
    return low, high if high > low else low + 1


def displayable(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """(H, W) or (H, W, 3). Of a stereo pair, or other channels, the first is shown."""
    if image.ndim == 3:
        image = image[..., :3] if image.shape[2] in (3, 4) else image[..., 0]
    shades = (image.astype(np.float64) - low) * (255 / (high - low))
    return np.ascontiguousarray(shades.round().clip(0, 255), np.uint8)


def in_turns(classes: np.ndarray) -> np.ndarray:
    """An order of samples: the first of each class, then the second of each, and so on."""
    by_class, counts = classes.argsort(kind="stable"), np.bincount(classes)
    turn = np.arange(len(classes)) - (counts.cumsum() - counts).repeat(counts)
    return by_class[turn.argsort(kind="stable")]

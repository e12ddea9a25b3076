"""Samples as they are shown: in what order, and as 8-bit grey or colour."""

import numpy as np


def value_range(pixels: np.ndarray) -> tuple[float, float]:
    """Return the two values to show as black and white. They differ, and NaN is ignored."""
    low = float(np.fmin.reduce(pixels, axis=None))
    high = float(np.fmax.reduce(pixels, axis=None))
    return (low, high) if high > low else (low, low + 1)


def displayable(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Return the image as uint8 of shape (H, W) or (H, W, 3), with `low` black and `high` white.

    Of channels that are not colours, such as a stereo pair, the first is shown.
    """
    if image.ndim == 3:
        is_colour = image.shape[2] in (3, 4)
        image = image[..., :3] if is_colour else image[..., 0]
    shades = (image.astype(np.float64) - low) * (255 / (high - low))
    return np.ascontiguousarray(shades.round().clip(0, 255), np.uint8)


def interleaved_by_class(classes: np.ndarray) -> np.ndarray:
    """Return an order of the samples: the first of each class, then the second, and so on."""
    by_class = classes.argsort(kind="stable")
    class_counts = np.bincount(classes)
    class_starts = class_counts.cumsum() - class_counts
    rank_in_class = np.arange(len(classes)) - class_starts.repeat(class_counts)
    return by_class[rank_in_class.argsort(kind="stable")]

"""Pictures of any type and channel count, as 8-bit grey or colour for showing."""

import numpy as np


def value_range(values: np.ndarray) -> tuple[float, float]:
    """The values that are shown as black and white."""
    low, high = float(values.min()), float(values.max())
    return low, high if high > low else low + 1


def displayable(picture: np.ndarray, low: float, high: float) -> np.ndarray:
    """(H, W) or (H, W, 3). Of a stereo pair, or other channels, the first is shown."""
    if picture.ndim == 3:
        picture = picture[..., :3] if picture.shape[2] in (3, 4) else picture[..., 0]
    shades = (picture.astype(np.float64) - low) * (255 / (high - low))
    return np.ascontiguousarray(shades.round().clip(0, 255), np.uint8)

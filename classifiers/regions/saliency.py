"""Each image's point of attention: the middle of the largest thing unlike its background."""

import cv2
import numpy as np

_LONGEST = 64  # Larger images are reduced first, which also smooths their texture away.
_LEVEL = 0.25  # Of the strongest contrast, above which a pixel stands out.


def attention(images: np.ndarray) -> np.ndarray:
    """For each image, that thing's centre (x, y) and its width and height, in pixels."""
    height, width = images.shape[1:3]
    step = max(1, max(height, width) / _LONGEST)
    size = max(1, round(width / step)), max(1, round(height / step))
    x = images.astype(np.float32)
    if step > 1:
        x = np.stack([cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in x])
    found = np.array([_heaviest(contrast) for contrast in _contrasts(x)])
    return found * np.tile([width / size[0], height / size[1]], 2)


def _contrasts(x: np.ndarray) -> np.ndarray:
    """The distance from the nearest colour of the four edges, so that sky and ground both are
    background, and dark on bright counts as bright on dark does."""
    x = x.reshape(*x.shape[:3], -1)
    nearest = np.full(x.shape[:3], np.inf, np.float32)
    for edge in (x[:, 0], x[:, -1], x[:, :, 0], x[:, :, -1]):
        away = x - np.median(edge, 1)[:, None, None]
        np.minimum(nearest, np.einsum("nyxc,nyxc->nyx", away, away), out=nearest)
    return np.sqrt(nearest, out=nearest)


def _heaviest(contrast: np.ndarray) -> tuple[float, ...]:
    height, width = contrast.shape
    usual = float(contrast.mean())
    marks = contrast > max(_LEVEL * float(cv2.blur(contrast, (2, 2)).max()), 1.5 * usual)
    count, parts = cv2.connectedComponents(marks.view(np.uint8))
    if count < 2:
        return width / 2, height / 2, width / 2, height / 2
    own = parts == 1 + np.bincount(parts.ravel(), contrast.ravel())[1:].argmax()
    moments, extent = cv2.moments(contrast * own), cv2.boundingRect(own.view(np.uint8))[2:]
    return moments["m10"] / moments["m00"] + 0.5, moments["m01"] / moments["m00"] + 0.5, *extent

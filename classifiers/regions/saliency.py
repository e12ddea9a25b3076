"""Each image's most salient object: the largest thing that is unlike its background."""

import cv2
import numpy as np

_LONGEST_SIDE = 64  # Larger images are reduced first, which also smooths their texture away.
_SHARE_OF_PEAK = 0.25  # A pixel stands out above this share of the strongest contrast,
_TIMES_THE_MEAN = 1.5  # and this many times the mean contrast.


def salient_objects(images: np.ndarray) -> np.ndarray:
    """Return, for each image, its object's centre (x, y), width and height, in pixels."""
    height, width = images.shape[1:3]
    reduction = max(1, max(height, width) / _LONGEST_SIDE)
    small_width = max(1, round(width / reduction))
    small_height = max(1, round(height / reduction))
    small = images.astype(np.float32)
    if reduction > 1:
        size = (small_width, small_height)
        small = np.stack([cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in small])
    objects = np.array([_heaviest_object(contrast) for contrast in _contrasts(small)])
    return objects * np.tile([width / small_width, height / small_height], 2)


def _contrasts(images: np.ndarray) -> np.ndarray:
    """Return each pixel's distance from the nearest of the four edges' median colours.

    So sky and ground are both background, and dark on bright counts as bright on dark does.
    """
    images = images.reshape(*images.shape[:3], -1)
    nearest = np.full(images.shape[:3], np.inf, np.float32)
    for edge in (images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]):
        difference = images - np.median(edge, 1)[:, None, None]
        np.minimum(nearest, np.einsum("nyxc,nyxc->nyx", difference, difference), out=nearest)
    return np.sqrt(nearest, out=nearest)


def _heaviest_object(contrast: np.ndarray) -> tuple[float, ...]:
    """Return the centroid, width and height of the connected patch with the most contrast.

    Where no pixel stands out, return the middle half of the image.
    """
    height, width = contrast.shape
    peak = float(cv2.blur(contrast, (2, 2)).max())
    stands_out = contrast > max(_SHARE_OF_PEAK * peak, _TIMES_THE_MEAN * float(contrast.mean()))
    n_labels, labels = cv2.connectedComponents(stands_out.view(np.uint8))
    if n_labels < 2:  # Label 0 is the background.
        return width / 2, height / 2, width / 2, height / 2
    contrast_by_label = np.bincount(labels.ravel(), contrast.ravel())
    mask = labels == 1 + contrast_by_label[1:].argmax()
    moments = cv2.moments(contrast * mask)
    sides = cv2.boundingRect(mask.view(np.uint8))[2:]
    # The middle of pixel 0 lies at 0.5.
    return moments["m10"] / moments["m00"] + 0.5, moments["m01"] / moments["m00"] + 0.5, *sides

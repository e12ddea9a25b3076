"""The convolutional ELM's front end: straighten an image, filter it, and pool."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from classifiers.models.image_input import (
    Sides,
    convolved_sides,
    window_sums,
    window_sums_to_onnx,
)
from classifiers.models.layers import normal

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_PATCHES = 20_000
_ROUNDS = 10
_TESTED_IMAGES = 500
_BLACK = 0.05
_MOSTLY = 0.7
_WHITENING = 0.1  # Added to each variance, as a share of their mean.


def is_mostly_black(scaled: Tensor) -> bool:
    """Return whether over 70 % of the scaled pixels are near 0, as around strokes on black.

    This is the test behind deskew="auto". It cannot tell whether the images are aligned already,
    in which case deskewing loses a little. See "Named fast paths" in docs/speed.md.
    """
    is_black = scaled[:_TESTED_IMAGES].abs() < _BLACK
    return float(is_black.double().mean()) > _MOSTLY


def deskew(images: Tensor) -> Tensor:
    """Centre each image's ink and undo its slant, both found from its moments."""
    count, _, height, width = images.shape
    ink = images.sum(1).clamp_(min=0).view(count, -1)
    # Coordinates as `grid_sample` has them, from −1 to 1 across the image.
    down, across = ((2 * torch.arange(n, dtype=ink.dtype) + 1) / n - 1 for n in (height, width))
    y, x = (axis.flatten() for axis in torch.meshgrid(down, across, indexing="ij"))
    sums = ink @ torch.stack([torch.ones_like(x), x, y, x * y, y * y], 1)
    mean_x, mean_y, xy, yy = (sums[:, 1:] / sums[:, :1].clamp(min=1e-12)).T
    slant = ((xy - mean_x * mean_y) / (yy - mean_y**2).clamp(min=1e-6)).clamp_(-2, 2)
    shifts = torch.stack([mean_x[:, None] + slant[:, None] * down, mean_y[:, None] + down], 2)
    grid = shifts[:, :, None] + torch.stack([across, 0 * across], 1)
    return functional.grid_sample(images, grid, align_corners=False)


def deskew_to_onnx(images: "Value", height: int, width: int) -> "Value":
    """Return `deskew` as ONNX."""
    down = (2 * np.arange(height) + 1) / height - 1
    across = (2 * np.arange(width) + 1) / width - 1
    y, x = (axis.ravel() for axis in np.meshgrid(down, across, indexing="ij"))
    ink = images.reduce("Sum").op("Relu").reshape(height * width).cast("float64")
    total_ink = ink.reduce("Sum").op("Max", 1e-12)

    def ink_mean(values: np.ndarray) -> "Value":
        return (ink @ values[:, None]) / total_ink

    mean_x = ink_mean(x)
    mean_y = ink_mean(y)
    covariance = ink_mean(x * y) - mean_x * mean_y
    variance_y = ink_mean(y * y) - mean_y * mean_y
    slant = (covariance / variance_y.op("Max", 1e-6)).clip(-2, 2)
    source_x = (slant * y + mean_x + x).reshape(height, width, 1)
    source_y = (mean_y + y).reshape(height, width, 1)
    return images.op("GridSample", source_x.concat(source_y, axis=3).cast("float32"))


def learn_filters(images: Tensor, count: int, size: int, rng: np.random.Generator) -> Tensor:
    """Spherical k-means on whitened patches. The filters do that whitening themselves."""
    _, channels, height, width = images.shape
    shape = (channels, min(size, height), min(size, width))
    windows = images.unfold(2, shape[1], 1).unfold(3, shape[2], 1).permute(0, 2, 3, 1, 4, 5)
    places = tuple(rng.integers(n, size=_PATCHES) for n in windows.shape[:3])
    patches = windows[places].reshape(_PATCHES, -1).double()
    centring = torch.eye(patches.shape[1], dtype=torch.float64) - 1 / patches.shape[1]
    patches = patches @ centring
    variances, axes = torch.linalg.eigh(patches.T @ patches / _PATCHES)
    floor = _WHITENING * float(variances.mean()) or 1.0
    whitening = (axes / (variances + floor).sqrt()) @ axes.T
    patches = (patches @ whitening).float()
    centres = functional.normalize(normal(rng, count, patches.shape[1]), dim=1)
    for _ in range(_ROUNDS):
        likeness = patches @ centres.T
        nearest = likeness.abs().argmax(1, keepdim=True)  # A filter serves both signs.
        centres.index_add_(0, nearest[:, 0], patches * likeness.gather(1, nearest))
        centres = functional.normalize(centres, dim=1)
    return (centres.double() @ whitening @ centring).reshape(count, *shape).to(images.dtype)


def window_corners(length: int, size: int, stride: int) -> list[int]:
    """Windows that cover a map, and hang over both its ends alike."""
    count = max(1, -(-(length - size) // stride) + 1)
    first = (length - size - (count - 1) * stride) // 2
    return [first + number * stride for number in range(count)]


def pooled_responses(images: Tensor, filters: Tensor, size: int, stride: int) -> Tensor:
    """For both signs of each filter, the fourth root of the mean square in each window."""
    both = torch.cat([filters, -filters]).to(images.dtype, memory_format=torch.channels_last)
    squares = functional.conv2d(images, both).relu_().square_()
    corners = [window_corners(length, size, stride) for length in squares.shape[2:]]
    sums = window_sums(squares, corners, size)
    return (sums.float() if sums.dtype == torch.bfloat16 else sums).div_(size**2).sqrt_().sqrt_()


def pooled_responses_to_onnx(
    images: "Value", image_sides: Sides, filters: np.ndarray, size: int, stride: int
) -> "Value":
    """Return `pooled_responses` as ONNX."""
    both_signs = np.concatenate([filters, -filters])
    maps = images.op("Conv", both_signs).op("Relu")
    sides = convolved_sides(image_sides, filters.shape[2:])
    corners = [window_corners(length, size, stride) for length in sides]
    sums = window_sums_to_onnx(maps * maps, len(both_signs), sides, corners, size)
    return (sums / size**2).op("Sqrt").op("Sqrt")

"""The convolutional ELM's front end: straighten an image, filter it, and pool the responses.

Images are of shape (n_samples, n_channels, height, width) throughout.
"""

from math import ceil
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

_TESTED_IMAGES = 500
_BLACK_BELOW = 0.05
_MOSTLY = 0.7

_LEAST_INK = 1e-12  # This and the next keep a blank image or a flat line from dividing by zero.
_LEAST_VARIANCE = 1e-6
_MOST_SLANT = 2

_N_PATCHES = 20_000
_K_MEANS_ROUNDS = 10
_WHITENING_FLOOR = 0.1  # Added to each variance, as a share of their mean.


def is_mostly_black(scaled: Tensor) -> bool:
    """Return whether over 70 % of the scaled pixels are near 0, as around strokes on black.

    This is the test behind deskew="auto". It cannot tell whether the images are aligned already,
    in which case deskewing loses a little. See "Named fast paths" in docs/speed.md.
    """
    is_black = scaled[:_TESTED_IMAGES].abs() < _BLACK_BELOW
    return float(is_black.double().mean()) > _MOSTLY


def deskew(images: Tensor) -> Tensor:
    """Return the images, each with its ink centred and its slant undone.

    The ink is the brightness, taken as a distribution over the positions (x, y). Its slant is
    cov(x, y) / var(y). The new pixel at (x, y) is read from (x + mean_x + slant·y, y + mean_y).
    """
    n_samples, _, height, width = images.shape
    ink = images.sum(dim=1).clamp_(min=0).view(n_samples, -1)  # (n_samples, n_pixels)
    # The pixels' centres as `grid_sample` has them, where the image runs from −1 to 1.
    row_y = (2 * torch.arange(height, dtype=ink.dtype) + 1) / height - 1
    column_x = (2 * torch.arange(width, dtype=ink.dtype) + 1) / width - 1
    y = row_y.repeat_interleave(width)  # (n_pixels,)
    x = column_x.repeat(height)

    sums = ink @ torch.stack([torch.ones_like(x), x, y, x * y, y * y], dim=1)
    total_ink = sums[:, :1].clamp(min=_LEAST_INK)
    mean_x, mean_y, mean_xy, mean_yy = (sums[:, 1:] / total_ink).T  # Each is (n_samples,).
    covariance = mean_xy - mean_x * mean_y
    variance_y = (mean_yy - mean_y**2).clamp(min=_LEAST_VARIANCE)
    slant = (covariance / variance_y).clamp_(-_MOST_SLANT, _MOST_SLANT)

    # Where each pixel is read from: the middle of its row, and its step along that row.
    middle_x = mean_x[:, None] + slant[:, None] * row_y
    middle_y = mean_y[:, None] + row_y
    row_middles = torch.stack([middle_x, middle_y], dim=2)  # (n_samples, height, 2)
    steps = torch.stack([column_x, torch.zeros_like(column_x)], dim=1)  # (width, 2)
    sources = row_middles[:, :, None] + steps  # (n_samples, height, width, 2)
    return functional.grid_sample(images, sources, align_corners=False)


def deskew_to_onnx(images: "Value", height: int, width: int) -> "Value":
    """Return the images centred and upright as ONNX, by the formula of `deskew`."""
    row_y = (2 * np.arange(height) + 1) / height - 1
    column_x = (2 * np.arange(width) + 1) / width - 1
    y = np.repeat(row_y, width)  # (n_pixels,)
    x = np.tile(column_x, height)
    ink = images.reduce("Sum").op("Relu").reshape(height * width).cast("float64")
    total_ink = ink.reduce("Sum").op("Max", _LEAST_INK)

    def ink_mean(per_pixel: np.ndarray) -> "Value":
        return (ink @ per_pixel[:, None]) / total_ink

    mean_x = ink_mean(x)
    mean_y = ink_mean(y)
    covariance = ink_mean(x * y) - mean_x * mean_y
    variance_y = ink_mean(y * y) - mean_y * mean_y
    slant = (covariance / variance_y.op("Max", _LEAST_VARIANCE)).clip(-_MOST_SLANT, _MOST_SLANT)
    source_x = (slant * y + mean_x + x).reshape(height, width, 1)
    source_y = (mean_y + y).reshape(height, width, 1)
    return images.op("GridSample", source_x.concat(source_y, axis=3).cast("float32"))


def learn_filters(images: Tensor, n_filters: int, size: int, rng: np.random.Generator) -> Tensor:
    """Return filters of shape (n_filters, n_channels, size, size), or smaller if the images are.

    They are the centres that spherical k-means finds among random patches, once each patch's mean
    is removed and the patches are whitened (Coates and Ng, 2012). Both steps are linear, so they
    are folded into the filters, which then apply to the images as they are.
    """
    patches = _random_patches(images, size, rng)
    filter_shape = patches.shape[1:]
    patches = patches.reshape(_N_PATCHES, -1).double()
    n_pixels = patches.shape[1]

    centring = torch.eye(n_pixels, dtype=torch.float64) - 1 / n_pixels  # Removes a patch's mean.
    patches = patches @ centring
    whitening = _whitening_matrix(patches)
    patches = (patches @ whitening).float()

    centres = _spherical_k_means(patches, n_filters, rng)
    filters = centres.double() @ whitening @ centring
    return filters.reshape(n_filters, *filter_shape).to(images.dtype)


def _random_patches(images: Tensor, size: int, rng: np.random.Generator) -> Tensor:
    """Return patches from random places, of shape (n_patches, n_channels, height, width).

    Each side of a patch is `size`, or the image's own side if that is shorter.
    """
    height, width = images.shape[2:]
    every_patch = images.unfold(2, min(size, height), 1).unfold(3, min(size, width), 1)
    # A view, with the axes (image, top, left, channel, patch row, patch column).
    every_patch = every_patch.permute(0, 2, 3, 1, 4, 5)
    n_images, n_tops, n_lefts = every_patch.shape[:3]
    image_indices = rng.integers(n_images, size=_N_PATCHES)
    tops = rng.integers(n_tops, size=_N_PATCHES)
    lefts = rng.integers(n_lefts, size=_N_PATCHES)
    return every_patch[image_indices, tops, lefts]


def _whitening_matrix(patches: Tensor) -> Tensor:
    """Return the square matrix that decorrelates patches of shape (n_patches, n_pixels).

    This is ZCA whitening: V(Λ + floor)^(−1/2)Vᵀ, where VΛVᵀ is the patches' mean outer product.
    The floor keeps weak directions, which are mostly noise, from being blown up.
    """
    variances, axes = torch.linalg.eigh(patches.T @ patches / len(patches))
    floor = _WHITENING_FLOOR * float(variances.mean())
    if floor == 0:  # Every patch is flat.
        floor = 1.0
    return (axes / (variances + floor).sqrt()) @ axes.T


def _spherical_k_means(patches: Tensor, n_centres: int, rng: np.random.Generator) -> Tensor:
    """Return unit-length centres (n_centres, n_pixels) for patches (n_patches, n_pixels).

    In each round, every patch is added to the centre that it is most nearly parallel to, weighted
    by their inner product (Coates and Ng, 2012).
    """
    centres = functional.normalize(normal(rng, n_centres, patches.shape[1]), dim=1)
    for _ in range(_K_MEANS_ROUNDS):
        similarities = patches @ centres.T  # (n_patches, n_centres)
        nearest = similarities.abs().argmax(dim=1, keepdim=True)  # A filter serves both signs.
        weighted_patches = patches * similarities.gather(1, nearest)
        centres.index_add_(0, nearest[:, 0], weighted_patches)
        centres = functional.normalize(centres, dim=1)
    return centres


def window_starts(length: int, size: int, stride: int) -> list[int]:
    """Return where windows of `size` start, `stride` apart, so as to cover one side of a map.

    They hang over both ends alike, so the first start may be negative.
    """
    n_windows = max(1, ceil((length - size) / stride) + 1)
    covered_length = size + (n_windows - 1) * stride
    first_start = (length - covered_length) // 2
    return [first_start + number * stride for number in range(n_windows)]


def pooled_responses(images: Tensor, filters: Tensor, size: int, stride: int) -> Tensor:
    """Return how strongly each filter, and its negative, responds in each window of the images.

    That is the fourth root of the mean of relu(response)² over a window of `size` × `size`. The
    result is (n_samples, n_windows · 2 · n_filters).
    """
    both_signs = torch.cat([filters, -filters]).to(images.dtype, memory_format=torch.channels_last)
    squares = functional.conv2d(images, both_signs).relu_().square_()
    corners = [window_starts(length, size, stride) for length in squares.shape[2:]]
    sums = window_sums(squares, corners, size)
    if sums.dtype == torch.bfloat16:
        sums = sums.float()
    return sums.div_(size**2).sqrt_().sqrt_()


def pooled_responses_to_onnx(
    images: "Value", image_sides: Sides, filters: np.ndarray, size: int, stride: int
) -> "Value":
    """Return the filters' pooled responses as ONNX, by the formula of `pooled_responses`."""
    both_signs = np.concatenate([filters, -filters])
    maps = images.op("Conv", both_signs).op("Relu")
    sides = convolved_sides(image_sides, filters.shape[2:])
    corners = [window_starts(length, size, stride) for length in sides]
    sums = window_sums_to_onnx(maps * maps, len(both_signs), sides, corners, size)
    return (sums / size**2).op("Sqrt").op("Sqrt")

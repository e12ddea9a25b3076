"""Rows as the images that convolutions take, in PyTorch and in ONNX.

A row holds one view after another: the image, and then each of its regions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import TYPE_CHECKING, Annotated

import numpy as np
import torch
from torch import Tensor

from classifiers.models.learned import MOST_TILES, Weights
from classifiers.models.scaled import SCALING, BaseScaledClassifier

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

Sides = tuple[int, int]  # Height and width.


@dataclass(eq=False, repr=False, kw_only=True)
class BaseImageClassifier(BaseScaledClassifier):
    """This is the base of the classifiers that convolve images.

    Without an `image_shape`, a row is an image one pixel high.
    """

    image_shape: tuple[int, ...] | None = None
    # The default scales every pixel alike, since one filter meets them all.
    scaling: Annotated[str, replace(SCALING, search=())] = "range"


def full_shape(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """Return the height, width and channels of a view of shape (W,), (H, W) or (H, W, C)."""
    if len(shape) == 1:
        return 1, shape[0], 1
    if len(shape) == 2:
        return shape[0], shape[1], 1
    return shape[0], shape[1], shape[2]


def as_images(x: Tensor, shapes: list[tuple[int, ...]]) -> list[Tensor]:
    """Return each view of the rows as (N, C, H, W), with its channels last in memory."""
    views = x.split([prod(shape) for shape in shapes], 1)
    return [
        view.reshape(-1, *full_shape(shape)).permute(0, 3, 1, 2)
        for view, shape in zip(views, shapes, strict=True)
    ]


def as_images_to_onnx(x: "Value", shapes: list[tuple[int, ...]]) -> list[tuple["Value", Sides]]:
    """Return `as_images` as ONNX, each view with its sides. ONNX convolves in float32."""
    x = x.cast("float32")
    views = []
    start = 0
    for shape in shapes:
        height, width, n_channels = full_shape(shape)
        pixels = x.columns(np.arange(start, start + prod(shape)))
        images = pixels.reshape(height, width, n_channels).op("Transpose", perm=[0, 3, 1, 2])
        views.append((images, (height, width)))
        start += prod(shape)
    return views


def convolved_sides(sides: Sides, kernel: Sequence[int], padding: Sequence[int] = (0, 0)) -> Sides:
    """Return the sides of the maps that a convolution with a stride of 1 gives."""
    height = sides[0] + 2 * padding[0] - kernel[0] + 1
    width = sides[1] + 2 * padding[1] - kernel[1] + 1
    return height, width


def filter_images(filters: np.ndarray) -> Weights:
    """Return the first filters as images to show, from the shape (n_filters, C, H, W)."""
    channels_last = filters[:MOST_TILES].transpose(0, 2, 3, 1)
    return Weights("first filters", channels_last.astype(np.float32))


def window_sums(maps: Tensor, corners: list[list[int]], size: int) -> Tensor:
    """Return the sums of (N, C, H, W) over square windows that start at `corners` (down, across).

    Each row of the result is in (down, across, C) order. Windows may hang over the edge. Two thin
    matrix products do this several times faster than torch's pooling does.
    """
    n_samples, n_channels, height, width = maps.shape
    down = _window_masks(corners[0], height, size).to(maps.dtype)
    across = _window_masks(corners[1], width, size).to(maps.dtype)
    summed_down = down @ maps.permute(0, 2, 3, 1).reshape(n_samples, height, -1)
    return (across @ summed_down.view(-1, width, n_channels)).view(n_samples, -1)


def window_sums_to_onnx(
    maps: "Value", n_channels: int, sides: Sides, corners: list[list[int]], size: int
) -> "Value":
    """Return `window_sums` as ONNX, in float64."""
    down = _window_masks(corners[0], sides[0], size).numpy()
    across = _window_masks(corners[1], sides[1], size).numpy()
    sums = (maps.constant(down) @ maps @ across.T).op("Transpose", perm=[0, 2, 3, 1])
    return sums.reshape(len(down) * len(across) * n_channels).cast("float64")


def _window_masks(starts: list[int], length: int, size: int) -> Tensor:
    """Return a mask of shape (n_windows, length), which is true inside each window."""
    offsets = torch.arange(length) - torch.tensor(starts)[:, None]
    return (offsets >= 0) & (offsets < size)

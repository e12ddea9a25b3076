"""Rows as the images that convolutions take."""

from dataclasses import dataclass, replace
from math import prod
from typing import Annotated, get_args

import numpy as np
import torch
from torch import Tensor

from classifiers.models.learned import MOST_TILES, Weights
from classifiers.models.scaled import Scaled, Scaling


@dataclass(eq=False, repr=False, kw_only=True)
class OnImages(Scaled):
    """Without an `image_shape`, a row is an image one pixel high."""

    image_shape: tuple[int, ...] | None = None
    scaling: Annotated[str, replace(get_args(Scaling)[1], search=())] = (
        "range"  # The same for every pixel, since a filter meets them all.
    )


def full_shape(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """Height, width and channels."""
    height, width, channels = (1, shape[0], 1) if len(shape) == 1 else (*shape, 1)[:3]
    return height, width, channels


def as_images(x: Tensor, shapes: list[tuple[int, ...]]) -> list[Tensor]:
    """Each view as (N, C, H, W), with its channels last in memory."""
    parts = x.split([prod(shape) for shape in shapes], 1)
    return [
        part.reshape(-1, *full_shape(shape)).permute(0, 3, 1, 2)
        for part, shape in zip(parts, shapes, strict=True)
    ]


def filter_images(filters: np.ndarray) -> Weights:
    """From (filters, C, H, W)."""
    return Weights("first filters", filters[:MOST_TILES].transpose(0, 2, 3, 1).astype(np.float32))


def window_sums(maps: Tensor, corners: list[list[int]], size: int) -> Tensor:
    """Sums of (N, C, H, W) over the windows that start at `corners`, down and across.

    Returns rows in (down, across, C) order. Windows may hang over the edge. Two thin matrix
    products do this several times faster than torch's pooling does.
    """
    count, channels, height, width = maps.shape
    down, across = (
        windows(own, n, size).to(maps.dtype)
        for own, n in zip(corners, (height, width), strict=True)
    )
    rows = down @ maps.permute(0, 2, 3, 1).reshape(count, height, -1)
    return (across @ rows.view(-1, width, channels)).view(count, -1)


def windows(starts: list[int], length: int, size: int) -> Tensor:
    """A row for each window, true inside it."""
    offsets = torch.arange(length) - torch.tensor(starts)[:, None]
    return (offsets >= 0) & (offsets < size)

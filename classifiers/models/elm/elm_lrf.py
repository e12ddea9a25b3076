"""The ELM with local receptive fields (Huang, Bai, Kasun and Vong, 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from sklearn.utils import Tags
from torch import Tensor
from torch.nn import functional

from classifiers.data.rows import Index, Rows
from classifiers.execution.device import array, tensor
from classifiers.linalg.costs import readout_precision, ridge_memory, ridge_seconds
from classifiers.linalg.features import Features
from classifiers.linalg.primal_dual import FLOAT32_DUAL_RIDGE
from classifiers.models.base import OutOfFold
from classifiers.models.elm.autoencoder import orthonormal
from classifiers.models.elm.readout import Readout
from classifiers.models.image_input import (
    OnImages,
    as_images,
    filter_images,
    full_shape,
    window_sums,
)
from classifiers.models.learned import Learned
from classifiers.models.registry import Preset
from classifiers.utils.parameters import Param

_SOLVED_SIZE = 4000  # The automatic stride keeps the system this small,
_HELD_VALUES = 2**25  # or, with fewer samples than that, all their features this few.


@dataclass(eq=False, repr=False, kw_only=True)
class ELMLRFClassifier(OnImages, Readout):
    """Random orthogonal filters, root-of-squares pooling, and a closed-form readout."""

    fitted_state: ClassVar[tuple[str, ...]] = ("shapes_", "filters_")
    presets: ClassVar = {
        "default": Preset("The stride follows the data's size.", {}),
        "fast": Preset("Fewer maps, pooled sparsely.", {"maps": 24, "stride": 4}),
        "paper": Preset(
            "The authors' settings for NORB, which need much memory.", {"stride": 1, "C": 0.01}
        ),
    }
    to_shrink: ClassVar = "Use a larger stride, or fewer maps."

    maps: Annotated[
        int, Param("Maps", "The number of random filters.", bounds=(1, 4096), search=(12, 96))
    ] = 48
    filter_size: Annotated[
        int,
        Param("Filter size", "The side of each filter, in pixels.", bounds=(1, 63), search=(2, 7)),
    ] = 4
    pooling: Annotated[
        int,
        Param(
            "Pooling", "The radius of the window that is pooled.", bounds=(0, 255), search=(1, 5)
        ),
    ] = 3
    stride: Annotated[
        int | str,
        Param(
            "Stride",
            "The step between pooling windows. The paper's is 1; 'auto' takes the smallest that "
            "is quick to solve.",
            words=("auto",),
            bounds=(1, 10_000),
        ),
    ] = "auto"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # Squares cannot tell x from −x in a 1×2 image.
        return tags

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        _, width, precision = self._plan(rows)
        return ridge_memory(len(rows), width, width, n_classes, precision)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        _, width, precision = self._plan(rows)
        each = self.maps * rows.width * (self.filter_size**2 + 10)
        return self._scaling_seconds(rows) + ridge_seconds(
            len(rows), width, each, n_classes, precision, 500 * (precision == "int8")
        )

    def learned(self, shown: Rows) -> Learned:
        return Learned(filter_images(self.filters_[0]))

    def _sides(self, shape: tuple[int, ...]) -> list[tuple[int, int]]:
        """The filter's and the map's length, down and across."""
        sides = full_shape(shape)[:2]
        return [(min(self.filter_size, s), max(s - self.filter_size, 0) + 1) for s in sides]

    def _plan(self, rows: Rows) -> tuple[int, int, str]:
        """The stride, the number of features, and the kernel."""
        given: dict[str, Any] = self.checked_parameters()
        maps = [[length for _, length in self._sides(view.shape)] for view in rows.layout]

        def width(stride: int) -> int:
            return self.maps * sum(
                -(-down // stride) * -(-across // stride) for down, across in maps
            )

        stride = given["stride"]
        if stride == "auto":
            most = max(_SOLVED_SIZE, _HELD_VALUES // len(rows) * (len(rows) < _SOLVED_SIZE))
            longest = max(map(max, maps))
            stride = next((s for s in range(1, longest) if width(s) <= most), longest)
        each = self.maps * rows.width * self.filter_size**2
        precision = readout_precision(self.precision, len(rows), width(stride), each)
        # These features need no frame in float32, which at this width outweighs int8's speed.
        plain = self.precision == "auto" and precision == "int8" and width(stride) <= _SOLVED_SIZE
        return stride, width(stride), "float32" if plain else precision

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        self.parameters_["stride"], _, precision = self._plan(rows)
        self._fit_scaler(rows, y_true, precision, rng)
        self.shapes_, self.filters_ = [view.shape for view in rows.layout], []
        for shape in self.shapes_:
            size = (full_shape(shape)[2], *(length for length, _ in self._sides(shape)))
            filters = orthonormal(self.maps, int(np.prod(size)), rng).reshape(-1, *size)
            self.filters_.append(array(filters).astype(self.dtype_))
        return self._solve(self._features(rows), y_true, rows.groups, precision, rng)

    def _least_ridge(self, features: Features, precision: str) -> float:
        dual = precision != "float64" and features.count <= features.width
        return FLOAT32_DUAL_RIDGE * (dual and self.C is None)  # A literal C has no floor.

    def _features(self, rows: Rows) -> Features:
        scaled = self._scaled(rows)

        def inputs(part: Index) -> Tensor:
            pieces = tensor(scaled.take(part)).split(max(1, 2**21 // (self.maps * rows.width)))
            return torch.cat([self._pooled(piece) for piece in pieces])

        return Features(len(rows), inputs(slice(1)).shape[1], inputs)

    def corners(self, sides: Sequence[int]) -> list[list[int]]:
        """Where the pooling windows start, down and across a map."""
        stride = self.parameters_["stride"]
        return [[c - self.pooling for c in range((n - 1) % stride // 2, n, stride)] for n in sides]

    def _pooled(self, x: Tensor) -> Tensor:
        parts = []
        for view, filters in zip(as_images(x, self.shapes_), self.filters_, strict=True):
            squares = functional.conv2d(view, tensor(filters)).square_()
            corners = self.corners(squares.shape[2:])
            parts.append(window_sums(squares, corners, 2 * self.pooling + 1).sqrt_())
        return torch.cat(parts, 1)

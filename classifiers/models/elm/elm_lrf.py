"""The ELM with local receptive fields (Huang, Bai, Kasun and Vong, 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
import torch
from sklearn.utils import Tags
from torch import Tensor
from torch.nn import functional

from classifiers.data.rows import Index, Rows
from classifiers.execution import costs
from classifiers.execution.device import array, tensor
from classifiers.linalg.features import Features
from classifiers.linalg.primal_dual import FLOAT32_DUAL_RIDGE
from classifiers.linalg.products import readout_precision
from classifiers.models.elm.autoencoder import orthonormal
from classifiers.models.elm.readout import BaseRidgeReadout, TrainingFeatures
from classifiers.models.image_input import (
    BaseImageClassifier,
    as_images,
    as_images_to_onnx,
    convolved_sides,
    filter_images,
    full_shape,
    window_sums,
    window_sums_to_onnx,
)
from classifiers.models.learned import Learned
from classifiers.models.registry import Preset
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_SOLVED_SIZE = 4000  # The automatic stride keeps the system this small,
_HELD_VALUES = 2**25  # or, with fewer samples than that, all their features this few.
_STRONG_DIRECTIONS = 500  # That its features usually have; see `linalg.quantizer`.


@document_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class ELMLRFClassifier(BaseImageClassifier, BaseRidgeReadout):
    """The ELM with local receptive fields pools the responses of random orthogonal filters.

    Parameters
    ----------
    image_shape : tuple of int, optional
        The shape of each image, (H, W) or (H, W, C). Without it, a row is an image one pixel high.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    filters_ : list of ndarray of shape (n_filters, n_channels, height, width)
        The filters of the image, and then of each region.
    coef_ : ndarray of shape (n_units, n_classes)
        The output weights.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each class's score.

    References
    ----------
    Huang, Bai, Kasun and Vong (2015), "Local receptive fields based extreme learning machine".

    Examples
    --------
    >>> from classifiers import ELMLRFClassifier, load
    >>> digits = load("example:digits")
    >>> model = ELMLRFClassifier(maps=12, image_shape=(8, 8))
    >>> model = model.fit(digits.X[:500], digits.y[:500])
    >>> model.score(digits.X[500:], digits.y[500:]) > 0.8
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("shapes_", "filters_")
    presets: ClassVar = {
        "default": Preset("The stride is chosen from the size of the data.", {}),
        "fast": Preset("Fewer filters and a larger stride.", {"maps": 24, "stride": 4}),
        "paper": Preset(
            "The authors' settings for NORB, which need much memory.", {"stride": 1, "C": 0.01}
        ),
    }
    to_shrink: ClassVar = "Use a larger stride, or fewer maps."

    maps: Annotated[
        int,
        Param(
            "Maps",
            "The number of random filters. Each gives one map of the image.",
            bounds=(1, 4096),
            search=(12, 96),
        ),
    ] = 48
    filter_size: Annotated[
        int,
        Param("Filter size", "The side of each filter, in pixels.", bounds=(1, 63), search=(2, 7)),
    ] = 4
    pooling: Annotated[
        int,
        Param(
            "Pooling",
            "How far, in pixels, a filter's responses are merged around each point. Larger "
            "tolerates larger shifts.",
            bounds=(0, 255),
            search=(1, 5),
        ),
    ] = 3
    stride: Annotated[
        int | str,
        Param(
            "Stride",
            "The distance in pixels between pooling windows. Larger gives fewer features. The "
            "paper's is 1; 'auto' takes the smallest that is quick to train.",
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
        return costs.ridge_memory(len(rows), width, width, n_classes, precision)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        _, width, precision = self._plan(rows)
        each = self.maps * rows.width * (self.filter_size**2 + 10)
        n_strong = _STRONG_DIRECTIONS if precision == "int8" else 0
        solving = costs.ridge_seconds(len(rows), width, each, n_classes, precision, n_strong)
        return self._scaling_seconds(rows) + solving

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

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        self.parameters_["stride"], _, precision = self._plan(rows)
        self._fit_scaler(rows, y_true, precision, rng)
        self.shapes_, self.filters_ = [view.shape for view in rows.layout], []
        for shape in self.shapes_:
            size = (full_shape(shape)[2], *(length for length, _ in self._sides(shape)))
            filters = orthonormal(self.maps, int(np.prod(size)), rng).reshape(-1, *size)
            self.filters_.append(array(filters).astype(self.dtype_))
        return TrainingFeatures(self._features(rows), y_true, rows.groups, precision, rng)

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

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX."""
        views = as_images_to_onnx(self.scaler_.to_onnx(x), self.shapes_)
        window = 2 * self.pooling + 1
        pooled = []
        for (images, image_sides), filters in zip(views, self.filters_, strict=True):
            maps = images.op("Conv", filters)
            sides = convolved_sides(image_sides, filters.shape[2:])
            sums = window_sums_to_onnx(
                maps * maps, len(filters), sides, self.corners(sides), window
            )
            pooled.append(sums.op("Sqrt"))
        return pooled[0].concat(*pooled[1:]) @ self.coef_ + self.intercept_

"""The ELM with local receptive fields (Huang, Bai, Kasun and Vong, 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, prod
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple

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
from classifiers.models.elm.filter_maps import filtering_batches, map_sides
from classifiers.models.elm.random_weights import orthonormal_weights
from classifiers.models.elm.readout import BaseRidgeReadout, TrainingFeatures
from classifiers.models.image_input import (
    BaseImageClassifier,
    Sides,
    as_images,
    as_images_to_onnx,
    convolved_sides,
    filter_images,
    full_shape,
    window_sums,
    window_sums_to_onnx,
)
from classifiers.models.learned import Learned
from classifiers.models.presets import Preset
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_QUICK_SYSTEM_SIZE = 4000  # The most equations that are quick to solve.
_MOST_HELD_ENTRIES = 2**25  # Of H, when there are so few samples that all of it is held.
# How many directions of H usually dwarf the rest. They must be kept out of int8 products, which
# takes time: see `linalg.quantizer`.
_N_STRONG_DIRECTIONS = 500
_POOLING_WORK = 10  # What squaring and pooling one response costs, in multiplications.


class _Plan(NamedTuple):
    """A plan is what a fit will build, as far as the size of the data tells."""

    stride: int
    n_features: int  # The columns of H.
    precision: str


@document_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class ELMLRFClassifier(BaseImageClassifier, BaseRidgeReadout):
    """The ELM with local receptive fields pools the responses of random orthogonal filters.

    Each filter is convolved with the image to give a map, with no activation. A feature is the
    root of the sum of squares in one window of one map. Ridge regression from those features to
    the classes gives the output weights.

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
        """Return about how many bytes a fit takes, which are those of the readout."""
        _, n_features, precision = self._plan(rows)
        n_inputs = n_features  # No layer lies between the pooled responses and the readout.
        return costs.ridge_memory(len(rows), n_features, n_inputs, n_classes, precision)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long it takes to scale, filter, pool and solve the readout."""
        _, n_features, precision = self._plan(rows)
        row_work = self.maps * rows.width * (self.filter_size**2 + _POOLING_WORK)
        n_strong = _N_STRONG_DIRECTIONS if precision == "int8" else 0
        solving = costs.ridge_seconds(
            len(rows), n_features, row_work, n_classes, precision, n_strong
        )
        return self._scaling_seconds(rows) + solving

    def learned(self, shown: Rows) -> Learned:
        """Return the first of the whole image's filters, as images."""
        return Learned(filter_images(self.filters_[0]))

    def _plan(self, rows: Rows) -> _Plan:
        """Return the stride, number of features and precision of a fit on these rows."""
        stride = self.checked_parameters()["stride"]
        sides_by_view = [map_sides(view.shape, self.filter_size) for view in rows.layout]
        if stride == "auto":
            stride = self._automatic_stride(len(rows), sides_by_view)
        n_features = self._n_features(sides_by_view, stride)
        row_work = self.maps * rows.width * self.filter_size**2
        precision = readout_precision(self.precision, len(rows), n_features, row_work)
        if self.precision == "auto" and precision == "int8" and n_features <= _QUICK_SYSTEM_SIZE:
            # In float32 these features need no strong directions taken out, which at this width
            # outweighs int8's speed.
            precision = "float32"
        return _Plan(stride, n_features, precision)

    def _n_features(self, sides_by_view: list[Sides], stride: int) -> int:
        """Return the number of pooling windows in all maps of the image and its regions."""
        n_windows = sum(
            ceil(height / stride) * ceil(width / stride) for height, width in sides_by_view
        )
        return self.maps * n_windows

    def _automatic_stride(self, n_samples: int, sides_by_view: list[Sides]) -> int:
        """Return the smallest stride that is quick to train, for maps with these sides.

        The readout solves min(n_samples, n_features) equations. With few samples that is quick at
        any stride, and only the memory for H limits the number of features.
        """
        if n_samples < _QUICK_SYSTEM_SIZE:
            most_features = _MOST_HELD_ENTRIES // n_samples
        else:
            most_features = _QUICK_SYSTEM_SIZE
        longest_side = max(max(sides) for sides in sides_by_view)
        for stride in range(1, longest_side):
            if self._n_features(sides_by_view, stride) <= most_features:
                return stride
        return longest_side  # One window a map, which is the fewest there can be.

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        """Fit the scaler, draw filters for the image and each region, and return H."""
        plan = self._plan(rows)
        self.parameters_["stride"] = plan.stride
        self._fit_scaler(rows, y_true, plan.precision, rng)
        self.shapes_ = [view.shape for view in rows.layout]
        self.filters_ = [self._draw_filters(shape, rng) for shape in self.shapes_]
        return TrainingFeatures(self._features(rows), y_true, rows.groups, plan.precision, rng)

    def _draw_filters(self, view_shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """Return orthogonalised random filters, of shape (n_maps, n_channels, height, width).

        Each side is `filter_size`, or that of the image or region if it is shorter.
        """
        height, width, n_channels = full_shape(view_shape)
        filter_shape = (n_channels, min(self.filter_size, height), min(self.filter_size, width))
        weights = orthonormal_weights(self.maps, prod(filter_shape), rng)
        return array(weights.reshape(self.maps, *filter_shape)).astype(self.dtype_)

    def _least_ridge(self, features: Features, precision: str) -> float:
        """Return the smallest ridge that the automatic search may choose.

        With no more samples than features, the readout solves the dual form, with HHᵀ. A floor
        under the ridge lets it compute that in float32. A C that is given has no floor.
        """
        is_dual = features.n_samples <= features.n_features
        if is_dual and precision != "float64" and self.C is None:
            return FLOAT32_DUAL_RIDGE
        return 0.0

    def _features(self, rows: Rows) -> Features:
        """Return H for raw rows: the pooled responses of the filters."""
        scaled = self._scaled(rows)

        def pooled_rows(index: Index) -> Tensor:
            batches = filtering_batches(tensor(scaled.take(index)), self.maps)
            return torch.cat([self._pooled(batch) for batch in batches])

        n_features = pooled_rows(slice(1)).shape[1]
        return Features(len(rows), n_features, pooled_rows)

    @property
    def _window_size(self) -> int:
        """The side of a pooling window, which reaches `pooling` pixels each way from its centre."""
        return 2 * self.pooling + 1

    def _window_corners(self, sides: Sequence[int]) -> list[list[int]]:
        """Return where the pooling windows start, down and across a map with these two sides.

        Their centres are a stride apart, with equal margins at both ends. A window may hang over
        the edge, so a start may be negative.
        """
        stride = self.parameters_["stride"]
        corners = []
        for length in sides:
            margin = ((length - 1) % stride) // 2
            centres = range(margin, length, stride)
            corners.append([centre - self.pooling for centre in centres])
        return corners

    def _pooled(self, X: Tensor) -> Tensor:
        """Return the root of the sum of squares in each window of each map (Huang et al., 2015).

        X is (n_samples, n_pixels), scaled. The result is (n_samples, n_features), with the image's
        features first and then each region's.
        """
        pooled = []
        for images, filters in zip(as_images(X, self.shapes_), self.filters_, strict=True):
            squares = functional.conv2d(images, tensor(filters)).square_()
            corners = self._window_corners(squares.shape[2:])
            pooled.append(window_sums(squares, corners, self._window_size).sqrt_())
        return torch.cat(pooled, dim=1)

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores of the raw rows `x` as ONNX, pooling as `_pooled` does."""
        views = as_images_to_onnx(self.scaler_.to_onnx(x), self.shapes_)
        pooled = []
        for (images, image_sides), filters in zip(views, self.filters_, strict=True):
            maps = images.op("Conv", filters)
            sides = convolved_sides(image_sides, filters.shape[2:])
            corners = self._window_corners(sides)
            sums = window_sums_to_onnx(maps * maps, len(filters), sides, corners, self._window_size)
            pooled.append(sums.op("Sqrt"))
        H = pooled[0].concat(*pooled[1:])
        return H @ self.coef_ + self.intercept_

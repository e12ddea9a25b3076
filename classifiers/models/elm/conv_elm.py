"""A convolutional extreme learning machine, after McDonnell and Vladusich (2015)."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
import torch
from sklearn.utils import Tags
from torch import Tensor
from torch.nn import functional

from classifiers.data.rows import Index, Rows
from classifiers.execution import costs
from classifiers.execution.device import array, tensor
from classifiers.linalg.features import Features
from classifiers.linalg.products import affine, bfloat16_is_fast, readout_precision
from classifiers.models.elm import conv_parameters
from classifiers.models.elm.augmentation import (
    ORIGINAL,
    AugmentedRows,
    Variant,
    augment,
    list_variants,
)
from classifiers.models.elm.base import automatic_units
from classifiers.models.elm.conv_features import (
    deskew,
    deskew_to_onnx,
    is_mostly_black,
    learn_filters,
    pooled_responses,
    pooled_responses_to_onnx,
    window_starts,
)
from classifiers.models.elm.filter_maps import filtering_batches, map_sides
from classifiers.models.elm.readout import BaseRidgeReadout, TrainingFeatures
from classifiers.models.image_input import (
    BaseImageClassifier,
    as_images,
    as_images_to_onnx,
    filter_images,
)
from classifiers.models.layers import Layer, normal
from classifiers.models.learned import Learned
from classifiers.models.presets import Preset
from classifiers.preprocessing.pca import ROUGH_FROM, principal_axes
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_MOST_PCA_ROWS = 5000
_PCA_ROWS_PER_COMPONENT = 30
_FILTER_ROWS = 2000  # The images that patches are taken from.
_LEAST_VARIANCE_SHARE = 1e-12  # Of the first component's, so that none is divided by zero.
_LEAST_LENGTH = 1e-12  # Of a row that is scaled to unit length, for the same reason.
_MOST_BLOCK_ROWS = 1024  # These two limit the pooled responses that are held at a time.
_MOST_BLOCK_ENTRIES = 2**22
_POOLING_WORK = 50  # What rectifying and pooling one response costs, in multiplications.


class _Plan(NamedTuple):
    """A plan is what a fit will build, as far as the size of the data tells."""

    n_rows: int  # The images with their copies, at most.
    n_units: int
    n_pooled: int  # The pooled responses of one image, with its regions.
    precision: str


@document_parameters
@dataclass(eq=False, repr=False)
class ConvELMClassifier(BaseImageClassifier, BaseRidgeReadout):
    """The convolutional ELM puts an ELM on the pooled responses of filters that it learns.

    The filters come from k-means on patches. PCA reduces the responses for a random layer of
    squared ReLUs. Ridge regression from that layer to the classes gives the output weights.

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
    McDonnell and Vladusich (2015), "Enhanced image classification with a fast-learning shallow
    convolutional neural network".

    Examples
    --------
    >>> from classifiers import ConvELMClassifier, load
    >>> digits = load("example:digits")
    >>> model = ConvELMClassifier(300, filter_size=3, pooling=2, stride=2, image_shape=(8, 8))
    >>> model = model.fit(digits.X[:500], digits.y[:500])
    >>> model.score(digits.X[500:], digits.y[500:]) > 0.8
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("shapes_", "filters_", "reduction_", "layer_")
    presets: ClassVar = {
        "default": Preset("A moderate network, with the number of units chosen from the data.", {}),
        "fast": Preset(
            "Few filters and units.",
            {"filters": 8, "components": 120, "hidden": 2000, "ridge": 1e-2},
        ),
        "accurate": Preset(
            "A large network that also learns from shifted copies. It takes minutes.",
            {
                "filters": 64,
                "filter_size": 5,
                "pooling": 6,
                "stride": 3,
                "components": 600,
                "hidden": 26000,
                "shifts": 4,
            },
        ),
    }
    to_shrink: ClassVar = "Use fewer hidden units or filters, or a larger stride."

    hidden: conv_parameters.Hidden = "auto"
    _: KW_ONLY
    filters: conv_parameters.Filters = 16
    components: conv_parameters.Components = 200
    deskew: conv_parameters.Deskew = "auto"
    filter_size: conv_parameters.FilterSize = 7
    pooling: conv_parameters.Pooling = 8
    stride: conv_parameters.Stride = 4
    shifts: conv_parameters.Shifts = 0
    mirror: conv_parameters.Mirror = "no"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # Its filters ignore brightness, which is half of what a 1×2 image holds.
        tags.classifier_tags.poor_score = True
        return tags

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """Return about how many bytes a fit takes: those of the PCA or the readout, if more."""
        n_rows, n_units, n_pooled, precision = self._plan(rows)
        pca = costs.rough_pca_memory(min(len(rows), _MOST_PCA_ROWS), n_pooled)
        solving = costs.ridge_memory(n_rows, n_units, self.components, n_classes, precision)
        solving += costs.conv_layer_memory(n_rows, rows.width, n_units * self.components)
        return max(pca, solving)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long it takes to scale, fit the PCA and solve the readout."""
        n_rows, n_units, n_pooled, precision = self._plan(rows)
        n_responses = 2 * self.filters * rows.width  # Of one image, to both signs of each filter.
        filtering_work = n_responses * (self.filter_size**2 + _POOLING_WORK)
        reducing_work = filtering_work + n_pooled * self.components
        n_pca_rows = min(len(rows), self._most_pca_rows())
        pca = costs.product_seconds(n_pca_rows * reducing_work, "float32")
        pca += costs.rough_pca_seconds(n_pca_rows, n_pooled, ROUGH_FROM)
        row_work = reducing_work + n_units * self.components
        solving = costs.ridge_seconds(n_rows, n_units, row_work, n_classes, precision)
        return self._scaling_seconds(rows) + pca + solving

    def learned(self, shown: Rows) -> Learned:
        """Return the first of the whole image's filters, as images."""
        return Learned(filter_images(self.filters_[0]))

    def _variants(self) -> list[Variant]:
        """Return the variants of an image that are trained on, the original first."""
        return list_variants(self.shifts, mirror=self.mirror == "yes")

    def _most_pca_rows(self) -> int:
        """Return how many images are enough to fit the PCA on."""
        return min(_MOST_PCA_ROWS, _PCA_ROWS_PER_COMPONENT * self.components)

    def _plan(self, rows: Rows) -> _Plan:
        """Return the sizes and the precision that a fit on these rows would use."""
        hidden = self.checked_parameters()["hidden"]
        n_units = automatic_units(len(rows)) if hidden == "auto" else hidden
        n_rows = len(rows) * len(self._variants())
        n_maps = 2 * self.filters  # One for each sign.
        n_pooled = 0
        for view in rows.layout:
            height, width = map_sides(view.shape, self.filter_size)
            n_down = len(window_starts(height, self.pooling, self.stride))
            n_across = len(window_starts(width, self.pooling, self.stride))
            n_pooled += n_maps * n_down * n_across
        row_work = n_maps * rows.width * self.filter_size**2 + n_units * self.components
        precision = readout_precision(self.precision, n_rows, n_units, row_work)
        return _Plan(n_rows, n_units, n_pooled, precision)

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        """Fit the scaler, filters and PCA, draw the random layer, and return the training H."""
        plan = self._plan(rows)
        self.parameters_["hidden"] = plan.n_units
        self.shapes_ = [view.shape for view in rows.layout]
        scaled = self._fit_scaler(rows, y_true, plan.precision, rng)
        # Where H is rounded to int8 anyway, the filters may run in bfloat16.
        in_bfloat16 = plan.precision == "int8" and bfloat16_is_fast()
        X_sample = tensor(scaled.sample(self._most_pca_rows(), rng).take(slice(None)))

        if self.parameters_["deskew"] == "auto":
            has_strokes = rows.layout[0].is_image and is_mostly_black(X_sample)
            self.parameters_["deskew"] = "yes" if has_strokes else "no"
        with progress.stage("Learning the filters", share=0.04):
            self.filters_ = [
                array(learn_filters(images, self.filters, self.filter_size, rng))
                for images in self._views(X_sample[:_FILTER_ROWS])
            ]
        with progress.stage("Finding the principal components", share=0.12):
            pooled = self._pooled(X_sample, ORIGINAL, in_bfloat16=in_bfloat16)
            self.reduction_ = self._fit_reduction(pooled)
        n_components = len(self.reduction_.weights)
        weights = array(normal(rng, plan.n_units, n_components)).astype(self.dtype_)
        self.layer_ = Layer(weights, np.zeros(plan.n_units), "squared-relu")

        augmented = augment(len(rows), len(self._variants()), rng)
        return TrainingFeatures(
            features=self._augmented_features(scaled, augmented, in_bfloat16=in_bfloat16),
            y_true=y_true[augmented.image_indices],
            groups=rows.subset(augmented.image_indices).groups,
            precision=plan.precision,
            rng=rng,
            loo_rows=augmented.loo_rows,
        )

    def _fit_reduction(self, pooled: Tensor) -> Layer:
        """Return PCA as a linear layer, fitted on pooled responses (n_samples, n_pooled).

        Each component is divided by the eighth root of its variance, which is in proportion to the
        fourth root of its singular value. That evens the components out, but only part way.
        """
        n_samples, n_pooled = pooled.shape
        features = Features(n_samples, n_pooled, lambda index: pooled[index])
        mean, axes, variances = principal_axes(features, self.components, rough=True)
        least_variance = _LEAST_VARIANCE_SHARE * float(variances[0])
        if least_variance == 0:  # All images respond alike.
            least_variance = 1.0
        divisors = variances[: len(axes)].clamp(min=least_variance) ** (1 / 8)
        weights = axes / divisors[:, None]
        bias = -weights @ mean
        return Layer(array(weights).astype(self.dtype_), array(bias), activation=None)

    def _augmented_features(
        self, scaled: Rows, augmented: AugmentedRows, *, in_bfloat16: bool
    ) -> Features:
        """Return H for the scaled training images and their copies, which are made on demand."""
        variants = self._variants()

        def reduced_rows(index: Index) -> Tensor:
            X = tensor(scaled.take(augmented.image_indices[index]))
            # Rows are asked for in order, so those of each variant form one run.
            run_lengths = np.bincount(augmented.variant_indices[index], minlength=len(variants))
            runs = X.split(run_lengths.tolist())
            reduced_runs = [
                self._reduced(run, variant, in_bfloat16=in_bfloat16)
                for run, variant in zip(runs, variants, strict=True)
                if len(run) > 0
            ]
            return torch.cat(reduced_runs)

        n_rows = len(augmented.image_indices)
        return Features(n_rows, len(self.layer_.bias), reduced_rows, self.layer_)

    def _features(self, rows: Rows) -> Features:
        """Return H for raw rows: the random layer's output for their reduced responses."""
        scaled = self._scaled(rows)

        def reduced_rows(index: Index) -> Tensor:
            return self._reduced(tensor(scaled.take(index)), ORIGINAL, in_bfloat16=False)

        return Features(len(rows), len(self.layer_.bias), reduced_rows, self.layer_)

    def _views(self, X: Tensor) -> list[Tensor]:
        """Return the image and then each region of the rows X, as (n_samples, C, H, W).

        The image is deskewed if that was chosen. Its regions never are.
        """
        views = as_images(X, self.shapes_)
        if self.parameters_["deskew"] == "yes":
            views[0] = deskew(views[0])
        return views

    def _pooled(self, X: Tensor, variant: Variant, *, in_bfloat16: bool) -> Tensor:
        """Return the filters' pooled responses to one variant of the scaled rows X.

        The result is (n_samples, n_pooled), with the image's first and then each region's.
        """
        pooled_batches = []
        for batch in filtering_batches(X, self.filters):
            pooled_views = []
            for view, filters in zip(self._views(batch), self.filters_, strict=True):
                images = variant.apply(view)
                if in_bfloat16:
                    images = images.bfloat16()
                responses = pooled_responses(images, tensor(filters), self.pooling, self.stride)
                pooled_views.append(responses)
            pooled_batches.append(torch.cat(pooled_views, dim=1))
        return torch.cat(pooled_batches)

    def _reduced(self, X: Tensor, variant: Variant, *, in_bfloat16: bool) -> Tensor:
        """Return the random layer's inputs, for one variant of the scaled rows X.

        They are the principal components of the pooled responses, of shape
        (n_samples, n_components), with each row scaled to unit length.
        """
        weights = tensor(self.reduction_.weights)
        bias = tensor(self.reduction_.bias)
        n_pooled = weights.shape[1]
        block_rows = max(1, min(_MOST_BLOCK_ROWS, _MOST_BLOCK_ENTRIES // n_pooled))
        reduced_blocks = []
        for block in X.split(block_rows):
            pooled = self._pooled(block, variant, in_bfloat16=in_bfloat16)
            components = affine(pooled, weights, bias)
            reduced_blocks.append(functional.normalize(components, dim=1, eps=_LEAST_LENGTH))
        return torch.cat(reduced_blocks)

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores of the raw rows `x` as ONNX, by the steps of `_features`."""
        views = as_images_to_onnx(self.scaler_.to_onnx(x), self.shapes_)
        if self.parameters_["deskew"] == "yes":
            images, sides = views[0]
            views[0] = (deskew_to_onnx(images, *sides), sides)
        pooled = [
            pooled_responses_to_onnx(images, sides, filters, self.pooling, self.stride)
            for (images, sides), filters in zip(views, self.filters_, strict=True)
        ]
        components = self.reduction_.to_onnx(pooled[0].concat(*pooled[1:]))
        lengths = (components * components).reduce("Sum").op("Sqrt").op("Max", _LEAST_LENGTH)
        H = self.layer_.to_onnx(components / lengths)
        return H @ self.coef_ + self.intercept_

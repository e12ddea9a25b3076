"""A convolutional extreme learning machine, after McDonnell and Vladusich (2015)."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
import torch
from sklearn.utils import Tags
from torch import Tensor
from torch.nn import functional

from classifiers.data.rows import Index, Rows, sample_index
from classifiers.execution import costs
from classifiers.execution.device import array, tensor
from classifiers.linalg.features import Features
from classifiers.linalg.products import affine, bfloat16_is_fast, readout_precision
from classifiers.models.base import MOST_UNITS
from classifiers.models.elm.base import automatic_units
from classifiers.models.elm.conv_features import (
    deskew,
    deskew_to_onnx,
    is_mostly_black,
    learn_filters,
    pooled_responses,
    pooled_responses_to_onnx,
    window_corners,
)
from classifiers.models.elm.readout import BaseRidgeReadout, TrainingFeatures
from classifiers.models.image_input import (
    BaseImageClassifier,
    as_images,
    as_images_to_onnx,
    filter_images,
    full_shape,
)
from classifiers.models.layers import Layer, normal
from classifiers.models.learned import Learned
from classifiers.models.registry import Preset
from classifiers.preprocessing.pca import ROUGH_FROM, principal_axes
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_PCA_ROWS = 5000
_SHIFTS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1))


def _count(
    label: str, help: str, low: int, high: int, advanced: bool = False, search: tuple[int, ...] = ()
) -> Param:
    return Param(label, help, bounds=(low, high), advanced=advanced, search=search)


@document_parameters
@dataclass(eq=False, repr=False)
class ConvELMClassifier(BaseImageClassifier, BaseRidgeReadout):
    """The convolutional ELM puts an ELM on the pooled responses of filters that it learns.

    The filters come from k-means on patches. PCA reduces the responses for a random layer of
    squared ReLUs.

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

    hidden: Annotated[
        int | str,
        Param(
            "Hidden units",
            "The number of random units after the PCA. 'auto' takes 1,500 to 5,000, by the number "
            "of samples.",
            words=("auto",),
            bounds=(1, MOST_UNITS),
            search=(500, 8000),
        ),
    ] = "auto"
    _: KW_ONLY
    filters: Annotated[
        int,
        _count(
            "Filters",
            "The number of filters that are learned from small patches of the images.",
            1,
            4096,
            search=(6, 48),
        ),
    ] = 16
    components: Annotated[
        int,
        _count(
            "Components",
            "The most principal components that are kept of the filters' responses.",
            1,
            100_000,
            search=(50, 400),
        ),
    ] = 200
    deskew: Annotated[
        str,
        Param(
            "Deskew",
            "Centre each image and undo its slant. It gains most when bright shapes lie at varying "
            "places on black, gains a little on handwriting, and loses a little when the images "
            "are aligned already. 'auto' does it whenever the images are mostly black.",
            words=("auto", "yes", "no"),
        ),
    ] = "auto"
    filter_size: Annotated[
        int,
        _count("Filter size", "The side of each filter, in pixels.", 1, 63, True, search=(3, 9)),
    ] = 7
    pooling: Annotated[
        int,
        _count(
            "Pooling",
            "The side, in pixels, of the window in which a filter's responses are merged.",
            1,
            1000,
            True,
            search=(2, 10),
        ),
    ] = 8
    stride: Annotated[
        int, _count("Stride", "The distance in pixels between pooling windows.", 1, 1000, True)
    ] = 4
    shifts: Annotated[
        int,
        _count(
            "Shifts",
            "Also train on this many copies of each image, each moved by one pixel.",
            0,
            8,
            True,
        ),
    ] = 0
    mirror: Annotated[
        str,
        Param(
            "Mirror",
            "Also train on each image's mirror image. Leave it off for letters and digits.",
            words=("no", "yes"),
            advanced=True,
        ),
    ] = "no"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # Its filters ignore brightness, and so half of 1×2.
        return tags

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        count, units, pooled, precision = self._plan(rows)
        sample = min(len(rows), _PCA_ROWS)
        finding = costs.rough_pca_memory(sample, pooled)
        solving = costs.ridge_memory(count, units, self.components, n_classes, precision)
        solving += costs.conv_layer_memory(count, rows.width, units * self.components)
        return max(finding, solving)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        count, units, pooled, precision = self._plan(rows)
        sample = min(len(rows), _PCA_ROWS, 30 * self.components)
        each = 2 * self.filters * rows.width * (self.filter_size**2 + 50) + pooled * self.components
        finding = costs.product_seconds(sample * each, "float32")
        finding += costs.rough_pca_seconds(sample, pooled, ROUGH_FROM)
        row_work = each + units * self.components
        solving = costs.ridge_seconds(count, units, row_work, n_classes, precision)
        return self._scaling_seconds(rows) + finding + solving

    def learned(self, shown: Rows) -> Learned:
        return Learned(filter_images(self.filters_[0]))

    def _copies(self) -> list[tuple[int, int, bool]]:
        """The shift and mirroring of each further copy of an image."""
        mirrors = (False, True)[: 1 + (self.mirror == "yes")]
        return [(*s, m) for m in mirrors for s in ((0, 0), *_SHIFTS[: self.shifts])][1:]

    def _plan(self, rows: Rows) -> tuple[int, int, int, str]:
        """The numbers of rows with their copies, of units and of pooled values, and the kernel."""
        given, pooled = self.checked_parameters(), 0
        count = len(rows) * (1 + len(self._copies()))
        units = automatic_units(len(rows)) if self.hidden == "auto" else given["hidden"]
        for view in rows.layout:
            sides = (max(side - self.filter_size, 0) + 1 for side in full_shape(view.shape)[:2])
            down, across = (len(window_corners(side, self.pooling, self.stride)) for side in sides)
            pooled += 2 * self.filters * down * across
        each = 2 * self.filters * rows.width * self.filter_size**2 + units * self.components
        return count, units, pooled, readout_precision(self.precision, count, units, each)

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        chosen, self.shapes_ = self.parameters_, [view.shape for view in rows.layout]
        _, chosen["hidden"], _, precision = self._plan(rows)
        scaled = self._fit_scaler(rows, y_true, precision, rng)
        coarse = precision == "int8" and bfloat16_is_fast()
        sample = tensor(scaled.sample(min(_PCA_ROWS, 30 * self.components), rng).take(slice(None)))
        if chosen["deskew"] == "auto":
            has_strokes = rows.layout[0].is_image and is_mostly_black(sample)
            chosen["deskew"] = "yes" if has_strokes else "no"
        with progress.stage("Learning the filters", 0.04):
            self.filters_ = [
                array(learn_filters(view, self.filters, self.filter_size, rng))
                for view in self._views(sample[:2000])
            ]
        with progress.stage("Finding the principal components", 0.12):
            pooled = torch.cat([self._pooled(part, None, coarse) for part in self._pieces(sample)])
            features = Features(len(pooled), pooled.shape[1], pooled.__getitem__)
            mean, axes, variances = principal_axes(features, self.components, rough=True)
        # The fourth root of each singular value evens the components out, but only part way.
        strength = variances[: len(axes)].clamp(min=1e-12 * float(variances[0]) or 1.0) ** 0.125
        axes = axes / strength[:, None]
        self.reduction_ = Layer(array(axes).astype(self.dtype_), array(-axes @ mean), None)
        weights = array(normal(rng, chosen["hidden"], len(axes))).astype(self.dtype_)
        self.layer_ = Layer(weights, np.zeros(len(weights)), "squared-relu")
        # Left-out scores are honest only for images whose copies are not trained on either.
        copies, everything = self._copies(), np.arange(len(rows))
        loo_rows = sample_index(len(rows), min(1000, len(rows) // 5 + 1), rng) if copies else None
        copied = np.setdiff1d(everything, [] if loo_rows is None else loo_rows)
        source = np.concatenate([everything, *[copied] * len(copies)])
        copy = np.repeat(range(1 + len(copies)), [len(rows), *[len(copied)] * len(copies)])

        def inputs(part: Index) -> Tensor:
            x, kinds = tensor(scaled.take(source[part])), copy[part]
            # Rows come in order, so each kind of copy is one run of them.
            runs = zip([None, *copies], x.split(np.bincount(kinds).tolist()), strict=False)
            return torch.cat(
                [self._reduced(run, change, coarse) for change, run in runs if len(run)]
            )

        features = Features(len(source), len(weights), inputs, self.layer_)
        return TrainingFeatures(
            features, y_true[source], rows.subset(source).groups, precision, rng, loo_rows
        )

    def _features(self, rows: Rows) -> Features:
        scaled = self._scaled(rows)

        def inputs(part: Index) -> Tensor:
            return self._reduced(tensor(scaled.take(part)), None, False)

        return Features(len(rows), len(self.layer_.bias), inputs, self.layer_)

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX."""
        views = as_images_to_onnx(self.scaler_.to_onnx(x), self.shapes_)
        if self.parameters_["deskew"] == "yes":
            images, sides = views[0]
            views[0] = deskew_to_onnx(images, *sides), sides
        pooled = [
            pooled_responses_to_onnx(images, sides, filters, self.pooling, self.stride)
            for (images, sides), filters in zip(views, self.filters_, strict=True)
        ]
        reduced = self.reduction_.to_onnx(pooled[0].concat(*pooled[1:]))
        lengths = (reduced * reduced).reduce("Sum").op("Sqrt").op("Max", 1e-12)
        return self.layer_.to_onnx(reduced / lengths) @ self.coef_ + self.intercept_

    def _pieces(self, x: Tensor) -> tuple[Tensor, ...]:
        return x.split(max(1, 2**21 // (self.filters * x.shape[1])))

    def _views(self, x: Tensor) -> list[Tensor]:
        views = as_images(x, self.shapes_)
        return [deskew(views[0]), *views[1:]] if self.parameters_["deskew"] == "yes" else views

    def _pooled(self, x: Tensor, change: tuple[int, int, bool] | None, coarse: bool) -> Tensor:
        parts = []
        for view, filters in zip(self._views(x), self.filters_, strict=True):
            if change:
                down, across, mirrored = change
                padded = functional.pad(
                    view.flip(3) if mirrored else view, (1, 1, 1, 1), "replicate"
                )
                view = padded[..., 1 + down :, 1 + across :][..., : view.shape[2], : view.shape[3]]
            view = view.bfloat16() if coarse else view
            parts.append(pooled_responses(view, tensor(filters), self.pooling, self.stride))
        return torch.cat(parts, 1)

    def _reduced(self, x: Tensor, change: tuple[int, int, bool] | None, coarse: bool) -> Tensor:
        weights, bias, out = tensor(self.reduction_.weights), tensor(self.reduction_.bias), []
        for block in x.split(max(1, min(1024, 2**22 // weights.shape[1]))):
            pooled = torch.cat([self._pooled(part, change, coarse) for part in self._pieces(block)])
            out.append(functional.normalize(affine(pooled, weights, bias), dim=1))
        return torch.cat(out)

"""Principal component analysis, as a step before a classifier."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import Rows, View
from classifiers.execution.device import array, tensor
from classifiers.linalg.costs import EACH_VALUE, RATES, eigen_seconds
from classifiers.linalg.features import Features, same_columns
from classifiers.linalg.gram import Gram
from classifiers.linalg.products import product
from classifiers.linalg.quantizer import Quantizer
from classifiers.preprocessing.base import Step
from classifiers.preprocessing.scaling import Scaler
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_ROUGH_FROM = 1200


@document_parameters
@dataclass(eq=False, repr=False)
class PCAStep(Step):
    """Principal component analysis keeps the directions in which the samples vary most.

    A table's columns are standardised first, since they come in any units. The pixels of images are
    only centred.

    Parameters
    ----------
    image_shape : tuple of int, optional
        The shape of each image, (H, W) or (H, W, C), if the rows are images.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The principal axes, strongest first.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        Each component's share of the training variance.

    Examples
    --------
    >>> from classifiers import PCAStep, load
    >>> PCAStep(3).fit_transform(load("example:wine").X).shape
    (178, 3)
    """

    fitted_state: ClassVar[tuple[str, ...]] = (
        "scaler_",
        "components_",
        "explained_variance_ratio_",
    )

    n_components: Annotated[
        int, Param("Components", "The number of principal components to keep.", bounds=(1, 99_999))
    ] = 2
    image_shape: tuple[int, ...] | None = None

    def planned(self, rows: Rows) -> Rows:
        """Return rows as wide as the number of components."""
        return replace(rows, layout=(View("components", (self.n_components,)),))

    def check_memory(self, rows: Rows) -> int:
        """About how many bytes a fit takes. An error if they are not free, or it cannot be done."""
        most = min(len(rows) - 1, rows.width)
        if self.n_components > most:
            raise InputError(
                f"PCA cannot keep {self.n_components} components of {len(rows):,} sample(s) with "
                f"{rows.width:,} feature(s). Give a whole number from 1 to {most:,}.",
                "parameters",
            )
        size = 8 * (5 * most**2 + 3 * min(len(rows), max(most + 1, 4096)) * rows.width)
        subject = f"PCA of {len(rows):,} samples of {rows.width:,} values"
        require_memory(size, subject, "Use smaller images, or no PCA.", "parameters")
        return size

    def expected_seconds(self, rows: Rows) -> float:
        size = min(len(rows), rows.width)
        each = rows.width * (size / 2 + self.n_components)
        return len(rows) * (each / RATES["float64"] + 6 * EACH_VALUE * rows.width) + eigen_seconds(
            size
        )

    def _fit(self, rows: Rows, y: Any) -> None:
        self.check_memory(rows)
        self.scaler_ = Scaler.fit("overall" if rows.layout[0].is_image else "column", rows)
        scaled = rows.map(self.scaler_.transform)
        features = Features(len(rows), rows.width, lambda part: tensor(scaled.take(part)))
        with progress.stage("Finding the principal components"):
            _, axes, variances = principal_axes(features, self.n_components)
        self.components_ = array(axes)
        total = float(variances.sum()) or 1.0
        self.explained_variance_ratio_ = array(variances[: self.n_components]) / total

    def _transform(self, rows: Rows) -> Rows:
        def project(block: np.ndarray) -> np.ndarray:
            return self.scaler_.transform(block) @ self.components_.T

        # The components are few and are read many times, so they are computed once.
        return rows.map(project, self.planned(rows).layout).kept()

    def explained_variance(self) -> np.ndarray:
        """Return each component's share of the training variance."""
        return self.explained_variance_ratio_

    def to_onnx(self, x: "Value", image_shape: tuple[int, ...] | None) -> "Value":
        """Return `transform` as ONNX."""
        return self.scaler_.to_onnx(x) @ self.components_.T

    def inverse_transform(self, X: np.ndarray) -> np.ndarray:
        scaled = X @ self.components_
        return self.scaler_.inverse(scaled, scaled)


def principal_axes(
    features: Features, keep: int, rough: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    """The mean, the strongest axes (one a row) and every direction's variance, largest first.

    `rough` finds only the strongest variances, and the weakest of their axes less exactly.
    """
    eigh: Any = partial(_strongest, keep) if rough else torch.linalg.eigh
    if features.count <= features.width:
        x = features.inputs(slice(None))
        x = x if rough and len(x) > _ROUGH_FROM else x.double()
        mean = x.mean(0)
        x = x - mean
        values, vectors = eigh(product(x, x.T).double())
        axes = torch.nn.functional.normalize(
            product(vectors.flip(1)[:, :keep].T.to(x.dtype), x).double(), dim=1
        )
        axes *= (values.flip(0)[:keep] > 1e-13 * values[-1])[:, None]  # The rest is rounding.
    else:
        sample = features.inputs(slice(1000))
        precision = "float64" if sample.dtype == torch.float64 else "float32"
        gram = Gram(Quantizer.fit(precision, sample, same_columns, ridge=1e-4), 0)
        gram.add_all(features, np.zeros((features.count, 0)))
        moments = gram.finish()
        values, vectors = eigh(moments.full())
        mean, axes = moments.feature_mean, vectors.flip(1)[:, :keep].T
    # An axis has no sign of its own; fix one, so that every machine shows the same image.
    axes = axes * axes.gather(1, axes.abs().argmax(1, keepdim=True)).sign()
    return mean.double(), axes.contiguous(), values.flip(0).clamp(min=0) / (features.count - 1)


def _strongest(keep: int, matrix: Tensor) -> tuple[Tensor, Tensor]:
    """As `eigh`, for the largest values of a large matrix, by subspace iteration."""
    if len(matrix) <= max(_ROUGH_FROM, 4 * keep):
        return torch.linalg.eigh(matrix)
    basis = tensor(np.random.default_rng(0).normal(size=(len(matrix), keep + keep // 2 + 10)))
    for _ in range(3):
        basis = torch.linalg.qr(product(matrix, basis)).Q
    values, vectors = torch.linalg.eigh(basis.T @ product(matrix, basis))
    return values, basis @ vectors

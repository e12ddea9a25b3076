"""Principal component analysis, as a step before a classifier."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np

from classifiers.data.rows import Rows, View
from classifiers.execution import costs
from classifiers.execution.device import array, tensor
from classifiers.execution.sizes import is_small_solve
from classifiers.linalg.arrays import Array, as_type, contiguous, library_of, product
from classifiers.linalg.features import Features, same_columns
from classifiers.linalg.moments import plain_moments
from classifiers.preprocessing.base import Step
from classifiers.preprocessing.scaling import Scaler
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

ROUGH_FROM = 1200  # A larger matrix repays finding only its strongest eigenvectors.
_POWER_ITERATIONS = 3
_QUANTIZER_ROWS = 1000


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
        """Return about how many bytes a fit takes.

        Raise InputError if they are not free, or if the rows have too few components.
        """
        most = min(len(rows) - 1, rows.width)
        if self.n_components > most:
            raise InputError(
                f"PCA cannot keep {self.n_components} components of {len(rows):,} sample(s) with "
                f"{rows.width:,} feature(s). Give a whole number from 1 to {most:,}.",
                "parameters",
            )
        n_bytes = costs.pca_memory(len(rows), rows.width)
        subject = f"PCA of {len(rows):,} samples of {rows.width:,} features"
        require_memory(n_bytes, subject, "Use smaller images, or no PCA.", "parameters")
        return n_bytes

    def expected_seconds(self, rows: Rows) -> float:
        """Return about how long a fit on these rows takes."""
        return costs.pca_seconds(len(rows), rows.width, self.n_components)

    def _fit(self, rows: Rows, y: Any) -> None:
        """Fit the scaler, and find the principal axes of the scaled rows."""
        self.check_memory(rows)
        self.scaler_ = Scaler.fit("overall" if rows.layout[0].is_image else "column", rows)
        scaled = rows.map(self.scaler_.transform)
        is_small = is_small_solve(len(rows), rows.width)
        features = Features.plain(scaled) if is_small else Features.of_rows(scaled)
        with progress.stage("Finding the principal components"):
            _, axes, variances = principal_axes(features, self.n_components)
        self.components_ = array(axes)
        total_variance = float(variances.sum()) or 1.0
        self.explained_variance_ratio_ = array(variances[: self.n_components]) / total_variance

    def _transform(self, rows: Rows) -> Rows:
        def project(block: np.ndarray) -> np.ndarray:
            return self.scaler_.transform(block) @ self.components_.T

        # The components are few and are read many times, so they are computed once.
        return rows.map(project, self.planned(rows).layout).cached()

    def explained_variance(self) -> np.ndarray:
        """Return each component's share of the training variance."""
        return self.explained_variance_ratio_

    def to_onnx(self, x: "Value", image_shape: tuple[int, ...] | None) -> "Value":
        """Return `transform` as ONNX."""
        return self.scaler_.to_onnx(x) @ self.components_.T

    def inverse_transform(self, X: np.ndarray) -> np.ndarray:
        """Return the samples that some components stand for.

        Parameters
        ----------
        X : ndarray of shape (n_samples, n_components)
            The components, as `transform` gives them.

        Returns
        -------
        X_original : ndarray of shape (n_samples, n_features)
            The samples, in their original units.
        """
        scaled = X @ self.components_
        return self.scaler_.inverse(scaled, scaled)


def principal_axes(
    features: Features, n_components: int, *, rough: bool = False
) -> tuple[Array, Array, Array]:
    """Return the mean, the strongest axes (one a row), and the variances, largest first.

    They are in the features' library. The variances are those of every direction. `rough` finds
    only the strongest, and the weakest of their axes less exactly.
    """
    find_axes = (
        _axes_of_wide_rows if features.n_samples <= features.n_features else _axes_of_tall_rows
    )
    mean, axes, eigenvalues = find_axes(features, n_components, rough=rough)
    # An axis has no sign of its own; fix one, so that every machine shows the same image.
    xp = library_of(axes)
    largest_entries = axes[xp.arange(len(axes)), abs(axes).argmax(1)]
    axes = axes * xp.sign(largest_entries)[:, None]
    variances = eigenvalues.clip(min=0) / (features.n_samples - 1)
    return as_type(mean, "float64"), contiguous(axes), variances


def _axes_of_wide_rows(
    features: Features, n_components: int, *, rough: bool
) -> tuple[Array, Array, Array]:
    """Return the mean, axes and eigenvalues from XXᵀ, which is the smaller matrix for few rows."""
    x = features.inputs(slice(None))
    xp = library_of(x)
    if not (rough and len(x) > ROUGH_FROM):
        x = as_type(x, "float64")
    mean = x.mean(0)
    x = x - mean
    eigenvalues, vectors = _eigenpairs(
        as_type(product(x, x.T), "float64"), n_components, rough=rough
    )
    axes = as_type(product(xp.asarray(vectors.T, dtype=x.dtype), x), "float64")
    axes /= xp.linalg.norm(axes, axis=1, keepdims=True).clip(min=1e-12)
    is_only_rounding = eigenvalues[:n_components] <= 1e-13 * eigenvalues[0]
    axes[is_only_rounding] = 0
    return mean, axes, eigenvalues


def _axes_of_tall_rows(
    features: Features, n_components: int, *, rough: bool
) -> tuple[Array, Array, Array]:
    """Return the mean, axes and eigenvalues from XᵀX, which is summed a block at a time."""
    no_targets = np.zeros((features.n_samples, 0))
    if features.is_plain:
        moments = plain_moments(features, no_targets, centred=True)
    else:
        # Imported here, to keep PyTorch out of the plain path.
        from classifiers.linalg.gram import Gram
        from classifiers.linalg.quantizer import Quantizer

        sample = features.inputs(slice(_QUANTIZER_ROWS))
        precision = "float64" if sample.dtype == library_of(sample).float64 else "float32"
        gram = Gram(Quantizer.fit(precision, sample, same_columns, ridge=1e-4), n_targets=0)
        gram.add_all(features, no_targets)
        moments = gram.finish()
    eigenvalues, vectors = _eigenpairs(moments.full(), n_components, rough=rough)
    return moments.feature_mean, vectors.T, eigenvalues


def _eigenpairs(matrix: Array, n_vectors: int, *, rough: bool) -> tuple[Array, Array]:
    """Return a symmetric matrix's eigenvalues, largest first, and the first vectors as columns."""
    xp = library_of(matrix)
    if rough and len(matrix) > max(ROUGH_FROM, 4 * n_vectors):
        eigenvalues, vectors = _strongest_eigenpairs(matrix, n_vectors)
    else:
        eigenvalues, vectors = xp.linalg.eigh(matrix)
    return xp.flip(eigenvalues, (0,)), xp.flip(vectors, (1,))[:, :n_vectors]


def _strongest_eigenpairs(matrix: Array, n_vectors: int) -> tuple[Array, Array]:
    """Return what `eigh` does, but only for the largest eigenvalues of a tensor.

    It is subspace iteration (Halko, Martinsson and Tropp, 2011), with some vectors to spare.
    """
    xp = library_of(matrix)
    n_iterated = n_vectors + n_vectors // 2 + 10
    basis = tensor(np.random.default_rng(0).normal(size=(len(matrix), n_iterated)))
    for _ in range(_POWER_ITERATIONS):
        basis = xp.linalg.qr(product(matrix, basis)).Q
    eigenvalues, vectors = xp.linalg.eigh(basis.T @ product(matrix, basis))
    return eigenvalues, basis @ vectors

"""The hierarchical extreme learning machine (Tang, Deng and Huang, 2016)."""

from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted
from torch import Tensor
from torch.nn import functional

from classifiers.data.rows import Rows
from classifiers.data.validation import as_rows
from classifiers.execution import costs
from classifiers.execution.device import array, tensor
from classifiers.linalg.arrays import product
from classifiers.linalg.products import affine
from classifiers.models.base import MOST_UNITS
from classifiers.models.elm.autoencoder import LAYER_ROWS
from classifiers.models.elm.base import BaseELM
from classifiers.models.elm.fista import fista
from classifiers.models.elm.random_weights import orthonormal_weights, weighted_sum_spread
from classifiers.models.layers import Layer, forward, normal
from classifiers.models.presets import Preset
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

_CONSTANT_INPUT = 0.1  # Appended to each layer's input, so that its weight acts as a bias.
_SPREAD_ROWS = 2000  # Enough to size the last layer's weights on.
_BATCH_ROWS = 250  # Of those, how many pass through that wide layer at a time.
_LARGEST_TANH_INPUT = 0.8  # In the published last layer.
# The standard deviations of a unit's weighted sum and of the biases, in the centred last layer.
# They were chosen on validation data.
_INPUT_SPREAD = 0.3
_BIAS_SPREAD = 1.5


@document_parameters
@dataclass(eq=False, repr=False)
class HELMClassifier(BaseELM):
    """The hierarchical ELM has sparse linear auto-encoder layers under a random tanh layer.

    Each sparse layer projects its input X to random features A, and solves Aβ ≈ X with an L1
    penalty on β. Its output is Xβᵀ, scaled to run from 0 to 1. Ridge regression from the tanh
    layer to the classes gives the output weights.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    layers_ : list of Layer
        The hidden layers, each with its `weights`, `bias` and `activation`.
    coef_ : ndarray of shape (n_units, n_classes)
        The output weights.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each class's score.

    References
    ----------
    Tang, Deng and Huang (2016), "Extreme learning machine for multilayer perceptron".

    Examples
    --------
    >>> from classifiers import HELMClassifier, load
    >>> digits = load("example:digits")
    >>> model = HELMClassifier(hidden=(50, 300))
    >>> model = model.fit(digits.X[:500], digits.y[:500])
    >>> model.score(digits.X[500:], digits.y[500:]) > 0.85
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("projection_", "beta_")
    presets: ClassVar = {
        "default": Preset("The sizes, scaling and ridge are chosen from the data.", {}),
        "fast": Preset("Small layers, for a first look.", {"hidden": (300, 1000)}),
        "paper": Preset(
            "The authors' sizes and last layer, which were made for MNIST.",
            {
                "hidden": (700, 700, 12000),
                "scaling": "picture",
                "iterations": 20,
                "last_layer": "published",
            },
        ),
    }

    n_strong_directions: ClassVar = 200

    hidden: Annotated[
        tuple[int, ...] | int | str,
        Param(
            "Hidden layers",
            "The number of units in each sparse layer, and last in the random layer, such as 700, "
            "700, 5000. 'auto' takes 400, 1500 for few samples and up to 700, 5000 for many.",
            words=("auto",),
            bounds=(1, MOST_UNITS),
            per_layer=True,
            search=((50, 1000), (300, 6000)),
        ),
    ] = "auto"
    _: KW_ONLY
    sparsity: Annotated[
        float,
        Param(
            "Sparsity",
            "How strongly a sparse layer's weights are pushed to zero (an L1 penalty).",
            bounds=(0.0, 1e9),
        ),
    ] = 1e-3
    iterations: Annotated[
        int,
        Param(
            "Iterations",
            "The number of steps (of the FISTA method) in which each sparse layer is learned. "
            "Fewer keep only the strongest patterns.",
            bounds=(1, 100_000),
            search=(10, 100),
        ),
    ] = 35
    last_layer: Annotated[
        str,
        Param(
            "Last layer",
            "'published' scales the random layer so that its largest input is 0.8. 'centred' "
            "removes the mean and adds random biases, which is more accurate.",
            words=("centred", "published"),
            advanced=True,
        ),
    ] = "centred"

    def reconstruct(self, X: Any) -> np.ndarray:
        """Return the samples as the first sparse layer gives them back (Aβ).

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        X_back : ndarray of shape (n_samples, n_features)
            The reconstructed samples, in the units of `X`.

        Examples
        --------
        >>> from classifiers import HELMClassifier, load
        >>> digits = load("example:digits")
        >>> model = HELMClassifier(hidden=(50, 300)).fit(digits.X[:500], digits.y[:500])
        >>> model.reconstruct(digits.X[500:503]).shape
        (3, 64)
        """
        check_is_fitted(self)
        raw = as_rows(self, X, reset=False).take(slice(None))
        scaled = self.scaler_.transform(raw, self.dtype_)
        if self.projection_ is None or self.beta_ is None:  # There is no sparse layer.
            return self.scaler_.inverse(scaled, raw)
        A = _random_features(_with_constant(tensor(scaled)), tensor(self.projection_))
        scaled_back = array(A) @ self.beta_[:, :-1]  # The last column would give the constant.
        return self.scaler_.inverse(scaled_back, raw)

    def _build_layers(
        self, scaled: Rows, hidden_widths: tuple[int, ...], rng: np.random.Generator
    ) -> None:
        """Learn the sparse layers in turn, on a sample of the rows, and then draw the last one."""
        self.parameters_["hidden"] = hidden_widths
        # The first sparse layer sets these. Without one they must still exist, to be saved.
        self.projection_: np.ndarray | None = None
        self.beta_: np.ndarray | None = None
        n_layers = len(hidden_widths)
        X = tensor(scaled.sample(LAYER_ROWS, rng).take(slice(None)))
        # The squared error is summed over just the sample, so the penalty shrinks to match.
        rows_per_sampled_row = len(scaled) / len(X)
        penalty = self.sparsity / rows_per_sampled_row
        for number, n_units in enumerate(hidden_widths[:-1], start=1):
            with progress.stage(f"Learning layer {number} of {n_layers}", share=1 / n_layers):
                layer = self._fit_sparse_layer(X, n_units, penalty, rng)
                self.layers_.append(layer)
                X = forward(array(X), [layer])
        self.layers_.append(self._draw_last_layer(X[:_SPREAD_ROWS], hidden_widths[-1], rng))

    def _fit_sparse_layer(
        self, X: Tensor, n_units: int, penalty: float, rng: np.random.Generator
    ) -> Layer:
        """Return the linear layer Xβᵀ, with each unit scaled to run from 0 to 1 on these rows.

        X is (n_samples, n_inputs), and gets a constant column. With A its random features, β
        approaches the minimum of ‖Aβ − X‖² + penalty·‖β‖₁ (Tang et al., 2016). The first layer's
        random weights and β, both (n_units, n_inputs + 1), are kept for `reconstruct`.
        """
        X = _with_constant(X)
        projection = tensor(rng.uniform(-1, 1, (n_units, X.shape[1]))).to(X.dtype)
        A = _random_features(X, projection)
        beta = fista(product(A.T, A), product(A.T, X), penalty, self.iterations)
        is_first = not self.layers_
        if is_first:
            self.projection_ = array(projection)
            self.beta_ = array(beta)

        # Fold the constant input and the scaling (output − low) / (high − low) into the layer.
        low, high = affine(X, beta).aminmax(dim=0)
        scale = torch.where(high > low, 1 / (high - low), 0)
        weights = beta[:, :-1] * scale[:, None]
        bias = (_CONSTANT_INPUT * beta[:, -1] - low) * scale
        return Layer(array(weights), array(bias), activation=None)

    def _draw_last_layer(self, X: Tensor, n_units: int, rng: np.random.Generator) -> Layer:
        """Return the layer tanh(XWᵀ + b), whose orthonormal random W is scaled to suit X.

        X is (n_samples, n_inputs). The published layer (Tang et al., 2016) takes b from the
        constant input, and makes the largest input of tanh 0.8. The centred one removes the mean
        of X, and draws b at random.
        """
        X = _with_constant(X)
        W = orthonormal_weights(n_units, X.shape[1], rng).to(X.dtype)
        if self.last_layer == "published":
            largest_sum = max(float(affine(batch, W).abs().max()) for batch in X.split(_BATCH_ROWS))
            W *= _LARGEST_TANH_INPUT / largest_sum
            bias = _CONSTANT_INPUT * W[:, -1]
        else:
            W *= _INPUT_SPREAD / weighted_sum_spread(X, W)
            mean_sums = W[:, :-1] @ X[:, :-1].mean(0)
            bias = _BIAS_SPREAD * normal(rng, n_units) - mean_sums
        weights = W[:, :-1].contiguous()  # Without the constant's column.
        return Layer(array(weights), array(bias), "tanh")

    def _building_work(self, n_samples: int, widths: tuple[int, ...]) -> float:
        """Return about how many multiplications the sparse layers and the last layer take."""
        n_rows = min(n_samples, LAYER_ROWS)
        sparse_work = 0
        for n_inputs, n_units in pairwise(widths[:-1]):
            projecting_rows = 4 * n_rows * n_inputs * n_units
            fista_steps = self.iterations * n_inputs * n_units**2
            sparse_work += projecting_rows + fista_steps
        n_inputs, n_units = widths[-2:]
        orthogonalising = 4 * n_inputs * n_units * min(n_inputs, n_units)
        return sparse_work + orthogonalising

    def _building_memory(self, n_samples: int, widths: tuple[int, ...], precision: str) -> int:
        """Return about how many bytes the sparse layers take, with their sample held in memory."""
        return costs.sparse_layers_memory(min(n_samples, LAYER_ROWS), widths, precision)


def _with_constant(X: Tensor) -> Tensor:
    """Return X with a last column of 0.1, so of shape (n_samples, n_inputs + 1)."""
    return functional.pad(X, (0, 1), value=_CONSTANT_INPUT)


def _random_features(X: Tensor, projection: Tensor) -> Tensor:
    """Return A = X @ projection.T, with each row scaled to run from −1 to 1.

    X is (n_samples, n_inputs), `projection` is (n_units, n_inputs), and A is (n_samples, n_units).
    """
    A = affine(X, projection)
    low, high = A.aminmax(dim=1, keepdim=True)
    scale = torch.where(high > low, 2 / (high - low), 0)
    return A.sub_(low).mul_(scale).sub_(1)

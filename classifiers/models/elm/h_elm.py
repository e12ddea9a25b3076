"""The hierarchical extreme learning machine (Tang, Deng and Huang, 2016)."""

from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import Rows
from classifiers.data.validation import as_rows
from classifiers.execution import costs
from classifiers.execution.device import array, on_gpu, tensor
from classifiers.execution.sizes import TILE_ROWS
from classifiers.linalg.arrays import product
from classifiers.linalg.products import affine
from classifiers.models.base import MOST_UNITS
from classifiers.models.elm.autoencoder import SAMPLE_ROWS, input_spread, orthonormal
from classifiers.models.elm.base import BaseELM
from classifiers.models.layers import Layer, forward, normal
from classifiers.models.registry import Preset
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

_CONSTANT = 0.1  # Appended to each layer's input.
_LARGEST_INPUT = 0.8  # Of the last layer's tanh, as published.
_INPUT_SPREAD, _BIAS_SPREAD = 0.3, 1.5  # Of the centred one, chosen on validation data.


@document_parameters
@dataclass(eq=False, repr=False)
class HELMClassifier(BaseELM):
    """The hierarchical ELM has sparse linear auto-encoder layers under a random tanh layer.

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

    strong_directions: ClassVar = 200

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
        """
        raw = as_rows(self, X, reset=False).take(slice(None))
        x = self.scaler_.transform(raw, self.dtype_)
        if len(self.layers_) > 1:
            codes = _codes(_with_constant(tensor(x)), tensor(self.projection_))
            x = array(codes) @ self.beta_[:, :-1]
        return self.scaler_.inverse(x, raw)

    def _build(self, scaled: Rows, widths: tuple[int, ...], rng: np.random.Generator) -> None:
        self.parameters_["hidden"] = widths
        x = tensor(scaled.sample(SAMPLE_ROWS, rng).take(slice(None)))
        for depth, units in enumerate(widths[:-1], 1):
            with progress.stage(f"Learning layer {depth} of {len(widths)}", 1 / len(widths)):
                self.layers_.append(self._sparse_layer(x, units, len(scaled) / len(x), rng))
                x = forward(array(x), self.layers_[-1:])
        W = orthonormal(widths[-1], x.shape[1] + 1, rng).to(x.dtype)
        x = _with_constant(x[:2000])
        if self.last_layer == "published":
            W *= _LARGEST_INPUT / max(float(affine(part, W).abs().max()) for part in x.split(250))
            bias = _CONSTANT * W[:, -1]
        else:
            W *= _INPUT_SPREAD / input_spread(x, W)
            bias = _BIAS_SPREAD * normal(rng, len(W)) - W[:, :-1] @ x[:, :-1].mean(0)
        self.layers_.append(Layer(array(W[:, :-1].contiguous()), array(bias), "tanh"))

    def _sparse_layer(
        self, x: Tensor, units: int, weight: float, rng: np.random.Generator
    ) -> Layer:
        """`weight` is how many training rows each row of `x` stands for."""
        x = _with_constant(x)
        R = tensor(rng.uniform(-1, 1, (units, x.shape[1]))).to(x.dtype)
        A = _codes(x, R)
        beta = fista(product(A.T, A), product(A.T, x), self.sparsity / weight, self.iterations)
        if not self.layers_:
            self.projection_, self.beta_ = array(R), array(beta)
        low, high = affine(x, beta).aminmax(dim=0)
        factor = torch.where(high > low, 1 / (high - low), 0)
        bias = (_CONSTANT * beta[:, -1] - low) * factor
        return Layer(array(beta[:, :-1] * factor[:, None]), array(bias), None)

    def _building_work(self, count: int, sizes: tuple[int, ...]) -> float:
        rows, (inputs, units) = min(count, SAMPLE_ROWS), sizes[-2:]
        sparse = (a * b * (4 * rows + self.iterations * b) for a, b in pairwise(sizes[:-1]))
        return sum(sparse) + 4 * inputs * units * min(inputs, units)

    def _building_memory(self, count: int, sizes: tuple[int, ...], precision: str) -> int:
        return costs.sparse_layers_memory(min(count, SAMPLE_ROWS), sizes, precision)


def fista(gram: Tensor, cross: Tensor, penalty: float, steps: int) -> Tensor:
    """Towards the β that minimises ‖Aβ − X‖² + penalty·‖β‖₁, given AᵀA and AᵀX."""
    top = float(torch.linalg.eigvalsh(gram)[-1]) or 1.0
    # Transposed, so that each step is one `affine`.
    shrink = (torch.eye(len(gram), dtype=gram.dtype) - gram / top).contiguous()
    pull = (cross.T / top).contiguous()
    found = []
    # Each value's weights are a problem of their own, so a tile of them can stay in cache.
    for part in progress.track(pull.split(len(pull) if on_gpu() else TILE_ROWS)):
        beta = ahead = torch.zeros_like(part)
        t = 1.0
        for _ in range(steps):
            new = torch.nn.functional.softshrink(
                affine(ahead, shrink).add_(part), penalty / top / 2
            )
            t, last_t = (1 + (1 + 4 * t * t) ** 0.5) / 2, t
            beta, ahead = new, torch.lerp(new, beta, (1 - last_t) / t)
        found.append(beta)
    return torch.cat(found).T.contiguous()


def _with_constant(x: Tensor) -> Tensor:
    return torch.nn.functional.pad(x, (0, 1), value=_CONSTANT)


def _codes(x: Tensor, R: Tensor) -> Tensor:
    """XRᵀ, with each row scaled to run from −1 to 1."""
    A = affine(x, R)
    low, high = A.aminmax(dim=1, keepdim=True)
    return A.sub_(low).mul_(torch.where(high > low, 2 / (high - low), 0)).sub_(1)

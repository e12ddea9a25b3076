"""The ELM auto-encoder, which learns one layer of an ML-ELM in closed form.

It projects its input X at random, H = σ(a(XWᵀ + b)), solves Hβ ≈ X, and passes on σ(g·Xβᵀ).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import Rows
from classifiers.execution.device import array, tensor
from classifiers.execution.sizes import TILE_ROWS
from classifiers.linalg.arrays import product
from classifiers.linalg.features import same_columns
from classifiers.linalg.gram import Gram
from classifiers.linalg.moments import Moments
from classifiers.linalg.products import affine
from classifiers.linalg.quantizer import Quantizer
from classifiers.linalg.systems import SINGULAR, CholeskySystem
from classifiers.models.layers import Layer, as_features, forward, normal
from classifiers.utils import progress
from classifiers.utils.errors import InputError

ENCODERS = ("centred", "sparse", "plain")
SAMPLE_ROWS = 10_000  # Enough to learn a layer from, though the plain encoder takes all.
_GAIN_ROWS = 1000
_SPARSITY = 0.05
# The automatic constants, chosen on validation sets of MNIST, sets made from it, and small sets.
_INPUT_SPREAD = 2.5
_OUTPUT_SPREAD = {"inner": 0.6, "last": 0.45}
_BIAS_SPREAD = {"inner": 0.1, "last": 2.5}
_RIDGE = {"first": 30, "later": 0.2}


@dataclass(frozen=True)
class Recipe:
    """What to build. A constant that is None is chosen from the data."""

    units: int
    encoder: str
    first: bool
    last: bool
    C: float | None = None
    input_gain: float | None = None
    output_gain: float | None = None


@dataclass(frozen=True)
class AutoEncoder:
    projection: Layer  # X to H
    beta: np.ndarray  # Hβ + offset reconstructs X.
    offset: np.ndarray
    C: float
    input_gain: float
    output_gain: float

    def reconstruct(self, x: np.ndarray) -> np.ndarray:
        return array(self.projection(tensor(x))) @ self.beta + self.offset


def is_narrowed(inputs: int, units: int, encoder: str) -> bool:
    """Return whether a layer takes the fast path of solving in the span of its random weights.

    The β of a layer over twice as wide as its input lies almost wholly in the span of W, which
    spares the L×L solve. See "Named fast paths" in docs/speed.md for what it gains.
    """
    return encoder != "plain" and units > 2 * inputs


def fit_autoencoder(
    scaled: Rows, before: Sequence[Layer], recipe: Recipe, rng: np.random.Generator
) -> tuple[AutoEncoder, Layer]:
    """Learn the layer that follows the layers `before`."""
    rows = scaled if recipe.encoder == "plain" else scaled.sample(SAMPLE_ROWS, rng)
    sample = forward(rows.sample(_GAIN_ROWS, rng).take(slice(None)), before)
    centred, units, dtype = recipe.encoder == "centred", recipe.units, sample.dtype
    centre = sample.mean(0) * centred
    W = orthonormal(units, sample.shape[1], rng).to(dtype)
    b = normal(rng, units).to(dtype)
    a = recipe.input_gain or _INPUT_SPREAD / input_spread(sample, W)
    bias = a * (b / b.norm() - W @ centre)
    projection = Layer(array(a * W), array(bias), "sigmoid")

    hidden = projection(sample)
    basis = None
    if is_narrowed(sample.shape[1], units, recipe.encoder):
        basis = _extend(W, hidden.mean(0))
    moments = _moments(rows, before, projection, basis, sample, centred)
    rotation = units == sample.shape[1] and not centred
    if rotation:
        left, _, right = torch.linalg.svd(moments.cross)
        beta, C = left @ right, recipe.C or 1.0
    else:
        beta, C = _solve(moments, len(scaled), hidden, basis, recipe, sample.shape[1])
    offset = (moments.target_mean - moments.feature_mean @ beta) * centred
    beta = beta.to(dtype) if basis is None else product(basis, beta.to(dtype))

    place = "last" if recipe.last else "inner"
    g = (
        1.0
        if rotation
        else recipe.output_gain or _OUTPUT_SPREAD[place] / input_spread(sample, beta)
    )
    # A random bias puts units on the bends of σ, where they see products of inputs.
    bias = (normal(rng, units) * _BIAS_SPREAD[place] - g * beta @ centre) * centred
    layer = Layer(array((g * beta).contiguous()), array(bias), None if rotation else "sigmoid")
    return AutoEncoder(projection, array(beta), array(offset), C, a, g), layer


def _moments(
    rows: Rows,
    before: Sequence[Layer],
    projection: Layer,
    basis: Tensor | None,
    sample: Tensor,
    centred: bool,
) -> Moments:
    """HᵀH and HᵀX, with H in the coordinates of `basis` if there is one."""
    reader = None if basis is None else basis.T.contiguous()

    def hidden(x: Tensor) -> Tensor:
        parts = map(projection, x.split(TILE_ROWS // 2))
        return torch.cat([h if reader is None else affine(h, reader) for h in parts])

    precision = "float64" if sample.dtype == torch.float64 else "float32"
    features = as_features(rows, [*before, projection])
    if reader is None:
        quantizer = Quantizer.fit(precision, sample, projection)
    else:
        quantizer = Quantizer.fit(precision, hidden(sample), same_columns)
    gram = Gram(quantizer, sample.shape[1], centred)
    for part in progress.track(features.blocks()):
        x = features.inputs(part)
        if reader is None:
            gram.add(x, x, projection)
        else:
            gram.add(hidden(x), x)
    return gram.finish()


def _solve(
    moments: Moments, count: int, hidden: Tensor, basis: Tensor | None, recipe: Recipe, inputs: int
) -> tuple[Tensor, float]:
    """β = (G + P/C)⁻¹HᵀX for `count` rows. P is I, or κI + D in the sparse encoder."""
    weight = count / moments.count
    G = moments.full().mul_(weight)
    if recipe.encoder != "sparse":
        penalty = torch.ones(len(G), dtype=torch.float64)
    else:
        mean = moments.feature_mean if basis is None else hidden.mean(0).double()
        # Without the whole G, a row's maximum is close to what the means alone give.
        D = G.amax(1) if basis is None else count * mean * mean.max()
        penalty = _divergence(mean) + D
    C = recipe.C
    if C is None:
        # The ridge damps weak directions. Many rows afford a narrow view; few need them all.
        strength = min(_RIDGE["first"], count / 1000) if recipe.first else _RIDGE["later"]
        variance = float(G.trace())
        if recipe.encoder != "centred":
            variance -= count * float(moments.feature_mean.square().sum())
        ridge = strength * variance / min(inputs, recipe.units, count)
        C = float(penalty.mean()) / ridge if ridge > 1e-12 else 1.0
    if len(penalty) == len(G):
        G.diagonal().add_(penalty / C)
    elif basis is not None:
        G += product(basis.double().T * (penalty / C), basis.double())
    try:
        with progress.listen(None):
            return CholeskySystem(G, moments.cross * weight, G[:0]).solve(0.0).x, C
    except SINGULAR:
        raise InputError(
            f"The layer of {recipe.units:,} units has no stable solution with an auto-encoder C "
            f"of {C:g}. Use a smaller one.",
            "parameters",
        ) from None


def _divergence(mean: Tensor) -> float:
    """κ: the sum over units of KL(0.05 ‖ the unit's mean activation)."""
    mean, p = mean.clamp(1e-12, 1 - 1e-12), _SPARSITY
    return float((p * (p / mean).log() + (1 - p) * ((1 - p) / (1 - mean)).log()).sum())


def input_spread(sample: Tensor, weights: Tensor) -> float:
    """The typical spread of a unit's input, from a few hundred units."""
    spread = float(affine(sample - sample.mean(0), weights[:512]).square().mean().sqrt())
    return spread if spread > 1e-30 else 1.0


def orthonormal(units: int, inputs: int, rng: np.random.Generator) -> Tensor:
    """A random (units, inputs) matrix with orthonormal rows or columns."""
    tall = normal(rng, max(units, inputs), min(units, inputs)).double()
    if len(tall) > 2 * tall.shape[1]:  # Well-conditioned, so the faster Cholesky QR is as exact.
        factor = torch.linalg.cholesky(product(tall.T, tall))
        tall = product(tall, torch.linalg.inv(factor).T)
    else:
        tall = torch.linalg.qr(tall).Q
    return (tall if units >= inputs else tall.T).contiguous()


def _extend(basis: Tensor, direction: Tensor) -> Tensor:
    rest = direction - basis @ (basis.T @ direction)
    return torch.cat([basis, (rest / rest.norm())[:, None]], 1)

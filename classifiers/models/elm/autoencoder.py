"""The ELM auto-encoder, which learns one layer of an ML-ELM in closed form (Kasun et al., 2013).

1. It projects its input X at random: H = σ(a(XWᵀ + b)), where σ is the logistic function.
2. It solves for the weights β that reconstruct the input: Hβ ≈ X.
3. It uses β the other way round, as the weights of the new layer: σ(g·Xβᵀ).

X is (n_samples, n_inputs), H is (n_samples, n_units), and W and β are (n_units, n_inputs). The
numbers a and g are the input gain and the output gain.

There are three encoders. 'plain' is the paper's equation, and 'sparse' adds the penalty of the
authors' program. 'centred' removes the means of X and H, and gives the new layer random biases.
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
from classifiers.linalg.systems import CholeskySystem, SingularError
from classifiers.models.elm.random_weights import orthonormal_weights, weighted_sum_spread
from classifiers.models.layers import Layer, as_features, forward, normal
from classifiers.utils import progress
from classifiers.utils.errors import InputError

ENCODERS = ("centred", "sparse", "plain")
LAYER_ROWS = 10_000  # Enough to learn a layer from, though the plain encoder takes all.
_GAIN_ROWS = 1000  # Enough to measure means and spreads on.
_TARGET_ACTIVATION = 0.05  # The mean activation that the sparse encoder's penalty favours.
_TINY = 1e-12

# The automatic constants, chosen on validation sets of MNIST, sets made from it, and small sets.
# A spread is a standard deviation: of a unit's weighted sum, or of the random biases.
_INPUT_SPREAD = 2.5
_OUTPUT_SPREAD = {"inner": 0.6, "last": 0.45}
_BIAS_SPREAD = {"inner": 0.1, "last": 2.5}
_FIRST_RIDGE_ROWS = 1000  # The first layer's relative ridge grows by 1 with this many samples,
_MOST_FIRST_RIDGE = 30  # up to this.
_LATER_RIDGE = 0.2


@dataclass(frozen=True, kw_only=True)
class LayerRecipe:
    """A recipe says what layer to learn. A constant that is None is chosen from the data."""

    n_units: int
    encoder: str  # One of `ENCODERS`.
    is_first: bool
    is_last: bool
    C: float | None
    input_gain: float | None
    output_gain: float | None

    @property
    def is_centred(self) -> bool:
        """Whether the means of X and H are removed."""
        return self.encoder == "centred"

    def is_rotation(self, n_inputs: int) -> bool:
        """Return whether the layer only rotates its input, as the paper has it for equal widths."""
        return self.n_units == n_inputs and not self.is_centred


@dataclass(frozen=True)
class AutoEncoder:
    """A fitted auto-encoder reconstructs X as Hβ + offset, and records the constants it used."""

    projection: Layer  # From X to H.
    beta: np.ndarray  # (n_units, n_inputs)
    offset: np.ndarray  # (n_inputs,), and zero unless the encoder is centred.
    C: float
    input_gain: float
    output_gain: float

    def reconstruct(self, X: np.ndarray) -> np.ndarray:
        """Return Hβ + offset for the scaled rows X. Both are (n_samples, n_inputs)."""
        H = array(self.projection(tensor(X)))
        return H @ self.beta + self.offset


@dataclass(frozen=True)
class _WeightSpan:
    """This is the space in which a widening layer's β is sought: β = basis @ coordinates."""

    basis: Tensor  # (n_units, n_inputs + 1), with orthonormal columns.
    mean_activation: Tensor  # (n_units,): the mean of H over a sample of rows.

    @classmethod
    def of(cls, W: Tensor, mean_activation: Tensor) -> "_WeightSpan":
        """Return the span of W's orthonormal columns and the mean activation, by Gram-Schmidt."""
        outside_W = mean_activation - W @ (W.T @ mean_activation)
        last_column = outside_W / outside_W.norm()
        return cls(torch.cat([W, last_column[:, None]], dim=1), mean_activation)


def solves_in_weight_span(n_inputs: int, n_units: int, encoder: str) -> bool:
    """Return whether a layer takes the fast path of solving in the span of its random weights.

    The β of a layer over twice as wide as its input lies almost wholly in the span of W's columns
    and the mean activation. That leaves n_inputs + 1 equations to solve instead of n_units. See
    "Named fast paths" in docs/speed.md for what it gains.
    """
    return encoder != "plain" and n_units > 2 * n_inputs


def fit_autoencoder(
    scaled: Rows, earlier_layers: Sequence[Layer], recipe: LayerRecipe, rng: np.random.Generator
) -> tuple[AutoEncoder, Layer]:
    """Return an auto-encoder fitted to X, and the layer σ(g·Xβᵀ) that it has learned.

    X is the output of `earlier_layers` for the `scaled` training set. The auto-encoder projects X
    to random features H, and solves Hβ ≈ X for β, of shape (n_units, n_inputs).
    """
    rows = scaled if recipe.encoder == "plain" else scaled.sample(LAYER_ROWS, rng)
    X_sample = forward(rows.sample(_GAIN_ROWS, rng).take(slice(None)), earlier_layers)
    n_inputs = X_sample.shape[1]

    W = orthonormal_weights(recipe.n_units, n_inputs, rng).to(X_sample.dtype)
    projection, input_gain = _random_projection(W, X_sample, recipe, rng)

    span = None
    if solves_in_weight_span(n_inputs, recipe.n_units, recipe.encoder):
        span = _WeightSpan.of(W, projection(X_sample).mean(0))
    moments = _sum_moments(rows, earlier_layers, projection, span, X_sample, recipe)

    if recipe.is_rotation(n_inputs):
        beta = _best_rotation(moments.cross)
        C = recipe.C or 1.0  # It is only recorded: a rotation has no penalty.
    else:
        beta, C = _solve_ridge(moments, len(scaled), span, recipe)

    if recipe.is_centred:
        offset = moments.target_mean - moments.feature_mean @ beta
    else:
        offset = torch.zeros_like(moments.target_mean)
    beta = beta.to(X_sample.dtype)
    if span is not None:
        beta = product(span.basis, beta)  # From coordinates in the span to a row for each unit.

    layer, output_gain = _learned_layer(beta, X_sample, recipe, rng)
    encoder = AutoEncoder(projection, array(beta), array(offset), C, input_gain, output_gain)
    return encoder, layer


def _random_projection(
    W: Tensor, X_sample: Tensor, recipe: LayerRecipe, rng: np.random.Generator
) -> tuple[Layer, float]:
    """Return the layer H = σ(a(XWᵀ + b)) and its gain a. The bias b is random, of unit length.

    W is (n_units, n_inputs), and `X_sample` is some rows of X.
    """
    gain = recipe.input_gain
    if gain is None:
        gain = _INPUT_SPREAD / weighted_sum_spread(X_sample, W)
    bias = normal(rng, recipe.n_units).to(W.dtype)
    bias = bias / bias.norm()
    if recipe.is_centred:
        bias = bias - W @ X_sample.mean(0)  # The same as taking the mean from X.
    return Layer(array(gain * W), array(gain * bias), "sigmoid"), gain


def _learned_layer(
    beta: Tensor, X_sample: Tensor, recipe: LayerRecipe, rng: np.random.Generator
) -> tuple[Layer, float]:
    """Return the layer σ(g·Xβᵀ + bias) and its gain g. A rotation is just Xβᵀ.

    β is (n_units, n_inputs), and `X_sample` is some rows of X. Only a centred layer has a bias.
    """
    position = "last" if recipe.is_last else "inner"
    is_rotation = recipe.is_rotation(beta.shape[1])
    if is_rotation:
        gain = 1.0
    elif recipe.output_gain is None:
        gain = _OUTPUT_SPREAD[position] / weighted_sum_spread(X_sample, beta)
    else:
        gain = recipe.output_gain
    weights = gain * beta

    # A random bias puts units on the bends of σ, where they see products of inputs. It is drawn
    # even if unused: skipping the draw would change the later layers that a seed gives.
    random_bias = normal(rng, recipe.n_units) * _BIAS_SPREAD[position]
    if recipe.is_centred:
        bias = random_bias - weights @ X_sample.mean(0)
    else:
        bias = weights.new_zeros(recipe.n_units)
    activation = None if is_rotation else "sigmoid"
    return Layer(array(weights.contiguous()), array(bias), activation), gain


def _sum_moments(
    rows: Rows,
    earlier_layers: Sequence[Layer],
    projection: Layer,
    span: _WeightSpan | None,
    X_sample: Tensor,
    recipe: LayerRecipe,
) -> Moments:
    """Return HᵀH and HᵀX, summed block by block so that H is never held whole.

    X is the output of `earlier_layers` for `rows`, and H is `projection(X)`. With a span,
    H @ span.basis takes the place of H. `X_sample` sets the scales in which the sums are kept.
    """
    precision = "float64" if X_sample.dtype == torch.float64 else "float32"
    n_inputs = X_sample.shape[1]
    features = as_features(rows, [*earlier_layers, projection])
    if span is None:
        quantizer = Quantizer.fit(precision, X_sample, projection)
        gram = Gram(quantizer, n_inputs, centred=recipe.is_centred)
        for block in progress.track(features.blocks()):
            X = features.inputs(block)
            gram.add(X, targets=X, units=projection)
        return gram.finish()

    basis_rows = span.basis.T.contiguous()

    def H_in_span(X: Tensor) -> Tensor:
        tiles = X.split(TILE_ROWS // 2)
        return torch.cat([affine(projection(tile), basis_rows) for tile in tiles])

    quantizer = Quantizer.fit(precision, H_in_span(X_sample), same_columns)
    gram = Gram(quantizer, n_inputs, centred=recipe.is_centred)
    for block in progress.track(features.blocks()):
        X = features.inputs(block)
        gram.add(H_in_span(X), targets=X)
    return gram.finish()


def _best_rotation(cross: Tensor) -> Tensor:
    """Return the orthogonal β that minimises ‖Hβ − X‖, given the square matrix `cross` = HᵀX.

    This is the orthogonal Procrustes problem (Schönemann, 1966): if HᵀX = USVᵀ, then β = UVᵀ.
    """
    U, _, Vt = torch.linalg.svd(cross)
    return U @ Vt


def _solve_ridge(
    moments: Moments, n_samples: int, span: _WeightSpan | None, recipe: LayerRecipe
) -> tuple[Tensor, float]:
    """Return β = (HᵀH + P/C)⁻¹HᵀX and the C that was used, or raise InputError if it is singular.

    P is diagonal: the identity (Kasun et al., 2013), or the sparse encoder's penalty. β is
    (n_units, n_inputs) or, with a span, its coordinates of shape (n_inputs + 1, n_inputs).
    """
    # The sums may be of a sample. Scale them up to all `n_samples`, so that C keeps its meaning.
    scale = n_samples / moments.n_samples
    gram = moments.full().mul_(scale)
    cross = moments.cross * scale

    if recipe.encoder == "sparse":
        penalty = _sparse_penalty(gram, moments, n_samples, span)
    else:
        penalty = torch.ones(len(gram), dtype=torch.float64)
    C = recipe.C
    if C is None:
        ridge = _automatic_ridge(gram, moments, n_samples, recipe)
        C = float(penalty.mean()) / ridge if ridge > _TINY else 1.0

    if recipe.encoder == "sparse" and span is not None:
        # This penalty is for each unit, so in the span it becomes basisᵀ(P/C)basis.
        basis = span.basis.double()
        gram += product(basis.T * (penalty / C), basis)
    else:
        gram.diagonal().add_(penalty / C)

    no_loo_rows = gram[:0]
    try:
        with progress.listen(None):  # Summing the moments has used up this stage's progress.
            return CholeskySystem(gram, cross, no_loo_rows).solve(penalty=0.0).x, C
    except SingularError:
        raise InputError(
            f"The layer of {recipe.n_units:,} units has no stable solution with an auto-encoder C "
            f"of {C:g}. Use a smaller one.",
            "parameters",
        ) from None


def _sparse_penalty(
    gram: Tensor, moments: Moments, n_samples: int, span: _WeightSpan | None
) -> Tensor:
    """Return the penalty κ + D on each unit, as in the program of Kasun et al. (2013).

    D, of shape (n_units,), is the largest entry in each row of `gram` = HᵀH. The number κ is the
    sum over the units of the Kullback-Leibler divergence KL(0.05 ‖ the unit's mean activation).
    """
    if span is None:
        mean_activation = moments.feature_mean
        row_maxima = gram.amax(dim=1)
    else:
        # Without the whole of HᵀH, a row's maximum is close to what the means alone give.
        mean_activation = span.mean_activation.double()
        row_maxima = n_samples * mean_activation * mean_activation.max()
    p = _TARGET_ACTIVATION
    q = mean_activation.clamp(_TINY, 1 - _TINY)
    divergences = p * (p / q).log() + (1 - p) * ((1 - p) / (1 - q)).log()
    return float(divergences.sum()) + row_maxima


def _automatic_ridge(gram: Tensor, moments: Moments, n_samples: int, recipe: LayerRecipe) -> float:
    """Return the mean of what to add to the diagonal of `gram` = HᵀH, when C is not given.

    It is a multiple of H's centred sum of squares per direction in which H can vary. A ridge damps
    the weak directions: many samples can afford to lose them, while few need them all.
    """
    if recipe.is_first:
        relative_ridge = min(_MOST_FIRST_RIDGE, n_samples / _FIRST_RIDGE_ROWS)
    else:
        relative_ridge = _LATER_RIDGE
    sum_of_squares = float(gram.trace())
    if not recipe.is_centred:
        sum_of_squares -= n_samples * float(moments.feature_mean.square().sum())
    n_inputs = moments.cross.shape[1]
    n_directions = min(n_inputs, recipe.n_units, n_samples)
    return relative_ridge * sum_of_squares / n_directions

"""A layer of a network, and a stack of them as the H of a ridge problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import Index, Rows
from classifiers.execution.device import array, tensor
from classifiers.execution.sizes import TILE_ROWS
from classifiers.linalg.features import Features
from classifiers.linalg.products import affine

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_BIAS_SPREAD = 2.0
# Each changes its tensor in place.
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "sigmoid": Tensor.sigmoid_,
    "tanh": lambda z: z.mul_(2).sigmoid_().mul_(2).sub_(1),  # Five times as fast as torch's tanh.
    "sine": Tensor.sin_,
    "hard-limit": lambda z: z.ge_(0),
    "triangular": lambda z: z.abs_().neg_().add_(1).relu_(),
    "radial": lambda z: z.square_().neg_().exp_(),
    "relu": Tensor.relu_,
    "squared-relu": lambda z: z.relu_().square_(),
}
_ONNX_ACTIVATIONS: dict[str, Callable[["Value"], "Value"]] = {
    "sigmoid": lambda z: z.op("Sigmoid"),
    "tanh": lambda z: (z * 2).op("Sigmoid") * 2 - 1,
    "sine": lambda z: z.op("Sin"),
    "hard-limit": lambda z: z.compare("GreaterOrEqual", 0),
    "triangular": lambda z: (z.op("Abs") * -1 + 1).op("Max", 0),
    "radial": lambda z: (z * z * -1).op("Exp"),
    "relu": lambda z: z.op("Max", 0),
    "squared-relu": lambda z: z.op("Max", 0) * z,
}


@dataclass(frozen=True)
class Layer:
    """A layer computes activation(x @ weights.T + bias). With no activation it is linear."""

    weights: np.ndarray  # (n_units, n_inputs)
    bias: np.ndarray
    activation: str | None

    def __call__(self, x: Tensor, columns: slice = slice(None)) -> Tensor:
        """Return the outputs of the units in `columns`, for x of shape (n_samples, n_inputs)."""
        z = affine(x, tensor(self.weights[columns]), tensor(self.bias[columns]))
        if z.dtype == torch.bfloat16:
            z = z.float()
        return ACTIVATIONS[self.activation](z) if self.activation else z

    def to_onnx(self, x: "Value") -> "Value":
        """Return the layer's outputs as ONNX."""
        z = x.times_stored(self.weights.T) + self.bias
        return _ONNX_ACTIVATIONS[self.activation](z) if self.activation else z


def forward(block: np.ndarray, layers: Sequence[Layer]) -> Tensor:
    """Return the output of the last of `layers`, for a block of scaled rows."""
    x = tensor(block)
    for layer in layers:
        x = torch.cat([layer(tile) for tile in x.split(TILE_ROWS)])
    return x


def as_features(scaled: Rows, layers: Sequence[Layer]) -> Features:
    """Return the last layer's outputs for the scaled rows, as features computed on demand."""
    *earlier_layers, last_layer = layers

    def inputs(index: Index) -> Tensor:
        return forward(scaled.take(index), earlier_layers)

    return Features(len(scaled), len(last_layer.bias), inputs, last_layer)


def random_layer(
    sample: np.ndarray, n_units: int, activation: str, gain: float, rng: np.random.Generator
) -> Layer:
    """Return a layer of Gaussian weights, centred on the rows of `sample`.

    The weights are sized so that a unit's input has the standard deviation `gain`.
    """
    mean = tensor(sample.mean(0))
    total_variance = tensor(sample).var(0, correction=0).double().sum().item()
    spread = float(np.sqrt(total_variance)) or 1.0
    weights = normal(rng, n_units, sample.shape[1]).to(mean.dtype).mul_(gain / spread)
    bias = _BIAS_SPREAD * normal(rng, n_units) - weights @ mean
    return Layer(array(weights), array(bias), activation)


def normal(rng: np.random.Generator, *shape: int) -> Tensor:
    """Return standard normal values, the same for a seed whichever precision or device is used."""
    generator = torch.Generator("cpu").manual_seed(int(rng.integers(2**63)))
    values = torch.randn(shape, generator=generator, dtype=torch.float32, device="cpu")
    return tensor(array(values))

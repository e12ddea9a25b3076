"""A layer of a network, and a stack of them as the H of a ridge problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import Index, Rows
from classifiers.execution.device import array, tensor
from classifiers.linalg.features import TILE_ROWS, Features
from classifiers.linalg.products import affine

_BIAS_SPREAD = 2.0
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "sigmoid": Tensor.sigmoid_,
    "tanh": lambda z: z.mul_(2).sigmoid_().mul_(2).sub_(1),  # Five times as fast as torch's own.
    "sine": Tensor.sin_,
    "hard-limit": lambda z: z.ge_(0),
    "triangular": lambda z: z.abs_().neg_().add_(1).relu_(),
    "radial": lambda z: z.square_().neg_().exp_(),
    "relu": Tensor.relu_,
    "squared-relu": lambda z: z.relu_().square_(),
}


@dataclass(frozen=True)
class Layer:
    """activation(x @ weights.T + bias). With no activation the layer is linear."""

    weights: np.ndarray  # (units, inputs)
    bias: np.ndarray
    activation: str | None

    def __call__(self, x: Tensor, columns: slice = slice(None)) -> Tensor:
        z = affine(x, tensor(self.weights[columns]), tensor(self.bias[columns]))
        if z.dtype == torch.bfloat16:
            z = z.float()
        return ACTIVATIONS[self.activation](z) if self.activation else z


def forward(block: np.ndarray, layers: Sequence[Layer]) -> Tensor:
    """The output of the last of `layers`, for scaled rows."""
    x = tensor(block)
    for layer in layers:
        x = torch.cat([layer(part) for part in x.split(TILE_ROWS)])
    return x


def as_features(scaled: Rows, layers: Sequence[Layer]) -> Features:
    def inputs(rows: Index) -> Tensor:
        return forward(scaled.take(rows), layers[:-1])

    return Features(len(scaled), len(layers[-1].bias), inputs, layers[-1])


def random_layer(
    sample: np.ndarray, units: int, activation: str, gain: float, rng: np.random.Generator
) -> Layer:
    """Gaussian weights, sized and centred on `sample` so that a unit's input has spread `gain`."""
    mean = sample.mean(0)
    spread = float(np.sqrt(tensor(sample).var(0, correction=0).double().sum().item())) or 1.0
    weights = normal(rng, units, sample.shape[1]).to(tensor(mean).dtype).mul_(gain / spread)
    bias = _BIAS_SPREAD * normal(rng, units) - weights @ tensor(mean)
    return Layer(array(weights), array(bias), activation)


def normal(rng: np.random.Generator, *shape: int) -> Tensor:
    """Standard normal values, the same for a seed whichever precision or device then uses them."""
    generator = torch.Generator("cpu").manual_seed(int(rng.integers(2**63)))
    return tensor(array(torch.randn(shape, generator=generator, dtype=torch.float32, device="cpu")))

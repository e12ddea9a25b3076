"""The multi-layer perceptron (Rumelhart, Hinton and Williams, 1986)."""

from dataclasses import KW_ONLY, dataclass
from math import prod
from typing import Annotated, Any, ClassVar

from torch import nn

from classifiers.models.neural.base import BaseTorchClassifier, Layers, dense_layers
from classifiers.models.neural.training import pace
from classifiers.models.registry import Preset
from classifiers.utils.parameters import Param

_ACTIVATIONS: dict[str, type[nn.Module]] = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh}


@dataclass(eq=False, repr=False)
class MLPClassifier(BaseTorchClassifier):
    presets: ClassVar = {
        "default": Preset("Two layers; scaling and pace follow the data.", {}),
        "fast": Preset("One small layer.", {"hidden": (128,)}),
    }

    hidden: Layers = (512, 256)
    _: KW_ONLY
    activation: Annotated[
        str,
        Param(
            "Activation",
            "The function after each hidden layer.",
            tuple(_ACTIVATIONS),
            search=("relu", "tanh"),
        ),
    ] = "relu"

    def _network(self, shapes: list[tuple[int, ...]], n_classes: int) -> nn.Module:
        sizes = (sum(map(prod, shapes)), *self.checked_parameters()["hidden"], n_classes)
        return dense_layers(sizes, _ACTIVATIONS[self.activation])

    def _automatic(self, count: int) -> dict[str, Any]:
        return pace(count, epochs=8, batch=256, rate=3e-3)

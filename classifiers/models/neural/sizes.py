"""How large a network is, found without giving it any memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn


@dataclass
class Size:
    weights: int = 0
    values: int = 0  # That one sample gives rise to,
    multiplications: int = 0  # and those that it takes.


def size_of(build: Callable[[], nn.Module], width: int) -> Size:
    size = Size()

    def count(layer: nn.Module, inputs: Any, output: Tensor) -> None:
        size.values += output[0].numel()
        if isinstance(layer, nn.Linear | nn.Conv2d):
            size.multiplications += output[0].numel() * layer.weight[0].numel()

    with torch.device("meta"):
        network = build()
        for layer in network.modules():
            layer.register_forward_hook(count)
        network(torch.empty(2, width))
    size.weights = sum(parameter.numel() for parameter in network.parameters())
    return size

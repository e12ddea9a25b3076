"""How large a network is, found without giving it any memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn


@dataclass
class NetworkSize:
    """A network's size holds the counts from which its memory and time are estimated."""

    n_inputs: int
    n_weights: int = 0
    n_activations: int = 0  # The outputs of all modules, for one sample.
    n_multiplications: int = 0  # For one sample.


def measure_network(build_network: Callable[[], nn.Module], n_inputs: int) -> NetworkSize:
    """Return the size of the network that `build_network()` gives, for rows of this width.

    It is built and run on PyTorch's "meta" device, where tensors have shapes but no values.
    """
    size = NetworkSize(n_inputs)

    def count_layer(layer: nn.Module, inputs: Any, output: Tensor) -> None:
        """Add one layer's work to the size. PyTorch calls this after the layer has run."""
        n_outputs = output[0].numel()  # Of the first sample.
        size.n_activations += n_outputs
        if isinstance(layer, nn.Linear | nn.Conv2d):
            weights_per_output = layer.weight[0].numel()
            size.n_multiplications += n_outputs * weights_per_output

    with torch.device("meta"):
        network = build_network()
        for layer in network.modules():
            layer.register_forward_hook(count_layer)
        network(torch.empty(2, n_inputs))  # Batch normalisation needs two samples.
    size.n_weights = sum(parameter.numel() for parameter in network.parameters())
    return size

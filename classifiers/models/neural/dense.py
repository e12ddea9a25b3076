"""The stack of fully connected layers in which every network ends."""

from itertools import pairwise

from torch import nn

from classifiers.models.neural.predrawn_dropout import PredrawnDropout


def dense_layers(
    n_inputs: int,
    hidden: tuple[int, ...],
    n_classes: int,
    activation: type[nn.Module],
    dropout: float = 0.0,
) -> nn.Sequential:
    """Return hidden layers with these numbers of units, and a linear layer of class scores."""
    widths = (n_inputs, *hidden)
    layers: list[nn.Module] = []
    for n_before, n_units in pairwise(widths):
        # Even a dropout of 0 keeps its place, since saved weights are named by their position.
        layers += [nn.Linear(n_before, n_units), activation(), PredrawnDropout(dropout)]
    return nn.Sequential(*layers, nn.Linear(widths[-1], n_classes))


def linear_layers(network: nn.Module) -> list[nn.Linear]:
    """Return a network's fully connected layers, from the input to the output."""
    return [layer for layer in network.modules() if isinstance(layer, nn.Linear)]

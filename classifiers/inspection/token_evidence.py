"""What each patch of an image adds to a class's log-odds, through the pretrained network.

It is a token's gradient times its difference from the image's mean token, which estimates the loss
if that patch were like the average one. It takes one pass forwards and part of one back, where
hiding each patch in turn would take hundreds.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from classifiers.core.pipeline import Pipeline
from classifiers.data.rows import Index, Rows
from classifiers.features.gpu import TorchNetwork
from classifiers.features.network import (
    EPSILON,
    GRID,
    N_FEATURES,
    WIDTH,
    Weights,
    load_weights,
    tokens_by_layer,
)
from classifiers.features.step import region_gains
from classifiers.inspection.log_odds import log_odds

# The tokens that enter these layers are weighed. Earlier ones cost more, and give noisier maps.
_LAYERS = range(9, 12)
_SPREAD = 1.0  # The standard deviation of a neighbourhood, in patches of the whole image.
_STEP = 0.02  # By which each feature is raised, to find the classifier's slope.


class _TracedNetwork(TorchNetwork):
    """This network keeps the tokens that enter some layers, to take gradients by them.

    Its values are the network's own, but its gradients treat the attention, the normalisations'
    scales and GELU's gates as constants (conservative propagation: Ali et al., 2022). The true
    gradient saturates on an obvious object, and then points at the background.
    """

    def __init__(self, weights: Weights) -> None:
        self._weights = {name: torch.from_numpy(values) for name, values in weights.items()}
        self.traced: list[Tensor] = []

    def normalise(self, tokens: Tensor, name: str) -> Tensor:
        """Return the layer normalisation of each token. A layer starts with one."""
        if name in [f"{layer}.norm1" for layer in _LAYERS]:
            self.traced.append(tokens.requires_grad_())
        weight, bias = self._weight_and_bias(name)
        centred = tokens - tokens.mean(dim=-1, keepdim=True)
        variance = centred.detach().square().mean(dim=-1, keepdim=True)
        return centred * torch.rsqrt(variance + EPSILON) * weight + bias

    def attend(self, tokens: Tensor) -> Tensor:
        """Return the attention, with a gradient through the values alone."""
        queries, keys, values = tokens.chunk(3, dim=-1)
        return super().attend(torch.cat([queries.detach(), keys.detach(), values], dim=-1))

    def gelu(self, tokens: Tensor) -> Tensor:
        """Return x Φ(x) for each value x, with no gradient through Φ."""
        if not tokens.requires_grad:  # The earlier layers take the faster way.
            return super().gelu(tokens)
        return tokens * torch.special.ndtr(tokens.detach())


_weights = cache(load_weights)


def evidence_map(pipeline: Pipeline, row: Rows, class_number: int) -> np.ndarray:
    """Return what each neighbourhood of one raw row's image adds to a class's log-odds.

    The result is (GRID, GRID), and counts the patches of the image and of all its regions.
    """
    assert pipeline.pretrained
    enhanced = pipeline.enhancer.transform(row)
    images = pipeline.pretrained.images(enhanced)
    views = images.patches()  # The whole image, and then each region.
    gains = np.ones((len(views), 1), np.float32)
    if enhanced.regions is not None:
        gains[1:, 0] = region_gains(enhanced.regions[0])

    network = _TracedNetwork(_weights())
    pixels = torch.from_numpy(np.stack([images.read(view) for view in views]))
    layers = tokens_by_layer(network, pixels)
    pooled = [*(tokens[:, 1:].mean(dim=1) for tokens in layers), layers[-1][:, 0]]
    features = (torch.from_numpy(gains) * torch.cat(pooled, dim=1)).flatten()
    planned = pipeline.pretrained.planned(enhanced)
    slopes = _slopes(pipeline, planned, features.detach().numpy(), class_number)
    gradients = torch.autograd.grad(features, network.traced, torch.from_numpy(slopes))

    by_layer = []
    for tokens, gradient in zip(network.traced, gradients, strict=True):
        patches = tokens.detach()[:, 1:]
        differences = patches - patches[0].mean(dim=0)
        by_layer.append((differences * gradient[:, 1:]).sum(dim=2).numpy())

    falls = np.zeros((GRID, GRID))
    for view, by_patch in zip(views, np.mean(by_layer, axis=0), strict=True):
        left, top, right, bottom = view.part
        falls += _nearness(top, bottom) @ by_patch.reshape(GRID, GRID) @ _nearness(left, right).T
    return falls


def _slopes(
    pipeline: Pipeline, planned: Rows, features: np.ndarray, class_number: int
) -> np.ndarray:
    """Return the slope of a class's log-odds along each feature, at one row of `features`.

    Finite differences suit every classifier, and any steps before it.
    """
    # Only the last layer's features are followed back. The others keep a slope of 0.
    columns = np.arange(len(features))
    of_last_layer = columns[columns % N_FEATURES >= N_FEATURES - 2 * WIDTH]
    raised = np.append(of_last_layer, -1)

    def take(index: Index) -> np.ndarray:
        """Return rows that each have one feature raised. The last of all has none."""
        return features + np.float32(_STEP) * (raised[index, np.newaxis] == columns)

    rows = Rows(len(raised), planned.layout, take)
    odds = log_odds(pipeline, rows, np.full(len(rows), class_number))
    slopes = np.zeros_like(features)
    slopes[of_last_layer] = (odds[:-1] - odds[-1]) / _STEP
    return slopes


def _nearness(start: float, end: float) -> np.ndarray:
    """Return how much of a view's patches lies in each cell's neighbourhood, along one axis.

    The view reaches from `start` to `end`, as shares of the image. The result is cells × patches.
    """
    cell_centres = np.arange(GRID) + 0.5
    patch_centres = start * GRID + (end - start) * cell_centres
    distances = np.subtract.outer(cell_centres, patch_centres)
    return np.exp(-0.5 * (distances / _SPREAD) ** 2)

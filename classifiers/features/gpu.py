"""Run the network on a GPU, under PyTorch, in float32."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from classifiers.data.rows import slices
from classifiers.execution.device import array, tensor
from classifiers.features.network import (
    EPSILON,
    GRID,
    N_HEADS,
    PATCH_SIDE,
    WIDTH,
    Weights,
    pooled,
    tokens_by_layer,
)

# Every batch is filled up to this size. CUDA chooses its kernels by size, and each rounds in its
# own way, so an image's features would otherwise depend on how many came with it.
_BATCH_SIZE = 32


class TorchNetwork:
    """This holds the weights on the device that is in use, and is the network's `Operations`."""

    def __init__(self, weights: Weights) -> None:
        self._weights = {name: tensor(values) for name, values in weights.items()}

    def features(self, images: np.ndarray) -> np.ndarray:
        """Return the features of uint8 images (n_images, SIDE, SIDE, 3), one row for each."""
        features = []
        for batch in slices(len(images), _BATCH_SIZE):
            n_images = len(images[batch])
            filled = np.resize(images[batch], (_BATCH_SIZE, *images.shape[1:]))
            tokens = torch.stack(tokens_by_layer(self, tensor(filled)), dim=1)
            features += [pooled(image_tokens) for image_tokens in array(tokens[:n_images])]
        return np.array(features)

    def embed(self, images: Tensor, name: str) -> Tensor:
        """Return a token for each patch, after one for no pixels."""
        strips = images.float().reshape(-1, GRID, PATCH_SIDE, GRID, PATCH_SIDE * 3)
        patches = strips.transpose(2, 3).reshape(len(images), GRID**2, -1)
        return self.linear(functional.pad(patches, (0, 0, 1, 0)), name)

    def linear(self, tokens: Tensor, name: str) -> Tensor:
        """Return tokens @ weight + bias."""
        weight, bias = self._weight_and_bias(name)
        return tokens @ weight + bias

    def normalise(self, tokens: Tensor, name: str) -> Tensor:
        """Return the layer normalisation of each token."""
        weight, bias = self._weight_and_bias(name)
        return functional.layer_norm(tokens, (WIDTH,), weight, bias, EPSILON)

    def attend(self, tokens: Tensor) -> Tensor:
        """Return the multi-head attention of tokens that hold a query, a key and a value."""
        by_head = tokens.reshape(*tokens.shape[:2], 3, N_HEADS, -1)
        queries, keys, values = by_head.permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(queries, keys, values)
        return attended.transpose(1, 2).flatten(start_dim=2)

    def gelu(self, tokens: Tensor) -> Tensor:
        """Return x Φ(x) for each value x."""
        return functional.gelu(tokens)

    def _weight_and_bias(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

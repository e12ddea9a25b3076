"""The pretrained network, DINOv2-small (Oquab et al., 2023): a vision transformer.

It cuts an image into 16×16 patches, and keeps a token of 384 numbers for each, after a class token
that stands for the whole. Its formula is written once, over `Operations`, which ONNX and PyTorch
each supply. No code comes with the weights.
"""

from typing import Any, Protocol

import numpy as np

from classifiers.features.weights import read_weights

SIDE = 224  # Of the square that every image is stretched to.
PATCH_SIDE = 14
GRID = SIDE // PATCH_SIDE
WIDTH = 384  # Of a token.
N_HEADS = 6
EPSILON = 1e-6  # Of the layer normalisation.
_N_LAYERS = 12
# Earlier layers know more of texture, and later ones of objects. See docs/benchmarks.md.
_LAYERS_READ = (5, 7, 9, 11)
N_FEATURES = (len(_LAYERS_READ) + 1) * WIDTH
_TRAINED_GRID = 37  # The weights hold a position for each patch of a grid with this side.
# The network takes each colour from 0 to 1, less ImageNet's mean, over its standard deviation.
_COLOUR_MEANS = np.array([0.485, 0.456, 0.406])
_COLOUR_SPREADS = np.array([0.229, 0.224, 0.225])
Weights = dict[str, np.ndarray]


class Operations(Protocol):
    """These are the operations that the network is made of, on one library's tensors.

    A tensor of tokens is (n_images, n_tokens, width). An operation with a `name` uses the weights
    "NAME.weight" and "NAME.bias".
    """

    def embed(self, images: Any, name: str) -> Any:
        """Return a token for each patch of images (n, SIDE, SIDE, 3), after one for no pixels."""

    def linear(self, tokens: Any, name: str) -> Any:
        """Return tokens @ weight + bias."""

    def normalise(self, tokens: Any, name: str) -> Any:
        """Return the layer normalisation of each token."""

    def attend(self, tokens: Any) -> Any:
        """Return the multi-head attention of tokens that hold a query, a key and a value."""

    def gelu(self, tokens: Any) -> Any:
        """Return x Φ(x) for each value x."""


def tokens_by_layer(operations: Operations, images: Any) -> list[Any]:
    """Return the normalised tokens after each of the layers that are read."""
    tokens = operations.embed(images, "patches")
    outputs = []
    for layer in range(_N_LAYERS):
        hidden = operations.normalise(tokens, f"{layer}.norm1")
        hidden = operations.attend(operations.linear(hidden, f"{layer}.attention"))
        tokens = tokens + operations.linear(hidden, f"{layer}.projection")

        hidden = operations.normalise(tokens, f"{layer}.norm2")
        hidden = operations.gelu(operations.linear(hidden, f"{layer}.expansion"))
        tokens = tokens + operations.linear(hidden, f"{layer}.contraction")
        if layer in _LAYERS_READ:
            outputs.append(operations.normalise(tokens, "norm"))
    return outputs


def pooled(tokens: np.ndarray) -> np.ndarray:
    """Return the features of one image's tokens, which are (n_layers_read, n_tokens, WIDTH).

    They are each layer's mean patch token, and then the last layer's class token.
    """
    return np.concatenate([*tokens[:, 1:].mean(axis=1), tokens[-1, 0]])


def load_weights() -> Weights:
    """Return the weights as `tokens_by_layer` names them, or raise InputError if there are none.

    Every fixed scaling is multiplied into them.
    """
    from safetensors.numpy import load

    stored = load(read_weights())
    weights = _embedding(stored)
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = stored[f"layernorm.{kind}"]
        for layer in range(_N_LAYERS):
            for name, values in _layer(stored, layer, kind).items():
                weights[f"{layer}.{name}.{kind}"] = values
    return {name: np.ascontiguousarray(values, np.float32) for name, values in weights.items()}


def _layer(stored: Weights, layer: int, kind: str) -> Weights:
    """Return one layer's weights or biases. A matrix is (n_inputs, n_outputs)."""
    prefix = f"encoder.layer.{layer}"

    def part(name: str) -> np.ndarray:
        return stored[f"{prefix}.{name}.{kind}"].T

    query_key_value = [part(f"attention.attention.{name}") for name in ("query", "key", "value")]
    return {
        "norm1": part("norm1"),
        "attention": np.concatenate(query_key_value, axis=-1),
        "projection": part("attention.output.dense") * stored[f"{prefix}.layer_scale1.lambda1"],
        "norm2": part("norm2"),
        "expansion": part("mlp.fc1"),
        "contraction": part("mlp.fc2") * stored[f"{prefix}.layer_scale2.lambda1"],
    }


def _embedding(stored: Weights) -> Weights:
    """Return the weight that takes a patch's pixels, from 0 to 255, and a bias for each token."""
    import cv2

    prefix = "embeddings.patch_embeddings.projection"
    kernel = stored[f"{prefix}.weight"].transpose(0, 2, 3, 1) / _COLOUR_SPREADS  # Colour is last.
    bias = stored[f"{prefix}.bias"] - (kernel * _COLOUR_MEANS).sum(axis=(1, 2, 3))

    [positions] = stored["embeddings.position_embeddings"]
    trained_grid = positions[1:].reshape(_TRAINED_GRID, _TRAINED_GRID, WIDTH)
    planes = [
        cv2.resize(plane, (GRID, GRID), interpolation=cv2.INTER_CUBIC)
        for plane in trained_grid.transpose(2, 0, 1)
    ]
    patch_biases = np.reshape(planes, (WIDTH, -1)).T + bias
    class_token = stored["embeddings.cls_token"][0] + positions[:1]
    return {
        "patches.weight": kernel.reshape(WIDTH, -1).T / 255,
        "patches.bias": np.concatenate([class_token, patch_biases]),
    }

"""The network's operations as ONNX: standard ones to export, and faster ones to run here."""

import numpy as np

from classifiers.features.network import EPSILON, GRID, N_HEADS, PATCH_SIDE, WIDTH, Weights
from classifiers.utils.onnx_graph import RUNTIME_DOMAIN, Value

_N_TOKENS = GRID**2 + 1
_HEAD_WIDTH = WIDTH // N_HEADS
_LARGEST_INT8 = 127
_TINY = 1e-30
# A few of this product's inputs dwarf the rest. In int8, it adds a third to the features' error.
_KEPT_IN_FLOAT = "0.expansion"


class StandardOperations:
    """These are the operations in float32, with only the operators of the ONNX standard."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def embed(self, images: Value, name: str) -> Value:
        """Return a token for each patch, after one for no pixels."""
        strips = images.cast("float32").reshape(GRID, PATCH_SIDE, GRID, PATCH_SIDE * 3)
        patches = strips.op("Transpose", perm=[0, 1, 3, 2, 4]).reshape(GRID**2, PATCH_SIDE**2 * 3)
        one_token_before = patches.constant([0, 1, 0, 0, 0, 0], "int64")
        return self._float_linear(patches.op("Pad", one_token_before), name)

    def linear(self, tokens: Value, name: str) -> Value:
        """Return tokens @ weight + bias."""
        return self._float_linear(tokens, name)

    def normalise(self, tokens: Value, name: str) -> Value:
        """Return the layer normalisation of each token."""
        return tokens.op("LayerNormalization", *self._weight_and_bias(name), epsilon=EPSILON)

    def attend(self, tokens: Value) -> Value:
        """Return the multi-head attention of tokens that hold a query, a key and a value."""
        queries, keys, values = (
            third.reshape(_N_TOKENS, N_HEADS, _HEAD_WIDTH) for third in _thirds(tokens)
        )
        queries = queries.op("Transpose", perm=[0, 2, 1, 3])
        keys = keys.op("Transpose", perm=[0, 2, 3, 1])
        values = values.op("Transpose", perm=[0, 2, 1, 3])
        attention = (queries @ keys * _HEAD_WIDTH**-0.5).op("Softmax", axis=-1)
        return (attention @ values).op("Transpose", perm=[0, 2, 1, 3]).reshape(_N_TOKENS, WIDTH)

    def gelu(self, tokens: Value) -> Value:
        """Return x Φ(x) for each value x."""
        return tokens * ((tokens / 2**0.5).op("Erf") + 1) * 0.5

    def _float_linear(self, tokens: Value, name: str) -> Value:
        weight, bias = self._weight_and_bias(name)
        return tokens @ weight + bias

    def _weight_and_bias(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]


class Int8Operations(StandardOperations):
    """These use ONNX Runtime's own operators, and multiply by the weights in 8-bit integers.

    The runtime rounds a whole tensor of tokens on one scale. So the graph must be given one image
    at a time, or an image's features would depend on its neighbours.
    """

    def linear(self, tokens: Value, name: str) -> Value:
        """Return tokens @ weight + bias. Each token and each column has a scale of its own."""
        if name == _KEPT_IN_FLOAT:
            return self._float_linear(tokens, name)
        weight, bias = self._weight_and_bias(name)
        integers, column_scales = in_int8(weight)
        # A few tokens are far larger than the rest, which a common scale would round coarsely.
        token_scales = tokens.op("Abs").reduce("Max", axis=2) + _TINY
        products = (tokens / token_scales).op(
            "DynamicQuantizeMatMul",
            tokens.constant(integers, "int8"),
            column_scales,
            domain=RUNTIME_DOMAIN,
        )
        return products * token_scales + bias

    def attend(self, tokens: Value) -> Value:
        """Return the multi-head attention of tokens that hold a query, a key and a value."""
        queries, keys, values = _thirds(tokens)
        return queries.op(
            "MultiHeadAttention", keys, values, num_heads=N_HEADS, domain=RUNTIME_DOMAIN
        )

    def gelu(self, tokens: Value) -> Value:
        """Return x Φ(x) by its usual approximation with tanh, which errs less than int8 does."""
        return tokens.op("FastGelu", domain=RUNTIME_DOMAIN)


def in_int8(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return whole numbers that are near a matrix once each column is scaled, and those scales.

    Without VNNI, a processor adds the products of each two neighbouring rows in 16 bits. So each
    such pair's sum is kept to 128 at most, which cannot overflow with inputs of up to 255.
    """
    largest = np.abs(weight).max(axis=0)
    largest_of_pairs = np.abs(weight[::2] + weight[1::2]).max(axis=0)
    scales = np.maximum(largest, largest_of_pairs).clip(min=_TINY) / _LARGEST_INT8
    return np.rint(weight / scales), scales


def _thirds(tokens: Value) -> list[Value]:
    """Return the queries, the keys and the values, which lie side by side in each token."""
    return [tokens.span(start, start + WIDTH, axis=2) for start in (0, WIDTH, 2 * WIDTH)]

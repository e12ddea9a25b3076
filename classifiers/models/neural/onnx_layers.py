"""The PyTorch layers that the toolbox's networks are made of, as ONNX."""

from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
from torch import nn

from classifiers.models.image_input import Sides, convolved_sides

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

NO_SIDES = (0, 0)  # Of rows, which are not maps.


def layer_to_onnx(layer: nn.Module, x: "Value", sides: Sides = NO_SIDES) -> tuple["Value", Sides]:
    """Return a trained layer's output as ONNX, and the sides of its maps, from those of its input.

    A layer that is none of PyTorch's has a method `to_onnx`, and gives rows.
    """
    state = {name: values.detach().numpy() for name, values in layer.state_dict().items()}
    match layer:
        case nn.Sequential():
            for inner_layer in layer:
                x, sides = layer_to_onnx(inner_layer, x, sides)
            return x, sides
        case nn.Linear():
            return x @ state["weight"].T + state["bias"], sides
        case nn.Conv2d():
            padding: Any = layer.padding
            maps = x.op("Conv", state["weight"], pads=[*padding, *padding], strides=layer.stride)
            height, width = convolved_sides(sides, layer.kernel_size, padding)
            return maps, (ceil(height / layer.stride[0]), ceil(width / layer.stride[1]))
        case nn.MaxPool2d() | nn.AvgPool2d():
            window: Any = layer.kernel_size
            kind = "MaxPool" if isinstance(layer, nn.MaxPool2d) else "AveragePool"
            maps = x.op(kind, kernel_shape=window, strides=window)
            return maps, (sides[0] // window[0], sides[1] // window[1])
        case nn.BatchNorm2d():
            constants = [state[name] for name in ("weight", "bias", "running_mean", "running_var")]
            return x.op("BatchNormalization", *constants, epsilon=layer.eps), sides
        case nn.AdaptiveAvgPool2d():
            new_sides: Any = layer.output_size
            down = _averaging_matrix(sides[0], new_sides[0])
            across = _averaging_matrix(sides[1], new_sides[1])
            return x.constant(down) @ x @ across.T, new_sides
        case nn.ReLU() | nn.Sigmoid() | nn.Tanh():
            return x.op(type(layer).__name__.capitalize()), sides
        case nn.Dropout():
            return x, sides
    toolbox_layer: Any = layer
    return toolbox_layer.to_onnx(x), NO_SIDES


def _averaging_matrix(length: int, n_windows: int) -> np.ndarray:
    """Return the weights, of shape (n_windows, length), of torch's adaptive average pooling."""
    windows = np.arange(n_windows)[:, None]
    starts = np.floor(windows * length / n_windows)
    stops = np.ceil((windows + 1) * length / n_windows)
    positions = np.arange(length)
    is_inside = (positions >= starts) & (positions < stops)
    return is_inside / is_inside.sum(1, keepdims=True)

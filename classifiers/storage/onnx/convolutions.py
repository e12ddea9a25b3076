"""The networks and the convolutional ELMs, as ONNX. Its convolutions are in float32."""

from math import prod
from typing import Any

import numpy as np
from torch import nn

from classifiers.models.elm.conv_elm import ConvELMClassifier
from classifiers.models.elm.conv_features import window_corners
from classifiers.models.elm.elm_lrf import ELMLRFClassifier
from classifiers.models.image_input import full_shape, windows
from classifiers.models.neural.base import BaseTorchClassifier
from classifiers.models.neural.cnn import Towers
from classifiers.storage.onnx.scores import scores, through
from classifiers.utils.onnx_graph import Value, joined

Sides = tuple[int, int]


@scores.register
def _neural(model: BaseTorchClassifier, x: Value) -> Value:
    return _module(model.trained_network(), model.scaler_.to_onnx(x).cast("float32"), (0, 0))[
        0
    ].cast("float64")


@scores.register
def _elm_lrf(model: ELMLRFClassifier, x: Value) -> Value:
    parts = []
    for (view, sides), filters in zip(
        _views(model.scaler_.to_onnx(x), model.shapes_), model.filters_, strict=True
    ):
        maps, sides = view.op("Conv", filters), _after(sides, filters.shape[2:])
        sums = _window_sums(
            maps * maps, len(filters), sides, model.corners(sides), 2 * model.pooling + 1
        )
        parts.append(sums.op("Sqrt"))
    return joined(parts) @ model.coef_ + model.intercept_


@scores.register
def _conv_elm(model: ConvELMClassifier, x: Value) -> Value:
    parts, size = [], model.pooling
    views = _views(model.scaler_.to_onnx(x), model.shapes_)
    for number, ((view, sides), filters) in enumerate(zip(views, model.filters_, strict=True)):
        if number == 0 and model.parameters_["deskew"] == "yes":
            view = _deskewed(view, *sides)
        maps, sides = (
            view.op("Conv", np.concatenate([filters, -filters])).op("Relu"),
            _after(sides, filters.shape[2:]),
        )
        corners = [window_corners(length, size, model.stride) for length in sides]
        sums = _window_sums(maps * maps, 2 * len(filters), sides, corners, size)
        parts.append((sums / size**2).op("Sqrt").op("Sqrt"))
    reduced = through(model.reduction_, joined(parts))
    reduced = reduced / (reduced * reduced).reduce("Sum").op("Sqrt").op("Max", 1e-12)
    return through(model.layer_, reduced) @ model.coef_ + model.intercept_


def _views(x: Value, shapes: list[tuple[int, ...]]) -> list[tuple[Value, Sides]]:
    """Each as (N, C, H, W), with its height and width."""
    ends = np.cumsum(list(map(prod, shapes)))
    parts = (
        x.cast("float32").columns(np.arange(end - prod(s), end))
        for s, end in zip(shapes, ends, strict=True)
    )
    return [
        (part.reshape(*full_shape(shape)).op("Transpose", perm=[0, 3, 1, 2]), full_shape(shape)[:2])
        for part, shape in zip(parts, shapes, strict=True)
    ]


def _after(sides: Sides, kernel: Any, pads: Any = (0, 0)) -> Sides:
    return sides[0] + 2 * pads[0] - kernel[0] + 1, sides[1] + 2 * pads[1] - kernel[1] + 1


def _window_sums(
    maps: Value, channels: int, sides: Sides, corners: list[list[int]], size: int
) -> Value:
    down, across = (
        windows(own, length, size).numpy() for own, length in zip(corners, sides, strict=True)
    )
    sums = (maps.like(down) @ maps @ across.T).op("Transpose", perm=[0, 2, 3, 1])
    return sums.reshape(len(down) * len(across) * channels).cast("float64")


def _deskewed(images: Value, height: int, width: int) -> Value:
    down, across = ((2 * np.arange(n) + 1) / n - 1 for n in (height, width))
    y, x = (axis.ravel() for axis in np.meshgrid(down, across, indexing="ij"))
    ink = images.reduce("Sum").op("Relu").reshape(height * width).cast("float64")
    total = ink.reduce("Sum").op("Max", 1e-12)
    mean_x, mean_y, xy, yy = ((ink @ values[:, None]) / total for values in (x, y, x * y, y * y))
    slant = ((xy - mean_x * mean_y) / (yy - mean_y * mean_y).op("Max", 1e-6)).clip(-2, 2)
    grid = [own.reshape(height, width, 1) for own in (slant * y + mean_x + x, mean_y + y)]
    return images.op("GridSample", joined(grid, 3).cast("float32"))


def _module(layer: nn.Module, x: Value, sides: Sides) -> tuple[Value, Sides]:
    own = {name: values.detach().numpy() for name, values in layer.state_dict().items()}
    match layer:
        case nn.Sequential():
            for inner in layer:
                x, sides = _module(inner, x, sides)
        case Towers():
            parts = (
                _module(tower, *view)[0]
                for tower, view in zip(layer.towers, _views(x, layer.shapes), strict=True)
            )
            x = joined([part.op("Transpose", perm=[0, 2, 3, 1]).op("Flatten") for part in parts])
        case nn.Linear():
            x = x @ own["weight"].T + own["bias"]
        case nn.Conv2d():
            x = x.op("Conv", own["weight"], pads=[*layer.padding] * 2, strides=layer.stride)
            sides = _after(sides, layer.kernel_size, layer.padding)
            sides = -(-sides[0] // layer.stride[0]), -(-sides[1] // layer.stride[1])
        case nn.MaxPool2d() | nn.AvgPool2d():
            size: Any = layer.kernel_size
            x = x.op(
                "MaxPool" if isinstance(layer, nn.MaxPool2d) else "AveragePool",
                kernel_shape=size,
                strides=size,
            )
            sides = sides[0] // size[0], sides[1] // size[1]
        case nn.BatchNorm2d():
            values = (own[name] for name in ("weight", "bias", "running_mean", "running_var"))
            x = x.op("BatchNormalization", *values, epsilon=layer.eps)
        case nn.AdaptiveAvgPool2d():
            wanted: Any = layer.output_size
            down, across = (
                _means(length, count) for length, count in zip(sides, wanted, strict=True)
            )
            x, sides = x.like(down) @ x @ across.T, wanted
        case nn.ReLU() | nn.Sigmoid() | nn.Tanh():
            x = x.op(type(layer).__name__.capitalize())
        case _:
            assert isinstance(layer, nn.Dropout), layer
    return x, sides


def _means(length: int, count: int) -> np.ndarray:
    """The windows of torch's adaptive pooling."""
    numbers, places = np.arange(count)[:, None], np.arange(length)
    inside = (places >= numbers * length // count) & (places < -(-(numbers + 1) * length // count))
    return inside / inside.sum(1, keepdims=True)

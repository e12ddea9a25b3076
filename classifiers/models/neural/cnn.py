"""The convolutional neural network (LeCun, Bottou, Bengio and Haffner, 1998)."""

from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Annotated, Any, ClassVar

import torch
from torch import Tensor, nn

from classifiers.data.rows import Rows
from classifiers.models.image_input import OnImages, as_images, filter_images, full_shape
from classifiers.models.learned import Learned
from classifiers.models.neural.base import BaseTorchClassifier, Layers, dense_layers
from classifiers.models.neural.training import pace
from classifiers.models.registry import Preset
from classifiers.utils.parameters import Param

_LARGEST_MAP = 8  # Larger last maps are averaged down, or the dense layer would dwarf the rest.


@dataclass(eq=False, repr=False)
class CNNClassifier(OnImages, BaseTorchClassifier):
    """Each layer convolves, pools, normalises and rectifies. Each region has layers of its own."""

    presets: ClassVar = {
        "default": Preset("Two convolution layers; the pace follows the data.", {}),
        "fast": Preset("Fewer maps.", {"maps": (16, 16)}),
    }
    to_shrink: ClassVar = "Use fewer maps, smaller dense layers or a smaller batch."

    hidden: Layers = (128,)
    _: KW_ONLY
    maps: Annotated[
        tuple[int, ...] | int,
        Param(
            "Maps",
            "The number of filters in each convolution layer, such as 16, 32.",
            bounds=(1, 4096),
            per_layer=True,
            search=((8, 48), (16, 96)),
        ),
    ] = (16, 48)
    kernel: Annotated[
        int, Param("Kernel", "The side of each filter, in pixels.", bounds=(1, 31), search=(3, 7))
    ] = 5
    pooling: Annotated[
        str,
        Param("Pooling", "What is kept of each 2×2 block after a convolution.", ("max", "mean")),
    ] = "max"
    strided_from: Annotated[
        int | None,
        Param(
            "Stride from",
            "In a map with so many pixels a side, filters take every second one, at a quarter of "
            "the cost.",
            words=("none",),
            bounds=(8, 100_000),
            advanced=True,
        ),
    ] = 56

    def learned(self, shown: Rows) -> Learned:
        return Learned(filter_images(next(iter(self.weights_.values()))), history=self.history_)

    def _is_spanned(self, count: int, width: int) -> bool:
        return False

    def _network(self, shapes: list[tuple[int, ...]], n_classes: int) -> nn.Module:
        given = self.checked_parameters()
        towers, widths = zip(*(self._tower(shape, given["maps"]) for shape in shapes), strict=True)
        head = dense_layers((sum(widths), *given["hidden"], n_classes), nn.ReLU)
        network = nn.Sequential(Towers(towers, shapes), head)
        return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _tower(self, shape: tuple[int, ...], maps: tuple[int, ...]) -> tuple[nn.Module, int]:
        """The layers for one view, and the number of values that they give."""
        *sides, channels = full_shape(shape)
        layers: list[nn.Module] = []
        least = self.strided_from or inf
        for count in maps:
            # A map that is small for the filter is padded, so that it does not vanish.
            pads = [self.kernel // 2 * (side < 2 * self.kernel) for side in sides]
            stride = 1 + (min(sides) >= least and self.kernel > 2)
            sides = [
                (s + 2 * p - self.kernel) // stride + 1 for s, p in zip(sides, pads, strict=True)
            ]
            window = (1 + (sides[0] > 3), 1 + (sides[1] > 3))
            sides = [side // size for side, size in zip(sides, window, strict=True)]
            layers += [
                nn.Conv2d(
                    channels, count, self.kernel, stride, padding=(pads[0], pads[1]), bias=False
                ),
                (nn.MaxPool2d if self.pooling == "max" else nn.AvgPool2d)(window),
                nn.BatchNorm2d(count),
                nn.ReLU(),
            ]
            channels = count
        if max(sides) > _LARGEST_MAP:
            sides = [min(side, _LARGEST_MAP) for side in sides]
            layers.append(nn.AdaptiveAvgPool2d((sides[0], sides[1])))
        return nn.Sequential(*layers), channels * sides[0] * sides[1]

    def _automatic(self, count: int) -> dict[str, Any]:
        return pace(count, epochs=4, batch=128, rate=6e-3, parts=50, steps=1000)


class Towers(nn.Module):
    def __init__(self, towers: tuple[nn.Module, ...], shapes: list[tuple[int, ...]]) -> None:
        super().__init__()
        self.towers, self.shapes = nn.ModuleList(towers), shapes

    def forward(self, x: Tensor) -> Tensor:
        pairs = zip(self.towers, as_images(x, self.shapes), strict=True)
        return torch.cat([tower(view).permute(0, 2, 3, 1).flatten(1) for tower, view in pairs], 1)

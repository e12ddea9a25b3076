"""The convolutional neural network (LeCun, Bottou, Bengio and Haffner, 1998)."""

from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import torch
from torch import Tensor, nn

from classifiers.data.rows import Rows
from classifiers.models.image_input import (
    BaseImageClassifier,
    as_images,
    as_images_to_onnx,
    filter_images,
    full_shape,
)
from classifiers.models.learned import Learned
from classifiers.models.neural.base import BaseTorchClassifier, Layers, dense_layers
from classifiers.models.neural.onnx_layers import layer_to_onnx
from classifiers.models.neural.training import pace
from classifiers.models.registry import Preset
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_LARGEST_MAP = 8  # Larger last maps are averaged down, or the dense layer would dwarf the rest.


@document_parameters
@dataclass(eq=False, repr=False)
class CNNClassifier(BaseImageClassifier, BaseTorchClassifier):
    """The convolutional neural network learns its filters by back-propagation.

    Each layer convolves, pools, normalises and rectifies. Each region has layers of its own.

    Parameters
    ----------
    image_shape : tuple of int, optional
        The shape of each image, (H, W) or (H, W, C). Without it, a row is an image one pixel high.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    weights_ : dict of ndarray
        The trained weights, by PyTorch's names.
    history_ : tuple of Epoch
        The loss and accuracy after each epoch, on the training and the validation samples.

    References
    ----------
    LeCun, Bottou, Bengio and Haffner (1998), "Gradient-based learning applied to document
    recognition".

    Examples
    --------
    >>> from classifiers import CNNClassifier, load
    >>> digits = load("example:digits")
    >>> model = CNNClassifier(maps=(8, 16), epochs=5, image_shape=(8, 8))
    >>> model = model.fit(digits.X[:500], digits.y[:500])
    >>> model.score(digits.X[500:], digits.y[500:]) > 0.7
    True
    """

    presets: ClassVar = {
        "default": Preset("Two convolution layers. The epochs are chosen from the data.", {}),
        "fast": Preset("Fewer filters.", {"maps": (16, 16)}),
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
        Param(
            "Pooling",
            "Whether the largest or the mean of each 2×2 block is kept after a convolution.",
            ("max", "mean"),
        ),
    ] = "max"
    strided_from: Annotated[
        int | None,
        Param(
            "Stride from",
            "In images or maps with at least this many pixels a side, the filters move two pixels "
            "at a time, which takes a quarter of the work.",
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

    def to_onnx(self, x: "Value") -> "Value":
        """Return `forward` as ONNX."""
        views = as_images_to_onnx(x, self.shapes)
        outputs = []
        for tower, (images, sides) in zip(self.towers, views, strict=True):
            maps, _ = layer_to_onnx(tower, images, sides)
            outputs.append(maps.op("Transpose", perm=[0, 2, 3, 1]).op("Flatten"))
        return outputs[0].concat(*outputs[1:])

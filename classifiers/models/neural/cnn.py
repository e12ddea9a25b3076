"""The convolutional neural network (LeCun, Bottou, Bengio and Haffner, 1998)."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import torch
from torch import Tensor, nn

from classifiers.data.rows import Rows
from classifiers.models.image_input import (
    BaseImageClassifier,
    Sides,
    as_images,
    as_images_to_onnx,
    filter_images,
    full_shape,
)
from classifiers.models.learned import Learned
from classifiers.models.neural.base import BaseTorchClassifier, Layers
from classifiers.models.neural.dense import dense_layers
from classifiers.models.neural.onnx_layers import layer_to_onnx
from classifiers.models.neural.schedule import automatic_schedule
from classifiers.models.presets import Preset
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_LARGEST_MAP = 8  # Larger last maps are averaged down, or the dense layer would dwarf the rest.
_SHORTEST_POOLED = 4  # A shorter side of a map is not halved.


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
            words=("max", "mean"),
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
        """Return the first layer's filters, and each epoch's scores."""
        first_filters = next(iter(self.weights_.values()))
        return Learned(filter_images(first_filters), history=self.history_)

    def _trains_in_sample_span(self, n_samples: int, n_features: int) -> bool:
        """Return False, since a convolution needs the pixels in their places."""
        return False

    def _automatic_schedule(self, n_samples: int) -> dict[str, Any]:
        return automatic_schedule(
            n_samples, epochs=4, batch=128, rate=6e-3, fewest_batches=50, fewest_steps=1000
        )

    def _build_network(self, shapes: list[tuple[int, ...]], n_classes: int) -> nn.Module:
        """Return a tower of convolutions for each view, and dense layers on all their outputs."""
        parameters = self.checked_parameters()
        towers = []
        n_features = 0
        for shape in shapes:
            tower, n_outputs = self._build_tower(shape, parameters["maps"])
            towers.append(tower)
            n_features += n_outputs
        head = dense_layers(n_features, parameters["hidden"], n_classes, nn.ReLU)
        network = nn.Sequential(Towers(towers, shapes), head)
        return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _build_tower(self, shape: tuple[int, ...], maps: tuple[int, ...]) -> tuple[nn.Module, int]:
        """Return the layers for one view, and the number of features that they give.

        A view is the image or one of its regions. Each has such a stack of layers, its tower.
        """
        height, width, n_channels = full_shape(shape)
        pooling_layer = nn.MaxPool2d if self.pooling == "max" else nn.AvgPool2d
        layers: list[nn.Module] = []
        for n_maps in maps:
            convolution, (height, width) = self._build_convolution(
                n_channels, n_maps, height, width
            )
            window_height = 2 if height >= _SHORTEST_POOLED else 1
            window_width = 2 if width >= _SHORTEST_POOLED else 1
            pooling = pooling_layer((window_height, window_width))
            layers += [convolution, pooling, nn.BatchNorm2d(n_maps), nn.ReLU()]
            height //= window_height
            width //= window_width
            n_channels = n_maps
        if max(height, width) > _LARGEST_MAP:
            height = min(height, _LARGEST_MAP)
            width = min(width, _LARGEST_MAP)
            layers.append(nn.AdaptiveAvgPool2d((height, width)))
        return nn.Sequential(*layers), n_channels * height * width

    def _build_convolution(
        self, n_channels: int, n_maps: int, height: int, width: int
    ) -> tuple[nn.Conv2d, Sides]:
        """Return a convolution for maps of this size, and the height and width of its output."""
        is_large = self.strided_from is not None and min(height, width) >= self.strided_from
        stride = 2 if is_large and self.kernel > 2 else 1  # Smaller filters would not overlap.

        def padding_for(side: int) -> int:
            # A map that is small for the filter is padded, so that it does not vanish.
            return self.kernel // 2 if side < 2 * self.kernel else 0

        def convolved(side: int) -> int:
            return (side + 2 * padding_for(side) - self.kernel) // stride + 1

        padding = (padding_for(height), padding_for(width))
        # The batch normalisation that follows would cancel a bias.
        convolution = nn.Conv2d(n_channels, n_maps, self.kernel, stride, padding, bias=False)
        return convolution, (convolved(height), convolved(width))


class Towers(nn.Module):
    """This layer passes each view in a row through its own tower, and joins their outputs."""

    def __init__(self, towers: list[nn.Module], shapes: list[tuple[int, ...]]) -> None:
        super().__init__()
        self.towers = nn.ModuleList(towers)
        self.shapes = shapes

    def forward(self, x: Tensor) -> Tensor:
        """Return the last maps of all the towers, flattened into one row for each row of `x`."""
        outputs = []
        for tower, images in zip(self.towers, as_images(x, self.shapes), strict=True):
            maps = tower(images)  # (n_samples, n_maps, height, width)
            # The channels lie last in memory, so flattening in that order copies nothing.
            outputs.append(maps.permute(0, 2, 3, 1).flatten(1))
        return torch.cat(outputs, dim=1)

    def to_onnx(self, x: "Value") -> "Value":
        """Return `forward` as ONNX."""
        views = as_images_to_onnx(x, self.shapes)
        outputs = []
        for tower, (images, sides) in zip(self.towers, views, strict=True):
            maps, _ = layer_to_onnx(tower, images, sides)
            outputs.append(maps.op("Transpose", perm=[0, 2, 3, 1]).op("Flatten"))
        return outputs[0].concat(*outputs[1:])

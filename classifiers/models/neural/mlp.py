"""The multi-layer perceptron (Rumelhart, Hinton and Williams, 1986)."""

from dataclasses import KW_ONLY, dataclass
from math import prod
from typing import Annotated, Any, ClassVar

from torch import nn

from classifiers.models.neural.base import BaseTorchClassifier, Layers
from classifiers.models.neural.dense import dense_layers
from classifiers.models.neural.schedule import automatic_schedule
from classifiers.models.presets import Preset
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

_ACTIVATIONS: dict[str, type[nn.Module]] = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh}


@document_parameters
@dataclass(eq=False, repr=False)
class MLPClassifier(BaseTorchClassifier):
    """The multi-layer perceptron is a network of dense layers, trained by back-propagation.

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
    Rumelhart, Hinton and Williams (1986), "Learning representations by back-propagating errors".

    Examples
    --------
    >>> from classifiers import MLPClassifier, load
    >>> wine = load("example:wine")
    >>> model = MLPClassifier(hidden=32, epochs=20)
    >>> model = model.fit(wine.X[::2], wine.y[::2])
    >>> model.score(wine.X[1::2], wine.y[1::2]) > 0.85
    True
    """

    presets: ClassVar = {
        "default": Preset("Two layers. The scaling and the epochs are chosen from the data.", {}),
        "fast": Preset("One small layer.", {"hidden": (128,)}),
    }

    hidden: Layers = (512, 256)
    _: KW_ONLY
    activation: Annotated[
        str,
        Param(
            "Activation",
            "The function that each hidden unit applies to the weighted sum of its inputs.",
            words=tuple(_ACTIVATIONS),
            search=("relu", "tanh"),
        ),
    ] = "relu"

    def _build_network(self, shapes: list[tuple[int, ...]], n_classes: int) -> nn.Module:
        """Return untrained dense layers, which take the features of all the views."""
        n_features = sum(prod(shape) for shape in shapes)
        hidden = self.checked_parameters()["hidden"]
        return dense_layers(n_features, hidden, n_classes, _ACTIVATIONS[self.activation])

    def _automatic_schedule(self, n_samples: int) -> dict[str, Any]:
        return automatic_schedule(n_samples, epochs=8, batch=256, rate=3e-3)

"""The extreme learning machine (Huang, Zhu and Siew, 2006)."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.models.base import MOST_UNITS
from classifiers.models.elm.base import BaseELM, automatic_units
from classifiers.models.layers import ACTIVATIONS, random_layer
from classifiers.models.registry import Preset
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param


@document_parameters
@dataclass(eq=False, repr=False)
class ELMClassifier(BaseELM):
    """The extreme learning machine has one random layer, and solves for its output weights.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    layers_ : list of Layer
        The hidden layers, each with its `weights`, `bias` and `activation`.
    coef_ : ndarray of shape (n_units, n_classes)
        The output weights.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each class's score.

    References
    ----------
    Huang, Zhu and Siew (2006), "Extreme learning machine: theory and applications".

    Examples
    --------
    >>> from classifiers import ELMClassifier, load
    >>> wine = load("example:wine")
    >>> model = ELMClassifier(hidden=200)
    >>> model = model.fit(wine.X[::2], wine.y[::2])
    >>> model.score(wine.X[1::2], wine.y[1::2]) > 0.9
    True
    """

    presets: ClassVar = {
        "default": Preset("The size, scaling and ridge are chosen from the data.", {}),
        "fast": Preset("A small layer, for a first look.", {"hidden": 1000}),
        "paper": Preset("15,000 sigmoid units, as many as in the paper.", {"hidden": 15000}),
        "textbook": Preset(
            "The published equation as it stands, with its C.",
            {"hidden": 1000, "C": 1.0, "precision": "float64"},
        ),
    }

    hidden: Annotated[
        int | str,
        Param(
            "Hidden units",
            "The number of random units. More are usually more accurate; time and memory grow "
            "with their square. 'auto' takes 1,500 to 5,000, by the number of samples.",
            words=("auto",),
            bounds=(1, MOST_UNITS),
            search=(100, 6000),
        ),
    ] = "auto"
    _: KW_ONLY
    activation: Annotated[
        str,
        Param(
            "Activation",
            "The function that each hidden unit applies to the weighted sum of its inputs.",
            words=tuple(ACTIVATIONS),
            search=("sigmoid", "relu", "squared-relu", "radial"),
        ),
    ] = "sigmoid"
    gain: Annotated[
        float,
        Param(
            "Gain",
            "How large the random weights are. Larger lets the boundaries bend more sharply.",
            bounds=(1e-6, 1e6),
            advanced=True,
            search=(0.2, 5.0),
        ),
    ] = 1.0

    def _widths(self, hidden: Any, count: int) -> tuple[int, ...]:
        return (automatic_units(count) if hidden == "auto" else hidden,)

    def _build(self, scaled: Rows, widths: tuple[int, ...], rng: np.random.Generator) -> None:
        self.parameters_["hidden"] = widths[0]
        sample = scaled.sample(2000, rng).take(slice(None))
        self.layers_ = [random_layer(sample, widths[0], self.activation, self.gain, rng)]

"""The extreme learning machine (Huang, Zhu and Siew, 2006)."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.models.base import MOST_UNITS
from classifiers.models.elm.base import BaseELM, automatic_units
from classifiers.models.layers import ACTIVATIONS, random_layer
from classifiers.models.presets import Preset
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

# Unlike pixels, pretrained features hardly repeat each other, so a layer narrower than they are
# loses some of what they hold.
_FEWEST_UNITS_ON_PRETRAINED = 4000
_SPREAD_ROWS = 2000  # Enough to measure the inputs' mean and spread on.


@document_parameters
@dataclass(eq=False, repr=False)
class ELMClassifier(BaseELM):
    """The extreme learning machine has one random layer, and solves for its output weights.

    The hidden layer is H = activation(XWᵀ + b), with W and b drawn at random and never trained.
    Ridge regression from H to the classes then gives the output weights.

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
            "with their square. 'auto' takes 1,500 to 5,000, by the number of samples, and at "
            "least 4,000 on pretrained features.",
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

    def _hidden_widths(self, hidden: Any, rows: Rows) -> tuple[int, ...]:
        """Return the number of units in the one hidden layer, as a tuple."""
        if hidden != "auto":
            return (hidden,)
        fewest = _FEWEST_UNITS_ON_PRETRAINED if rows.layout[0].is_pretrained else 1
        return (max(automatic_units(len(rows)), fewest),)

    def _build_layers(
        self, scaled: Rows, hidden_widths: tuple[int, ...], rng: np.random.Generator
    ) -> None:
        """Draw the one random layer, with its weights sized to a sample of the training set."""
        (n_units,) = hidden_widths
        self.parameters_["hidden"] = n_units
        X_sample = scaled.sample(_SPREAD_ROWS, rng).take(slice(None))
        self.layers_.append(random_layer(X_sample, n_units, self.activation, self.gain, rng))

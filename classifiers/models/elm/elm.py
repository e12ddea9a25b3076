"""The extreme learning machine (Huang, Zhu and Siew, 2006)."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.models.base import MOST_UNITS
from classifiers.models.elm.base import BaseELM, automatic_units
from classifiers.models.layers import ACTIVATIONS, random_layer
from classifiers.models.registry import Preset
from classifiers.utils.parameters import Param


@dataclass(eq=False, repr=False)
class ELMClassifier(BaseELM):
    """One layer of random units, and output weights solved in closed form."""

    presets: ClassVar = {
        "default": Preset("Size, scaling and ridge follow the data.", {}),
        "fast": Preset("A small layer, for a first look.", {"hidden": 1000}),
        "paper": Preset("15,000 sigmoid units, as wide as the paper's.", {"hidden": 15000}),
        "textbook": Preset(
            "The published equation in float64, with a literal C.",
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
            "The function g in H = g(XW + b).",
            words=tuple(ACTIVATIONS),
            search=("sigmoid", "relu", "squared-relu", "radial"),
        ),
    ] = "sigmoid"
    gain: Annotated[
        float,
        Param(
            "Gain",
            "The spread of a unit's input, XW. Larger makes the units less linear.",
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

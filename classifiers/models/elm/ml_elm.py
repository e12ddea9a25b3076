"""The multi-layer extreme learning machine (Kasun, Zhou, Huang and Vong, 2013)."""

from dataclasses import KW_ONLY, dataclass, replace
from itertools import pairwise
from typing import Annotated, Any, ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted

from classifiers.data.rows import Rows
from classifiers.data.validation import as_rows
from classifiers.execution import costs
from classifiers.models.base import MOST_UNITS
from classifiers.models.elm.autoencoder import (
    ENCODERS,
    SAMPLE_ROWS,
    Recipe,
    fit_autoencoder,
    is_narrowed,
)
from classifiers.models.elm.base import BaseELM
from classifiers.models.registry import Preset
from classifiers.models.scaled import fit_scaler
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

_CONSTANTS = {"encoder_C": "C", "input_gain": "input_gain", "output_gain": "output_gain"}


def _constant(label: str, help: str) -> Param:
    help += " Give one for each layer; the last also serves any layers after it."
    return Param(label, help, ("auto",), (1e-30, 1e30), per_layer=True, advanced=True)


Hidden = Annotated[
    tuple[int, ...] | int | str,
    Param(
        "Hidden layers",
        "The number of units in each layer, such as 700, 5000. Time and memory grow with the "
        "square of the last. 'auto' takes 400, 1500 for few samples and up to 700, 5000 for many.",
        words=("auto",),
        bounds=(1, MOST_UNITS),
        per_layer=True,
        search=((50, 1000), (300, 6000)),
    ),
]
Encoder = Annotated[
    str,
    Param(
        "Auto-encoder",
        "How each layer learns to reconstruct its input. 'plain' is the published equation, with "
        "no shortcut. 'sparse' adds the penalty of the authors' program. 'centred' removes the "
        "means and adds random biases, which suits any data.",
        words=ENCODERS,
        advanced=True,
        search=("centred", "sparse"),
    ),
]
LayerConstant = tuple[float, ...] | float | str
EncoderC = Annotated[
    LayerConstant,
    _constant(
        "Layer C",
        "How closely an auto-encoder fits its input. Smaller keeps only the strongest patterns.",
    ),
]
InputGain = Annotated[
    LayerConstant,
    _constant(
        "Input gain", "How large an auto-encoder's random weights are: the a in H = σ(a(XWᵀ + b))."
    ),
]
OutputGain = Annotated[
    LayerConstant,
    _constant("Output gain", "How much a layer's learned weights are enlarged: the g in σ(g·Xβᵀ)."),
]


@document_parameters
@dataclass(eq=False, repr=False)
class MLELMClassifier(BaseELM):
    """The multi-layer ELM learns each layer as an auto-encoder, without back-propagation.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    layers_ : list of Layer
        The hidden layers, each with its `weights`, `bias` and `activation`.
    encoder_ : AutoEncoder
        The first layer's auto-encoder, which `reconstruct` uses.
    coef_ : ndarray of shape (n_units, n_classes)
        The output weights.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each class's score.

    References
    ----------
    Kasun, Zhou, Huang and Vong (2013), "Representational learning with ELMs for big data".

    Examples
    --------
    >>> from classifiers import MLELMClassifier, load
    >>> digits = load("example:digits")
    >>> model = MLELMClassifier(hidden=(50, 300))
    >>> model = model.fit(digits.X[:500], digits.y[:500])
    >>> model.score(digits.X[500:], digits.y[500:]) > 0.85
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("encoder_",)
    presets: ClassVar = {
        "default": Preset("The sizes, scaling and constants are chosen from the data.", {}),
        "fast": Preset("Small layers, for a first look.", {"hidden": (300, 1000)}),
        "paper": Preset(
            "The authors' sizes and constants, which were made for MNIST.",
            {
                "hidden": (700, 15000),
                "scaling": "picture",
                "ridge": 1e-9,
                "encoder": "sparse",
                "encoder_C": (0.1, 1e3),
                "input_gain": (0.8, 4.0),
                "output_gain": (0.7, 6.0),
            },
        ),
        "textbook": Preset(
            "The published equations as they stand, with their C.",
            {
                "hidden": (300, 1000),
                "C": 1e4,
                "encoder": "plain",
                "encoder_C": (0.1, 1e3),
                "input_gain": (1.0,),
                "output_gain": (1.0,),
                "precision": "float64",
            },
        ),
    }

    strong_directions: ClassVar = 450

    hidden: Hidden = "auto"
    _: KW_ONLY
    encoder: Encoder = "centred"
    encoder_C: EncoderC = "auto"
    input_gain: InputGain = "auto"
    output_gain: OutputGain = "auto"

    def reconstruct(self, X: Any) -> np.ndarray:
        """Return the samples as the first layer's auto-encoder gives them back (Hβ).

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        X_back : ndarray of shape (n_samples, n_features)
            The reconstructed samples, in the units of `X`.
        """
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        raw = self._inputs(rows).take(slice(None))
        scaled = self.encoder_.reconstruct(self.scaler_.transform(raw, self.dtype_))
        return self.scaler_.inverse(scaled, raw)[:, : rows.width]

    def reconstruct_from(self, training: Rows, raw: np.ndarray) -> np.ndarray:
        """As `reconstruct`, by a first layer learned on `training` instead, all else equal.

        The settings, the seed, and the width and scaling that were chosen are this model's.
        """
        _, scaler_rng, layer_rng, _ = np.random.default_rng(self.random_state).spawn(4)
        scaler = fit_scaler(self.scaler_.kind, training, scaler_rng)
        scaled = training.map(lambda block: scaler.transform(block, self.dtype_))
        recipe = self._recipes(self.parameters_["hidden"])[0]
        encoder, _ = fit_autoencoder(scaled, [], recipe, layer_rng)
        return scaler.inverse(encoder.reconstruct(scaler.transform(raw, self.dtype_)), raw)

    def _recipes(self, widths: tuple[int, ...]) -> list[Recipe]:
        given = self.checked_parameters()
        recipes = [
            Recipe(units, self.encoder, depth == 0, depth == len(widths) - 1)
            for depth, units in enumerate(widths)
        ]
        for name, field in _CONSTANTS.items():
            if (values := given[name]) != "auto":
                values += values[-1:] * len(widths)
                recipes = [replace(r, **{field: v}) for r, v in zip(recipes, values, strict=False)]
        return recipes

    def _build(self, scaled: Rows, widths: tuple[int, ...], rng: np.random.Generator) -> None:
        used: dict[str, list[float]] = {name: [] for name in _CONSTANTS}
        for depth, recipe in enumerate(self._recipes(widths), 1):
            with progress.stage(f"Learning layer {depth} of {len(widths)}", 1 / len(widths)):
                encoder, layer = fit_autoencoder(scaled, self.layers_, recipe, rng)
            if recipe.first:
                self.encoder_ = encoder
            self.layers_.append(layer)
            for name, field in _CONSTANTS.items():
                used[name].append(getattr(encoder, field))
        self.parameters_ |= {"hidden": widths} | {name: tuple(v) for name, v in used.items()}

    def _building_work(self, count: int, sizes: tuple[int, ...]) -> float:
        rows = count if self.encoder == "plain" else min(count, SAMPLE_ROWS)

        def layer(inputs: int, units: int) -> float:
            solved = inputs if is_narrowed(inputs, units, self.encoder) else units
            return inputs * units * (6 * rows + 16 * min(inputs, units)) + rows * solved**2

        return sum(layer(inputs, units) for inputs, units in pairwise(sizes))

    def _building_memory(self, count: int, sizes: tuple[int, ...], precision: str) -> int:
        def layer(inputs: int, units: int) -> int:
            solved = inputs if is_narrowed(inputs, units, self.encoder) else units
            return costs.autoencoder_memory(count, inputs, units, solved, precision)

        return max(layer(inputs, units) for inputs, units in pairwise(sizes))

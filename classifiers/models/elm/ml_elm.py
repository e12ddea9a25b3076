"""The multi-layer extreme learning machine (Kasun, Zhou, Huang and Vong, 2013)."""

from dataclasses import KW_ONLY, dataclass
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
    LAYER_ROWS,
    LayerRecipe,
    fit_autoencoder,
    solves_in_weight_span,
)
from classifiers.models.elm.base import BaseELM
from classifiers.models.presets import Preset
from classifiers.models.scaled import fit_scaler
from classifiers.utils import progress
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param


def _per_layer_param(label: str, help: str) -> Param:
    """Return the declaration of a positive constant that each layer has, or 'auto'."""
    help += " Give one for each layer; the last also serves any layers after it."
    return Param(label, help, words=("auto",), bounds=(1e-30, 1e30), per_layer=True, advanced=True)


def _constant_for_layer(constants: Any, index: int) -> float | None:
    """Return one layer's entry of a per-layer parameter, or None if the parameter is 'auto'.

    The last entry also serves any layers after it.
    """
    if constants == "auto":
        return None
    return constants[min(index, len(constants) - 1)]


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
    _per_layer_param(
        "Layer C",
        "How closely an auto-encoder fits its input. Smaller keeps only the strongest patterns.",
    ),
]
InputGain = Annotated[
    LayerConstant,
    _per_layer_param(
        "Input gain", "How large an auto-encoder's random weights are: the a in H = σ(a(XWᵀ + b))."
    ),
]
OutputGain = Annotated[
    LayerConstant,
    _per_layer_param(
        "Output gain", "How much a layer's learned weights are enlarged: the g in σ(g·Xβᵀ)."
    ),
]


@document_parameters
@dataclass(eq=False, repr=False)
class MLELMClassifier(BaseELM):
    """The multi-layer ELM learns each layer as an auto-encoder, without back-propagation.

    Each auto-encoder projects its input X to random features H, and solves Hβ ≈ X. The layer is
    then σ(g·Xβᵀ), where σ is the logistic function and g is the output gain. Ridge regression
    from the last layer to the classes gives the output weights.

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

    n_strong_directions: ClassVar = 450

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

        Examples
        --------
        >>> from classifiers import MLELMClassifier, load
        >>> digits = load("example:digits")
        >>> model = MLELMClassifier(hidden=(50, 300)).fit(digits.X[:500], digits.y[:500])
        >>> model.reconstruct(digits.X[500:503]).shape
        (3, 64)
        """
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        raw = self._inputs(rows).take(slice(None))
        scaled_back = self.encoder_.reconstruct(self.scaler_.transform(raw, self.dtype_))
        raw_back = self.scaler_.inverse(scaled_back, raw)
        return raw_back[:, : rows.width]  # Without any regions that `_inputs` appended.

    def reconstruct_from(self, training: Rows, raw: np.ndarray) -> np.ndarray:
        """Return the rows `raw` as reconstructed by a first layer learned on `training` instead.

        The settings, the seed, and the width and scaling that were chosen are this model's. So,
        given the training set without its regions, it shows what the regions change. Both `raw`
        and the result are (n_samples, training.width), and unscaled.
        """
        # A fit spawns these streams, in this order: see `_fit_scaler` and `_build_features`.
        rng = np.random.default_rng(self.random_state)
        _pilot_rng, scaler_rng, layer_rng, _ridge_rng = rng.spawn(4)
        scaler = fit_scaler(self.scaler_.kind, training, scaler_rng)
        scaled = training.map(lambda block: scaler.transform(block, self.dtype_))
        first_recipe = self._recipes(self.parameters_["hidden"])[0]
        encoder, _ = fit_autoencoder(scaled, [], first_recipe, layer_rng)
        scaled_back = encoder.reconstruct(scaler.transform(raw, self.dtype_))
        return scaler.inverse(scaled_back, raw)

    def _recipes(self, hidden_widths: tuple[int, ...]) -> list[LayerRecipe]:
        """Return the settings of each hidden layer, taken from the parameters."""
        parameters = self.checked_parameters()
        return [
            LayerRecipe(
                n_units=n_units,
                encoder=self.encoder,
                is_first=index == 0,
                is_last=index == len(hidden_widths) - 1,
                C=_constant_for_layer(parameters["encoder_C"], index),
                input_gain=_constant_for_layer(parameters["input_gain"], index),
                output_gain=_constant_for_layer(parameters["output_gain"], index),
            )
            for index, n_units in enumerate(hidden_widths)
        ]

    def _build_layers(
        self, scaled: Rows, hidden_widths: tuple[int, ...], rng: np.random.Generator
    ) -> None:
        """Learn each layer from the output of those before it, and record the constants used."""
        n_layers = len(hidden_widths)
        used_C = []
        input_gains = []
        output_gains = []
        for number, recipe in enumerate(self._recipes(hidden_widths), start=1):
            with progress.stage(f"Learning layer {number} of {n_layers}", share=1 / n_layers):
                encoder, layer = fit_autoencoder(scaled, self.layers_, recipe, rng)
            if recipe.is_first:
                self.encoder_ = encoder
            self.layers_.append(layer)
            used_C.append(encoder.C)
            input_gains.append(encoder.input_gain)
            output_gains.append(encoder.output_gain)
        self.parameters_ |= {
            "hidden": hidden_widths,
            "encoder_C": tuple(used_C),
            "input_gain": tuple(input_gains),
            "output_gain": tuple(output_gains),
        }

    def _n_equations(self, n_inputs: int, n_units: int) -> int:
        """Return about how many equations the auto-encoder of a layer of this size solves."""
        return n_inputs if solves_in_weight_span(n_inputs, n_units, self.encoder) else n_units

    def _building_work(self, n_samples: int, widths: tuple[int, ...]) -> float:
        """Return about how many multiplications the auto-encoders of all layers take."""
        n_rows = n_samples if self.encoder == "plain" else min(n_samples, LAYER_ROWS)
        work = 0
        for n_inputs, n_units in pairwise(widths):
            n_weights = n_inputs * n_units
            projecting_rows = 6 * n_rows * n_weights
            factoring = 16 * n_weights * min(n_inputs, n_units)
            summing_gram = n_rows * self._n_equations(n_inputs, n_units) ** 2
            work += projecting_rows + factoring + summing_gram
        return work

    def _building_memory(self, n_samples: int, widths: tuple[int, ...], precision: str) -> int:
        """Return about how many bytes the largest auto-encoder takes. They run one at a time."""
        bytes_by_layer = []
        for n_inputs, n_units in pairwise(widths):
            n_equations = self._n_equations(n_inputs, n_units)
            n_bytes = costs.autoencoder_memory(n_samples, n_inputs, n_units, n_equations, precision)
            bytes_by_layer.append(n_bytes)
        return max(bytes_by_layer)

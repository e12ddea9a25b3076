"""The base of the ELMs that scale their input, pass it through dense layers, and read it out."""

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from classifiers.data.rows import Rows
from classifiers.execution import costs
from classifiers.linalg.features import Features
from classifiers.linalg.products import readout_precision
from classifiers.models.elm.readout import BaseRidgeReadout, TrainingFeatures
from classifiers.models.layers import Layer, as_features
from classifiers.models.learned import Learned, Weights
from classifiers.utils import progress

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_SAMPLES_PER_UNIT = 4
_UNIT_STEP = 500
_FEWEST_UNITS = 1500
_MOST_QUICK_UNITS = 5000
_MANY_SAMPLES = 10_000  # From this many, the automatic first layer is the wider one.
_NARROW_FIRST_LAYER = 400
_WIDE_FIRST_LAYER = 700
_BUILDING_SHARE = 0.25  # How much of the work of building layers counts in choosing a precision.


def automatic_units(n_samples: int) -> int:
    """Return the width that 'auto' gives the last hidden layer.

    It is a unit for every four samples, to the nearest 500, within what is quick to train.
    """
    n_steps = round(n_samples / (_SAMPLES_PER_UNIT * _UNIT_STEP))
    return int(np.clip(n_steps * _UNIT_STEP, _FEWEST_UNITS, _MOST_QUICK_UNITS))


class _Plan(NamedTuple):
    """A plan is what a fit will build, as far as the size of the data tells."""

    widths: tuple[int, ...]  # The number of input features, then of units in each hidden layer.
    precision: str


class BaseELM(BaseRidgeReadout):
    """This is the base of the ELMs whose H is the output of the dense layers in `layers_`.

    A subclass writes `_build_layers`. If it learns its layers rather than just drawing them, it
    also gives their cost in `_building_work` and `_building_memory`.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("layers_",)
    # How many directions of H usually dwarf the rest. They must be kept out of low-precision
    # products, which takes time: see `linalg.quantizer`.
    n_strong_directions: ClassVar[int] = 0

    def _hidden_widths(self, hidden: Any, rows: Rows) -> tuple[int, ...]:
        """Return the number of units in each hidden layer, given the checked parameter `hidden`."""
        if hidden != "auto":
            return hidden
        first = _WIDE_FIRST_LAYER if len(rows) >= _MANY_SAMPLES else _NARROW_FIRST_LAYER
        return (first, automatic_units(len(rows)))

    def _build_layers(
        self, scaled: Rows, hidden_widths: tuple[int, ...], rng: np.random.Generator
    ) -> None:
        """Append a layer of each width to the empty `layers_`, given the scaled training set."""
        raise NotImplementedError

    def _building_work(self, n_samples: int, widths: tuple[int, ...]) -> float:
        """Return about how many multiplications `_build_layers` takes.

        `widths` holds the number of input features, and then of units in each hidden layer.
        """
        return 0

    def _building_memory(self, n_samples: int, widths: tuple[int, ...], precision: str) -> int:
        """Return about how many bytes `_build_layers` takes, beyond the weights themselves."""
        return 0

    def _inputs(self, rows: Rows) -> Rows:
        """Return the first layer's inputs before scaling. RE-ML-ELM appends its regions here."""
        return rows

    def _plan(self, rows: Rows) -> _Plan:
        """Return the widths and the precision that a fit on these rows would use."""
        parameters = self.checked_parameters()
        n_samples = len(rows)
        widths = (rows.width, *self._hidden_widths(parameters["hidden"], rows))
        building_per_row = self._building_work(n_samples, widths) / n_samples
        row_work = costs.weight_count(widths) + _BUILDING_SHARE * building_per_row
        has_strong = self.n_strong_directions > 0
        precision = readout_precision(
            parameters["precision"], n_samples, widths[-1], row_work, has_strong=has_strong
        )
        return _Plan(widths, precision)

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """Return about how many bytes a fit takes: the weights, and the larger of its stages."""
        widths, precision = self._plan(rows)
        widest_input = max(widths[:-1])
        solving = costs.ridge_memory(len(rows), widths[-1], widest_input, n_classes, precision)
        building = self._building_memory(len(rows), widths, precision)
        return costs.layers_memory(widths, precision) + max(solving, building)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long it takes to scale, build the layers and solve the readout."""
        widths, precision = self._plan(rows)
        building = costs.layers_seconds(widths, self._building_work(len(rows), widths), precision)
        # H has no more strong directions than the last layer has inputs.
        n_strong = min(widths[-2], self.n_strong_directions)
        row_work = costs.weight_count(widths)
        solving = costs.ridge_seconds(
            len(rows), widths[-1], row_work, n_classes, precision, n_strong
        )
        return self._scaling_seconds(rows) + building + solving

    def learned(self, shown: Rows) -> Learned:
        """Return the weights of the first layer's first units, in the shape of a sample."""
        title = "weights of the first units"
        sample_shape = shown.layout[0].shape
        return Learned(Weights.of(title, self.layers_[0].weights, sample_shape))

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        """Fit the scaler and the hidden layers, and return the training set's H."""
        rows = self._inputs(rows)
        widths, precision = self._plan(rows)
        scaled = self._fit_scaler(rows, y_true, precision, rng)
        layer_rng, ridge_rng = rng.spawn(2)
        self.layers_: list[Layer] = []
        with progress.stage("Building the hidden layers", share=0.16):
            self._build_layers(scaled, widths[1:], layer_rng)
        features = as_features(scaled, self.layers_)
        return TrainingFeatures(features, y_true, rows.groups, precision, ridge_rng)

    def _features(self, rows: Rows) -> Features:
        """Return H for raw rows: the output of the last hidden layer."""
        scaled = self._scaled(self._inputs(rows))
        return as_features(scaled, self.layers_)

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores of the raw rows `x` as ONNX."""
        x = self.scaler_.to_onnx(x)
        for layer in self.layers_:
            x = layer.to_onnx(x)
        return x @ self.coef_ + self.intercept_

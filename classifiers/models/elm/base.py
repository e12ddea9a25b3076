"""The ELM family's common shape: scale, dense hidden layers, ridge readout."""

from typing import TYPE_CHECKING, Any, ClassVar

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


def automatic_units(count: int) -> int:
    """A unit for every four rows, within what is quick to train."""
    return int(np.clip(round(count / 2000) * 500, 1500, 5000))


class BaseELM(BaseRidgeReadout):
    """This is the base of the ELMs with dense hidden layers, which a fit puts in `layers_`."""

    fitted_state: ClassVar[tuple[str, ...]] = ("layers_",)
    strong_directions: ClassVar[int] = 0  # That its last layer usually has; see `linalg.quantizer`.

    def _widths(self, hidden: Any, count: int) -> tuple[int, ...]:
        """The width of each hidden layer."""
        if hidden == "auto":
            return (700 if count >= 10_000 else 400, automatic_units(count))
        return hidden

    def _build(self, scaled: Rows, widths: tuple[int, ...], rng: np.random.Generator) -> None:
        """Fill `layers_`."""
        raise NotImplementedError

    def _building_work(self, count: int, sizes: tuple[int, ...]) -> float:
        """The multiplications of `_build`, for these input and layer widths."""
        return 0

    def _building_memory(self, count: int, sizes: tuple[int, ...], precision: str) -> int:
        """Bytes that `_build` takes beyond the weights, for these input and layer widths."""
        return 0

    def _inputs(self, rows: Rows) -> Rows:
        """The rows as the first layer takes them, unscaled."""
        return rows

    def _plan(self, rows: Rows) -> tuple[tuple[int, ...], str]:
        """The input's and layers' widths, and the precision."""
        given = self.checked_parameters()
        sizes = (rows.width, *self._widths(given["hidden"], len(rows)))
        each = costs.weight_count(sizes) + self._building_work(len(rows), sizes) / len(rows) / 4
        return sizes, readout_precision(
            given["precision"], len(rows), sizes[-1], each, has_strong=self.strong_directions > 0
        )

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        sizes, precision = self._plan(rows)
        solving = costs.ridge_memory(len(rows), sizes[-1], max(sizes[:-1]), n_classes, precision)
        building = self._building_memory(len(rows), sizes, precision)
        return costs.layers_memory(sizes, precision) + max(solving, building)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        sizes, precision = self._plan(rows)
        n_strong = min(sizes[-2], self.strong_directions)
        solving = costs.ridge_seconds(
            len(rows), sizes[-1], costs.weight_count(sizes), n_classes, precision, n_strong
        )
        building = costs.layers_seconds(sizes, self._building_work(len(rows), sizes), precision)
        return self._scaling_seconds(rows) + building + solving

    def learned(self, shown: Rows) -> Learned:
        title = "weights of the first units"
        return Learned(Weights.of(title, self.layers_[0].weights, shown.layout[0].shape))

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        rows = self._inputs(rows)
        sizes, precision = self._plan(rows)
        scaled = self._fit_scaler(rows, y_true, precision, rng)
        layer_rng, ridge_rng = rng.spawn(2)
        self.layers_: list[Layer] = []
        with progress.stage("Building the hidden layers", 0.16):
            self._build(scaled, sizes[1:], layer_rng)
        features = as_features(scaled, self.layers_)
        return TrainingFeatures(features, y_true, rows.groups, precision, ridge_rng)

    def _features(self, rows: Rows) -> Features:
        return as_features(self._scaled(self._inputs(rows)), self.layers_)

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return the class scores as ONNX."""
        x = self.scaler_.to_onnx(x)
        for layer in self.layers_:
            x = layer.to_onnx(x)
        return x @ self.coef_ + self.intercept_

"""The ELM family's common shape: scale, dense hidden layers, ridge readout."""

from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.linalg.costs import (
    EACH_VALUE,
    float_rate,
    readout_precision,
    ridge_memory,
    ridge_seconds,
)
from classifiers.linalg.features import Features
from classifiers.models.base import OutOfFold
from classifiers.models.elm.readout import Readout
from classifiers.models.layers import Layer, as_features
from classifiers.models.learned import Learned, Weights
from classifiers.utils import progress


def automatic_units(count: int) -> int:
    """A unit for every four rows, within what is quick to train."""
    return int(np.clip(round(count / 2000) * 500, 1500, 5000))


class BaseELM(Readout):
    """Fitted: `layers_`."""

    fitted_state: ClassVar[tuple[str, ...]] = ("layers_",)
    strong_directions: ClassVar[int] = 0  # That its last layer usually has; see `linalg.frame`.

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

    def _building_memory(self, count: int, sizes: tuple[int, ...], item: int) -> int:
        """Bytes that `_build` takes beyond the weights, for these input and layer widths."""
        return 0

    def _inputs(self, rows: Rows) -> Rows:
        """The rows as the first layer takes them, unscaled."""
        return rows

    def _plan(self, rows: Rows) -> tuple[tuple[int, ...], str]:
        """The input's and layers' widths, and the kernel."""
        given = self.checked_parameters()
        sizes = (rows.width, *self._widths(given["hidden"], len(rows)))
        each = weight_count(sizes) + self._building_work(len(rows), sizes) / len(rows) / 4
        return sizes, readout_precision(
            given["precision"], len(rows), sizes[-1], each, self.strong_directions > 0
        )

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        sizes, precision = self._plan(rows)
        item = 8 if precision == "float64" else 4
        solving = ridge_memory(len(rows), sizes[-1], max(sizes[:-1]), n_classes, precision)
        building = self._building_memory(len(rows), sizes, item)
        return 2 * item * weight_count(sizes) + max(solving, building)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        sizes, precision = self._plan(rows)
        strong = min(sizes[-2], self.strong_directions)
        solving = ridge_seconds(
            len(rows), sizes[-1], weight_count(sizes), n_classes, precision, strong
        )
        building = self._building_work(len(rows), sizes) / float_rate(precision)
        drawing = 10 * EACH_VALUE * weight_count(sizes)
        return self._scaling_seconds(rows) + drawing + building + solving

    def learned(self, shown: Rows) -> Learned:
        title = "weights of the first units"
        return Learned(Weights.of(title, self.layers_[0].weights, shown.layout[0].shape))

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        rows = self._inputs(rows)
        sizes, precision = self._plan(rows)
        scaled = self._fit_scaler(rows, y_true, precision, rng)
        layer_rng, ridge_rng = rng.spawn(2)
        self.layers_: list[Layer] = []
        with progress.stage("Building the hidden layers", 0.16):
            self._build(scaled, sizes[1:], layer_rng)
        return self._solve(
            as_features(scaled, self.layers_), y_true, rows.groups, precision, ridge_rng
        )

    def _features(self, rows: Rows) -> Features:
        return as_features(self._scaled(self._inputs(rows)), self.layers_)


def weight_count(sizes: tuple[int, ...]) -> int:
    return sum(a * b for a, b in pairwise(sizes))

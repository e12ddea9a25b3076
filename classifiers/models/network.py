"""The ELM family's common shape: scale, hidden layers, ridge readout."""

from functools import partial
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from classifiers import progress
from classifiers.data.rows import Rows, sample_index
from classifiers.errors import InputError
from classifiers.linalg.kernels import choose_kernel
from classifiers.linalg.ridge import fit_ridge, ridge_memory
from classifiers.models.base import Classifier
from classifiers.models.layers import Layer, as_features, random_layer, tensor
from classifiers.parameters import Param
from classifiers.preprocessing.scaling import SCALINGS, Scaler

MOST_UNITS = 1_000_000
_PILOT_ROWS, _PILOT_UNITS = 1000, 300
_SCALER_ROWS = 4000
_FEWEST_PIXELS = 64  # Standardising a shorter row over itself throws too much away.

Scaling = Annotated[
    str,
    Param(
        "Scaling",
        "How values are scaled before the first layer: by one 'overall' spread, each 'column' "
        "by its own, each 'picture' over its own pixels (which erases brightness), or left "
        "'raw'. 'auto' tries the first three on the training part.",
        words=("auto", *SCALINGS),
    ),
]
Ridge = Annotated[
    float | str,
    Param(
        "Ridge",
        "How strongly the output weights are held down, relative to the mean diagonal of HᵀH. "
        "Larger is smoother. 'auto' chooses by leave-one-out error on the training part.",
        words=("auto",),
        bounds=(1e-14, 1e6),
    ),
]
LiteralC = Annotated[
    float | None,
    Param(
        "Literal C",
        "Solves the published β = (HᵀH + I/C)⁻¹HᵀT as it stands, with no centring and no "
        "intercept, in place of the ridge above.",
        words=("none",),
        bounds=(1e-12, 1e14),
        advanced=True,
    ),
]
Precision = Annotated[
    str,
    Param(
        "Precision",
        "The arithmetic of the large products. 'auto' takes float64 for small problems, and "
        "otherwise int8 where the processor is fast at it, or float32.",
        words=("auto", "int8", "float32", "float64"),
        advanced=True,
    ),
]


def automatic_units(count: int) -> int:
    """A unit for every four rows, within what is quick to train."""
    return int(np.clip(round(count / 2000) * 500, 1500, 5000))


class Network(Classifier):
    """Fitted: `scaler_`, `layers_`, `coef_` (units × classes), `intercept_` and `kernel_`."""

    def _widths(self, hidden: Any, count: int) -> tuple[int, ...]:
        """The width of each hidden layer."""
        raise NotImplementedError

    def _build(self, scaled: Rows, widths: tuple[int, ...], rng: np.random.Generator) -> None:
        """Set `layers_`."""
        raise NotImplementedError

    def _building_memory(self, count: int, sizes: tuple[int, ...], item: int) -> int:
        """Bytes that `_build` takes beyond the weights, for these input and layer widths."""
        return 0

    def _inputs(self, rows: Rows) -> Rows:
        """The rows as the first layer takes them, unscaled."""
        return rows

    def _plan(self, count: int, width: int) -> tuple[tuple[int, ...], str]:
        """The input's and layers' widths, and the kernel."""
        given = self.checked_parameters()
        sizes = (width, *self._widths(given["hidden"], count))
        work = count * (_weight_count(sizes) + sizes[-1] * min(count, sizes[-1]) / 2)
        kernel = choose_kernel(given["precision"], work)
        # The dual form has no int8 sums.
        return sizes, "float32" if kernel == "int8" and count <= sizes[-1] else kernel

    def expected_memory(self, count: int, width: int, n_classes: int) -> int:
        sizes, kernel = self._plan(count, width)
        item = 8 if kernel == "float64" else 4
        solving = ridge_memory(count, sizes[-1], max(sizes[:-1]), n_classes, kernel)
        building = self._building_memory(count, sizes, item)
        return 2 * item * _weight_count(sizes) + max(solving, building)

    def _fit(
        self, rows: Rows, truth: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        chosen, rows = self.parameters_, self._inputs(rows)
        self.check_memory(len(rows), rows.width, len(self.classes_))
        sizes, kernel = self._plan(len(rows), rows.width)
        self.dtype_ = "float64" if kernel == "float64" else "float32"
        targets = np.where(truth[:, None] == np.arange(len(self.classes_)), 1.0, -1.0)
        # A stream each, so that typing in a value that was chosen gives the same model.
        pilot_rng, scaler_rng, layer_rng, ridge_rng = rng.spawn(4)
        with progress.stage("Scaling the inputs", 0.04):
            if chosen["scaling"] == "auto":
                chosen["scaling"] = _best_scaling(rows, targets, pilot_rng)
            self.scaler_ = fit_scaler(chosen["scaling"], rows, scaler_rng)
            _require_variety(self._scaled(rows), chosen["scaling"])
        self.layers_: list[Layer] = []
        with progress.stage("Building the hidden layers", 0.16):
            self._build(self._scaled(rows), sizes[1:], layer_rng)
        with progress.stage(share=0.8):
            readout = fit_ridge(
                as_features(self._scaled(rows), self.layers_),
                targets,
                ridge=None if chosen["ridge"] == "auto" else chosen["ridge"],
                C=chosen["C"],
                kernel=kernel,
                rng=ridge_rng,
            )
        self.coef_, self.intercept_ = readout.weights, readout.intercept
        self.kernel_, chosen["ridge"] = readout.kernel, readout.ridge
        chosen["precision"] = kernel
        return readout.probe_scores, truth[readout.probe_rows]

    def _scaled(self, rows: Rows) -> Rows:
        return rows.map(partial(self.scaler_.transform, dtype=self.dtype_))

    def _scores(self, rows: Rows) -> np.ndarray:
        features = as_features(self._scaled(self._inputs(rows)), self.layers_)
        weights = tensor(self.coef_)
        parts = [features.times(weights, part) for part in progress.track(features.blocks())]
        return np.concatenate(parts) + self.intercept_


def fit_scaler(kind: str, rows: Rows, rng: np.random.Generator) -> Scaler:
    # A rare value matters to its column's own spread, but not to the overall one.
    return Scaler.fit(kind, rows if kind == "column" else rows.sample(_SCALER_ROWS, rng))


def _require_variety(scaled: Rows, scaling: str) -> None:
    """Or the ridge would be relative to rounding noise, and that noise would be fitted."""
    first = scaled.take(slice(1))
    if all((scaled.take(part) == first).all() for part in scaled.blocks()):
        raise InputError(
            f"All {len(scaled):,} training samples are alike under the scaling '{scaling}', so "
            "nothing tells the classes apart. Choose other inputs, or another scaling.",
            "parameters",
        )


def _weight_count(sizes: tuple[int, ...]) -> int:
    return sum(a * b for a, b in pairwise(sizes))


def _best_scaling(rows: Rows, targets: np.ndarray, rng: np.random.Generator) -> str:
    """The scaling under which a small ELM has the least leave-one-out error."""
    index = sample_index(len(rows), _PILOT_ROWS, rng)
    sample, seed = rows.take(index), rng.integers(2**63)

    def error(kind: str) -> float:
        same_draws = np.random.default_rng(seed)
        scaled = Scaler.fit(kind, Rows.of(sample)).transform(sample, np.float32)
        layer = random_layer(scaled, _PILOT_UNITS, "sigmoid", 1.0, same_draws)
        features = as_features(Rows.of(scaled), [layer])
        return fit_ridge(features, targets[index], rng=same_draws).probe_error

    kinds = ["overall", "column"] + ["picture"] * (rows.width >= _FEWEST_PIXELS)
    with progress.listen(None):
        return min(kinds, key=error)

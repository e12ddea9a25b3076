"""Classifiers that scale their inputs first, and how that scaling is chosen."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, ClassVar

import numpy as np

from classifiers.data.rows import Rows, sample_index
from classifiers.linalg.costs import EACH_VALUE
from classifiers.linalg.ridge import fit_ridge
from classifiers.models.base import Classifier, signed_targets
from classifiers.models.inner_splits import group_folds
from classifiers.models.layers import as_features, random_layer
from classifiers.preprocessing.scaling import SCALINGS, Scaler
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param

_PILOT_ROWS, _PILOT_UNITS, _PILOT_TARGETS = 1000, 300, 48
_PILOT_VALUES = 3_000_000
_SCALER_ROWS = 4000
_FEWEST_PIXELS = 64  # Standardising a shorter row over itself throws too much away.

Scaling = Annotated[
    str,
    Param(
        "Scaling",
        "How values are scaled first: by one 'overall' spread, each 'column' by its own, each "
        "'picture' over its own pixels (which erases brightness), all to the 'range' 0 to 1, or "
        "left 'raw'. 'auto' chooses on the training set.",
        words=("auto", *SCALINGS),
        titles=(
            ("overall", "z-score, one scale"),
            ("column", "z-score per feature"),
            ("picture", "per image"),
            ("range", "min-max"),
            ("raw", "none"),
        ),
        search=("overall", "column", "picture"),
    ),
]


@dataclass(eq=False, repr=False, kw_only=True)
class Scaled(Classifier):
    """Fitted: `scaler_`, and `dtype_`, the type that it computes in."""

    fitted_state: ClassVar[tuple[str, ...]] = ("scaler_", "dtype_")

    scaling: Scaling = "auto"

    def _fit_scaler(
        self, rows: Rows, y_true: np.ndarray, precision: str, rng: np.random.Generator
    ) -> Rows:
        """Returns the scaled rows. Takes the first two streams of `rng`."""
        chosen, self.dtype_ = self.parameters_, "float64" if precision == "float64" else "float32"
        self.arithmetic_ = precision
        # A stream each, so that typing in a value that was chosen gives the same model.
        pilot_rng, scaler_rng = rng.spawn(2)
        with progress.stage("Scaling the inputs", 0.04):
            if chosen["scaling"] == "auto":
                chosen["scaling"] = self._best_scaling(rows, y_true, pilot_rng)
            self.scaler_ = fit_scaler(chosen["scaling"], rows, scaler_rng)
        _require_variety(self._scaled(rows), chosen["scaling"])
        return self._scaled(rows)

    def _scaling_seconds(self, rows: Rows) -> float:
        """With the pilot fits that choose one."""
        count = min(len(rows), _PILOT_ROWS)
        pilot = 0.07 + 2e-8 * (count + _PILOT_UNITS) * min(rows.width, _PILOT_VALUES / count)
        return 2 * EACH_VALUE * len(rows) * rows.width + pilot * (self.scaling == "auto")

    def _scaled(self, rows: Rows) -> Rows:
        return rows.map(partial(self.scaler_.transform, dtype=self.dtype_))

    def _best_scaling(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> str:
        """The scaling under which a small ELM has the least error on rows left out."""
        index = sample_index(len(rows), _PILOT_ROWS, rng)
        sample, targets, seed = rows.take(index), signed_targets(y_true[index]), rng.integers(2**63)

        if sample.size > _PILOT_VALUES:
            sample = sample.take(sample_index(rows.width, _PILOT_VALUES // len(sample), rng), 1)
        if targets.shape[1] > _PILOT_TARGETS:  # Random mixes of them have the same squared error.
            targets = targets @ rng.normal(size=(targets.shape[1], _PILOT_TARGETS))
        folds = group_folds(y_true[index], rows.subset(index).groups, rng)

        # With no ridge the pilot reads a column in millimetres beside one in grams, as an SVM or a
        # network cannot. Few columns are the likeliest to come in mixed units.
        least = 1.0 if rows.width < _FEWEST_PIXELS else 0.1

        def error(kind: str) -> float:
            same_draws = np.random.default_rng(seed)
            scaled = Scaler.fit(kind, Rows.of(sample)).transform(sample, np.float32)
            layer = random_layer(scaled, _PILOT_UNITS, "sigmoid", 1.0, same_draws)
            features = as_features(Rows.of(scaled), [layer])
            return fit_ridge(features, targets, least=least, rng=same_draws, folds=folds).loo_error

        with progress.listen(None):
            return min(self._scalings(rows), key=error)

    def _scalings(self, rows: Rows) -> list[str]:
        return ["overall", "column"] + ["picture"] * (rows.width >= _FEWEST_PIXELS)


def fit_scaler(kind: str, rows: Rows, rng: np.random.Generator) -> Scaler:
    # A rare value matters to its column's own spread, but not to the overall one.
    return Scaler.fit(kind, rows if kind == "column" else rows.sample(_SCALER_ROWS, rng))


def _require_variety(scaled: Rows, scaling: str) -> None:
    """Or a ridge would be relative to rounding noise, and that noise would be fitted."""
    first = scaled.take(slice(1))
    if all((scaled.take(part) == first).all() for part in scaled.blocks()):
        raise InputError(
            f"All {len(scaled):,} training samples are alike under the scaling '{scaling}', so "
            "nothing tells the classes apart. Choose other inputs, or another scaling.",
            "parameters",
        )

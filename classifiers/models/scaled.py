"""The base of the classifiers that scale their features first."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.execution import costs
from classifiers.models.auto_scaling import FEWEST_PIXELS, best_scaling, pilot_seconds
from classifiers.models.base import Classifier
from classifiers.preprocessing.scaling import SCALINGS, Scaler
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param

_SCALER_ROWS = 4000

SCALING = Param(
    "Scaling",
    "How the features are brought to a common size first. 'overall' (z-score, one scale) centres "
    "each feature and divides all by one standard deviation. 'column' (z-score per feature) "
    "divides each by its own. 'picture' (per image) standardises each image over its pixels, which "
    "removes its brightness. 'range' (min-max) maps the data to 0 to 1. 'raw' (none) leaves it as "
    "it is. 'auto' chooses on the training set.",
    words=("auto", *SCALINGS),
    titles=(
        ("overall", "z-score, one scale"),
        ("column", "z-score per feature"),
        ("picture", "per image"),
        ("range", "min-max"),
        ("raw", "none"),
    ),
    search=("overall", "column", "picture"),
)


@dataclass(eq=False, repr=False, kw_only=True)
class BaseScaledClassifier(Classifier):
    """This is the base of the classifiers that scale their features first.

    A subclass calls `_fit_scaler` at the start of its fit, and `_scaled` on new rows. The fit sets
    `scaler_`, and `dtype_`, the type that the classifier computes in.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("scaler_", "dtype_")

    scaling: Annotated[str, SCALING] = "auto"

    def _fit_scaler(
        self, rows: Rows, y_true: np.ndarray, precision: str, rng: np.random.Generator
    ) -> Rows:
        """Choose and fit the scaler, and return the scaled rows. It spawns two streams of `rng`."""
        self.dtype_ = costs.feature_precision(precision)
        self.arithmetic_ = precision
        # A stream each, so that typing in a value that was chosen gives the same model.
        pilot_rng, scaler_rng = rng.spawn(2)
        scaling = self.parameters_["scaling"]
        with progress.stage("Scaling the inputs", 0.04):
            if scaling == "auto":
                scaling = best_scaling(self._candidate_scalings(rows), rows, y_true, pilot_rng)
            self.scaler_ = fit_scaler(scaling, rows, scaler_rng)
        self.parameters_["scaling"] = scaling
        scaled = self._scaled(rows)
        _require_variety(scaled, scaling)
        return scaled

    def _scaled(self, rows: Rows) -> Rows:
        """Return the rows scaled, in the type that the classifier computes in."""
        return rows.map(partial(self.scaler_.transform, dtype=self.dtype_))

    def _candidate_scalings(self, rows: Rows) -> list[str]:
        """Return the scalings that 'auto' chooses among."""
        if rows.width < FEWEST_PIXELS:
            return ["overall", "column"]
        return ["overall", "column", "picture"]

    def _scaling_seconds(self, rows: Rows) -> float:
        """Return about how long `_fit_scaler` takes."""
        seconds = costs.scaling_seconds(len(rows), rows.width)
        if self.scaling == "auto":
            seconds += pilot_seconds(rows)
        return seconds


def fit_scaler(kind: str, rows: Rows, rng: np.random.Generator) -> Scaler:
    """Return a scaler fitted on a sample of the rows or, for "column", on all of them.

    A rare value matters to its column's spread, but not to the overall one.
    """
    return Scaler.fit(kind, rows if kind == "column" else rows.sample(_SCALER_ROWS, rng))


def _require_variety(scaled: Rows, scaling: str) -> None:
    """Raise InputError if all rows are equal.

    The ridge penalty is scaled by the features' variance. With none but rounding noise, it would be
    almost zero, and that noise would be fitted.
    """
    first_row = scaled.take(slice(1))
    if all((scaled.take(block) == first_row).all() for block in scaled.blocks()):
        raise InputError(
            f"All {len(scaled):,} training samples are alike under the scaling '{scaling}', so "
            "nothing tells the classes apart. Choose other inputs, or another scaling.",
            "parameters",
        )

"""This module rewrites the rows of H so that they survive float32 or int8.

Each row h is split, as in PCA, into

    h = shift + scores @ loadingsᵀ + step * residual.

The k *scores* are the row's coordinates along the strong directions, those of largest variance
(see `strong_directions`). They are few, and are summed in float64. Only the *residual*, which has
the weak directions to itself, is rounded. The residual is defined as whatever the other terms
leave, so the identity holds for any quantizer, and a poor one costs no correctness.
"""

from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import sample_index
from classifiers.execution.sizes import TILE_COLUMNS
from classifiers.linalg.arrays import product
from classifiers.linalg.features import ALL, Features, Units, tiles
from classifiers.linalg.products import INT8_LIMIT, affine, bfloat16_is_fast, float_type, zeros
from classifiers.linalg.strong_directions import Spectrum

# The anchors are the first columns of H. Scores are read off them alone, so that a row's scores
# are known before the rest of it is computed.
_ANCHORS = slice(TILE_COLUMNS)

_SAMPLE_ROWS = 2048  # The rows that a quantizer is fitted on.
_VERY_WIDE = 8192  # Past this many features, twice as many rows are cheap beside the Gram matrix.
_BFLOAT16_TRIAL_ROWS = 256
_SPREAD_COLUMNS = 512  # The columns squared at a time, which spares a copy of the whole sample.
_MIN_RELATIVE_SPREAD = 1e-6
_MIN_SPREAD = 1e-20

# The shares of rows that int8 must hold. The others are summed in float32.
_SAMPLE_SHARE_IN_RANGE = 0.99
_FRESH_SHARE_IN_RANGE = 0.92
_STEP_SLACK = 1.1
_MAX_WIDENING = 2.5

_GROUP_ROWS = 32  # The rows that are mixed with each other, by one fixed random rotation.
_ROTATION = torch.from_numpy(
    np.linalg.qr(np.random.default_rng(0).normal(size=(_GROUP_ROWS, _GROUP_ROWS))).Q
)


@dataclass(frozen=True)
class Quantizer:
    """A quantizer splits each row of H as h = shift + scores @ loadingsᵀ + step * residual.

    Its methods take `inputs` (n_rows, n_inputs) and the `units` that compute H from them, as
    `Features` has them.

    Attributes
    ----------
    precision : {'float64', 'float32', 'int8'}
        What the residuals are rounded to.
    shift : Tensor of shape (n_features,)
        About the mean of H.
    step : Tensor of shape (n_features,)
        What one int8 unit is worth in each column. It is 1 at the other precisions.
    score_weights : Tensor of shape (k, n_anchors)
        The weights that give a row's scores from its first columns, the anchors.
    loadings : Tensor of shape (n_features, k)
        The k strong directions: those of largest variance. There may be none.
    well_conditioned : bool
        Whether no direction is weak, so that float32 can hold and factor the centred HᵀH.
    bfloat16 : bool
        Whether H itself may be computed in bfloat16.
    """

    precision: str
    shift: Tensor
    step: Tensor
    score_weights: Tensor
    loadings: Tensor
    well_conditioned: bool = False
    bfloat16: bool = False

    @classmethod
    def identity(cls, n_features: int, dtype: torch.dtype = torch.float64) -> "Quantizer":
        """Return the quantizer that changes nothing: each row of H is its own residual."""
        shift = torch.zeros(n_features, dtype=dtype)
        return cls(
            precision="float64",
            shift=shift,
            step=torch.ones_like(shift),
            score_weights=shift.new_zeros(0, 0),
            loadings=shift.new_zeros(n_features, 0),
        )

    @classmethod
    def fit(cls, precision: str, inputs: Tensor, units: Units, ridge: float = 0.0) -> "Quantizer":
        """Return a quantizer fitted on the inputs of a sample of rows.

        `ridge` is the smallest that will be used, relative to the mean variance of H. A larger one
        hides more rounding, so fewer strong directions need to be taken out.
        """
        n_features = units(inputs[:1], ALL).shape[1]
        sample = zeros(len(inputs), n_features, float_type(precision))
        for rows, columns in tiles(*sample.shape):
            sample[rows, columns] = units(inputs[rows], columns)
        shift = sample.mean(0)
        quantizer = replace(cls.identity(n_features, shift.dtype), precision=precision, shift=shift)
        if precision == "float64":
            return quantizer

        sample -= shift  # From here on, `sample` holds the residuals.
        spectrum = Spectrum(sample[:, _ANCHORS], ridge)
        # To count as well conditioned, H must bear even int8's noise, whatever the precision.
        if spectrum.ridge_hides_noise("int8") or spectrum.is_flat("int8"):
            quantizer = replace(quantizer, well_conditioned=True)
        elif not spectrum.is_flat(precision):
            quantizer = quantizer._take_out_strong_directions(sample, spectrum)
        if precision != "int8":
            return quantizer

        quantizer = replace(quantizer, step=quantizer._int8_steps(sample))
        return replace(quantizer, bfloat16=quantizer._suits_bfloat16(inputs, units))

    def _take_out_strong_directions(self, sample: Tensor, spectrum: Spectrum) -> "Quantizer":
        """Return a copy with the strong directions, and subtract them from `sample` in place.

        `sample` (n_rows, n_features) is centred, and `spectrum` is that of its anchor columns. The
        scores are uncorrelated and of unit variance, so the least-squares loadings of every column
        are just sampleᵀ @ scores / n_rows.
        """
        axes = spectrum.strong_axes(self.precision)
        scores = (spectrum.standardised @ axes.T).float()
        loadings = product(sample.T, scores) / len(sample)
        sample -= product(scores, loadings.T)
        score_weights = (axes / spectrum.spreads).float().contiguous()
        return replace(self, score_weights=score_weights, loadings=loadings)

    def _int8_steps(self, residuals: Tensor) -> Tensor:
        """Return a step for each column, as fine as lets nearly every row fit in int8.

        The steps are in proportion to the columns' spreads. `residuals` (n_rows, n_features) are
        those of the sample, and are overwritten.
        """
        strips = residuals.split(_SPREAD_COLUMNS, dim=1)
        spreads = torch.cat([strip.square().mean(0) for strip in strips]).sqrt()
        spreads = spreads.clamp(min=max(_MIN_RELATIVE_SPREAD * float(spreads.mean()), _MIN_SPREAD))
        peaks = self._peaks(self.mix_rows(residuals.div_(spreads)))
        peak_to_hold = peaks.quantile(_SAMPLE_SHARE_IN_RANGE).clamp(min=1)  # In spreads.
        # New rows leave larger residuals than those that the directions were fitted on.
        slack = _STEP_SLACK / (1 - self.n_strong / len(residuals))
        return spreads * (slack * peak_to_hold / INT8_LIMIT)

    def _suits_bfloat16(self, inputs: Tensor, units: Units) -> bool:
        """Return whether computing H in bfloat16 is quick, and errs less than rounding to int8."""
        if not (self.well_conditioned and bfloat16_is_fast()):
            return False
        trial_inputs = inputs[:_BFLOAT16_TRIAL_ROWS]
        error = units(trial_inputs.bfloat16(), _ANCHORS) - units(trial_inputs, _ANCHORS)
        # Rounding to a step errs uniformly, with a variance of step² / 12.
        rounding_variance = self.step[_ANCHORS].square().mean() / 12
        return bool(error.square().mean() < rounding_variance)

    def widened(self, inputs: Tensor, units: Units) -> "Quantizer":
        """Return a copy whose int8 steps also hold most of these rows, which it was not fitted on.

        How much larger their residuals are depends on the data, and each row that does not fit
        costs four times as much.
        """
        scores = self.scores(inputs, units)
        peaks = torch.zeros(len(inputs))
        for rows, columns in tiles(len(inputs), len(self.shift)):
            tile = self.mix_rows(self.residuals(inputs[rows], units, scores[rows], columns))
            peaks[rows] = torch.maximum(peaks[rows], self._peaks(tile))
        needed_widening = float(peaks.quantile(_FRESH_SHARE_IN_RANGE)) / INT8_LIMIT
        widening = min(max(needed_widening, 1), _MAX_WIDENING)
        return replace(self, step=self.step * widening)

    @property
    def n_strong(self) -> int:
        """Return k, the number of strong directions that are taken out before rounding."""
        return len(self.score_weights)

    @property
    def description(self) -> str:
        """Return the precision in the words that a result reports."""
        return f"{self.precision} with bfloat16 features" if self.bfloat16 else self.precision

    def equals(self, other: "Quantizer") -> bool:
        """Return whether another quantizer splits rows exactly as this one does."""
        for field in fields(self):
            value = getattr(self, field.name)
            other_value = getattr(other, field.name)
            if isinstance(value, Tensor):
                if not torch.equal(value, other_value):
                    return False
            elif value != other_value:
                return False
        return True

    def cast_inputs(self, inputs: Tensor) -> Tensor:
        """Return the inputs in the type that H is to be computed in."""
        return inputs.bfloat16() if self.bfloat16 else inputs

    def scores(self, inputs: Tensor, units: Units) -> Tensor:
        """Return the rows' coordinates along the strong directions, with the shape (n_rows, k)."""
        if self.n_strong == 0:
            return self.shift.new_zeros(len(inputs), 0)
        return affine(self._shifted(inputs, units, _ANCHORS), self.score_weights)

    def residuals(self, inputs: Tensor, units: Units, scores: Tensor, columns: slice) -> Tensor:
        """Return some columns of (H − shift − scores @ loadingsᵀ) / step, not yet rounded."""
        residuals = self._shifted(inputs, units, columns)
        if self.n_strong > 0:
            residuals -= affine(scores, self.loadings[columns])
        if self.precision == "int8":
            residuals.div_(self.step[columns])
        return residuals

    def _shifted(self, inputs: Tensor, units: Units, columns: slice) -> Tensor:
        """Return some columns of H − shift, as a new tensor."""
        return units(inputs, columns).to(self.shift.dtype).sub_(self.shift[columns])

    def rebuilt_rows(self, inputs: Tensor, units: Units) -> Tensor:
        """Return rows of H in float64, split and put together again.

        They carry the same float32 errors as the rows that went into the Gram matrix unrounded.
        Leave-one-out scores need that, since they take a row's share out of that matrix again.
        """
        inputs = self.cast_inputs(inputs)
        scores = self.scores(inputs, units)
        H = zeros(len(inputs), len(self.shift), torch.float64)
        for rows, columns in tiles(*H.shape):
            H[rows, columns] = self.residuals(inputs[rows], units, scores[rows], columns)
        H.mul_(self.step.double())
        H.add_(self.shift.double())
        H.add_(product(scores.double(), self.loadings.double().T))
        return H

    def mix_rows(self, matrix: Tensor) -> Tensor:
        """Return a matrix (n_rows, n_columns) with each group of 32 rows rotated among themselves.

        A rotation Q leaves the Gram matrix as it is: (QR)ᵀQR = RᵀR. What is left after strong
        directions are taken out has long tails. Mixed, it is nearly Gaussian, and can be rounded
        several times as finely. With no strong directions, nothing is mixed; nor are the rows
        after the last whole group.
        """
        if self.n_strong == 0:
            return matrix
        n_rows, n_columns = matrix.shape
        n_grouped = n_rows - n_rows % _GROUP_ROWS
        groups = matrix[:n_grouped].reshape(-1, _GROUP_ROWS, n_columns)
        mixed = (_ROTATION.to(matrix.dtype) @ groups).view(n_grouped, n_columns)
        if n_grouped == n_rows:
            return mixed
        return torch.cat([mixed, matrix[n_grouped:]])

    def out_of_range(self, mixed: Tensor) -> Tensor:
        """Return a mask of the rows that int8 cannot hold, and of those mixed with them."""
        return self._peaks(mixed) > INT8_LIMIT

    def _peaks(self, mixed: Tensor) -> Tensor:
        """Return the largest absolute value in each row, with the shape (n_rows,).

        Rows that `mix_rows` mixed can only be rounded together, so each gets its group's largest.
        """
        peaks = torch.maximum(mixed.amax(1), -mixed.amin(1))  # `abs` would copy the matrix.
        n_grouped = len(peaks) - len(peaks) % _GROUP_ROWS
        if self.n_strong > 0 and n_grouped > 0:
            groups = peaks[:n_grouped].view(-1, _GROUP_ROWS)
            groups[:] = groups.amax(1, keepdim=True)  # A view, so this writes into `peaks`.
        return peaks


def fit_quantizer(
    features: Features, precision: str, min_ridge: float, rng: np.random.Generator
) -> Quantizer:
    """Return a quantizer fitted on a random sample of the rows, for ridges from `min_ridge` up.

    If strong directions were fitted and rows are plentiful, its int8 steps are checked on others.
    """
    n_samples = features.n_samples
    sample_size = 2 * _SAMPLE_ROWS if features.n_features > _VERY_WIDE else _SAMPLE_ROWS
    sample_rows = sample_index(n_samples, sample_size, rng)
    quantizer = Quantizer.fit(precision, features.inputs(sample_rows), features.units, min_ridge)

    has_many_other_rows = n_samples >= 3 * len(sample_rows)
    if precision != "int8" or quantizer.n_strong == 0 or not has_many_other_rows:
        return quantizer
    n_checked = min(_SAMPLE_ROWS, n_samples // 10)
    evenly_spaced_rows = np.linspace(0, n_samples - 1, n_checked, dtype=int)
    fresh_rows = np.setdiff1d(evenly_spaced_rows, sample_rows)
    return quantizer.widened(features.inputs(fresh_rows), features.units)

"""Coordinates in which H survives low precision.

A row h is held as  h = shift + p @ loadings + step * r.  The few scores p carry the strong
directions and are summed in float64. Only the residual r, which has the weak directions to
itself, is rounded. The identity holds for any frame, so a poor one costs no correctness.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import sample_index
from classifiers.execution.sizes import TILE_COLUMNS
from classifiers.linalg.arrays import product
from classifiers.linalg.features import Features, Units, tiles
from classifiers.linalg.products import affine, bfloat16_is_fast, float_type, zeros

INT8_LIMIT = 127
ANCHORS = slice(TILE_COLUMNS)  # Scores are read off these columns alone.
_NOISE = {"int8": 1e-4, "float32": 1e-6}  # What rounding adds, as a share of a column's variance.
_MARGIN = 130  # How far rounding must stay below the weak directions.
_MOST_SCORES = 704
_TAME_SHARE = 0.99  # Of rows, that fit the int8 range. The others are summed in float32.
_TAME_NEW_SHARE, _WIDEST = 0.92, 2.5
_MIXED = 32
_SAMPLE_ROWS = 2048
_ROTATION = torch.from_numpy(np.linalg.qr(np.random.default_rng(0).normal(size=(_MIXED,) * 2)).Q)


@dataclass(frozen=True)
class Quantizer:
    precision: str
    shift: Tensor  # (L,)
    step: Tensor  # (L,)
    reader: Tensor  # (k, anchors): scores from the anchor columns.
    loadings: Tensor  # (L, k)
    well_conditioned: bool = False  # Whether float32 can hold and factor the centred sums.
    bfloat16: bool = False  # Whether H itself may be computed in bfloat16.

    @classmethod
    def plain(cls, width: int, dtype: torch.dtype = torch.float64) -> "Quantizer":
        """H as it is."""
        zero = torch.zeros(width, dtype=dtype)
        return cls("float64", zero, zero + 1, zero.new_zeros(0, 0), zero.new_zeros(width, 0))

    @classmethod
    def fit(cls, precision: str, inputs: Tensor, units: Units, ridge: float = 0.0) -> "Quantizer":
        """Choose a frame on a sample of rows. `ridge` is relative to the mean variance."""
        sample = zeros(len(inputs), units(inputs[:1], slice(None)).shape[1], float_type(precision))
        for rows, columns in tiles(*sample.shape):
            sample[rows, columns] = units(inputs[rows], columns)
        shift = sample.mean(0)
        quantizer = replace(cls.plain(len(shift), shift.dtype), precision=precision, shift=shift)
        if precision == "float64":
            return quantizer
        sample -= shift
        anchors = sample[:, ANCHORS].double()
        # Rounding is relative to each column's own spread, so judge it on correlations.
        variances = anchors.square().mean(0)
        variances += 1e-14 * (float(variances.mean()) or 1.0)
        anchors /= variances.sqrt()
        lift = ridge * variances.mean() / variances
        safe = bool(lift.min() > 2 * _NOISE["int8"])  # The ridge alone stands above the noise.
        correlation = torch.empty(0) if safe else anchors.T @ anchors / len(sample)
        if safe or _is_flat(correlation, lift, _NOISE["int8"]):
            quantizer = replace(quantizer, well_conditioned=True)
        elif not _is_flat(correlation, lift, _NOISE[precision]):
            most = min(_MOST_SCORES, len(sample) // 3)
            reader = _strong_directions(correlation, _NOISE[precision], ridge, most)
            scores = (anchors @ reader.T).float()
            loadings = product(sample.T, scores) / len(sample)
            sample -= product(scores, loadings.T)
            reader = (reader / variances.sqrt()).float().contiguous()
            quantizer = replace(quantizer, reader=reader, loadings=loadings)
        if precision != "int8":
            return quantizer
        # New rows leave larger residuals than those that the directions were fitted on.
        slack = 1.1 / (1 - len(quantizer.reader) / len(sample))
        quantizer = replace(quantizer, step=quantizer._int8_steps(sample, slack))
        if not (quantizer.well_conditioned and bfloat16_is_fast()):
            return quantizer
        few = inputs[:256]
        error = units(few.bfloat16(), ANCHORS) - units(few, ANCHORS)
        rounding = quantizer.step[ANCHORS].square().mean() / 12
        return replace(quantizer, bfloat16=bool(error.square().mean() < rounding))

    @property
    def name(self) -> str:
        return self.precision + (" with bfloat16 features" if self.bfloat16 else "")

    def prepare(self, inputs: Tensor) -> Tensor:
        return inputs.bfloat16() if self.bfloat16 else inputs

    def scores(self, inputs: Tensor, units: Units) -> Tensor:
        if not len(self.reader):
            return self.shift.new_zeros(len(inputs), 0)
        anchors = units(inputs, ANCHORS).to(self.shift.dtype).sub_(self.shift[ANCHORS])
        return affine(anchors, self.reader)

    def residual(self, inputs: Tensor, units: Units, scores: Tensor, columns: slice) -> Tensor:
        block = units(inputs, columns).to(self.shift.dtype).sub_(self.shift[columns])
        if len(self.reader):
            block -= affine(scores, self.loadings[columns])
        return block.div_(self.step[columns]) if self.precision == "int8" else block

    def mixed(self, rows: Tensor) -> Tensor:
        """Groups of rows, rotated among themselves, which leaves their Gram matrix as it is.

        Residuals under strong directions have long tails. Mixed, they are nearly Gaussian, and
        can be rounded several times as finely.
        """
        if not len(self.reader):
            return rows
        whole = len(rows) - len(rows) % _MIXED
        mixed = _ROTATION.to(rows.dtype) @ rows[:whole].reshape(-1, _MIXED, rows.shape[1])
        mixed = mixed.view(whole, rows.shape[1])
        return mixed if whole == len(rows) else torch.cat([mixed, rows[whole:]])

    def out_of_range(self, mixed: Tensor) -> Tensor:
        """The rows that int8 cannot hold, and those that are mixed with them."""
        return self._reach(mixed) > INT8_LIMIT

    def _reach(self, mixed: Tensor) -> Tensor:
        """The largest size in each row's group."""
        reach = torch.maximum(mixed.amax(1), -mixed.amin(1))
        if len(self.reader) and len(reach) >= _MIXED:
            groups = reach[: len(reach) - len(reach) % _MIXED].view(-1, _MIXED)
            groups[:] = groups.amax(1, keepdim=True)
        return reach

    def widened(self, inputs: Tensor, units: Units) -> "Quantizer":
        """With steps that also hold most of these rows, which it was not fitted on.

        How much larger their residuals are depends on the data, and each row that does not fit
        costs four times as much.
        """
        scores, reach = self.scores(inputs, units), torch.zeros(len(inputs))
        for rows, columns in tiles(len(inputs), len(self.shift)):
            tile = self.mixed(self.residual(inputs[rows], units, scores[rows], columns))
            reach[rows] = torch.maximum(reach[rows], self._reach(tile))
        wider = float(reach.quantile(_TAME_NEW_SHARE)) / INT8_LIMIT
        return replace(self, step=self.step * min(max(wider, 1), _WIDEST))

    def _int8_steps(self, residual: Tensor, slack: float) -> Tensor:
        """A step for each column, as fine as lets nearly every row fit in int8."""
        spread = torch.cat([part.square().mean(0) for part in residual.split(512, 1)]).sqrt()
        spread = spread.clamp(min=max(1e-6 * float(spread.mean()), 1e-20))
        reach = self._reach(self.mixed(residual.div_(spread))).quantile(_TAME_SHARE)
        return spread * (slack * reach.clamp(min=1) / INT8_LIMIT)

    def as_summed(self, inputs: Tensor, units: Units) -> Tensor:
        """Rows of H in float64, as the Gram matrix has those that it does not round to int8."""
        inputs = self.prepare(inputs)
        scores = self.scores(inputs, units)
        rows = zeros(len(inputs), len(self.shift), torch.float64)
        for part, columns in tiles(*rows.shape):
            rows[part, columns] = self.residual(inputs[part], units, scores[part], columns)
        rows.mul_(self.step.double()).add_(self.shift.double())
        return rows.add_(product(scores.double(), self.loadings.double().T))


def _is_flat(correlation: Tensor, lift: Tensor, noise: float) -> bool:
    """Whether every direction stands above the noise, at a tenth of the cost of finding them."""
    # A sample shows the weakest direction about ten times weaker than it is.
    lowered = correlation + torch.diag(lift + 1e-12 - 2 * noise * correlation.diagonal())
    return bool(torch.linalg.cholesky_ex(lowered).info == 0)


def _strong_directions(correlation: Tensor, noise: float, ridge: float, most: int) -> Tensor:
    """Whitened principal axes, as many as it takes for rounding not to drown what is left."""
    variances, axes = torch.linalg.eigh(correlation)
    left = variances.cumsum(0).flip(0) / len(variances)  # The mean variance left after k axes.
    variances, axes = variances.flip(0), axes.flip(1)
    weak = float(variances[-1].clamp(min=0)) + ridge
    needed = int(((_MARGIN * noise * left > weak) & (variances > 1e-10)).sum())
    keep = min(needed, most)
    return (axes[:, :keep] / variances[:keep].sqrt()).T


def quantizer_for(
    features: Features, precision: str, least: float, rng: np.random.Generator
) -> Quantizer:
    """Return a quantizer fitted on a sample of the rows, for ridges of at least `least`."""
    # A better quantizer is cheap beside a very wide Gram matrix.
    rows = sample_index(features.count, _SAMPLE_ROWS * (2 if features.width > 8192 else 1), rng)
    quantizer = Quantizer.fit(precision, features.inputs(rows), features.units, least)
    if precision != "int8" or not len(quantizer.reader) or features.count < 3 * len(rows):
        return quantizer
    spread = np.linspace(0, features.count - 1, min(_SAMPLE_ROWS, features.count // 10), dtype=int)
    return quantizer.widened(features.inputs(np.setdiff1d(spread, rows)), features.units)

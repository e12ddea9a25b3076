"""This module sums HᵀH and HᵀT for tensors, a block of rows at a time, in float64, float32 or int8.

It holds the fast paths. `moments.plain_moments` computes the same thing plainly.
"""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from classifiers.data.rows import slices
from classifiers.execution.device import tensor
from classifiers.execution.sizes import FLOAT_ROWS, TILE_ROWS
from classifiers.linalg.arrays import product
from classifiers.linalg.features import Features, Units, same_columns, tiles
from classifiers.linalg.moments import Moments, StrongTerms
from classifiers.linalg.products import (
    INT8_LIMIT,
    PANEL_ROWS,
    add_upper,
    int8_is_exact,
    int8_product,
    zeros,
)
from classifiers.linalg.quantizer import Quantizer
from classifiers.utils import progress

_MAX_FLOAT64_TARGETS = 512
_INT8_COLUMNS = 4 * PANEL_ROWS  # The columns of the result of one int8 product.
# [P, T] is written with two int8 digits, so it is rounded 250 times as finely as the residuals.
_N_DIGITS = 2
_DIGIT_BASE = 2 * INT8_LIMIT
_TINY = 1e-300


class Gram:
    """This is a running sum of HᵀH and HᵀT. `add` rows to it, or other sums, then `finish` it once.

    The quantizer splits H into P @ basis + R * step, where

    - P = [1, scores], of shape (n_rows, 1 + k), is a column of ones and the rows' coordinates along
      the k strong directions, those of largest variance;
    - basis, of shape (1 + k, n_features), is the quantizer's shift and those directions;
    - R, of shape (n_rows, n_features), is the residuals, which alone are rounded.

    With the narrow matrix side = [P, T], three sums are kept: RᵀR, which is nearly all the work,
    sideᵀR and Pᵀside. `finish` puts HᵀH and HᵀT together from them. Under int8 the result is the
    Gram matrix of a rounded H, so it factors as any other does.

    Parameters
    ----------
    quantizer : Quantizer
        How the rows are split, and the precision of the sums.
    n_targets : int
        The number of columns of T.
    centred : bool, default=True
        Whether the result is that of H and T with their means removed.
    """

    def __init__(self, quantizer: Quantizer, n_targets: int, centred: bool = True) -> None:
        self.quantizer = quantizer
        self._centred = centred
        self._n_features = len(quantizer.shift)
        self._n_basis = 1 + quantizer.n_strong
        n_side = self._n_basis + n_targets

        # float32 can hold all of HᵀH only if no direction dwarfs the others, and a mean that is
        # not removed does. Otherwise the int8 path holds just RᵀR in it.
        fits_float32 = quantizer.well_conditioned and centred
        self._keeps_strong_apart = quantizer.precision == "int8" and not fits_float32
        dtype = torch.float32 if fits_float32 or self._keeps_strong_apart else torch.float64

        self._upper = zeros(self._n_features, self._n_features, dtype)  # RᵀR, upper triangle
        self._side_by_residuals = zeros(n_side, self._n_features, torch.float64)  # sideᵀR
        self._p_by_side = zeros(self._n_basis, n_side, torch.float64)  # Pᵀside
        self._int8_buffer = zeros(0, self._n_features, torch.int8)  # Reused by every block.
        # Float rows wait here until there are enough for a quick product.
        self._queued_residuals: list[Tensor] = []
        self._queued_sides: list[Tensor] = []

    def add_all(self, features: Features, targets: np.ndarray, exact_rows: ArrayLike = ()) -> None:
        """Add every row of the features and of the targets (n_samples, n_targets).

        The rows whose indices are in `exact_rows` are never rounded to int8.
        """
        is_exact = tensor(np.isin(np.arange(features.n_samples), exact_rows))
        for rows in progress.track(features.blocks()):
            self.add(features.inputs(rows), tensor(targets[rows]), features.units, is_exact[rows])
        self._int8_buffer = zeros(0, self._n_features, torch.int8)  # Free its memory.
        self._add_queued()

    def add(
        self,
        inputs: Tensor,
        targets: Tensor,
        units: Units = same_columns,
        is_exact: Tensor | None = None,
    ) -> None:
        """Add the rows of H that `units` computes from `inputs`, and their targets.

        The shapes are (n_rows, n_inputs) and (n_rows, n_targets). Under int8, n_rows must not pass
        133,000, and the rows that the mask `is_exact` marks are not rounded to it.
        """
        quantizer = self.quantizer
        inputs = quantizer.cast_inputs(inputs)
        scores = torch.cat([quantizer.scores(rows, units) for rows in inputs.split(TILE_ROWS)])
        side = self._add_side(scores, targets)

        # On a cluster, the machine that chose int8 may not be this one.
        if quantizer.precision == "int8" and int8_is_exact():
            if is_exact is None:
                is_exact = torch.zeros(len(inputs), dtype=torch.bool)
            needs_float = self._add_int8(inputs, units, scores, side, is_exact)
            inputs = inputs[needs_float]
            scores = scores[needs_float]
            side = side[needs_float]
        for rows in slices(len(inputs), FLOAT_ROWS):
            self._add_float(inputs[rows], units, scores[rows], side[rows])

    def __iadd__(self, other: "Gram") -> "Gram":
        """Add the rows that another sum holds. Both must have equal quantizers."""
        if not self.quantizer.equals(other.quantizer):
            raise ValueError("Only Gram matrices with the same quantizer can be added.")
        other._add_queued()
        self._upper += other._upper
        self._side_by_residuals += other._side_by_residuals
        self._p_by_side += other._p_by_side
        return self

    def finish(self) -> Moments:
        """Return HᵀH and HᵀT. The sums are overwritten, so nothing can be added afterwards.

        With R multiplied by the steps, H = P @ basis + R, and so

            HᵀH = RᵀR + basisᵀ @ half + halfᵀ @ basis,  where half = PᵀR + PᵀP @ basis / 2,
            HᵀT = RᵀT + basisᵀ @ PᵀT.
        """
        self._add_queued()
        self._multiply_by_steps()
        upper = self._upper
        del self._upper, self._int8_buffer
        n_basis = self._n_basis
        PtR = self._side_by_residuals[:n_basis]
        TtR = self._side_by_residuals[n_basis:]
        PtP = self._p_by_side[:, :n_basis]
        PtT = self._p_by_side[:, n_basis:]

        # The first column of P is all ones, so the first row of each product holds column sums.
        n_samples = float(PtP[0, 0])
        target_mean = PtT[0] / n_samples
        basis = torch.cat([self.quantizer.shift[None], self.quantizer.loadings.T]).double()
        mean_less_shift = (PtP[0, 1:] @ basis[1:] + PtR[0]) / n_samples
        feature_mean = basis[0] + mean_less_shift
        if self._centred:
            basis[0] = -mean_less_shift  # H − mean has the same form, with shift − mean as shift.

        half = PtR + PtP @ basis / 2
        if self._keeps_strong_apart:
            strong = StrongTerms(basis, half)
        else:
            strong = None
            left = torch.cat([basis, half])
            right = torch.cat([half, basis])
            add_upper(upper, left.to(upper.dtype), right.to(upper.dtype))
        return Moments(
            n_samples=int(n_samples),
            upper=upper,
            strong=strong,
            cross=TtR.T + basis.T @ PtT,
            feature_mean=feature_mean,
            target_mean=target_mean,
        )

    def _multiply_by_steps(self) -> None:
        """Turn the sums over the residuals R from int8 units into those of H, in place."""
        if self.quantizer.precision != "int8":
            return
        step = self.quantizer.step.double()
        self._side_by_residuals.mul_(step)
        step = step.to(self._upper.dtype)
        for rows in slices(self._n_features, PANEL_ROWS):
            panel = self._upper[rows, rows.start :]
            panel.mul_(step[rows, None])
            panel.mul_(step[rows.start :])

    def _add_side(self, scores: Tensor, targets: Tensor) -> Tensor:
        """Add a block's Pᵀside to its sum, and return side = [P, T], where P = [1, scores]."""
        ones = torch.ones(len(scores), 1, dtype=torch.float64)
        P = torch.cat([ones, scores.double()], dim=1)
        # An auto-encoder's targets are its wide inputs. They may stay in float32, as its ridge
        # hides their rounding.
        keeps_type = targets.shape[1] > _MAX_FLOAT64_TARGETS and targets.dtype == scores.dtype
        if not keeps_type:
            targets = targets.double()
        side = torch.cat([P.to(targets.dtype), targets], dim=1)
        n_basis = self._n_basis
        self._p_by_side[:, :n_basis] += product(P.T, P)
        self._p_by_side[:, n_basis:] += product(side[:, :n_basis].T, targets)
        return side

    # The float32 and float64 sums

    def _add_float(self, inputs: Tensor, units: Units, scores: Tensor, side: Tensor) -> None:
        """Queue some rows' residuals as floats, and add the queue once it is long enough."""
        residuals = zeros(len(inputs), self._n_features, scores.dtype)
        for rows, columns in tiles(*residuals.shape):
            residuals[rows, columns] = self.quantizer.residuals(
                inputs[rows], units, scores[rows], columns
            )
        self._queued_residuals.append(residuals)
        self._queued_sides.append(side)
        n_queued = sum(len(queued) for queued in self._queued_sides)
        if n_queued >= FLOAT_ROWS // 2:
            self._add_queued()

    def _add_queued(self) -> None:
        """Add RᵀR and sideᵀR of the queued residuals R to the sums, and empty the queue."""
        if not self._queued_residuals:
            return
        residuals = _stacked(self._queued_residuals)
        side = _stacked(self._queued_sides)
        self._queued_residuals = []
        self._queued_sides = []
        self._side_by_residuals += product(side.T.to(residuals.dtype), residuals)
        add_upper(self._upper, residuals, residuals)

    # The int8 sums

    def _add_int8(
        self, inputs: Tensor, units: Units, scores: Tensor, side: Tensor, is_exact: Tensor
    ) -> Tensor:
        """Add the rows that may be rounded to int8, and return a mask of the others.

        Nothing is clipped: the caller adds the rows that int8 cannot hold as floats, along with
        those that `is_exact` marks.
        """
        rounded, is_out_of_range = self._rounded_residuals(inputs, units, scores, is_exact)
        # sideᵀR is unchanged only if the rows of both are zeroed and mixed alike.
        side = side.masked_fill(is_exact[:, None], 0)
        side = torch.cat([self.quantizer.mix_rows(rows) for rows in side.split(TILE_ROWS)])
        self._add_int8_side(side, rounded)
        self._add_int8_upper(rounded)
        return is_out_of_range | is_exact

    def _rounded_residuals(
        self, inputs: Tensor, units: Units, scores: Tensor, is_exact: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the mixed residuals in int8 (n_rows, n_features), and a mask of rows out of range.

        Rows that are exact or out of range count as zeros, so they add nothing to a product.
        """
        quantizer = self.quantizer
        n_rows = len(inputs)
        if len(self._int8_buffer) < n_rows:
            self._int8_buffer = zeros(n_rows, self._n_features, torch.int8)
        rounded = self._int8_buffer[:n_rows]
        is_out_of_range = torch.zeros(n_rows, dtype=torch.bool)
        for rows, columns in tiles(*rounded.shape):
            tile = quantizer.residuals(inputs[rows], units, scores[rows], columns)
            exact_indices = is_exact[rows].nonzero()[:, 0]
            tile.index_fill_(dim=0, index=exact_indices, value=0)
            tile = quantizer.mix_rows(tile)
            is_out_of_range[rows] |= quantizer.out_of_range(tile)
            rounded[rows, columns] = tile.round_().to(torch.int8)
        rounded[is_out_of_range] = 0
        return rounded, is_out_of_range

    def _add_int8_side(self, side: Tensor, rounded: Tensor) -> None:
        """Add sideᵀ @ rounded to its sum, for floats (n_rows, n_side) and int8 residuals.

        An int8 product needs both factors in int8. So each column of `side` is written as a number
        of two digits in base 254, and one product is taken for each digit.
        """
        place_value = side.abs().amax(0).clamp(min=_TINY) / INT8_LIMIT  # (n_side,)
        remainder = (side / place_value).float()
        digit = torch.empty(side.shape)
        for _ in range(_N_DIGITS):
            torch.round(remainder, out=digit)
            self._side_by_residuals.addcmul_(
                int8_product(digit.to(torch.int8).T, rounded), place_value[:, None]
            )
            remainder.sub_(digit).mul_(_DIGIT_BASE)
            place_value = place_value / _DIGIT_BASE

    def _add_int8_upper(self, rounded: Tensor) -> None:
        """Add roundedᵀ @ rounded to the upper triangle of its sum, a rectangle at a time."""
        for rows in slices(self._n_features, PANEL_ROWS):
            for start in range(rows.start, self._n_features, _INT8_COLUMNS):
                columns = slice(start, start + _INT8_COLUMNS)
                self._upper[rows, columns] += int8_product(rounded[:, rows].T, rounded[:, columns])


def _stacked(blocks: list[Tensor]) -> Tensor:
    """Return the blocks' rows as one matrix, without a copy if there is only one block."""
    return blocks[0] if len(blocks) == 1 else torch.cat(blocks)

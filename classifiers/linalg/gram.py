"""The streaming sums HᵀH and HᵀT."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from classifiers.data.rows import slices
from classifiers.execution.device import tensor
from classifiers.execution.sizes import FLOAT_ROWS, TILE_ROWS
from classifiers.linalg.arrays import is_large, product
from classifiers.linalg.features import Features, Units, same_columns, tiles
from classifiers.linalg.moments import Moments, Strong
from classifiers.linalg.products import int8_is_exact, int8_product, zeros
from classifiers.linalg.quantizer import INT8_LIMIT, Quantizer
from classifiers.utils import progress

PANEL = 512
_DIGITS = 2  # Of the narrow side, whose rounding is then 250 times finer than the residuals'.


def add_upper(upper: Tensor, left: Tensor, right: Tensor) -> None:
    """upper += leftᵀ @ right, on and above the diagonal."""
    large = is_large(len(left) * upper.numel() / 2) and len(left) > 16
    for rows in slices(len(upper), PANEL):
        a, b, out = left[:, rows].T, right[:, rows.start :], upper[rows, rows.start :]
        if large:
            np.add(out.numpy(), a.numpy() @ b.numpy(), out=out.numpy())
        elif a.dtype == out.dtype:
            out.addmm_(a, b)
        else:
            out += a @ b


def _same(a: Any, b: Any) -> bool:
    return torch.equal(a, b) if isinstance(a, Tensor) else a == b


class Gram:
    """Feed it blocks of rows, add others of the same frame to it, then `finish` it once.

    Under int8 the result is the Gram matrix of a rounded H, so it factors as any other does.
    """

    def __init__(self, quantizer: Quantizer, n_targets: int, centred: bool = True) -> None:
        """With `centred`, the result is that of H and T with their means removed."""
        self.quantizer, self._centred = quantizer, centred
        self._width, n_scores = quantizer.loadings.shape
        self._lead = 1 + n_scores
        # With R the residuals, and "side" the narrow matrix [1, scores, T]:
        narrow = quantizer.well_conditioned and centred
        self._apart = quantizer.precision == "int8" and not narrow
        sums = torch.float32 if narrow or self._apart else torch.float64
        self._upper = zeros(self._width, self._width, sums)  # RᵀR
        self._cross = zeros(self._lead + n_targets, self._width, torch.float64)  # sideᵀR
        self._small = zeros(self._lead, self._lead + n_targets, torch.float64)  # [1, scores]ᵀside
        self._bytes = zeros(0, self._width, torch.int8)
        self._waiting: list[tuple[Tensor, Tensor]] = []  # Float rows, until there are enough.

    def add(
        self,
        inputs: Tensor,
        targets: Tensor,
        units: Units = same_columns,
        exact: Tensor | None = None,
    ) -> None:
        """Add the rows `units(inputs, all columns)`: at most 133,000 of them under int8.

        Rows that `exact` marks are never rounded to int8.
        """
        inputs = self.quantizer.prepare(inputs)
        scores = torch.cat([self.quantizer.scores(part, units) for part in inputs.split(TILE_ROWS)])
        ones = torch.ones(len(inputs), 1, dtype=torch.float64)
        lead = torch.cat([ones, scores.double()], 1)
        # An auto-encoder's targets are its wide inputs, whose rounding its ridge hides.
        wide = targets.shape[1] > PANEL and targets.dtype == scores.dtype
        targets = targets if wide else targets.double()
        side = torch.cat([lead.to(targets.dtype), targets], 1)
        self._small[:, : self._lead] += product(lead.T, lead)
        self._small[:, self._lead :] += product(side[:, : self._lead].T, targets)
        if (
            self.quantizer.precision == "int8" and int8_is_exact()
        ):  # Another machine may have chosen it.
            exact = torch.zeros(len(inputs), dtype=torch.bool) if exact is None else exact
            wild = self._add_int8(inputs, units, scores, side, exact)
            inputs, scores, side = inputs[wild], scores[wild], side[wild]
        for part in slices(len(inputs), FLOAT_ROWS):
            self._add_float(inputs[part], units, scores[part], side[part])

    def add_all(self, features: Features, targets: np.ndarray, exact: ArrayLike = ()) -> None:
        marks = tensor(np.isin(np.arange(features.count), exact))
        for rows in progress.track(features.blocks()):
            self.add(features.inputs(rows), tensor(targets[rows]), features.units, marks[rows])
        self._bytes = zeros(0, self._width, torch.int8)
        self._flush()

    def __iadd__(self, other: "Gram") -> "Gram":
        mine, theirs = vars(self.quantizer), vars(other.quantizer)
        if not all(map(_same, mine.values(), theirs.values())):
            raise ValueError("Only Gram matrices with the same frame can be added.")
        other._flush()
        self._upper += other._upper
        self._cross += other._cross
        self._small += other._small
        return self

    def finish(self) -> Moments:
        """Undo the frame, in place."""
        self._flush()
        quantizer, lead, upper = self.quantizer, self._lead, self._upper
        del self._upper, self._bytes
        step, count = quantizer.step.double(), float(self._small[0, 0])
        cross = self._cross.mul_(step)
        # H = [1, scores] @ basis + R. Centring is the same with another first row.
        basis = torch.cat([quantizer.shift[None], quantizer.loadings.T]).double()
        offset = (self._small[0, 1:lead] @ basis[1:] + cross[0]) / count
        feature_mean = basis[0] + offset
        if self._centred:
            basis[0] = -offset
        half = cross[:lead] + self._small[:, :lead] @ basis / 2
        if quantizer.precision == "int8":
            step = step.to(upper.dtype)
            for rows in slices(self._width, PANEL):
                upper[rows, rows.start :].mul_(step[rows, None]).mul_(step[rows.start :])
        if not self._apart:
            left, right = torch.cat([basis, half]), torch.cat([half, basis])
            add_upper(upper, left.to(upper.dtype), right.to(upper.dtype))
        targets = cross[lead:].T + basis.T @ self._small[:, lead:]
        strong, target_mean = Strong(basis, half), self._small[0, lead:] / count
        return Moments(
            int(count), upper, strong if self._apart else None, targets, feature_mean, target_mean
        )

    def _add_float(self, inputs: Tensor, units: Units, scores: Tensor, side: Tensor) -> None:
        block = zeros(len(inputs), self._width, scores.dtype)
        for rows, columns in tiles(*block.shape):
            block[rows, columns] = self.quantizer.residual(
                inputs[rows], units, scores[rows], columns
            )
        self._waiting.append((block, side))
        if sum(len(side) for _, side in self._waiting) >= FLOAT_ROWS // 2:
            self._flush()

    def _flush(self) -> None:
        if not self._waiting:
            return
        block, side = (
            p[0] if len(p) == 1 else torch.cat(p) for p in zip(*self._waiting, strict=True)
        )
        self._waiting = []
        self._cross += product(side.T.to(block.dtype), block)
        add_upper(self._upper, block, block)

    def _add_int8(
        self, inputs: Tensor, units: Units, scores: Tensor, side: Tensor, exact: Tensor
    ) -> Tensor:
        """Add the rows that fit in int8, and mark the others: nothing is clipped."""
        if len(self._bytes) < len(inputs):
            self._bytes = zeros(len(inputs), self._width, torch.int8)
        quantizer, block = self.quantizer, self._bytes[: len(inputs)]
        wild = torch.zeros(len(inputs), dtype=torch.bool)
        for rows, columns in tiles(*block.shape):
            tile = quantizer.residual(inputs[rows], units, scores[rows], columns)
            tile = quantizer.mixed(tile.index_fill_(0, exact[rows].nonzero()[:, 0], 0))
            wild[rows] |= quantizer.out_of_range(tile)
            block[rows, columns] = tile.round_().to(torch.int8)
        block[wild] = 0
        side = torch.cat(
            [quantizer.mixed(part) for part in (side * ~exact[:, None]).split(TILE_ROWS)]
        )
        worth = side.abs().amax(0).clamp(min=1e-300) / INT8_LIMIT
        rest, digit = (side / worth).float(), torch.empty(side.shape)
        for _ in range(_DIGITS):
            torch.round(rest, out=digit)
            self._cross.addcmul_(int8_product(digit.to(torch.int8).T, block), worth[:, None])
            rest.sub_(digit).mul_(2 * INT8_LIMIT)
            worth = worth / (2 * INT8_LIMIT)
        for rows in slices(self._width, PANEL):
            for part in slices(self._width - rows.start, 4 * PANEL):
                columns = slice(rows.start + part.start, rows.start + part.stop)
                self._upper[rows, columns] += int8_product(block[:, rows].T, block[:, columns])
        return wild | exact

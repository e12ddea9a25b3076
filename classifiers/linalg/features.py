"""The matrix H of a ridge problem, computed on demand and never held whole."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import Index, slices
from classifiers.execution.device import on_gpu, tensor

Units = Callable[[Tensor, slice], Tensor]

TILE_ROWS, TILE_COLUMNS = 1024, 1024  # A tile stays in cache through every pass over it.
_BLOCK_ROWS = 16384  # Far below the 133,000 at which int8 sums overflow.
_BLOCK_INPUTS = 2**25
KEPT_VALUES = 2**23


def same_columns(inputs: Tensor, columns: slice) -> Tensor:
    return inputs[:, columns].clone()


@dataclass(frozen=True)
class Features:
    """H[rows, columns] is `units(inputs(rows), columns)`, a new tensor in the inputs' type."""

    count: int
    width: int
    inputs: Callable[[Index], Tensor]
    units: Units = same_columns

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Features":
        return cls(len(matrix), matrix.shape[1], lambda rows: tensor(matrix[rows].copy()))

    def subset(self, index: np.ndarray) -> "Features":
        return Features(len(index), self.width, lambda rows: self.inputs(index[rows]), self.units)

    def kept(self) -> "Features":
        """Computed once and held, if it is small: a fit of few rows reads each several times."""
        if self.count * self.width > KEPT_VALUES or self.count > _BLOCK_ROWS:
            return self
        whole = torch.cat([self.units(self.inputs(rows), slice(None)) for rows in self.blocks()])
        return Features(self.count, self.width, whole.__getitem__)

    def blocks(self) -> list[slice]:
        return slices(self.count, block_rows(self.inputs(slice(1)).shape[1]))

    def times(self, weights: Tensor, rows: Index) -> Tensor:
        """H[rows] @ weights, in float64."""
        inputs = self.inputs(rows)
        out = torch.zeros(len(inputs), weights.shape[1], dtype=torch.float64)
        for part, columns in tiles(len(inputs), self.width):
            # Weights of an ill-conditioned fit are large and cancel, so float32 sums would not do.
            out[part].addmm_(self.units(inputs[part], columns).double(), weights[columns])
        return out


def block_rows(input_width: int) -> int:
    return max(1, min(_BLOCK_ROWS, _BLOCK_INPUTS // input_width))


def tiles(rows: int, columns: int) -> list[tuple[slice, slice]]:
    more = 8 if on_gpu() else 1  # A GPU pays for each call, and has no cache to fit in.
    across, down = slices(columns, more * TILE_COLUMNS), slices(rows, more * TILE_ROWS)
    return [(r, c) for c in across for r in down]

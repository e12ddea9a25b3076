"""The matrix H of a ridge problem, computed on demand and never held whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from classifiers.data.rows import Index, Rows, slices
from classifiers.execution.device import on_gpu, tensor
from classifiers.execution.sizes import BLOCK_ROWS, TILE_COLUMNS, TILE_ROWS, block_rows
from classifiers.linalg.arrays import Array, library_of

Units = Callable[[Array, slice], Array]

KEPT_VALUES = 2**23


def same_columns(inputs: Array, columns: slice) -> Array:
    """Return a copy of some columns: the `units` of features that are the inputs themselves."""
    selected = inputs[:, columns]
    return selected.copy() if isinstance(selected, np.ndarray) else selected.clone()


@dataclass(frozen=True)
class Features:
    """H[rows, columns] is `units(inputs(rows), columns)`, a new array in the inputs' type.

    Plain features are float64 NumPy arrays, and take the solver's plain path, which needs no
    PyTorch. All others are tensors.
    """

    count: int
    width: int
    inputs: Callable[[Index], Array]
    units: Units = same_columns
    is_plain: bool = False

    @classmethod
    def plain(cls, rows: Rows) -> "Features":
        """Return the rows as features for the plain float64 path."""

        def inputs(index: Index) -> np.ndarray:
            return np.asarray(rows.take(index), np.float64)

        return cls(len(rows), rows.width, inputs, is_plain=True)

    @classmethod
    def of_rows(cls, rows: Rows) -> "Features":
        """Return the rows as features that are tensors."""
        return cls(len(rows), rows.width, lambda index: tensor(rows.take(index)))

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Features":
        """Return a matrix as features that are tensors."""
        return cls(len(matrix), matrix.shape[1], lambda rows: tensor(matrix[rows].copy()))

    def convert(self, values: np.ndarray) -> Array:
        """Return NumPy values in the library, and on the device, that these features use."""
        return values if self.is_plain else tensor(values)

    def subset(self, index: np.ndarray) -> "Features":
        """Return the features of the rows with these numbers."""
        return replace(self, count=len(index), inputs=lambda rows: self.inputs(index[rows]))

    def kept(self) -> "Features":
        """Return the features held in memory, if they are few. A small fit reads each row often."""
        if self.count * self.width > KEPT_VALUES or self.count > BLOCK_ROWS:
            return self
        blocks = [self.units(self.inputs(rows), slice(None)) for rows in self.blocks()]
        whole = library_of(blocks[0]).concatenate(blocks)
        return replace(self, inputs=whole.__getitem__, units=same_columns)

    def blocks(self) -> list[slice]:
        """Return slices that cover the rows, each small enough to read at once."""
        return slices(self.count, block_rows(self.inputs(slice(1)).shape[1]))

    def times(self, weights: Array, rows: Index) -> Array:
        """Return H[rows] @ weights, in float64."""
        inputs = self.inputs(rows)
        if self.is_plain:
            return inputs @ weights
        out = weights.new_zeros(len(inputs), weights.shape[1]).double()
        for part, columns in tiles(len(inputs), self.width):
            # Weights of an ill-conditioned fit are large and cancel, so float32 sums would not do.
            out[part].addmm_(self.units(inputs[part], columns).double(), weights[columns])
        return out


def tiles(n_rows: int, n_columns: int) -> list[tuple[slice, slice]]:
    """Return the rows and columns of each tile of a matrix."""
    scale = 8 if on_gpu() else 1  # A GPU pays for each call, and has no cache to fit in.
    across = slices(n_columns, scale * TILE_COLUMNS)
    down = slices(n_rows, scale * TILE_ROWS)
    return [(rows, columns) for columns in across for rows in down]

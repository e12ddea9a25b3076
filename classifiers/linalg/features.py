"""This module describes the matrix H of a ridge problem, which is computed a piece at a time.

A *block* is as many rows as are read at once. A *tile* is a rectangle of H that fits in the
processor's cache.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from classifiers.data.rows import Index, Rows, slices
from classifiers.execution.device import on_gpu, tensor
from classifiers.execution.sizes import BLOCK_ROWS, TILE_COLUMNS, TILE_ROWS, block_rows
from classifiers.linalg.arrays import Array, library_of

# `units(inputs, columns)` computes some columns of H from rows of inputs, as a layer's units do.
Units = Callable[[Array, slice], Array]

ALL = slice(None)
_MAX_CACHED_VALUES = 2**23
_GPU_TILE_SCALE = 8  # A GPU pays for each call, and has no cache to fit in.


def same_columns(inputs: Array, columns: slice) -> Array:
    """Return a copy of some columns: the `units` of features that are the inputs themselves."""
    selected = inputs[:, columns]
    return selected.copy() if isinstance(selected, np.ndarray) else selected.clone()


@dataclass(frozen=True)
class Features:
    """This is a recipe for the matrix H: H[rows, columns] is `units(inputs(rows), columns)`.

    Attributes
    ----------
    n_samples : int
        The number of rows of H, n_samples.
    n_features : int
        The number of columns of H, n_features.
    inputs : callable
        Reads the inputs of some rows, with the shape (n_rows, n_inputs).
    units : callable
        Computes some columns of H from inputs. The result is a new array in the inputs' type, so
        the caller may change it in place.
    is_plain : bool
        Whether the inputs are H itself, as float64 NumPy arrays. Such features take the solver's
        plain path, which needs no PyTorch. All others are tensors.
    """

    n_samples: int
    n_features: int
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
        """Return a matrix (n_samples, n_features) as features that are tensors."""
        n_samples, n_features = matrix.shape
        return cls(n_samples, n_features, lambda rows: tensor(matrix[rows].copy()))

    def convert(self, values: np.ndarray) -> Array:
        """Return NumPy values in the library, and on the device, that these features use."""
        return values if self.is_plain else tensor(values)

    def subset(self, indices: np.ndarray) -> "Features":
        """Return the features of the rows with these indices."""
        return replace(self, n_samples=len(indices), inputs=lambda rows: self.inputs(indices[rows]))

    def cached(self) -> "Features":
        """Return the same features, computed once and held in memory if H is small.

        A small fit reads each row several times.
        """
        if self.n_samples * self.n_features > _MAX_CACHED_VALUES or self.n_samples > BLOCK_ROWS:
            return self
        blocks = [self.units(self.inputs(rows), ALL) for rows in self.blocks()]
        H = library_of(blocks[0]).concatenate(blocks)
        return replace(self, inputs=lambda rows: H[rows], units=same_columns)

    def blocks(self) -> list[slice]:
        """Return slices that cover the rows, each small enough to read at once."""
        n_inputs = self.inputs(slice(1)).shape[1]
        return slices(self.n_samples, block_rows(n_inputs))

    def times(self, weights: Array, rows: Index) -> Array:
        """Return H[rows] @ weights in float64, for weights (n_features, n_targets)."""
        inputs = self.inputs(rows)
        if self.is_plain:
            return inputs @ weights
        scores = weights.new_zeros(len(inputs), weights.shape[1]).double()
        for tile_rows, columns in tiles(len(inputs), self.n_features):
            # Weights of an ill-conditioned fit are large and cancel, so float32 sums would not do.
            scores[tile_rows].addmm_(
                self.units(inputs[tile_rows], columns).double(), weights[columns]
            )
        return scores


def tiles(n_rows: int, n_columns: int) -> list[tuple[slice, slice]]:
    """Return the rows and the columns of each tile of a matrix of this shape."""
    scale = _GPU_TILE_SCALE if on_gpu() else 1
    column_slices = slices(n_columns, scale * TILE_COLUMNS)
    row_slices = slices(n_rows, scale * TILE_ROWS)
    return [(rows, columns) for columns in column_slices for rows in row_slices]

"""This module tells whether rounding would drown part of H, and finds what to take out first.

A *direction* is a principal axis of H, as in PCA. It is *strong* if its variance is large, and
*weak* if it is small. Rounding adds noise in proportion to each column's variance, which the strong
directions dominate, so it can drown the weak ones. ML-ELM's last layer is the usual case: it is
almost linear, and what tells the classes apart is in the faint rest.
"""

from functools import cached_property

import torch
from torch import Tensor

# The variance that rounding adds to a column, as a share of that column's own.
_NOISE = {"int8": 1e-4, "float32": 1e-6}
_FLAT_MARGIN = 2  # How far above the noise every direction must stand, for none to be taken out.
_SPLIT_MARGIN = 130  # How far the noise must stay below the weak directions, once some are.
_MAX_DIRECTIONS = 704
_ROWS_PER_DIRECTION = 3  # The fewest rows of the sample for each direction that is estimated.
_MIN_DIRECTION_VARIANCE = 1e-10
_VARIANCE_FLOOR = 1e-14  # As a share of the mean variance. It keeps a constant column finite.
_JITTER = 1e-12


class Spectrum:
    """This is a sample of some columns of H, whose principal axes are judged against rounding.

    Rounding is relative to each column's own spread, so the columns are standardised, and the axes
    are those of their correlation matrix.

    Parameters
    ----------
    centred : Tensor of shape (n_rows, n_columns)
        The sample in float32, with its mean removed.
    ridge : float
        The smallest ridge that will be used, relative to the mean variance of the columns.
    """

    def __init__(self, centred: Tensor, ridge: float) -> None:
        self.standardised = centred.double()
        variances = self.standardised.square().mean(0)
        mean_variance = float(variances.mean())
        variances += _VARIANCE_FLOOR * mean_variance if mean_variance != 0 else _VARIANCE_FLOOR
        self.spreads = variances.sqrt()
        self.standardised /= self.spreads
        self._ridge = ridge
        # What the ridge adds to each diagonal entry of the correlation matrix.
        self._column_ridges = ridge * variances.mean() / variances

    @cached_property
    def _correlation(self) -> Tensor:
        """Return the correlation matrix (n_columns, n_columns), computed only if it is needed."""
        return self.standardised.T @ self.standardised / len(self.standardised)

    def ridge_hides_noise(self, precision: str) -> bool:
        """Return whether the ridge alone stands above the noise of rounding to this precision."""
        return bool(self._column_ridges.min() > _FLAT_MARGIN * _NOISE[precision])

    def is_flat(self, precision: str) -> bool:
        """Return whether every direction, with the ridge, stands above the rounding noise.

        That is so if correlation + ridge − margin × noise is positive definite, which a Cholesky
        factorisation tells at a tenth of the cost of finding the directions.
        """
        # The margin is small, as a sample shows the weakest direction about ten times too weak.
        noise = _FLAT_MARGIN * _NOISE[precision] * self._correlation.diagonal()
        lowered = self._correlation + torch.diag(self._column_ridges + _JITTER - noise)
        return bool(torch.linalg.cholesky_ex(lowered).info == 0)

    def strong_axes(self, precision: str) -> Tensor:
        """Return the strongest axes, as many as must go for rounding not to drown what is left.

        The shape is (k, n_columns). They are whitened: `standardised @ axes.T` has unit variance.
        """
        variances, axes = torch.linalg.eigh(self._correlation)  # The weakest comes first.
        # Entry i is the mean variance of a column after the i strongest axes are taken out.
        variance_left = variances.cumsum(0).flip(0) / len(variances)
        variances = variances.flip(0)
        axes = axes.flip(1)

        weakest_variance = float(variances[-1].clamp(min=0)) + self._ridge
        is_too_noisy = _SPLIT_MARGIN * _NOISE[precision] * variance_left > weakest_variance
        n_needed = int((is_too_noisy & (variances > _MIN_DIRECTION_VARIANCE)).sum())
        n_axes = min(n_needed, _MAX_DIRECTIONS, len(self.standardised) // _ROWS_PER_DIRECTION)
        return (axes[:, :n_axes] / variances[:n_axes].sqrt()).T

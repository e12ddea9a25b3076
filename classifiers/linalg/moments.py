"""This module holds the two sides of the normal equations, HᵀH and HᵀT, and sums them plainly.

`gram` sums the same for tensors, with the fast paths.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classifiers.linalg.arrays import Array, as_type, library_of, product
from classifiers.linalg.features import Features
from classifiers.utils import progress

_ORIGIN_ROWS = 2048


class StrongTerms(NamedTuple):
    """These are the terms basisᵀ @ half + halfᵀ @ basis of a Gram matrix, which dwarf the rest.

    They come from the mean of H and its k strong directions, those of largest variance. The int8
    path keeps them apart from the rest, since float32 could not hold both in one matrix.
    `Gram.finish` derives them.
    """

    basis: Array  # (1 + k, n_features): a constant row, and then the directions.
    half: Array  # (1 + k, n_features)


@dataclass(frozen=True)
class Moments:
    """Moments are the two sides of the normal equations, with the means of H and T.

    Attributes
    ----------
    n_samples : int
        The number of rows that were summed.
    upper : array of shape (n_features, n_features)
        HᵀH less the `strong` terms. It is valid on and above the diagonal only.
    strong : StrongTerms or None
        The terms of HᵀH that `upper` leaves out, if there are any.
    cross : array of shape (n_features, n_targets)
        HᵀT.
    feature_mean : array of shape (n_features,)
        The mean row of H.
    target_mean : array of shape (n_targets,)
        The mean row of T.
    """

    n_samples: int
    upper: Array
    strong: StrongTerms | None
    cross: Array
    feature_mean: Array
    target_mean: Array

    def full(self, size: int | None = None) -> Array:
        """Return the whole symmetric HᵀH in float64, or its first `size` rows and columns."""
        upper = self.upper[:size, :size]
        xp = library_of(upper)
        gram = as_type(xp.triu(upper) + xp.triu(upper, 1).T, "float64")
        if self.strong is not None:
            term = product(self.strong.basis[:, :size].T, self.strong.half[:, :size])
            gram += term + term.T
        return gram

    def trace(self) -> float:
        """Return the sum of the diagonal of HᵀH."""
        trace = float(as_type(self.upper.diagonal(), "float64").sum())
        if self.strong is not None:
            # The trace of AᵀB, and of BᵀA, is the sum of the elementwise product.
            trace += 2 * float((self.strong.basis * self.strong.half).sum())
        return trace


def plain_moments(features: Features, targets: np.ndarray, *, centred: bool) -> Moments:
    """Return the moments of plain features and of targets (n_samples, n_targets), in one pass.

    With `centred`, they are those of H and T with their means removed. If s holds the sums of the
    columns of H, those are HᵀH − ssᵀ / n_samples and HᵀT − s mean(T)ᵀ.
    """
    n_samples = features.n_samples
    n_features = features.n_features
    target_mean = targets.mean(axis=0, dtype=np.float64)
    gram = np.zeros((n_features, n_features))
    cross = np.zeros((n_features, targets.shape[1]))
    column_sums = np.zeros(n_features)

    # Measured from near the mean, a large offset cannot swamp a small variance.
    origin = features.inputs(slice(_ORIGIN_ROWS)).mean(0) if centred else np.zeros(n_features)
    for rows in progress.track(features.blocks()):
        block = features.inputs(rows) - origin
        gram += block.T @ block
        cross += block.T @ targets[rows].astype(np.float64)
        column_sums += block.sum(0)

    mean_from_origin = column_sums / n_samples
    if centred:
        gram -= np.outer(column_sums, mean_from_origin)
        cross -= np.outer(column_sums, target_mean)
    return Moments(
        n_samples=n_samples,
        upper=gram,
        strong=None,
        cross=cross,
        feature_mean=origin + mean_from_origin,
        target_mean=target_mean,
    )

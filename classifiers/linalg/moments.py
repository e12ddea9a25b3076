"""The two sides of the normal equations, HᵀH and HᵀT, and the plain way to sum them.

`gram` sums the same for tensors, with the fast paths.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classifiers.linalg.arrays import Array, as_type, library_of, product
from classifiers.linalg.features import Features
from classifiers.utils import progress

_ORIGIN_ROWS = 2048


class Strong(NamedTuple):
    """These are the terms basisᵀhalf + halfᵀbasis of a Gram matrix, which dwarf the rest."""

    basis: Array
    half: Array


@dataclass(frozen=True)
class Moments:
    """Moments are the two sides of the normal equations, with the means of H and T."""

    count: int
    upper: Array  # HᵀH less `strong`, valid on and above the diagonal only.
    strong: Strong | None
    cross: Array  # HᵀT
    feature_mean: Array
    target_mean: Array

    def full(self, size: int | None = None) -> Array:
        """Return HᵀH in float64, or its first `size` rows and columns."""
        upper = self.upper[:size, :size]
        xp = library_of(upper)
        matrix = as_type(xp.triu(upper) + xp.triu(upper, 1).T, "float64")
        if self.strong:
            terms = product(self.strong.basis[:, :size].T, self.strong.half[:, :size])
            matrix += terms + terms.T
        return matrix

    def trace(self) -> float:
        """Return the sum of the diagonal of HᵀH."""
        strong = 2 * float((self.strong.basis * self.strong.half).sum()) if self.strong else 0.0
        return float(as_type(self.upper.diagonal(), "float64").sum()) + strong


def plain_moments(features: Features, targets: np.ndarray, *, centred: bool) -> Moments:
    """Return the moments of plain features and of targets (n_samples, n_targets), in one pass.

    With `centred`, they are those of H and T with their means removed.
    """
    n_samples = features.count
    target_mean = targets.mean(0, np.float64)
    gram = np.zeros((features.width, features.width))
    cross = np.zeros((features.width, targets.shape[1]))
    sums = np.zeros(features.width)
    # Measured from near the mean, a large offset cannot swamp a small variance.
    origin = features.inputs(slice(_ORIGIN_ROWS)).mean(0) if centred else np.zeros(features.width)
    for rows in progress.track(features.blocks()):
        block = features.inputs(rows) - origin
        gram += block.T @ block
        cross += block.T @ targets[rows].astype(np.float64)
        sums += block.sum(0)
    if centred:
        gram -= np.outer(sums, sums / n_samples)
        cross -= np.outer(sums, target_mean)
    return Moments(n_samples, gram, None, cross, origin + sums / n_samples, target_mean)

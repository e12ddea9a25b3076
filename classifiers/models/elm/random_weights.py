"""Drawing orthonormal random weights, and measuring how far they spread a unit's input."""

import numpy as np
import torch
from torch import Tensor

from classifiers.linalg.arrays import product
from classifiers.linalg.products import affine
from classifiers.models.layers import normal

_MEASURED_UNITS = 512  # Enough to tell the typical spread.
_NO_SPREAD = 1e-30


def orthonormal_weights(n_units: int, n_inputs: int, rng: np.random.Generator) -> Tensor:
    """Return a random float64 matrix of shape (n_units, n_inputs), with orthonormal columns.

    If there are fewer units than inputs, the rows are orthonormal instead. It is the Q of the QR
    decomposition of a Gaussian matrix.
    """
    n_long = max(n_units, n_inputs)
    n_short = min(n_units, n_inputs)
    tall = normal(rng, n_long, n_short).double()
    if n_long > 2 * n_short:
        # Such a matrix A is well-conditioned, so the faster Cholesky QR is as exact:
        # with AᵀA = LLᵀ, Q = AL⁻ᵀ.
        lower = torch.linalg.cholesky(product(tall.T, tall))
        tall = product(tall, torch.linalg.inv(lower).T)
    else:
        tall = torch.linalg.qr(tall).Q
    weights = tall if n_units >= n_inputs else tall.T
    return weights.contiguous()


def weighted_sum_spread(X: Tensor, weights: Tensor) -> float:
    """Return the typical standard deviation, over the samples, of a unit's weighted sum.

    X is (n_samples, n_inputs) and `weights` is (n_units, n_inputs). If the sums do not vary, the
    result is 1, so that it is safe to divide by.
    """
    centred_sums = affine(X - X.mean(0), weights[:_MEASURED_UNITS])
    spread = float(centred_sums.square().mean().sqrt())
    return spread if spread > _NO_SPREAD else 1.0

"""Least squares with an L1 penalty, by FISTA (Beck and Teboulle, 2009)."""

import torch
from torch import Tensor
from torch.nn import functional

from classifiers.execution.device import on_gpu
from classifiers.execution.sizes import TILE_ROWS
from classifiers.linalg.products import affine
from classifiers.utils import progress


def fista(gram: Tensor, cross: Tensor, penalty: float, n_steps: int) -> Tensor:
    """Return β after `n_steps` from zero towards the minimum of ‖Aβ − X‖² + penalty·‖β‖₁.

    `gram` is AᵀA, of shape (n_units, n_units). `cross` is AᵀX, of shape (n_units, n_inputs), as
    is β. With L the largest eigenvalue of AᵀA, a step goes down the gradient, from β to
    (I − AᵀA/L)β + AᵀX/L, and then moves each weight towards zero by penalty/2L.
    """
    largest_eigenvalue = float(torch.linalg.eigvalsh(gram)[-1])
    if largest_eigenvalue == 0:
        largest_eigenvalue = 1.0
    identity = torch.eye(len(gram), dtype=gram.dtype)
    step_matrix = (identity - gram / largest_eigenvalue).contiguous()
    # The steps work on βᵀ, so that each is one call of `affine`.
    step_offsets = (cross.T / largest_eigenvalue).contiguous()
    threshold = penalty / largest_eigenvalue / 2

    # Each input's weights are a separate problem, so a tile of them can stay in the cache.
    tile_rows = len(step_offsets) if on_gpu() else TILE_ROWS
    tiles = [
        _iterate(step_matrix, offsets, threshold, n_steps)
        for offsets in progress.track(step_offsets.split(tile_rows))
    ]
    return torch.cat(tiles).T.contiguous()


def _iterate(step_matrix: Tensor, offsets: Tensor, threshold: float, n_steps: int) -> Tensor:
    """Return some rows of βᵀ after `n_steps` of FISTA, in the shape (n_rows, n_units) of `offsets`.

    Each step starts a little ahead of the last β, in the direction in which β last moved. The
    paper's sequence t sets how far.
    """
    beta = torch.zeros_like(offsets)
    ahead = beta
    t = 1.0
    for _ in range(n_steps):
        descended = affine(ahead, step_matrix).add_(offsets)
        next_beta = functional.softshrink(descended, threshold)
        next_t = (1 + (1 + 4 * t * t) ** 0.5) / 2
        momentum = (t - 1) / next_t
        ahead = torch.lerp(next_beta, beta, -momentum)  # next_beta + momentum·(next_beta − beta)
        beta = next_beta
        t = next_t
    return beta

"""Two ways to solve (A + λI)x = B, both of which also give what leave-one-out scores need."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from classifiers import progress
from classifiers.data.rows import slices
from classifiers.linalg.gram import symmetric

_PANEL = 256


@dataclass(frozen=True)
class Solution:
    x: Tensor
    probe_fit: Tensor  # Z @ x, for the probe rows Z.
    probe_form: Tensor  # The diagonal of Z (A + λI)⁻¹ Zᵀ.


class EigenSystem:
    """One eigendecomposition, after which every λ is nearly free."""

    def __init__(self, upper: Tensor, right: Tensor, probes: Tensor) -> None:
        values, self._vectors = torch.linalg.eigh(symmetric(upper).double())
        self.values = values.clamp(min=0)
        self.right = self._vectors.T @ right
        self._probes = probes @ self._vectors
        self._squares = self._probes.square()

    def solve(self, ridge: float) -> Solution:
        inverse = 1 / (self.values + ridge)
        x = self.right * inverse[:, None]
        return Solution(self._vectors @ x, self._probes @ x, self._squares @ inverse)


class CholeskySystem:
    """One factorisation a λ, with no second copy of A: the factor goes below A's diagonal.

    It works in panels, since some BLAS builds crash on one call at 16,000 columns, and
    wholly in NumPy, whose threads would otherwise fight torch's at each panel.
    """

    def __init__(self, upper: Tensor, right: Tensor, probes: Tensor) -> None:
        self._matrix, self._right, self._probes = upper.numpy(), right.numpy(), probes.numpy()
        self._panels = slices(len(upper), _PANEL)

    def solve(self, ridge: float) -> Solution:
        """Raises `numpy.linalg.LinAlgError` where A + λI is singular at its precision."""
        matrix, targets = self._matrix, self._right.shape[1]
        # Carrying [B, Zᵀ] along as further rows does the forward substitution on the way.
        carried = np.concatenate([self._right.T, self._probes], dtype=matrix.dtype)
        inverses = []
        for rows in progress.track(self._panels):
            done, size = slice(rows.start), rows.stop - rows.start
            panel = matrix[rows, done] @ matrix[rows.start :, done].T
            np.subtract(matrix[rows, rows.start :], panel, out=panel)
            # Transposed, because `cholesky` reads the lower triangle only.
            corner = np.linalg.cholesky(panel[:, :size].T + ridge * np.eye(size))
            inverse = np.linalg.inv(corner).astype(matrix.dtype)
            np.matmul(panel[:, size:].T, inverse.T, out=matrix[rows.stop :, rows])
            rest = carried[:, rows] - carried[:, done] @ matrix[rows, done].T
            np.matmul(rest, inverse.T, out=carried[:, rows])
            inverses.append(inverse)
        x, probes = carried[:targets], carried[targets:]
        probe_fit, probe_form = probes @ x.T, np.einsum("ij,ij->i", probes, probes)
        for rows, inverse in zip(self._panels[::-1], inverses[::-1], strict=True):
            x[:, rows] = x[:, rows] @ inverse
            x[:, : rows.start] -= x[:, rows] @ matrix[rows, : rows.start]
        return Solution(*(torch.tensor(part).double() for part in (x.T, probe_fit, probe_form)))

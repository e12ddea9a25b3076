"""Ways to solve (A + λI)x = B, all of which also give what leave-one-out scores need."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classifiers.data.rows import slices
from classifiers.execution.device import array, on_gpu
from classifiers.linalg.arrays import Array, library_of
from classifiers.linalg.moments import Strong
from classifiers.utils import progress

_PANEL = 256
SINGULAR = np.linalg.LinAlgError


@dataclass(frozen=True)
class Solution:
    x: Array
    loo_fit: Array  # Z @ x, for the probe rows Z.
    loo_form: Array  # The diagonal of Z (A + λI)⁻¹ Zᵀ.


class EigenSystem:
    """One eigendecomposition, after which every λ is nearly free."""

    def __init__(self, matrix: Array, right: Array, loo_rows: Array) -> None:
        values, self._vectors = library_of(matrix).linalg.eigh(matrix)
        self.values = values.clip(min=0)
        self.right = self._vectors.T @ right
        self._probes = loo_rows @ self._vectors
        self._squares = self._probes**2

    def solve(self, ridge: float) -> Solution:
        inverse = 1 / (self.values + ridge)
        x = self.right * inverse[:, None]
        return Solution(self._vectors @ x, self._probes @ x, self._squares @ inverse)


class CholeskySystem:
    """One factorisation a λ, with no second copy of A: the factor goes below A's diagonal.

    It works in panels, since some BLAS builds crash on one call at 16,000 columns. On the
    processor it stays in NumPy, whose threads would otherwise fight torch's at each panel.
    """

    def __init__(self, upper: Array, right: Array, loo_rows: Array) -> None:
        self._given_library = library_of(upper)
        self._library: Any = self._given_library if on_gpu() else np
        parts: list[Any] = [part if on_gpu() else array(part) for part in (upper, right, loo_rows)]
        self._matrix, self._right, self._probes = parts
        self._panels = slices(len(upper), _PANEL)

    def solve(self, ridge: float) -> Solution:
        """Return the solution, or raise `SINGULAR` where A + λI is singular at its precision."""
        carried = self._factor(ridge, self._right.T, self._probes)
        x, loo_rows = carried[: self._right.shape[1]], carried[self._right.shape[1] :]
        loo_fit, loo_form = loo_rows @ x.T, self._library.einsum("ij,ij->i", loo_rows, loo_rows)
        return self._solution(self._back(x).T, loo_fit, loo_form)

    def _solution(self, *parts: Array) -> Solution:
        """Return float64 copies of a solution's parts, in the library that A was given in."""
        xp = self._given_library
        if xp is np:
            return Solution(*(np.array(part, np.float64) for part in parts))
        return Solution(*(xp.as_tensor(part).to(xp.float64, copy=True) for part in parts))

    def _factor(self, ridge: float, *vectors: np.ndarray) -> np.ndarray:
        """Find LLᵀ = A + λI. Carried along as further rows, `vectors` become L⁻¹ times each."""
        matrix, xp, self._inverses = self._matrix, self._library, []
        carried = xp.concatenate([xp.asarray(part, dtype=matrix.dtype) for part in vectors])
        for rows in progress.track(self._panels):
            done, size = slice(rows.start), rows.stop - rows.start
            panel = matrix[rows, done] @ matrix[rows.start :, done].T
            xp.subtract(matrix[rows, rows.start :], panel, out=panel)
            # Transposed, because `cholesky` reads the lower triangle only.
            corner = panel[:, :size].T + ridge * xp.eye(size, dtype=xp.float64)
            try:
                corner = xp.linalg.cholesky(corner)
            except xp.linalg.LinAlgError as error:  # torch has an error of its own.
                raise SINGULAR(str(error)) from None
            inverse = xp.asarray(xp.linalg.inv(corner), dtype=matrix.dtype)
            xp.matmul(panel[:, size:].T, inverse.T, out=matrix[rows.stop :, rows])
            rest = carried[:, rows] - carried[:, done] @ matrix[rows, done].T
            xp.matmul(rest, inverse.T, out=carried[:, rows])
            self._inverses.append(inverse)
        return carried

    def _back(self, vectors: np.ndarray) -> np.ndarray:
        """L⁻ᵀ times each row."""
        x = self._library.concatenate([self._library.asarray(vectors, dtype=self._matrix.dtype)])
        for rows, inverse in zip(self._panels[::-1], self._inverses[::-1], strict=True):
            x[:, rows] = x[:, rows] @ inverse
            x[:, : rows.start] -= x[:, rows] @ self._matrix[rows, : rows.start]
        return x


class SplitSystem(CholeskySystem):
    """For A = S + strong terms, which float32 could not hold as one matrix.

    Only S is factored, in float32. Woodbury's identity brings in the strong terms, in float64.
    """

    def __init__(self, upper: Array, strong: Strong, right: Array, loo_rows: Array) -> None:
        super().__init__(upper, right, loo_rows)
        self._sizes = strong.basis.norm(dim=1).clamp(min=1e-150).numpy()[:, None]
        self._basis = strong.basis.numpy() / self._sizes
        self._overlap = np.linalg.pinv(self._basis @ self._basis.T, 1e-12, hermitian=True)
        # Each vector loses its large part along the basis before it is rounded to float32.
        vectors = np.concatenate([strong.half.numpy() * self._sizes, self._right.T, self._probes])
        self._along = vectors @ self._basis.T @ self._overlap
        vectors -= self._along @ self._basis
        self._rest = vectors.astype(self._matrix.dtype)

    def solve(self, ridge: float) -> Solution:
        rank, targets = len(self._basis), self._right.shape[1]
        carried = self._factor(ridge, self._basis, self._rest).astype(np.float64)
        carried[rank:] += self._along @ carried[:rank]
        # With Y the first rows, the system is now I + YᵀKY, where K swaps their two halves.
        Y, vectors = carried[: 2 * rank], carried[2 * rank :]
        inner, seen = Y @ Y.T + np.roll(np.eye(2 * rank), rank, 0), vectors @ Y.T
        scale = 1 / np.sqrt(inner.diagonal().clip(1e-30))
        taken = np.linalg.solve(inner * np.outer(scale, scale), (seen * scale).T).T * scale
        w, loo_rows = vectors[:targets] - taken[:targets] @ Y, vectors[targets:]
        form = np.einsum("ij,ij->i", loo_rows, loo_rows) - (seen * taken)[targets:].sum(1)
        x = self._back(w).astype(np.float64)
        # Rounding in x would be magnified along the basis, where its true values are known.
        x += (w @ Y[:rank].T - x @ self._basis.T) @ self._overlap @ self._basis
        return self._solution(x.T, loo_rows @ w.T, form)

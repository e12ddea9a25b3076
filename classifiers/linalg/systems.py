"""This module solves (A + λI)x = B for a symmetric A, and gives what leave-one-out scores need.

Each system is made from

- A, of shape (size, size);
- the right side B, of shape (size, n_targets);
- the loo vectors Z, of shape (n_loo, size): one for each row that is to be left out.

`primal_dual` says what they are for a ridge problem.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classifiers.data.rows import slices
from classifiers.execution.device import array, on_gpu
from classifiers.linalg.arrays import Array, library_of
from classifiers.linalg.moments import StrongTerms
from classifiers.utils import progress

SingularError = (
    np.linalg.LinAlgError
)  # The error that a system raises if it has no stable solution.

_PANEL_SIZE = 256
_PSEUDO_INVERSE_CUTOFF = 1e-12
# These keep a division finite where a vector is zero.
_MIN_NORM = 1e-150
_MIN_DIAGONAL = 1e-30


@dataclass(frozen=True)
class Solution:
    """This is the solution of (A + λI)x = B, with two products of the loo vectors Z."""

    x: Array  # (size, n_targets)
    loo_fit: Array  # (n_loo, n_targets): Z @ x
    loo_diagonal: Array  # (n_loo,): the diagonal of Z (A + λI)⁻¹ Zᵀ


class EigenSystem:
    """This system takes one eigendecomposition, after which every λ is nearly free.

    With A = V diag(w) Vᵀ, (A + λI)⁻¹ = V diag(1 / (w + λ)) Vᵀ. `matrix` is the whole of A.
    """

    def __init__(self, matrix: Array, right_side: Array, loo_vectors: Array) -> None:
        eigenvalues, self._eigenvectors = library_of(matrix).linalg.eigh(matrix)
        # Only rounding can make an eigenvalue negative.
        self.eigenvalues = eigenvalues.clip(min=0)  # w, smallest first
        self.rotated_right_side = self._eigenvectors.T @ right_side  # VᵀB
        self._rotated_loo = loo_vectors @ self._eigenvectors  # ZV
        self._rotated_loo_squared = self._rotated_loo**2

    def solve(self, penalty: float) -> Solution:
        """Return the solution x = V diag(1 / (w + λ)) VᵀB, for λ = `penalty`."""
        inverse_eigenvalues = 1 / (self.eigenvalues + penalty)
        rotated_x = self.rotated_right_side * inverse_eigenvalues[:, None]
        return Solution(
            x=self._eigenvectors @ rotated_x,
            loo_fit=self._rotated_loo @ rotated_x,
            loo_diagonal=self._rotated_loo_squared @ inverse_eigenvalues,
        )


class CholeskySystem:
    """This system takes one Cholesky factorisation, LLᵀ = A + λI, for each λ.

    `upper` holds A on and above its diagonal. The factor is written below it, so there is no second
    copy, and A is still there for the next λ.

    It works in panels, strips of 256 columns, since some BLAS builds crash on one call at 16,000
    columns. On the processor it stays in NumPy, whose threads would otherwise fight torch's at each
    panel.
    """

    def __init__(self, upper: Array, right_side: Array, loo_vectors: Array) -> None:
        self._given_library = library_of(upper)
        self._library: Any = self._given_library
        if not on_gpu():
            self._library = np
            upper = array(upper)
            right_side = array(right_side)
            loo_vectors = array(loo_vectors)
        self._matrix = upper
        self._right_side = right_side
        self._loo_vectors = loo_vectors
        self._panels = slices(len(upper), _PANEL_SIZE)
        self._block_inverses: list[Array] = []  # Of the diagonal blocks of L, one for each panel.

    def solve(self, penalty: float) -> Solution:
        """Solve for λ = `penalty`, or raise `SingularError` if A + λI does not factor.

        With b = L⁻¹B and z = L⁻¹Zᵀ, x = L⁻ᵀb, Zx = zᵀb, and Z(A + λI)⁻¹Zᵀ = zᵀz.
        """
        n_targets = self._right_side.shape[1]
        forward = self._factor_and_solve_forward(penalty, self._right_side.T, self._loo_vectors)
        b_rows = forward[:n_targets]
        z_rows = forward[n_targets:]
        loo_fit = z_rows @ b_rows.T
        loo_diagonal = self._library.einsum("ij,ij->i", z_rows, z_rows)
        return self._solution(self._solve_backward(b_rows).T, loo_fit, loo_diagonal)

    def _factor_and_solve_forward(self, penalty: float, *vector_sets: Array) -> Array:
        """Find LLᵀ = A + λI, and return L⁻¹v as a row, for each row v of the `vector_sets`.

        Each set is (n_vectors, size), and the results are stacked in their order. This is the block
        Cholesky factorisation of Golub and Van Loan, Matrix Computations, section 4.2. The vectors
        are treated as further rows of A, which is forward substitution.
        """
        xp = self._library
        matrix = self._matrix
        self._block_inverses = []
        vectors = xp.concatenate([xp.asarray(rows, dtype=matrix.dtype) for rows in vector_sets])
        for panel in progress.track(self._panels):
            earlier = slice(panel.start)
            onward = slice(panel.start, None)
            later = slice(panel.stop, None)
            panel_size = panel.stop - panel.start

            # What is still to factor: A[panel, onward] − L[panel, earlier] L[onward, earlier]ᵀ
            remaining = matrix[panel, earlier] @ matrix[onward, earlier].T
            xp.subtract(matrix[panel, onward], remaining, out=remaining)
            block_inverse = self._inverse_factor(remaining[:, :panel_size], penalty)
            self._block_inverses.append(block_inverse)
            # L[later, panel] goes below the diagonal.
            xp.matmul(remaining[:, panel_size:].T, block_inverse.T, out=matrix[later, panel])

            # The same two steps for the vectors.
            unsolved = vectors[:, panel] - vectors[:, earlier] @ matrix[panel, earlier].T
            xp.matmul(unsolved, block_inverse.T, out=vectors[:, panel])
        return vectors

    def _inverse_factor(self, block: Array, penalty: float) -> Array:
        """Return the inverse of the Cholesky factor of block + λI, or raise `SingularError`.

        The square block is valid on and above its diagonal. It is factored in float64.
        """
        xp = self._library
        # Transposed, because `cholesky` reads the lower triangle only.
        penalised = block.T + penalty * xp.eye(len(block), dtype=xp.float64)
        try:
            factor = xp.linalg.cholesky(penalised)
        except xp.linalg.LinAlgError as error:  # torch has an error of its own.
            raise SingularError(str(error)) from None
        return xp.asarray(xp.linalg.inv(factor), dtype=self._matrix.dtype)

    def _solve_backward(self, vectors: Array) -> Array:
        """Return L⁻ᵀv as a row, for each row v of `vectors` (n_vectors, size).

        This is back substitution with the latest factor, a panel at a time from the last.
        """
        xp = self._library
        # Concatenating one array copies it, in a way that both libraries spell alike.
        x = xp.concatenate([xp.asarray(vectors, dtype=self._matrix.dtype)])
        for panel, inverse in zip(self._panels[::-1], self._block_inverses[::-1], strict=True):
            earlier = slice(panel.start)
            x[:, panel] = x[:, panel] @ inverse
            x[:, earlier] -= x[:, panel] @ self._matrix[panel, earlier]
        return x

    def _solution(self, x: Array, loo_fit: Array, loo_diagonal: Array) -> Solution:
        """Return a solution of float64 copies, in the library that A was given in."""
        xp = self._given_library

        def float64_copy(values: Array) -> Array:
            if xp is np:
                return np.array(values, np.float64)
            return xp.as_tensor(values).to(xp.float64, copy=True)

        return Solution(float64_copy(x), float64_copy(loo_fit), float64_copy(loo_diagonal))


class SplitSystem(CholeskySystem):
    """This is the int8 path's system, for A = S + basisᵀ @ half + halfᵀ @ basis.

    The last two are the `strong` terms, which come from the few directions of largest variance.
    They dwarf S, so float32 could not hold A as one matrix. Only S, which `upper` holds, is
    factored, in float32. Woodbury's identity brings in the strong terms, in float64. It takes
    tensors on the processor.
    """

    def __init__(
        self, upper: Array, strong: StrongTerms, right_side: Array, loo_vectors: Array
    ) -> None:
        super().__init__(upper, right_side, loo_vectors)
        # The rows of the basis get unit length, and those of `half` the inverse scale.
        norms = strong.basis.norm(dim=1).clamp(min=_MIN_NORM).numpy()[:, None]
        self._basis = strong.basis.numpy() / norms  # (rank, size)
        # The basis is not orthogonal, so projecting on it takes (basis @ basisᵀ)⁻¹.
        self._inverse_overlap = np.linalg.pinv(
            self._basis @ self._basis.T, _PSEUDO_INVERSE_CUTOFF, hermitian=True
        )
        # Each vector is split as coordinates @ basis + remainder. The first part is large, and
        # only the remainder is rounded to float32.
        vectors = np.concatenate(
            [strong.half.numpy() * norms, self._right_side.T, self._loo_vectors]
        )
        self._coordinates = vectors @ self._basis.T @ self._inverse_overlap
        vectors -= self._coordinates @ self._basis
        self._remainders = vectors.astype(self._matrix.dtype)

    def solve(self, penalty: float) -> Solution:
        """Solve for λ = `penalty`, or raise `SingularError` if S + λI does not factor.

        Let LLᵀ = S + λI, and let Y (2 × rank, size) be the rows of the basis and of `half`, each
        multiplied by L⁻¹. Then A + λI = L(I + YᵀKY)Lᵀ, where K swaps the two halves of Y. As K is
        its own inverse, Woodbury's identity (Golub and Van Loan, section 2.1) gives

            (I + YᵀKY)⁻¹ = I − Yᵀ(K + YYᵀ)⁻¹Y.

        The rest is as in `CholeskySystem.solve`, with that matrix between L⁻ᵀ and L⁻¹.
        """
        rank = len(self._basis)
        n_targets = self._right_side.shape[1]
        # The rows are L⁻¹ times those of: the basis, `half`, Bᵀ and Z.
        forward = self._factor_and_solve_forward(penalty, self._basis, self._remainders)
        forward = forward.astype(np.float64)
        forward_basis = forward[:rank]
        forward[rank:] += self._coordinates @ forward_basis  # Put the large parts back.
        Y = forward[: 2 * rank]
        vectors = forward[2 * rank :]
        b_rows = vectors[:n_targets]
        z_rows = vectors[n_targets:]

        K = np.roll(np.eye(2 * rank), rank, axis=0)
        projections = vectors @ Y.T
        corrections = _times_inverse(projections, Y @ Y.T + K)
        corrected_b_rows = b_rows - corrections[:n_targets] @ Y
        loo_diagonal = np.einsum("ij,ij->i", z_rows, z_rows)
        loo_diagonal -= (projections * corrections)[n_targets:].sum(1)

        x_rows = self._solve_backward(corrected_b_rows).astype(np.float64)
        # Rounding in x would be magnified along the basis. Its true products with the basis are
        # known without back substitution, so it is moved until it has those.
        error_along_basis = corrected_b_rows @ forward_basis.T - x_rows @ self._basis.T
        x_rows += error_along_basis @ self._inverse_overlap @ self._basis
        return self._solution(x_rows.T, z_rows @ corrected_b_rows.T, loo_diagonal)


def _times_inverse(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return rows @ matrix⁻¹, for rows (n_rows, size) and a symmetric matrix (size, size).

    The matrix is first scaled to a unit diagonal, since its entries differ vastly in size.
    """
    scale = 1 / np.sqrt(matrix.diagonal().clip(min=_MIN_DIAGONAL))
    scaled_matrix = matrix * np.outer(scale, scale)
    return np.linalg.solve(scaled_matrix, (rows * scale).T).T * scale

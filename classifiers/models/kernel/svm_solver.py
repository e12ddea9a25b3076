"""One two-class support vector machine, solved by libsvm on a growing working set.

libsvm's time goes into kernel values, one at a time. Here it gets a small, precomputed kernel
matrix; matrix products then find the samples that its answer gets wrong, and those are added,
until none is left. That is libsvm's own solution, to its tolerance.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy import sparse
from sklearn.svm import SVC
from torch import Tensor

from classifiers.execution.device import array
from classifiers.linalg.arrays import product
from classifiers.linalg.products import affine

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_WIDE = 2000
_START, _ADDED = 500, 400
_DROPPING_ROUNDS = 12  # After these the set only grows, so it cannot cycle.
MOST_WORKING = 10_000  # Past this, libsvm takes all samples and computes its own kernel.
CACHE_VALUES = 2**27


@dataclass(frozen=True)
class Kernel:
    kind: str  # "linear", "poly" or "rbf"
    gamma: float
    degree: int
    coef0: float

    def __call__(self, a: Tensor, b: Tensor, b_squares: Tensor | None = None) -> Tensor:
        if self.kind == "linear":
            return affine(a, b)
        if self.kind == "poly":
            return affine(a * self.gamma, b).add_(self.coef0).pow_(self.degree)
        offsets = -self.gamma * (row_squares(b) if b_squares is None else b_squares)
        if a is b and a.shape[1] > _WIDE:  # NumPy sees that only one triangle is needed.
            z = product(a, a.T).mul_(2 * self.gamma).add_(offsets)
        else:
            z = affine(a * (2 * self.gamma), b, offsets)
        return z.sub_(self.gamma * row_squares(a)[:, None]).exp_()

    def to_onnx(self, x: "Value", vectors: np.ndarray) -> "Value":
        """Return the kernel's values between the rows `x` and the support vectors, as ONNX."""
        products = x.times_stored(vectors.T)
        if self.kind == "linear":
            return products
        if self.kind == "poly":
            return (products * self.gamma + self.coef0).op("Pow", self.degree)
        vector_squares = np.square(vectors, dtype=float).sum(1)
        minus_squared_distances = products * 2 - vector_squares - (x * x).reduce("Sum")
        return (minus_squared_distances * self.gamma).op("Exp")


def row_squares(x: Tensor) -> Tensor:
    return torch.cat([part.square().sum(1) for part in x.split(max(1, 2**17 // x.shape[1]))])


@dataclass(frozen=True)
class Machine:
    """margin(x) = Σ weights · kernel(x, X[support]) + bias."""

    support: np.ndarray
    weights: np.ndarray
    bias: float
    converged: bool = True


@dataclass(frozen=True)
class Solver:
    kernel: Kernel
    C: float
    tolerance: float
    iterations: int  # −1 for no limit.

    def libsvm(self, precomputed: bool = True) -> SVC:
        kernel = self.kernel
        return SVC(
            C=self.C,
            kernel="precomputed" if precomputed else kernel.kind,
            gamma=kernel.gamma,
            degree=kernel.degree,
            coef0=kernel.coef0,
            tol=self.tolerance,
            max_iter=self.iterations,
            decision_function_shape="ovo",
            random_state=0,
        )

    def matrix(self, X: Tensor) -> np.ndarray:
        return array(self.kernel(X, X).double())

    def pairwise(
        self, matrix: np.ndarray, y_true: np.ndarray
    ) -> tuple[sparse.coo_array, np.ndarray, bool]:
        """From a whole kernel matrix: each pair of classes' weights and bias, and convergence."""
        svc = self.libsvm().fit(matrix, y_true)
        count, own = len(svc.classes_), svc.classes_.searchsorted(y_true[svc.support_])
        pair = np.zeros((count, count), int)
        pair[np.triu_indices(count, 1)] = range(len(svc.intercept_))
        # libsvm's row r holds a vector's weight against the r-th of the other classes.
        row, sign = np.arange(count - 1)[:, None], -1 if count == 2 else 1  # Two are turned round.
        places = (pair + pair.T)[own, row + (row >= own)].ravel(), np.tile(svc.support_, count - 1)
        shape = len(svc.intercept_), len(y_true)
        weights = sparse.coo_array((sign * svc.dual_coef_.ravel(), places), shape)
        weights.eliminate_zeros()
        return weights, sign * svc.intercept_, svc.fit_status_ == 0

    def fit(
        self, X: Tensor, signs: np.ndarray, held_out: list[np.ndarray], seed: int
    ) -> list[Machine]:
        """The machine, then one without the rows of each mask in `held_out`.

        Those are solved on the last working set, which holds every sample near the margin.
        """
        working, matrix, machine = self._grow(X, signs, np.random.default_rng(seed))
        machines = [machine]
        for mask in held_out:
            kept = ~mask[working]
            part = None if matrix is None else matrix[np.ix_(kept, kept)]
            machines.append(self._solve(X, signs, working[kept], part))
        return machines

    def _solve(
        self, X: Tensor, signs: np.ndarray, index: np.ndarray, matrix: np.ndarray | None
    ) -> Machine:
        if len(set(signs[index])) < 2:
            return Machine(index[:0], np.zeros(0), float(signs[index].sum().clip(-1, 1)))
        values = array(X[index]) if matrix is None else matrix
        svc = self.libsvm(matrix is not None).fit(values, signs[index])
        bias = float(svc.intercept_[0])
        return Machine(index[svc.support_], svc.dual_coef_[0], bias, svc.fit_status_ == 0)

    def _grow(
        self, X: Tensor, signs: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray | None, Machine]:
        everything = np.arange(len(X))
        sides = (rng.permutation(everything[signs == side])[: _START // 2] for side in (1, -1))
        working = np.sort(np.concatenate(list(sides))) if len(X) > 3 * _START else everything
        rows, rounds = _KernelRows(self.kernel, X), 0
        while len(working) <= MOST_WORKING:
            matrix = self.matrix(X[working])
            machine = self._solve(X, signs, working, matrix)
            if len(working) == len(X) or not machine.converged:
                return working, matrix, machine
            margins = signs * (rows.combine(machine.support, machine.weights) + machine.bias)
            outside = np.setdiff1d(everything, working, assume_unique=True)
            outside = outside[margins[outside].argsort()]
            wrong = int((margins[outside] < 1 - self.tolerance).sum())
            if not wrong:
                return working, matrix, machine
            rounds += 1
            kept = working[margins[working] < 1.1] if rounds <= _DROPPING_ROUNDS else working
            # A few that are nearly wrong now would be so next round.
            added = min(2 * wrong + 50, max(_ADDED, len(machine.support) // 2))
            working = np.union1d(np.union1d(kept, machine.support), outside[:added])
        return everything, None, self._solve(X, signs, everything, None)


class _KernelRows:
    """Kernel values of support vectors against all samples, kept while there is room."""

    def __init__(self, kernel: Kernel, X: Tensor) -> None:
        self._kernel, self._X, self._squares = kernel, X, row_squares(X)
        self._blocks: list[tuple[np.ndarray, Tensor]] = []
        self._kept = np.zeros(len(X), bool)

    def combine(self, support: np.ndarray, weights: np.ndarray) -> np.ndarray:
        dense = self._X.new_zeros(len(self._X))
        dense[support] = dense.new_tensor(weights)
        total = torch.zeros_like(dense)
        for index, block in self._blocks:
            total += dense[index] @ block
        new = support[~self._kept[support]]
        step = max(64, 2**22 // len(self._X))
        for index in (new[start : start + step] for start in range(0, len(new), step)):
            block = self._kernel(self._X[index], self._X, self._squares)
            total += dense[index] @ block
            if (self._kept.sum() + len(index)) * len(self._X) <= CACHE_VALUES:
                self._blocks.append((index, block))
                self._kept[index] = True
        return array(total)

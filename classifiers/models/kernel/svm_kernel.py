"""The SVM's kernels, computed by matrix products, and a cache of their values."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from classifiers.data.rows import slices
from classifiers.execution.device import array
from classifiers.linalg.arrays import product
from classifiers.linalg.products import affine

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

CACHE_VALUES = 2**27  # The most kernel values that one machine keeps.
_BLOCK_VALUES = 2**22  # About so many kernel values are computed at a time,
_FEWEST_BLOCK_ROWS = 64  # for at least so many support vectors.
_SQUARED_VALUES = 2**17  # Squared at a time, so that no copy of all the samples is made.
_MANY_FEATURES = 2000  # Past this, it pays to compute only half of a symmetric product.


@dataclass(frozen=True)
class Kernel:
    """A kernel says how alike two samples a and b are. Its parameters are those of `SVC`.

    "linear" is a·b, "poly" is (gamma a·b + coef0) ** degree, and "rbf" is exp(−gamma ‖a − b‖²).
    """

    kind: str
    gamma: float
    degree: int
    coef0: float

    def __call__(self, a: Tensor, b: Tensor, b_squared_norms: Tensor | None = None) -> Tensor:
        """Return the kernel between each row of `a` and each of `b`, of shape (len(a), len(b)).

        A caller that uses the same `b` many times can pass its `squared_norms`.
        """
        if self.kind == "linear":
            return affine(a, b)
        if self.kind == "poly":
            return affine(a * self.gamma, b).add_(self.coef0).pow_(self.degree)

        # −γ‖a − b‖² = 2γ a·b − γ‖b‖² − γ‖a‖², which takes just one matrix product.
        if b_squared_norms is None:
            b_squared_norms = squared_norms(b)
        b_terms = -self.gamma * b_squared_norms
        if a is b and a.shape[1] > _MANY_FEATURES:  # NumPy sees that only one triangle is needed.
            exponents = product(a, a.T).mul_(2 * self.gamma).add_(b_terms)
        else:
            exponents = affine(a * (2 * self.gamma), b, b_terms)
        exponents.sub_(self.gamma * squared_norms(a)[:, None])
        return exponents.exp_()

    def matrix(self, X: Tensor) -> np.ndarray:
        """Return the kernel between all the rows of `X`, in float64, as libsvm takes it."""
        return array(self(X, X).double())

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


def squared_norms(X: Tensor) -> Tensor:
    """Return each row's sum of squares, of shape (n_samples,)."""
    block_rows = max(1, _SQUARED_VALUES // X.shape[1])
    return torch.cat([block.square().sum(1) for block in X.split(block_rows)])


class KernelCache:
    """This cache keeps the kernel between support vectors and all samples, while there is room.

    Most support vectors stay from one round of the solver to the next.
    """

    def __init__(self, kernel: Kernel, X: Tensor) -> None:
        self._kernel = kernel
        self._X = X
        self._squared_norms = squared_norms(X)
        # Each block has the indices of some samples, and the kernel between them and all of X.
        self._blocks: list[tuple[np.ndarray, Tensor]] = []
        self._is_cached = np.zeros(len(X), bool)

    def weighted_sums(self, support: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return weights @ kernel(X[support], X), of shape (n_samples,)."""
        n_samples = len(self._X)
        all_weights = self._X.new_zeros(n_samples)  # Zero for all but the support vectors.
        all_weights[support] = all_weights.new_tensor(weights)

        sums = torch.zeros_like(all_weights)
        for indices, kernel_values in self._blocks:
            sums += all_weights[indices] @ kernel_values

        uncached = support[~self._is_cached[support]]
        block_rows = max(_FEWEST_BLOCK_ROWS, _BLOCK_VALUES // n_samples)
        for block in slices(len(uncached), block_rows):
            indices = uncached[block]
            kernel_values = self._kernel(self._X[indices], self._X, self._squared_norms)
            sums += all_weights[indices] @ kernel_values
            n_rows_if_kept = self._is_cached.sum() + len(indices)
            if n_rows_if_kept * n_samples <= CACHE_VALUES:
                self._blocks.append((indices, kernel_values))
                self._is_cached[indices] = True
        return array(sums)

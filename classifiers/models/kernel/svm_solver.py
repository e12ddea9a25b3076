"""The calls of libsvm: for one two-class machine, on a growing working set, or for all pairs.

libsvm's time goes into kernel values, one at a time. Here it gets a small, precomputed kernel
matrix; matrix products then find the samples that its answer gets wrong, and those are added,
until none is left. That is libsvm's own solution, to its tolerance.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.svm import SVC
from torch import Tensor

from classifiers.execution.device import array
from classifiers.models.kernel.svm_kernel import Kernel, KernelCache
from classifiers.models.multiclass import pair_numbers

MOST_WORKING = 10_000  # Past this, libsvm takes all samples and computes its own kernel.
_FIRST_WORKING = 500  # Samples in the first working set, half from each side.
_MOST_ADDED = 400  # Samples in a round, or half as many as the support vectors if that is more.
_SPARE_ADDED = 50  # Samples that a round adds beyond twice the number of violators.
_DROPPING_ROUNDS = 12  # After these the set only grows, so it cannot cycle.
_SAFE_MARGIN = 1.1  # A sample with so wide a margin may be dropped from the working set.


@dataclass(frozen=True)
class Machine:
    """A machine tells two sides apart, by the sign of Σ weights · kernel(x, X[support]) + bias."""

    support: np.ndarray
    weights: np.ndarray
    bias: float
    converged: bool = True


@dataclass(frozen=True)
class Solver:
    """A solver fits two-class machines with libsvm, all with the same kernel and settings.

    In its methods, `signs` has the shape (n_samples,), and gives each sample's side as +1 or −1.
    """

    kernel: Kernel
    C: float
    tolerance: float
    iteration_limit: int | None

    def fit_machine(
        self, X: Tensor, signs: np.ndarray, held_out_masks: list[np.ndarray], seed: int
    ) -> list[Machine]:
        """Return the machine for all samples, and then one without the samples of each mask.

        The latter are solved on the last working set, which holds every sample near the margin.
        """
        rng = np.random.default_rng(seed)
        working, kernel_matrix, machine = self._grow_working_set(X, signs, rng)
        machines = [machine]
        for is_held_out in held_out_masks:
            is_kept = ~is_held_out[working]
            kept_matrix = None if kernel_matrix is None else kernel_matrix[np.ix_(is_kept, is_kept)]
            machines.append(self._solve_subset(X, signs, working[is_kept], kept_matrix))
        return machines

    def fit_all_pairs(
        self, kernel_matrix: np.ndarray, y_true: np.ndarray
    ) -> tuple[sparse.coo_array, np.ndarray, bool]:
        """Fit a machine to each pair of the classes in `y_true`, in one call of libsvm.

        Return the weights, of shape (n_pairs, n_samples), the biases, of shape (n_pairs,), and
        whether libsvm converged. A machine's margin is positive for its pair's first class.
        """
        svc = self._new_svc("precomputed").fit(kernel_matrix, y_true)
        n_classes = len(svc.classes_)
        n_pairs = len(svc.intercept_)
        sign = -1 if n_classes == 2 else 1  # Of just two, scikit-learn makes the second positive.

        # `dual_coef_` has the shape (n_classes − 1, n_support). Its row r holds each vector's
        # weight against the r-th of the other classes, so the vector's class is skipped.
        vector_classes = svc.classes_.searchsorted(y_true[svc.support_])
        ranks = np.arange(n_classes - 1)[:, None]
        opponents = np.where(ranks < vector_classes, ranks, ranks + 1)
        pair_of_weight = pair_numbers(n_classes)[vector_classes, opponents].ravel()
        sample_of_weight = np.tile(svc.support_, n_classes - 1)

        weights = sparse.coo_array(
            (sign * svc.dual_coef_.ravel(), (pair_of_weight, sample_of_weight)),
            shape=(n_pairs, len(y_true)),
        )
        weights.eliminate_zeros()
        return weights, sign * svc.intercept_, svc.fit_status_ == 0

    def _grow_working_set(
        self, X: Tensor, signs: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray | None, Machine]:
        """Solve on a few samples, add those that violate the margin, and repeat until none does.

        Return the indices of the last working set, its kernel matrix, and the machine. If the set
        grows too large, it becomes all the samples, and there is no matrix.
        """
        all_indices = np.arange(len(X))
        working = _first_working_set(signs, rng)
        cache = KernelCache(self.kernel, X)
        n_rounds = 0
        while len(working) <= MOST_WORKING:
            kernel_matrix = self.kernel.matrix(X[working])
            machine = self._solve_subset(X, signs, working, kernel_matrix)
            if len(working) == len(X) or not machine.converged:
                return working, kernel_matrix, machine

            margins = signs * (cache.weighted_sums(machine.support, machine.weights) + machine.bias)
            outside = np.setdiff1d(all_indices, working, assume_unique=True)
            worst_first = outside[margins[outside].argsort()]
            n_violators = int((margins[outside] < 1 - self.tolerance).sum())
            if n_violators == 0:
                return working, kernel_matrix, machine

            n_rounds += 1
            if n_rounds <= _DROPPING_ROUNDS:
                near_margin = working[margins[working] < _SAFE_MARGIN]
                working = np.union1d(near_margin, machine.support)
            # More than the violators are added: a few that are nearly wrong would be so next round.
            most_added = max(_MOST_ADDED, len(machine.support) // 2)
            n_added = min(2 * n_violators + _SPARE_ADDED, most_added)
            working = np.union1d(working, worst_first[:n_added])
        return all_indices, None, self._solve_subset(X, signs, all_indices, kernel_matrix=None)

    def _solve_subset(
        self, X: Tensor, signs: np.ndarray, indices: np.ndarray, kernel_matrix: np.ndarray | None
    ) -> Machine:
        """Return the machine for the samples at `indices`, given their kernel matrix or None."""
        subset_signs = signs[indices]
        if len(set(subset_signs)) < 2:
            # libsvm needs both sides. This machine always answers the one side, or 0 for none.
            only_side = float(np.sign(subset_signs.sum()))
            return Machine(support=np.zeros(0, int), weights=np.zeros(0), bias=only_side)
        if kernel_matrix is None:
            svc = self._new_svc(self.kernel.kind).fit(array(X[indices]), subset_signs)
        else:
            svc = self._new_svc("precomputed").fit(kernel_matrix, subset_signs)
        return Machine(
            support=indices[svc.support_],
            weights=svc.dual_coef_[0],
            bias=float(svc.intercept_[0]),
            converged=svc.fit_status_ == 0,
        )

    def _new_svc(self, kernel_name: str) -> SVC:
        """Return scikit-learn's wrapper of libsvm, unfitted, with this solver's settings."""
        return SVC(
            C=self.C,
            kernel=kernel_name,
            gamma=self.kernel.gamma,
            degree=self.kernel.degree,
            coef0=self.kernel.coef0,
            tol=self.tolerance,
            max_iter=-1 if self.iteration_limit is None else self.iteration_limit,
            decision_function_shape="ovo",
            random_state=0,
        )


def _first_working_set(signs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the sorted indices of a few random samples of each side, or of all if they are few."""
    all_indices = np.arange(len(signs))
    if len(signs) <= 3 * _FIRST_WORKING:
        return all_indices
    n_per_side = _FIRST_WORKING // 2
    positives = rng.permutation(all_indices[signs == 1])[:n_per_side]
    negatives = rng.permutation(all_indices[signs == -1])[:n_per_side]
    return np.sort(np.concatenate([positives, negatives]))

"""All the two-class machines of an SVM, fitted one by one or, for small classes, many to a call.

Each machine is fitted on all its samples, and then again without those of each held-out mask.
The latter fits give the scores on which probabilities are calibrated.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from math import comb, isqrt
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from classifiers.linalg.products import single_threaded
from classifiers.models.kernel.svm_solver import Machine, Solver
from classifiers.models.multiclass import machine_sides, pair_numbers
from classifiers.utils import progress

MOST_IN_ONE_CALL = 3000  # Up to so many samples, one call of libsvm takes all pairs of classes.
_SMALL_CLASS = 250  # Samples.

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class Duals(NamedTuple):
    """Duals hold all the machines: margins = kernel(x, samples) @ weights.T + biases."""

    weights: sparse.csr_array  # (n_machines, n_samples), zero but for the support vectors.
    biases: np.ndarray  # (n_machines,)


class Solution(NamedTuple):
    """A solution holds the machines fitted on all samples, and those fitted without each mask."""

    duals: Duals
    held_out_duals: list[Duals]
    converged: bool  # Of the fit on all samples.


class _PairBatch(NamedTuple):
    """A batch holds the machines from one call of libsvm, numbered as in the whole SVM."""

    pairs: np.ndarray  # Each machine's number,
    biases: np.ndarray  # and its bias.
    weights: np.ndarray  # Each weight that is not zero,
    pair_of_weight: np.ndarray  # its machine's number,
    sample_of_weight: np.ndarray  # and its sample's index.
    converged: bool


def fit_one_by_one(
    strategy: str,
    solver: Solver,
    X: Tensor,
    y_true: np.ndarray,
    held_out_masks: list[np.ndarray],
    rng: np.random.Generator,
) -> Solution:
    """Return all the machines of a strategy, each fitted alone on the samples of its classes."""

    def fit_machine(task: tuple[tuple[int, ...], int]) -> tuple[np.ndarray, list[Machine]]:
        """Return the indices of the samples of a task's classes, and the fits on them."""
        classes, seed = task
        indices = np.flatnonzero(np.isin(y_true, classes))
        signs = np.where(y_true[indices] == classes[0], 1, -1)
        masks = [mask[indices] for mask in held_out_masks]
        return indices, solver.fit_machine(X[indices], signs, masks, seed)

    # The seeds are drawn here, so that the order in which threads run does not matter.
    n_classes = y_true.max() + 1
    tasks = [(classes, int(rng.integers(2**63))) for classes in machine_sides(strategy, n_classes)]
    indices_by_machine, fits_by_machine = zip(*_map_on_threads(fit_machine, tasks), strict=True)

    machines, *held_out_machines = zip(*fits_by_machine, strict=True)
    return Solution(
        duals=_join_machines(machines, indices_by_machine, len(X)),
        held_out_duals=[
            _join_machines(refitted, indices_by_machine, len(X)) for refitted in held_out_machines
        ],
        converged=all(machine.converged for machine in machines),
    )


def _join_machines(
    machines: tuple[Machine, ...], indices_by_machine: tuple[np.ndarray, ...], n_samples: int
) -> Duals:
    """Return the machines as one `Duals`, given the indices of the samples that each one saw."""
    supports = [
        indices[machine.support]
        for machine, indices in zip(machines, indices_by_machine, strict=True)
    ]
    # These are the three arrays of a CSR matrix, which has a row for each machine.
    entries = np.concatenate([machine.weights for machine in machines])
    columns = np.concatenate(supports)
    row_starts = np.cumsum([0, *(len(support) for support in supports)])
    weights = sparse.csr_array((entries, columns, row_starts), shape=(len(machines), n_samples))
    return Duals(weights, biases=np.array([machine.bias for machine in machines]))


def suits_batched_pairs(class_counts: np.ndarray) -> bool:
    """Return whether classes of these sizes take the fast path `fit_batched_pairs`.

    They do if one call of libsvm can take them all, or if they are small and one call can take
    any √n_classes of them. See "Named fast paths" in docs/speed.md for what it gains.
    """
    if class_counts.sum() <= MOST_IN_ONE_CALL:
        return True
    classes_per_call = len(class_counts) ** 0.5
    return bool(class_counts.max() <= min(_SMALL_CLASS, MOST_IN_ONE_CALL / classes_per_call))


def fit_batched_pairs(
    solver: Solver,
    X: Tensor,
    y_true: np.ndarray,
    held_out_masks: list[np.ndarray],
    kernel_matrix: np.ndarray | None,
) -> Solution:
    """Return the machines for all pairs of classes, fitted many to a call of libsvm.

    Small classes cost more to call libsvm on than to solve. Given the `kernel_matrix` of all
    samples, one call takes all the classes. Given None, each call takes one group of them.
    """
    class_counts = np.bincount(y_true)
    n_classes = len(class_counts)
    pair_table = pair_numbers(n_classes)
    # A class's only sample is never left out, so that the pairs stay the same.
    is_only_sample = class_counts[y_true] == 1
    kept_masks = [~is_held_out | is_only_sample for is_held_out in held_out_masks]

    def fit_group(classes: np.ndarray) -> list[_PairBatch]:
        """Return the pairs of these classes, fitted on all their samples and then by each mask."""
        indices = np.flatnonzero(np.isin(y_true, classes))
        pairs = pair_table[np.ix_(classes, classes)][np.triu_indices(len(classes), 1)]
        matrix = solver.kernel.matrix(X[indices]) if kernel_matrix is None else kernel_matrix
        full_batch = _fit_batch(solver, matrix, y_true, indices, pairs)
        batches = [full_batch]
        for is_kept in kept_masks:
            kept = np.flatnonzero(is_kept[indices])
            if len(kept) == len(indices):
                batches.append(full_batch)
            else:
                kept_matrix = matrix[np.ix_(kept, kept)]
                batches.append(_fit_batch(solver, kept_matrix, y_true, indices[kept], pairs))
        return batches

    class_groups = [np.arange(n_classes)]
    if kernel_matrix is None:
        class_groups = class_groups_meeting_once(n_classes)
    batches_by_group = _map_on_threads(fit_group, class_groups)

    full_batches, *held_out_batches = zip(*batches_by_group, strict=True)
    shape = (comb(n_classes, 2), len(X))
    return Solution(
        duals=_join_batches(full_batches, shape),
        held_out_duals=[_join_batches(batches, shape) for batches in held_out_batches],
        converged=all(batch.converged for batch in full_batches),
    )


def _fit_batch(
    solver: Solver,
    kernel_matrix: np.ndarray,
    y_true: np.ndarray,
    indices: np.ndarray,
    pairs: np.ndarray,
) -> _PairBatch:
    """Return the machines for all pairs of classes among the samples at `indices`.

    `kernel_matrix` is that of those samples, and `pairs` has the pairs' numbers in the whole SVM.
    """
    weights, biases, converged = solver.fit_all_pairs(kernel_matrix, y_true[indices])
    return _PairBatch(
        pairs=pairs,
        biases=biases,
        weights=weights.data,
        pair_of_weight=pairs[weights.row],
        sample_of_weight=indices[weights.col],
        converged=converged,
    )


def _join_batches(batches: tuple[_PairBatch, ...], shape: tuple[int, int]) -> Duals:
    """Return batches that hold each pair once as one `Duals`, of shape (n_pairs, n_samples)."""
    entries = np.concatenate([batch.weights for batch in batches])
    rows = np.concatenate([batch.pair_of_weight for batch in batches])
    columns = np.concatenate([batch.sample_of_weight for batch in batches])
    pairs = np.concatenate([batch.pairs for batch in batches])
    biases = np.concatenate([batch.biases for batch in batches])
    return Duals(sparse.csr_array((entries, (rows, columns)), shape), biases[pairs.argsort()])


def class_groups_meeting_once(n_classes: int) -> list[np.ndarray]:
    """Return sorted groups of about √n_classes classes. Any two classes meet in just one group.

    The classes are laid out on a square grid whose side is a prime, and whose lines wrap round.
    Just one line goes through any two points of such a grid (a finite affine plane), so the lines
    are the groups. This is the fast path for many small classes: one call of libsvm solves all the
    pairs of a group. See "Named fast paths" in docs/speed.md for what it gains.
    """
    side = _next_prime(isqrt(n_classes))
    grid = np.arange(side * side).reshape(side, side)
    rows = np.arange(side)
    lines = list(grid)  # The level lines. Each of the others crosses every row once.
    for slope in range(side):
        for first_column in range(side):
            columns = (first_column + slope * rows) % side
            lines.append(grid[rows, columns])
    class_groups = [line[line < n_classes] for line in lines]  # The last points are no classes.
    return [classes for classes in class_groups if len(classes) > 1]


def _next_prime(number: int) -> int:
    """Return the smallest prime above a positive number."""
    candidate = number + 1
    while any(candidate % divisor == 0 for divisor in range(2, candidate)):
        candidate += 1
    return candidate


def _map_on_threads(function: Callable[[Task], Outcome], tasks: list[Task]) -> list[Outcome]:
    """Return `function(task)` for each task, in order, and report the progress.

    libsvm uses one core, so the tasks share the cores, each with one for its matrix products.
    """
    n_threads = min(torch.get_num_threads(), len(tasks))
    if n_threads == 1:
        return [function(task) for task in progress.track(tasks)]
    with single_threaded(), ThreadPoolExecutor(n_threads) as pool:
        # A new thread would not otherwise see the caller's context variables.
        futures = [pool.submit(copy_context().run, function, task) for task in tasks]
        try:
            return [future.result() for future in progress.track(futures)]
        finally:
            pool.shutdown(cancel_futures=True)

"""All the two-class machines of an SVM: on every row, then without the rows of each mask."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from math import comb, isqrt
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from classifiers.linalg.products import single_threaded
from classifiers.models.kernel.svm_solver import Machine, Solver
from classifiers.models.multiclass import machine_sides
from classifiers.utils import progress

_SMALL = 250  # Samples of a class.
AT_ONCE = 3000  # Up to so many samples, one call of libsvm takes all pairs of classes.
Duals = tuple[sparse.csr_array, np.ndarray]  # Weights as machines × samples, and the biases.
Solved = tuple[list[Duals], bool]  # With whether the first of them converged.


def in_blocks(
    solver: Solver,
    X: Tensor,
    y_true: np.ndarray,
    masks: list[np.ndarray],
    whole: np.ndarray | None,
) -> Solved:
    """Small classes cost more to call libsvm on than to solve, so one call takes many."""
    counts = np.bincount(y_true)
    pair = np.zeros((len(counts),) * 2, int)
    pair[np.triu_indices(len(counts), 1)] = range(n_pairs := comb(len(counts), 2))
    # A class's only sample is never left out, so that the pairs stay the same.
    kept = [~mask | (counts[y_true] == 1) for mask in (np.zeros(len(X), bool), *masks)]

    def solve(classes: np.ndarray) -> list[tuple[Any, ...]]:
        index = np.flatnonzero(np.isin(y_true, classes))
        machines = pair[np.ix_(classes, classes)][np.triu_indices(len(classes), 1)]
        matrix = solver.matrix(X[index]) if whole is None else whole
        found: list[tuple[Any, ...]] = []
        for marks in kept:
            own = np.flatnonzero(marks[index])
            if found and len(own) == len(index):
                found.append(found[0])
                continue
            part = matrix if len(own) == len(index) else matrix[np.ix_(own, own)]
            weights, biases, converged = solver.pairwise(part, y_true[index[own]])
            places = machines[weights.row], index[own[weights.col]]
            found.append((weights.data, *places, machines, biases, converged))
        return found

    solved = _side_by_side(solve, teams(len(counts)) if whole is None else [np.arange(len(counts))])
    found = []
    for version in zip(*solved, strict=True):
        parts = list(zip(*version, strict=True))[:-1]
        values, rows, columns, machines, biases = map(np.concatenate, parts)
        weights = sparse.csr_array((values, (rows, columns)), (n_pairs, len(X)))
        found.append((weights, biases[machines.argsort()]))
    return found, all(own[0][-1] for own in solved)


def one_by_one(
    strategy: str,
    solver: Solver,
    X: Tensor,
    y_true: np.ndarray,
    masks: list[np.ndarray],
    rng: np.random.Generator,
) -> Solved:
    sides = machine_sides(strategy, y_true.max() + 1)

    def solve(task: tuple[tuple[int, ...], int]) -> tuple[np.ndarray, list[Machine]]:
        side, seed = task
        index = np.flatnonzero(np.isin(y_true, side))
        signs = np.where(y_true[index] == side[0], 1, -1)
        return index, solver.fit(X[index], signs, [mask[index] for mask in masks], seed)

    solved = _side_by_side(solve, [(side, int(rng.integers(2**63))) for side in sides])
    found = []
    for version in range(1 + len(masks)):
        own = [(index, machines[version]) for index, machines in solved]
        arrays = (
            np.concatenate([machine.weights for _, machine in own]),
            np.concatenate([index[machine.support] for index, machine in own]),
            np.cumsum([0, *(len(machine.support) for _, machine in own)]),
        )
        weights = sparse.csr_array(arrays, (len(sides), len(X)))
        found.append((weights, np.array([machine.bias for _, machine in own])))
    return found, all(machines[0].converged for _, machines in solved)


def are_small(counts: np.ndarray) -> bool:
    """Return whether classes of these sizes take the fast path `in_blocks`, not pair by pair.

    See "Named fast paths" in docs/speed.md for what it gains.
    """
    return bool(
        counts.sum() <= AT_ONCE or counts.max() <= min(_SMALL, AT_ONCE / len(counts) ** 0.5)
    )


def teams(count: int) -> list[np.ndarray]:
    """Return sets of about √count classes, in just one of which each two classes meet.

    They are the lines through a grid whose width is a prime, and which wraps round. This is the
    fast path for many small classes: one call of libsvm solves all the pairs of a team.
    See "Named fast paths" in docs/speed.md for what it gains.
    """
    width = next(n for n in range(isqrt(count) + 1, 2 * count) if all(n % d for d in range(2, n)))
    down = np.arange(width)
    lines = [row * width + down for row in down]
    lines += [down * width + (slope * down + start) % width for slope in down for start in down]
    return [line[line < count] for line in lines if (line < count).sum() > 1]


def _side_by_side(solve: Callable[[Any], Any], tasks: list[Any]) -> list[Any]:
    """libsvm uses one core, so tasks share the cores, each with one for its products."""
    threads = min(torch.get_num_threads(), len(tasks))
    if threads == 1:
        return list(map(solve, progress.track(tasks)))
    with single_threaded(), ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(copy_context().run, solve, task) for task in tasks]
        try:
            return [future.result() for future in progress.track(futures)]
        finally:
            pool.shutdown(cancel_futures=True)

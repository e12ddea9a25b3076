"""The ridge solve β = (HᵀH + λI)⁻¹HᵀT, with λ chosen by leave-one-out error."""

from dataclasses import dataclass
from math import inf

import numpy as np
import torch

from classifiers import progress
from classifiers.data.rows import sample_index
from classifiers.errors import InputError
from classifiers.linalg.features import TILE_COLUMNS, Features, block_rows
from classifiers.linalg.forms import LADDER, Dual, Primal, Problem
from classifiers.linalg.gram import FLOAT_ROWS
from classifiers.linalg.kernels import choose_kernel
from classifiers.linalg.systems import CholeskySystem, EigenSystem, Solution

EIGEN_SIZE = 2000  # Up to here, trying every λ costs under a second.
_PROBES = 1000
_AMPLE_ROWS = 3  # With this many rows a unit, the error is flat around the best λ.


@dataclass(frozen=True)
class RidgeFit:
    weights: np.ndarray
    intercept: np.ndarray
    ridge: float  # Relative to the mean diagonal of HᵀH.
    kernel: str
    probe_rows: np.ndarray
    probe_scores: np.ndarray  # Each probe row's scores from the fit that leaves it out.
    probe_error: float
    explained: np.ndarray  # TᵀHβ, for the centred T and H.


def fit_ridge(
    features: Features,
    targets: np.ndarray,
    *,
    ridge: float | None = None,
    C: float | None = None,
    least: float = 0.0,
    kernel: str = "float64",
    rng: np.random.Generator,
    probe_rows: np.ndarray | None = None,
) -> RidgeFit:
    """Fit with an intercept at a relative `ridge`, or else one chosen, of at least `least`.

    Left-out scores are found for `probe_rows`, or for a sample of rows.
    Given `C`, solve the published form instead: no centring, no intercept, and λ = 1/C.
    """
    form = Dual if features.count <= features.width else Primal
    if probe_rows is None:
        small = min(features.count, features.width) <= EIGEN_SIZE
        probe_rows = sample_index(features.count, EIGEN_SIZE if small else _PROBES, rng)
    with progress.stage("Summing the Gram matrix", 0.65):
        problem = form(features, torch.tensor(targets).double(), C is None, probe_rows)
        problem.sum_up(kernel, ridge or least, rng)
    if C is not None:
        ridge = 1 / C / problem.unit
    with progress.stage("Solving for the output weights", 0.35):
        best = (
            _search(problem, least) if ridge is None else _try(problem, problem.cholesky(), ridge)
        )
    if best.solution is None:
        if kernel != "float64" and form is Primal:
            return fit_ridge(features, targets, ridge=ridge, C=C, rng=rng, probe_rows=probe_rows)
        raise InputError(
            f"The equations have no stable solution at a ridge of {best.ridge:.1e}, even in "
            "float64. Use a larger ridge, or a smaller C.",
            "parameters",
        )
    weights, feature_mean = problem.weights(best.solution.x)
    intercept = (problem.target_mean - feature_mean @ weights) * (C is None)
    scores = problem.probe_targets - problem.left_out_residuals(best.solution)
    return RidgeFit(
        weights.contiguous().numpy(),
        intercept.numpy(),
        best.ridge,
        problem.kernel,
        problem.probe_rows,
        scores.numpy(),
        best.error,
        problem.explained(best.solution.x, best.ridge * problem.unit).numpy(),
    )


def readout_kernel(precision: str, count: int, width: int, each: int) -> str:
    """The kernel for `count` rows of `width` features, which take `each` multiplications a row."""
    kernel = choose_kernel(precision, count * (each + width * min(count, width) / 2))
    return "float32" if kernel == "int8" and count <= width else kernel  # The dual has no int8.


def ridge_memory(count: int, width: int, input_width: int, n_targets: int, kernel: str) -> int:
    """About how many bytes `fit_ridge` takes at its peak."""
    size, item = min(count, width), 8 if kernel == "float64" else 4
    square = size**2 * (48 if size <= EIGEN_SIZE else 4 if kernel == "int8" else 8)
    sides = 8 * n_targets * (3 * width + 2 * count) + 8 * 8 * size * min(count, _PROBES)
    if count <= width:
        return square + sides + count * (2 * item * input_width + 8 * 3 * TILE_COLUMNS)
    rows = min(count, block_rows(input_width))
    block = rows * width if kernel == "int8" else item * min(rows, FLOAT_ROWS) * width
    return square + sides + block + 3 * item * rows * input_width


@dataclass(frozen=True)
class _Attempt:
    ridge: float
    error: float
    solution: Solution | None


def _try(problem: Problem, system: EigenSystem | CholeskySystem, ridge: float) -> _Attempt:
    try:
        solution = system.solve(ridge * problem.unit)
    except np.linalg.LinAlgError:
        return _Attempt(ridge, inf, None)
    error = problem.left_out_residuals(solution).square().mean().nan_to_num(inf, inf)
    return _Attempt(float(ridge), float(error), solution)


def _search(problem: Problem, least: float) -> _Attempt:
    if len(problem.right) <= EIGEN_SIZE:
        spectrum = EigenSystem(problem.sums.full(), problem.right, problem.probes)
        return min(
            (_try(problem, spectrum, r) for r in LADDER[::-1] if r >= least), key=lambda a: a.error
        )
    system = problem.cholesky()
    best = _try(problem, system, max(problem.first_guess(), least))
    if best.solution and problem.features.count >= _AMPLE_ROWS * problem.features.width:
        return best
    # Near N = L the error has a peak at small λ that no corner foresees, so walk downhill.
    with progress.listen(None):
        for factor in (10, 0.1):
            start = best
            while max(LADDER[0], least) <= best.ridge * factor <= LADDER[-1]:
                step = _try(problem, system, best.ridge * factor)
                if best.solution and step.error >= best.error:
                    break
                best = step
            if best is not start:
                break
    return best

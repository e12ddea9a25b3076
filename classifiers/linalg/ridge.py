"""The ridge solve β = (HᵀH + λI)⁻¹HᵀT, with λ chosen by leave-one-out error."""

from dataclasses import dataclass, replace
from math import inf, isnan

import numpy as np

from classifiers.data.rows import sample_index
from classifiers.execution.device import array
from classifiers.execution.sizes import EIGEN_SIZE, LOO_ROWS, tries_every_ridge
from classifiers.linalg.arrays import contiguous
from classifiers.linalg.features import Features
from classifiers.linalg.primal_dual import LADDER, Primal, Problem, form_of
from classifiers.linalg.ridge_path import across_folds
from classifiers.linalg.systems import SINGULAR, CholeskySystem, EigenSystem, Solution
from classifiers.utils import progress
from classifiers.utils.errors import InputError

_AMPLE_ROWS = 3  # With this many rows a unit, the error is flat around the best λ.


@dataclass(frozen=True)
class RidgeFit:
    weights: np.ndarray
    intercept: np.ndarray
    ridge: float  # Relative to the mean diagonal of HᵀH.
    precision: str
    loo_rows: np.ndarray
    loo_scores: np.ndarray  # Each probe row's scores from the fit that leaves it out.
    loo_error: float
    explained: np.ndarray  # TᵀHβ, for the centred T and H.


def fit_ridge(
    features: Features,
    targets: np.ndarray,
    *,
    ridge: float | None = None,
    C: float | None = None,
    least: float = 0.0,
    precision: str = "float64",
    rng: np.random.Generator,
    loo_rows: np.ndarray | None = None,
    folds: np.ndarray | None = None,
) -> RidgeFit:
    """Fit with an intercept at a relative `ridge`, or else one chosen, of at least `least`.

    Left-out scores are found for `loo_rows`, or for a sample of rows. Where rows are not
    independent, `folds` numbers the parts to leave out whole instead; −1 is never left out.
    Given `C`, solve the published form instead: no centring, no intercept, and λ = 1/C.
    """
    if folds is not None:
        with progress.stage("Leaving groups out", 0.6):
            given = None if ridge is None else [ridge]
            tried, by_ridge = across_folds(
                features, targets, folds, given, C, least, precision, rng
            )
        held = np.flatnonzero(folds >= 0)
        errors = np.square(by_ridge - targets[held, None]).mean((0, 2))
        if np.isnan(errors).all():
            raise _unstable(tried[0])
        place = int(np.nanargmin(errors))
        with progress.stage(share=0.4):
            fit = fit_ridge(
                features,
                targets,
                ridge=tried[place],
                C=C,
                precision=precision,
                rng=rng,
                loo_rows=held[:1],
            )
        return replace(fit, loo_rows=held, loo_scores=by_ridge[:, place], loo_error=errors[place])
    small = tries_every_ridge(min(features.count, features.width), precision)
    if loo_rows is None:
        loo_rows = sample_index(features.count, EIGEN_SIZE if small else LOO_ROWS, rng)
    with progress.stage("Summing the Gram matrix", 0.65):
        features = features.kept() if precision != "int8" else features
        problem = form_of(features)(features, targets, C is None, loo_rows)
        problem.sum_up(precision, ridge or least, rng)
    if C is not None:
        ridge = 1 / C / problem.unit
    with progress.stage("Solving for the output weights", 0.35):
        best = (
            _search(problem, least, small)
            if ridge is None
            else _try(problem, problem.cholesky(), ridge)
        )
    if best.solution is None:
        if precision != "float64" and isinstance(problem, Primal):
            return fit_ridge(features, targets, ridge=ridge, C=C, rng=rng, loo_rows=loo_rows)
        raise _unstable(best.ridge)
    weights, feature_mean = problem.weights(best.solution.x)
    intercept = (problem.target_mean - feature_mean @ weights) * (C is None)
    scores = problem.loo_targets - problem.left_out_residuals(best.solution)
    return RidgeFit(
        array(contiguous(weights)),
        array(intercept),
        best.ridge,
        problem.precision,
        problem.loo_rows,
        array(scores),
        best.error,
        array(problem.explained(best.solution.x, best.ridge * problem.unit)),
    )


def _unstable(ridge: float) -> InputError:
    return InputError(
        f"The equations have no stable solution at a ridge of {ridge:.1e}. Use a larger ridge, or "
        "a smaller C.",
        "parameters",
    )


@dataclass(frozen=True)
class _Attempt:
    ridge: float
    error: float
    solution: Solution | None


def _try(problem: Problem, system: EigenSystem | CholeskySystem, ridge: float) -> _Attempt:
    try:
        solution = system.solve(ridge * problem.unit)
    except SINGULAR:
        return _Attempt(ridge, inf, None)
    error = float((problem.left_out_residuals(solution) ** 2).mean())
    return _Attempt(float(ridge), inf if isnan(error) else error, solution)


def _search(problem: Problem, least: float, every: bool) -> _Attempt:
    if every:
        spectrum = problem.eigen()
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

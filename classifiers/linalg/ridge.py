"""This module fits β = (HᵀH + λI)⁻¹HᵀT, with λ chosen by leave-one-out error.

A `ridge` is always relative: λ is the ridge times the mean diagonal of HᵀH.
"""

from dataclasses import dataclass, replace
from math import inf, isnan

import numpy as np

from classifiers.data.rows import sample_index
from classifiers.execution.device import array
from classifiers.execution.sizes import EIGEN_SIZE, LOO_ROWS, tries_every_ridge
from classifiers.linalg.arrays import contiguous
from classifiers.linalg.features import Features
from classifiers.linalg.many_ridges import out_of_fold_scores
from classifiers.linalg.primal_dual import RIDGE_GRID, Primal, Problem, make_problem
from classifiers.linalg.systems import CholeskySystem, EigenSystem, SingularError, Solution
from classifiers.utils import progress
from classifiers.utils.errors import InputError

_AMPLE_ROWS = 3  # With this many rows for each feature, the error is flat around the best λ.
_STEP_UP = 10
_STEP_DOWN = 0.1


@dataclass(frozen=True)
class RidgeFit:
    """This is a fitted ridge regression, whose scores are H @ weights + intercept.

    Attributes
    ----------
    weights : ndarray of shape (n_features, n_targets)
        β.
    intercept : ndarray of shape (n_targets,)
        The constant of each target's score.
    ridge : float
        λ, relative to the mean diagonal of HᵀH.
    precision : str
        The arithmetic that was used, in the words that a result reports.
    loo_rows : ndarray of shape (n_loo,)
        The indices of the rows that were left out, singly or with their fold.
    loo_scores : ndarray of shape (n_loo, n_targets)
        Each of those rows' scores from the fit that leaves it out.
    loo_error : float
        The mean squared error of those scores.
    explained : ndarray of shape (n_targets, n_targets)
        TᵀHβ, for the centred T and H. Fisher's discriminant axes come from it.
    """

    weights: np.ndarray
    intercept: np.ndarray
    ridge: float
    precision: str
    loo_rows: np.ndarray
    loo_scores: np.ndarray
    loo_error: float
    explained: np.ndarray


@dataclass(frozen=True)
class _Attempt:
    """This is the outcome of one ridge. If its system is singular, it has no solution."""

    ridge: float
    loo_error: float  # Infinite where it cannot be computed.
    solution: Solution | None


def fit_ridge(
    features: Features,
    targets: np.ndarray,
    *,
    ridge: float | None = None,
    C: float | None = None,
    min_ridge: float = 0.0,
    precision: str = "float64",
    rng: np.random.Generator,
    loo_rows: np.ndarray | None = None,
    folds: np.ndarray | None = None,
) -> RidgeFit:
    """Return the ridge regression of the targets on the features, with an intercept.

    Parameters
    ----------
    features : Features
        H, of shape (n_samples, n_features).
    targets : ndarray of shape (n_samples, n_targets)
        T.
    ridge : float, optional
        λ, relative to the mean diagonal of HᵀH. By default, leave-one-out error chooses it.
    C : float, optional
        If given, the published ELM equation is solved instead: no centring, no intercept, λ = 1/C.
    min_ridge : float, default=0.0
        The smallest ridge that may be chosen.
    precision : {'float64', 'float32', 'int8'}, default='float64'
        The arithmetic of HᵀH. A system that a lower one cannot factor is solved again in float64.
    rng : Generator
        The source of the random samples of rows.
    loo_rows : ndarray of shape (n_loo,), optional
        The indices of the rows to leave out in turn. By default, they are a random sample.
    folds : ndarray of shape (n_samples,), optional
        Each row's fold, for rows that are not independent. Whole folds are then left out instead
        of single rows. Fold −1 is never left out.

    Raises
    ------
    InputError
        If the equations have no stable solution.
    """
    if folds is not None:
        return _fit_by_folds(features, targets, folds, ridge, C, min_ridge, precision, rng)

    is_small = tries_every_ridge(min(features.n_samples, features.n_features), precision)
    if loo_rows is None:
        loo_rows = sample_index(features.n_samples, EIGEN_SIZE if is_small else LOO_ROWS, rng)
    with progress.stage("Summing the Gram matrix", 0.65):
        if precision != "int8":
            features = features.cached()
        problem = make_problem(features, targets, centred=C is None, loo_rows=loo_rows)
        problem.sum_up(precision, min_ridge=ridge or min_ridge, rng=rng)

    if C is not None:
        ridge = 1 / C / problem.ridge_unit
    with progress.stage("Solving for the output weights", 0.35):
        if ridge is not None:
            best = _try_ridge(problem, problem.cholesky_system(), ridge)
        elif is_small:
            best = _try_every_ridge(problem, min_ridge)
        else:
            best = _search_from_guess(problem, min_ridge)

    if best.solution is not None:
        return _as_fit(problem, best.solution, best.ridge, best.loo_error)
    if precision != "float64" and isinstance(problem, Primal):
        # Rounding may be what made it singular. `min_ridge` guards against that, so it goes too.
        return fit_ridge(
            features, targets, ridge=ridge, C=C, precision="float64", rng=rng, loo_rows=loo_rows
        )
    raise _unstable_error(best.ridge)


def _fit_by_folds(
    features: Features,
    targets: np.ndarray,
    folds: np.ndarray,
    ridge: float | None,
    C: float | None,
    min_ridge: float,
    precision: str,
    rng: np.random.Generator,
) -> RidgeFit:
    """Return the fit on all rows, at the ridge with the least cross-validated squared error.

    Its left-out scores are those of the folds. The arguments are those of `fit_ridge`.
    """
    with progress.stage("Leaving groups out", 0.6):
        ridges, scores = out_of_fold_scores(
            features, targets, folds, ridge, C, min_ridge, precision, rng
        )
    held_out = np.flatnonzero(folds >= 0)
    errors = np.square(scores - targets[held_out, None]).mean(axis=(0, 2))  # One for each ridge.
    if np.isnan(errors).all():
        raise _unstable_error(ridges[0])
    best = int(np.nanargmin(errors))

    with progress.stage(share=0.4):
        fit = fit_ridge(
            features,
            targets,
            ridge=ridges[best],
            C=C,
            precision=precision,
            rng=rng,
            loo_rows=held_out[:1],  # As few as can be, since the folds' scores replace theirs.
        )
    return replace(fit, loo_rows=held_out, loo_scores=scores[:, best], loo_error=errors[best])


def _try_ridge(problem: Problem, system: EigenSystem | CholeskySystem, ridge: float) -> _Attempt:
    """Solve the problem's system at one ridge, and measure the mean squared leave-one-out error."""
    try:
        solution = system.solve(ridge * problem.ridge_unit)
    except SingularError:
        return _Attempt(ridge, loo_error=inf, solution=None)
    loo_error = float((problem.loo_residuals(solution) ** 2).mean())
    if isnan(loo_error):
        loo_error = inf
    return _Attempt(float(ridge), loo_error, solution)


def _try_every_ridge(problem: Problem, min_ridge: float) -> _Attempt:
    """Return the best ridge in `RIDGE_GRID` from `min_ridge` up. A tie goes to the largest."""
    system = problem.eigen_system()
    ridges = [ridge for ridge in reversed(RIDGE_GRID) if ridge >= min_ridge]
    attempts = (_try_ridge(problem, system, ridge) for ridge in ridges)
    return min(attempts, key=lambda attempt: attempt.loo_error)


def _search_from_guess(problem: Problem, min_ridge: float) -> _Attempt:
    """Return a good ridge for a large system, where each ridge costs a factorisation.

    With ample rows, the problem's own guess will do. Near n_samples = n_features the error has a
    peak at small λ that the guess cannot foresee, so larger ridges are tried, or else smaller.
    """
    system = problem.cholesky_system()
    guess = _try_ridge(problem, system, max(problem.guess_ridge(), min_ridge))
    has_ample_rows = problem.features.n_samples >= _AMPLE_ROWS * problem.features.n_features
    if guess.solution is not None and has_ample_rows:
        return guess
    with progress.listen(None):
        best = _walk_downhill(problem, system, guess, _STEP_UP, min_ridge)
        if best is guess:
            best = _walk_downhill(problem, system, guess, _STEP_DOWN, min_ridge)
    return best


def _walk_downhill(
    problem: Problem, system: CholeskySystem, start: _Attempt, factor: float, min_ridge: float
) -> _Attempt:
    """Multiply the ridge by `factor` for as long as the error falls, and return the best attempt.

    It also goes on until there is a solution. It stays within `RIDGE_GRID`, from `min_ridge` up.
    """
    lowest_ridge = max(RIDGE_GRID[0], min_ridge)
    best = start
    while lowest_ridge <= best.ridge * factor <= RIDGE_GRID[-1]:
        attempt = _try_ridge(problem, system, best.ridge * factor)
        if best.solution is not None and attempt.loo_error >= best.loo_error:
            break
        best = attempt
    return best


def _as_fit(problem: Problem, solution: Solution, ridge: float, loo_error: float) -> RidgeFit:
    """Return a solution as a fit of NumPy arrays, with the intercept mean(T) − mean(H) @ β."""
    weights, feature_offset = problem.weights_and_offset(solution.x)
    intercept = problem.target_offset - feature_offset @ weights  # Zero, without centring.
    loo_scores = problem.loo_targets - problem.loo_residuals(solution)
    return RidgeFit(
        weights=array(contiguous(weights)),
        intercept=array(intercept),
        ridge=ridge,
        precision=problem.precision,
        loo_rows=problem.loo_rows,
        loo_scores=array(loo_scores),
        loo_error=loo_error,
        explained=array(problem.explained(solution.x, ridge * problem.ridge_unit)),
    )


def _unstable_error(ridge: float) -> InputError:
    """Return the error for equations that are singular at this ridge."""
    return InputError(
        f"The equations have no stable solution at a ridge of {ridge:.1e}. Use a larger ridge, or "
        "a smaller C.",
        "parameters",
    )

"""This module solves for many ridges from one Gram matrix, and cross-validates them over folds.

The solutions for a list of ridges are a *path*. Ridges are relative to the mean diagonal of HᵀH.
What only tensors need is imported inside the functions, to keep PyTorch out of the plain path.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from classifiers.execution.device import array
from classifiers.execution.sizes import EIGEN_SIZE
from classifiers.linalg.arrays import library_of
from classifiers.linalg.features import Features
from classifiers.linalg.primal_dual import RIDGE_GRID, Primal, Problem, make_problem
from classifiers.linalg.systems import SingularError
from classifiers.utils import progress

if TYPE_CHECKING:
    from classifiers.linalg.gram import Gram

# A path is the weights (n_features, n_ridges * n_targets) and the intercepts
# (n_ridges * n_targets,), with one ridge's targets after another's.
RidgePath = tuple[np.ndarray, np.ndarray]

_MAX_SHARED_FEATURES = 6000  # Wider Gram matrices are too large to hold one for each fold.
_MAX_EIGEN_SIZE = 600  # Past this size, a factorisation for each of 20 ridges is quicker.
_MIN_EIGEN_RIDGES = 4  # Fewer ridges do not repay an eigendecomposition.
# A system too large to try every power of ten tries this many ridges, down from this one.
_N_COARSE_RIDGES = 6
_LARGEST_COARSE_RIDGE = 10
_ONE_LOO_ROW = np.arange(1)  # A path uses no leave-one-out scores, so it asks for the fewest.


def fit_path(
    features: Features,
    targets: np.ndarray,
    ridges: Sequence[float],
    precision: str,
    rng: np.random.Generator,
) -> RidgePath:
    """Return the weights and intercepts for each ridge, side by side, from one Gram matrix.

    `targets` is (n_samples, n_targets). A ridge with no stable solution gets NaN.
    """
    problem = make_problem(features, targets, centred=True, loo_rows=_ONE_LOO_ROW)
    problem.sum_up(precision, min(ridges), rng)
    return _solve_path(problem, ridges)


def path_scores(features: Features, path: RidgePath, n_ridges: int) -> np.ndarray:
    """Return H @ weights + intercepts for each ridge, as (n_samples, n_ridges, n_targets)."""
    weights, intercepts = map(features.convert, path)
    blocks = [features.times(weights, rows) for rows in features.blocks()]
    scores = library_of(weights).concatenate(blocks) + intercepts
    return array(scores.reshape(features.n_samples, n_ridges, -1))


def out_of_fold_scores(
    features: Features,
    targets: np.ndarray,
    folds: np.ndarray,
    ridge: float | None,
    C: float | None,
    min_ridge: float,
    precision: str,
    rng: np.random.Generator,
) -> tuple[Sequence[float], np.ndarray]:
    """Return the ridges tried, and at each the rows' scores from the fit without their fold.

    `folds` (n_samples,) is each row's fold. Rows of fold −1 are always trained on, and get no
    scores, so the scores are (n_held_out, n_ridges, n_targets). Given `C`, only λ = 1/C is tried,
    without centring; given `ridge`, only that; and otherwise a range of ridges from `min_ridge` up.
    """
    held_out = np.flatnonzero(folds >= 0)
    ridges = None if ridge is None else [ridge]
    smallest_ridge = min_ridge if ridge is None else ridge
    centred = C is None
    scores = None
    problems = _fold_problems(features, targets, folds, centred, smallest_ridge, precision, rng)
    for fold, problem in problems:
        if C is not None:
            ridges = [1 / C / problem.ridge_unit]
        elif ridges is None:
            ridges = _candidate_ridges(problem, min_ridge)  # The first fold chooses for all.
        if scores is None:
            scores = np.empty((len(held_out), len(ridges), targets.shape[1]))
        in_fold = folds[held_out] == fold
        fold_features = features.subset(held_out[in_fold])
        scores[in_fold] = path_scores(fold_features, _solve_path(problem, ridges), len(ridges))
    assert ridges is not None and scores is not None, "There is at least one fold."
    return ridges, scores


def _candidate_ridges(problem: Problem, min_ridge: float) -> list[float]:
    """Return the ridges that cross-validation should try on a problem, largest first."""
    if problem.size <= EIGEN_SIZE:
        powers_of_ten = RIDGE_GRID[::-2]
        return powers_of_ten[powers_of_ten >= min_ridge].tolist()
    # Leaving a whole group out never calls for a smaller ridge than leaving one row out does.
    smallest = max(problem.guess_ridge(), min_ridge)
    return np.geomspace(_LARGEST_COARSE_RIDGE, smallest, _N_COARSE_RIDGES).tolist()


def _fold_problems(
    features: Features,
    targets: np.ndarray,
    folds: np.ndarray,
    centred: bool,
    min_ridge: float,
    precision: str,
    rng: np.random.Generator,
) -> Iterator[tuple[int, Problem]]:
    """Yield each fold's number, except −1, with the summed-up problem of all the other rows."""
    fold_numbers = np.unique(folds).tolist()
    fold_grams = None
    if _shares_fold_sums(features, len(fold_numbers)):
        fold_grams = _sum_each_fold(features, targets, folds, centred, min_ridge, precision, rng)

    for fold in progress.track([number for number in fold_numbers if number >= 0]):
        is_training = folds != fold
        training_features = features.subset(np.flatnonzero(is_training))
        problem = make_problem(
            training_features, targets[is_training], centred=centred, loo_rows=_ONE_LOO_ROW
        )
        if fold_grams is not None and isinstance(problem, Primal):
            problem.use_gram(_sum_other_folds(fold_grams, fold, targets.shape[1], centred))
        else:
            with progress.listen(None):
                problem.sum_up(precision, min_ridge, rng)
        yield fold, problem


def _shares_fold_sums(features: Features, n_folds: int) -> bool:
    """Return whether to take the fast path of summing each fold's Gram matrix just once.

    A training set's Gram matrix is the sum of its folds', so one pass over the rows serves all.
    """
    if features.is_plain:
        return False  # Plain features are few enough to sum again for each fold.
    is_tall = features.n_samples > 2 * features.n_features
    return is_tall and features.n_features <= _MAX_SHARED_FEATURES and n_folds > 2


def _sum_each_fold(
    features: Features,
    targets: np.ndarray,
    folds: np.ndarray,
    centred: bool,
    min_ridge: float,
    precision: str,
    rng: np.random.Generator,
) -> dict[int, "Gram"]:
    """Return the sums of each fold's rows. They share one quantizer, so they can be added."""
    from classifiers.linalg.gram import Gram
    from classifiers.linalg.quantizer import fit_quantizer

    quantizer = fit_quantizer(features, precision, min_ridge, rng)
    fold_grams = {}
    for fold in np.unique(folds).tolist():
        in_fold = folds == fold
        gram = Gram(quantizer, targets.shape[1], centred)
        with progress.listen(None):
            gram.add_all(features.subset(np.flatnonzero(in_fold)), targets[in_fold])
        fold_grams[fold] = gram
    return fold_grams


def _sum_other_folds(
    fold_grams: dict[int, "Gram"], left_out_fold: int, n_targets: int, centred: bool
) -> "Gram":
    """Return the sums over the rows of every fold but one."""
    from classifiers.linalg.gram import Gram

    total = Gram(fold_grams[left_out_fold].quantizer, n_targets, centred)
    for fold, gram in fold_grams.items():
        if fold != left_out_fold:
            total += gram
    return total


def _solve_path(problem: Problem, ridges: Sequence[float]) -> RidgePath:
    """Return a summed-up problem's weights and intercepts for each ridge, or NaN if singular."""
    use_eigen = problem.size <= _MAX_EIGEN_SIZE and len(ridges) >= _MIN_EIGEN_RIDGES
    system = problem.eigen_system() if use_eigen else problem.cholesky_system()
    xp = library_of(problem.right_side)
    solutions = []
    for ridge in ridges:
        try:
            with progress.listen(None):
                solutions.append(system.solve(ridge * problem.ridge_unit).x)
        except SingularError:
            solutions.append(xp.full_like(problem.right_side, np.nan))
    weights, feature_offset = problem.weights_and_offset(xp.concatenate(solutions, axis=1))
    target_offsets = xp.tile(problem.target_offset, (len(ridges),))
    intercepts = target_offsets - feature_offset @ weights
    return array(weights), array(intercepts)

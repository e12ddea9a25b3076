"""Many ridges from one Gram matrix, and the Gram matrices of folds from one pass over the rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from classifiers.execution.device import array
from classifiers.execution.sizes import EIGEN_SIZE
from classifiers.linalg.arrays import library_of
from classifiers.linalg.features import Features
from classifiers.linalg.primal_dual import LADDER, Primal, Problem, form_of
from classifiers.linalg.systems import SINGULAR
from classifiers.utils import progress

_MOST_ADDED = 6000  # Wider Gram matrices are too large to hold one for each fold.
_EIGEN_PATH = 600  # Past this size, a factorisation for each of 20 ridges is quicker.
_ONE_ROW = np.arange(1)
Weights = tuple[np.ndarray, np.ndarray]  # With the intercepts.


def fit_path(
    features: Features,
    targets: np.ndarray,
    ridges: Sequence[float],
    precision: str,
    rng: np.random.Generator,
) -> Weights:
    """Weights and intercepts for each relative ridge, side by side. NaN where none is stable."""
    problem = form_of(features)(features, targets, True, _ONE_ROW)
    problem.sum_up(precision, min(ridges), rng)
    return _solutions(problem, ridges)


def path_scores(features: Features, path: Weights, count: int) -> np.ndarray:
    """Rows × `count` ridges × targets."""
    weights, intercepts = map(features.convert, path)
    blocks = [features.times(weights, rows) for rows in features.blocks()]
    scores = library_of(weights).concatenate(blocks) + intercepts
    return array(scores.reshape(features.count, count, -1))


def across_folds(
    features: Features,
    targets: np.ndarray,
    folds: np.ndarray,
    ridges: Sequence[float] | None,
    C: float | None,
    least: float,
    precision: str,
    rng: np.random.Generator,
) -> tuple[Sequence[float], np.ndarray]:
    """The ridges tried, and the scores of the rows in `folds` by fits without their fold."""
    held, scores = np.flatnonzero(folds >= 0), None
    floor = min(ridges) if ridges else least
    for fold, problem in _problems(features, targets, folds, C is None, floor, precision, rng):
        if C is not None:
            ridges = [1 / C / problem.unit]
        elif ridges is None and len(problem.right) <= EIGEN_SIZE:
            ridges = LADDER[::-2][LADDER[::-2] >= least].tolist()
        elif ridges is None:  # A whole group out never calls for less than one row out does.
            ridges = np.geomspace(10, max(problem.first_guess(), least), 6).tolist()
        assert ridges is not None
        scores = np.empty((len(held), len(ridges), targets.shape[1])) if scores is None else scores
        own = folds[held] == fold
        scores[own] = path_scores(
            features.subset(held[own]), _solutions(problem, ridges), len(ridges)
        )
    assert ridges is not None and scores is not None
    return ridges, scores


def _problems(
    features: Features,
    targets: np.ndarray,
    folds: np.ndarray,
    centred: bool,
    least: float,
    precision: str,
    rng: np.random.Generator,
) -> Iterator[tuple[int, Problem]]:
    """For each fold, the problem of all the other rows."""
    numbers, grams = np.unique(folds).tolist(), {}
    is_tall = features.width <= _MOST_ADDED and features.count > 2 * features.width
    # Plain features are few enough to sum again for each fold.
    if is_tall and len(numbers) > 2 and not features.is_plain:
        # Imported here, to keep PyTorch out of the plain path.
        from classifiers.linalg.gram import Gram
        from classifiers.linalg.quantizer import quantizer_for

        quantizer = quantizer_for(features, precision, least, rng)
        for number in numbers:
            grams[number] = Gram(quantizer, targets.shape[1], centred)
            with progress.listen(None):
                grams[number].add_all(
                    features.subset(np.flatnonzero(folds == number)), targets[folds == number]
                )
    for fold in progress.track([number for number in numbers if number >= 0]):
        rest = features.subset(np.flatnonzero(folds != fold))
        problem = form_of(rest)(rest, targets[folds != fold], centred, _ONE_ROW)
        if grams and isinstance(problem, Primal):
            total = Gram(grams[fold].quantizer, targets.shape[1], centred)
            for number in (number for number in numbers if number != fold):
                total += grams[number]
            problem.take_sums(total)
        else:
            with progress.listen(None):
                problem.sum_up(precision, least, rng)
        yield fold, problem


def _solutions(problem: Problem, ridges: Sequence[float]) -> Weights:
    small = len(problem.right) <= _EIGEN_PATH and len(ridges) > 3
    system, found = problem.eigen() if small else problem.cholesky(), []
    for ridge in ridges:
        try:
            with progress.listen(None):
                found.append(system.solve(ridge * problem.unit).x)
        except SINGULAR:
            found.append(problem.right * np.nan)
    xp = library_of(problem.right)
    weights, mean = problem.weights(xp.concatenate(found, 1))
    target_means = xp.tile(problem.target_mean, (len(ridges),))
    return array(weights), array(target_means - mean @ weights)

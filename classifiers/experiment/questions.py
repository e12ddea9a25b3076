"""Further questions about a run, each of which takes its model or more training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from classifiers import progress
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows, sample_index
from classifiers.errors import InputError, listing
from classifiers.evaluation.metrics import measure
from classifiers.evaluation.splits import Fold, Split, inner_folds
from classifiers.evaluation.threshold import decided
from classifiers.experiment.job import Job
from classifiers.experiment.result import Result

if TYPE_CHECKING:
    from classifiers.experiment.runner import Fitted

MOST_SHUFFLED = 2000
_NO_BUDGET = 1e9  # Seconds. The number of trials ends such a search.
_SHARES, _REPEATS, _ROWS, _GRID = (0.1, 0.2, 0.4, 0.7), 5, 2000, 160


@dataclass(frozen=True, eq=False)
class LearningCurve:
    job: Job
    sizes: np.ndarray
    training: np.ndarray  # Accuracies.
    test: np.ndarray
    intervals: np.ndarray  # Of the test accuracies.
    figures = ("learning-curve",)


@dataclass(frozen=True, eq=False)
class Importance:
    job: Job
    columns: tuple[str, ...]
    falls: np.ndarray  # Of the test accuracy: columns × shuffles.
    figures = ("importance",)


@dataclass(frozen=True, eq=False)
class DecisionRegions:
    job: Job
    classes: tuple[str, ...]
    columns: tuple[str, ...]
    axes: np.ndarray  # The grid's values across, and up.
    predicted: np.ndarray
    points: np.ndarray  # Test samples,
    truth: np.ndarray  # and their class numbers.
    retrained: float | None  # The accuracy of a model on just these two, if the run had more.
    figures = ("decision-regions",)


def cross_validated(fitted: "Fitted") -> Result:
    """The same run, with the scores of five folds inside its training part.

    A tuned run is tuned anew inside each fold, since its own settings were chosen on these samples.
    """
    from classifiers.experiment.runner import fit

    result = fitted.result
    if result.scores.part == "cross-validated":
        return result
    folds = inner_folds(fitted.data, fitted.fold.train, 5, result.job.split.seed)
    job = replace(result.job, by_fold=result.job.by_fold[:1] * len(folds))  # As this model had.
    split = f"{len(folds)} folds of the training part"
    if job.tuning_trials:
        with progress.stage(share=0.9):
            job, split = _tuned_anew(job, fitted.data, folds), f"{split}, each tuned by itself"
    with progress.stage(share=progress.remaining()):
        scores = fit(job, fitted.data, True, folds).result.scores
    return replace(result, scores=scores, split=split)


def _tuned_anew(job: Job, data: Dataset, folds: list[Fold]) -> Job:
    """Return the job with settings for each fold, from as many trials as the job's own had."""
    from classifiers.experiment.search import search  # It brings Optuna.

    given = {name: value for name, value in job.parameters.items() if name not in job.tuned}
    start = replace(job, parameters=given, tuned=())
    return search(start, data, _NO_BUDGET, job.tuning_trials * len(folds), folds).best_job()


def learning_curve(fitted: "Fitted") -> LearningCurve:
    """Train on shares of the training part, and test each on the same test part."""
    from classifiers.experiment.runner import fit

    job, data, fold, points = fitted.result.job, fitted.data, fitted.fold, {}
    for share in (*_SHARES, 1):
        with progress.stage(share=share / (sum(_SHARES) + 0.1), prefix=f"{100 * share:.0f} %: "):
            try:
                rows = (
                    Split(1 - share).within(data, fold.train)[0].train if share < 1 else fold.train
                )
                own = fit(job, data, True, [Fold(rows, fold.test)]) if share < 1 else fitted
            except InputError:  # Too few samples for these settings.
                continue
            index = rows[sample_index(len(rows), 5 * _ROWS, np.random.default_rng(0))]
            training, _ = Fold(index, fold.test).parts(data, list(fitted.result.classes))
            accuracy, scores = _accuracy(own, *training), own.result.scores
        first = scores.folds == 0
        groups = None if scores.groups is None else scores.groups[first]
        metrics = measure(
            scores.truth[first], scores.probabilities[first], scores.predicted[first], groups
        )
        points[len(rows)] = accuracy, metrics.accuracy, metrics.interval
    columns = (np.array(values) for values in zip(*points.values(), strict=True))
    return LearningCurve(job, np.array(list(points)), *columns)


def importance(fitted: "Fitted") -> Importance:
    """How far the test accuracy falls when one column is shuffled."""
    data, rng = _table(fitted.data), np.random.default_rng(0)
    test, truth = fitted.test_part()
    if test.width > MOST_SHUFFLED:
        raise InputError(
            f"Shuffling is for up to {MOST_SHUFFLED:,} columns, and there are {test.width:,}. "
            "Choose fewer, or look at the weights.",
            "results",
        )
    index = sample_index(len(test), int(np.clip(200_000 // test.width, 200, _ROWS)), rng)
    X, truth = test.take(index), truth[index]
    whole, falls = _accuracy(fitted, Rows.of(X), truth), np.zeros((test.width, _REPEATS))
    shuffled = np.tile(X, (_REPEATS, 1))
    with progress.stage("Shuffling each column"):
        for column in progress.track(range(test.width)):
            shuffled[:, column] = rng.permuted(np.tile(X[:, column], (_REPEATS, 1)), axis=1).ravel()
            predicted = _predicted(fitted, Rows.of(shuffled)).reshape(_REPEATS, -1)
            falls[column] = whole - (predicted == truth).mean(1)
            shuffled[:, column] = np.tile(X[:, column], _REPEATS)
    return Importance(fitted.result.job, tuple(map(data.column_name, range(test.width))), falls)


def decision_regions(fitted: "Fitted", columns: Sequence[str] = ()) -> DecisionRegions:
    """On two columns of numbers: by default, the first. Given more, it trains on just those."""
    from classifiers.experiment.runner import fit

    data, job = _table(fitted.data), fitted.result.job
    numeric = {data.column_name(c): c for c in range(data.X.shape[1]) if c not in data.categories}
    names = tuple(columns or list(numeric)[:2])
    if len(set(names)) != 2 or len(names) != 2 or not numeric.keys() >= set(names):
        raise InputError(
            f"Decision regions take two different columns of numbers. There are "
            f"{listing(numeric) or 'none'}.",
            "results",
        )
    pair, retrained = [numeric[name] for name in names], None
    if data.X.shape[1] > 2:
        rng, fold = np.random.default_rng(0), fitted.fold
        test = data.test and replace(data.test, X=data.test.X[:, pair], categories={})
        data = replace(data, X=data.X[:, pair], test=test, columns=names, categories={})
        rows = fold.train[sample_index(len(fold.train), 5 * _ROWS, rng)]
        fitted = fit(replace(job, pca=None), data, True, [Fold(rows, fold.test)])
        pair, retrained = [0, 1], fitted.result.accuracy
    tested, truth = fitted.test_part()
    index = sample_index(len(truth), _ROWS, np.random.default_rng(0))
    points = tested.take(index)[:, pair].astype(np.float64)
    low, high = np.nan_to_num([np.fmin.reduce(points), np.fmax.reduce(points)])
    margin = np.where(high > low, 0.08 * (high - low), 1)
    axes = np.linspace(low - margin, high + margin, _GRID).T
    grid = np.stack(np.meshgrid(*axes), 2).reshape(-1, 2)[:, np.argsort(pair)]
    predicted = _predicted(fitted, Rows.of(grid)).reshape(_GRID, _GRID)
    return DecisionRegions(
        job, fitted.result.classes, names, axes, predicted, points, truth[index], retrained
    )


def _table(data: Dataset) -> Dataset:
    if data.image_shape is not None:
        raise InputError("This is for tables. For pictures, see where the model looks.", "results")
    return data


def _predicted(fitted: "Fitted", rows: Rows) -> np.ndarray:
    with progress.listen(None):
        result, pipeline = fitted.result, fitted.pipeline
        probabilities = pipeline.probabilities(pipeline.inputs(rows), len(result.classes))
    return decided(probabilities, result.scores.threshold)


def _accuracy(fitted: "Fitted", rows: Rows, truth: np.ndarray) -> float:
    return float((_predicted(fitted, rows) == truth).mean())

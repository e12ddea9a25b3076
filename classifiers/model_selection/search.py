"""Search a classifier's declared ranges with Optuna, on the training set alone."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import optuna

from classifiers.core.job import Job
from classifiers.core.parallel import map_jobs, n_workers
from classifiers.core.pipeline import Pipeline
from classifiers.core.result import Result
from classifiers.core.runner import Fitted, fit, with_loaded_data
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Fold, Split, inner_folds
from classifiers.evaluation.threshold import checked_threshold
from classifiers.model_selection.ridge_path import has_ridge_path, ridge_path
from classifiers.model_selection.tuning import MOST_TRIALS, FinishedSearch, Trial, Tuning
from classifiers.models.registry import find_model
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param

_RIDGES = [float(f"{value:.3g}") for value in np.geomspace(100, 1e-9, 23)]
_ROUND = 8
_LARGE = 5000  # With more rows, one validation set is exact enough.


class _OutOfTime(Exception):
    pass


class _Proposal(NamedTuple):
    fold: int
    asked: optuna.Trial | None
    values: dict[str, Any]

    @property
    def key(self) -> str:
        return repr((self.fold, self.values))


def tune(
    job: Job, data: Dataset | None = None, budget: float = 60.0, trials: int = MOST_TRIALS
) -> tuple[Result, Tuning]:
    """Search for `budget` seconds, then train the best and score the test set, once."""
    fitted, tuning = search_and_fit(job, data, budget, trials)
    return fitted.result, tuning


def search_and_fit(
    job: Job, data: Dataset | None, budget: float, trials: int
) -> tuple[Fitted, Tuning]:
    """Do as `tune` does, but return the model with the result."""
    job, data = with_loaded_data(job, data)
    with progress.stage(share=0.9):
        tuning = search(job, data, budget, trials)
    progress.publish(FinishedSearch(tuning))
    with progress.stage(share=0.1):
        return fit(tuning.best_job(), data), tuning


def search(
    job: Job, data: Dataset, budget: float, most: int = MOST_TRIALS, outer: list[Fold] | None = None
) -> Tuning:
    """The job's own `parameters` stay as they are. Ctrl+C ends it early, with what it has.

    Each of the `outer` folds, which are by default the job's, has a search of its own.
    """
    if not 0 < budget < np.inf or most < 1:
        raise InputError(
            "Give a budget of more than 0 seconds, and at least 1 trial.", "parameters"
        )
    job, outer = replace(job, by_fold=()), outer or job.split.apply(data)
    checked_threshold(data.all_classes(), job.positive, job.threshold)  # Before a long search.
    declared = find_model(job.model).form().parameters
    free = {n: param for n, param in declared.items() if param.search and n not in job.parameters}
    along = "ridge" in free and has_ridge_path(Pipeline.build(job, data))
    if not free:
        raise InputError("Every setting that can be tuned is given. Leave some out.", "parameters")
    inner = [_validation(data, fold.train, job.seed) for fold in outer]
    measure = (
        "accuracy"
        if Pipeline.build(job, data).classifier.class_weight is None
        else "balanced accuracy"
    )
    words = f"{len(inner[0])} folds" if len(inner[0]) > 1 else "a fifth"
    tuning = Tuning(job, (), len(outer), measure, words)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    samplers = (optuna.samplers.TPESampler(seed=job.seed, n_startup_trials=8) for _ in outer)
    studies = [optuna.create_study(direction="maximize", sampler=sampler) for sampler in samplers]
    start, published, seen = monotonic(), 0.0, dict[str, float]()

    def check_time(stage: str, done: float) -> None:
        if tuning.trials and monotonic() > start + budget:
            raise _OutOfTime

    def propose(number: int) -> _Proposal:
        fold = number % len(outer)
        if number < len(outer):  # Each fold starts from the job as it is.
            return _Proposal(fold, None, {})
        asked, names = studies[fold].ask(), (n for n in free if not (along and n == "ridge"))
        return _Proposal(fold, asked, {name: _suggest(asked, free[name]) for name in names})

    with suppress(_OutOfTime, KeyboardInterrupt), progress.stage("Trying settings"):
        for numbers in _rounds(len(outer), most):
            check_time("", 0)
            proposals = list(map(propose, numbers))
            fresh = {own.key: own for own in proposals if own.key not in seen}
            calls = [
                ("", job, own.values, inner[own.fold], along and bool(own.asked), measure)
                for own in fresh.values()
            ]
            with closing(map_jobs(_score, data, calls)) as outcomes:
                for own in fresh.values():
                    progress.report((monotonic() - start) / budget)
                    with progress.listen(check_time), progress.watch(lambda curves: None):
                        check_time("", 0)
                        outcome = next(outcomes)
                    if isinstance(outcome, InputError):
                        if not tuning.trials:
                            raise outcome
                        seen[own.key] = 0.0  # Too large for the memory, or it diverged.
                        continue
                    seen[own.key], ridge = outcome
                    trial = Trial(own.fold, monotonic() - start, seen[own.key], own.values | ridge)
                    tuning = replace(tuning, trials=(*tuning.trials, trial))
                    if tuning.best(own.fold) is trial or monotonic() > published + 1:
                        published = monotonic()
                        progress.publish(tuning)
            for own in proposals:
                if own.asked:
                    studies[own.fold].tell(own.asked, seen[own.key])
    if not tuning.trials:
        raise KeyboardInterrupt
    return tuning


def _validation(data: Dataset, rows: np.ndarray, seed: int) -> list[Fold]:
    return (
        Split(0.2, seed=seed).within(data, rows)
        if len(rows) > _LARGE
        else inner_folds(data, rows, 4, seed)
    )


def _rounds(folds: int, most: int) -> Iterator[range]:
    """Trials that are proposed together. Up to eight workers get the very trials of one."""
    start, size = 0, folds + _ROUND
    while start < most:
        yield (numbers := range(start, min(start + max(size, n_workers()), most)))
        start, size = numbers.stop, _ROUND


def _score(
    data: Dataset, job: Job, values: dict[str, Any], folds: list[Fold], along: bool, measure: str
) -> tuple[float, dict[str, float]] | InputError:
    """With the best ridge, if it is found `along` the way."""
    job = replace(job, parameters=job.parameters | values, positive=None, threshold=None)
    try:
        if not along:
            metrics = fit(job, data, brief=True, folds=folds).result.metrics
            return getattr(metrics, measure.replace(" ", "_")), {}
        by_fold = ridge_path(job, data, _RIDGES, folds)
    except InputError as error:
        return error
    sizes = [len(fold.test) for fold in folds if fold.test is not None]
    scores = np.nan_to_num(np.average(by_fold, 0, sizes))
    return float(scores.max()), {"ridge": _RIDGES[scores.argmax()]}


def _suggest(trial: optuna.Trial, param: Param) -> Any:
    def number(name: str, low: float, high: float) -> float:
        if isinstance(low, int):
            return trial.suggest_int(name, low, int(high), log=high >= 8 * low > 0)
        return float(f"{trial.suggest_float(name, low, high, log=high >= 8 * low > 0):.3g}")

    if isinstance(param.search[0], str):
        return trial.suggest_categorical(param.name, param.search)
    if param.per_layer:
        return tuple(number(f"{param.name} {n}", *own) for n, own in enumerate(param.search))
    return number(param.name, *param.search)

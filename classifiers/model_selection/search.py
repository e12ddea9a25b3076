"""Search a classifier's declared ranges with Optuna, on the training set alone."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import optuna

from classifiers.core.feature_choice import with_settled_features
from classifiers.core.job import Job
from classifiers.core.parallel import Call, map_jobs, n_workers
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
_ROUND_SIZE = 8  # Trials that are proposed together.
_N_RANDOM_TRIALS = 8  # Optuna tries these at random, before it learns from the scores.
_N_VALIDATION_FOLDS = 4
_MOST_CROSS_VALIDATED = 5000  # With more training samples, one validation set is exact enough.
_LOG_SCALE_RATIO = 8  # A range whose ends differ by this factor is searched on a log scale.
_PUBLISH_SECONDS = 1  # How often the trials are published while none is a new best.

# A validation score and any ridge that was found with it, or why the settings cannot be trained.
_Outcome = tuple[float, dict[str, float]] | InputError


class _OutOfTime(Exception):
    """This ends a search whose budget is spent, even in the middle of a fit."""


class _Proposal(NamedTuple):
    """A proposal is a choice of settings for one fold, which has yet to be scored."""

    fold: int
    optuna_trial: optuna.Trial | None  # None for the job's starting settings.
    parameters: dict[str, Any]

    @property
    def key(self) -> str:
        """Return a text that is the same for proposals that would get the same score."""
        return repr((self.fold, self.parameters))


def tune(
    job: Job, data: Dataset | None = None, budget: float = 60.0, trials: int = MOST_TRIALS
) -> tuple[Result, Tuning]:
    """Search for better settings in the training set, then train the best and test it once.

    The parameters that the job gives stay as they are. With cross-validation, each fold has a
    search of its own. Ctrl+C ends the search early, with the best that it has.

    Parameters
    ----------
    job : Job
        What to start from.
    data : Dataset, optional
        The job's data, if it has been read already.
    budget : float, default=60.0
        The seconds that the search may take. The first trial always finishes.
    trials : int, default=2000
        The largest number of trials.

    Returns
    -------
    result : Result
        The run with the best settings, which are in `result.job`.
    tuning : Tuning
        The search. It has all the `trials`, and `best()` gives the best of them.

    Examples
    --------
    >>> from classifiers import Job, tune
    >>> result, tuning = tune(Job("example:iris", "svm"), trials=3)
    >>> tuning.best().score >= tuning.trials[0].score
    True
    """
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
    job: Job,
    data: Dataset,
    budget: float,
    most_trials: int = MOST_TRIALS,
    outer_folds: list[Fold] | None = None,
) -> Tuning:
    """Try settings for `budget` seconds, and return the trials. Ctrl+C ends it early.

    The job's own `parameters` stay as they are. Each of the `outer_folds`, which are by default the
    job's, has a search of its own inside its training set.
    """
    if not 0 < budget < np.inf or most_trials < 1:
        raise InputError(
            "Give a budget of more than 0 seconds, and at least 1 trial.", "parameters"
        )
    outer_folds = outer_folds or job.split.apply(data)
    checked_threshold(data.all_classes(), job.positive, job.threshold)  # Before a long search.
    [job] = with_settled_features([job], data)
    _compute_features(job, data, outer_folds)
    searcher = _Searcher(replace(job, by_fold=()), data, outer_folds, budget)
    with suppress(_OutOfTime, KeyboardInterrupt), progress.stage("Trying settings"):
        for trial_numbers in _rounds(len(outer_folds), most_trials):
            searcher.run_round(trial_numbers)
    if not searcher.tuning.trials:  # It was interrupted before it had anything to keep.
        raise KeyboardInterrupt
    return searcher.tuning


def _compute_features(job: Job, data: Dataset, folds: list[Fold]) -> None:
    """Put the training sets' pretrained features, if any, in the cache before the budget starts."""
    pipeline = Pipeline.build(job, data)
    if pipeline.pretrained:
        for fold in folds:
            (rows, y), _ = fold.train_and_test(data, data.all_classes())
            with progress.stage(share=0.0):
                pipeline.fit_steps(rows, y)


class _Searcher:
    """A searcher asks Optuna for settings, scores them, and keeps the trials in `tuning`."""

    def __init__(self, job: Job, data: Dataset, outer_folds: list[Fold], budget: float) -> None:
        self._job = job
        self._data = data
        self._budget = budget
        self._searched = _tunable_parameters(job)
        pipeline = Pipeline.build(job, data)
        # Where one fit can score every ridge, Optuna need not search for it.
        self._uses_ridge_path = "ridge" in self._searched and has_ridge_path(pipeline)
        if self._uses_ridge_path:
            del self._searched["ridge"]

        self._inner_folds = [_validation_folds(data, fold.train, job.seed) for fold in outer_folds]
        n_inner = len(self._inner_folds[0])
        self.tuning = Tuning(
            job=job,
            trials=(),
            folds=len(outer_folds),
            measure="accuracy" if pipeline.classifier.class_weight is None else "balanced accuracy",
            validation=f"{n_inner} folds" if n_inner > 1 else "a fifth",
        )
        self._studies = [_new_study(job.seed) for _ in outer_folds]
        self._scores: dict[str, float] = {}  # By proposals' keys, so that none is trained twice.
        self._started = monotonic()
        self._last_published = 0.0

    def run_round(self, trial_numbers: range) -> None:
        """Propose and score these trials, and tell Optuna. Raise _OutOfTime once time is up."""
        self._check_time()
        proposals = [self._propose(number) for number in trial_numbers]
        unscored = {
            proposal.key: proposal for proposal in proposals if proposal.key not in self._scores
        }
        calls = [self._call(proposal) for proposal in unscored.values()]
        with closing(map_jobs(_score, self._data, calls)) as outcomes:
            for proposal in unscored.values():
                self._record(proposal, self._next_in_time(outcomes))
        for proposal in proposals:
            if proposal.optuna_trial:
                self._studies[proposal.fold].tell(proposal.optuna_trial, self._scores[proposal.key])

    def _propose(self, number: int) -> _Proposal:
        """Return the settings for a trial. The folds take turns."""
        n_folds = self.tuning.folds
        fold = number % n_folds
        if number < n_folds:  # Each fold starts from the job as it is.
            return _Proposal(fold, optuna_trial=None, parameters={})
        trial = self._studies[fold].ask()
        parameters = {name: _suggest(trial, param) for name, param in self._searched.items()}
        return _Proposal(fold, trial, parameters)

    def _call(self, proposal: _Proposal) -> Call:
        """Return the call of `_score` for a proposal. The starting settings keep their ridge."""
        find_ridge = self._uses_ridge_path and proposal.optuna_trial is not None
        folds = self._inner_folds[proposal.fold]
        return ("", self._job, proposal.parameters, folds, find_ridge, self.tuning.measure)

    def _next_in_time(self, outcomes: Iterator[_Outcome]) -> _Outcome:
        """Return the next outcome. Its fit shows no progress, but stops when time is up."""
        progress.report((monotonic() - self._started) / self._budget)
        with (
            progress.listen(lambda stage, done: self._check_time()),
            progress.watch(lambda curves: None),
        ):
            self._check_time()
            return next(outcomes)

    def _check_time(self) -> None:
        """Raise _OutOfTime if the budget is spent, and at least one trial has finished."""
        if self.tuning.trials and monotonic() > self._started + self._budget:
            raise _OutOfTime

    def _record(self, proposal: _Proposal, outcome: _Outcome) -> None:
        """Keep a proposal's score, and add it to the trials unless it failed."""
        if isinstance(outcome, InputError):
            if not self.tuning.trials:  # The job itself is at fault.
                raise outcome
            self._scores[proposal.key] = 0.0  # It is too large for the memory, or it diverged.
            return
        score, ridge = outcome
        self._scores[proposal.key] = score
        seconds = monotonic() - self._started
        trial = Trial(proposal.fold, seconds, score, proposal.parameters | ridge)
        self.tuning = replace(self.tuning, trials=(*self.tuning.trials, trial))
        is_best = self.tuning.best(proposal.fold) is trial
        if is_best or monotonic() > self._last_published + _PUBLISH_SECONDS:
            self._last_published = monotonic()
            progress.publish(self.tuning)


def _tunable_parameters(job: Job) -> dict[str, Param]:
    """Return the parameters that declare a range to search, except those that the job gives."""
    declared = find_model(job.model).form().parameters
    tunable = {
        name: param
        for name, param in declared.items()
        if param.search and name not in job.parameters
    }
    if not tunable:
        raise InputError("Every setting that can be tuned is given. Leave some out.", "parameters")
    return tunable


def _new_study(seed: int) -> optuna.Study:
    """Return a silent Optuna study that looks for the highest score."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_N_RANDOM_TRIALS)
    return optuna.create_study(direction="maximize", sampler=sampler)


def _validation_folds(data: Dataset, indices: np.ndarray, seed: int) -> list[Fold]:
    """Return the folds that score trials within the training set at `indices`."""
    if len(indices) > _MOST_CROSS_VALIDATED:
        return Split(holdout=0.2, seed=seed).within(data, indices)
    return inner_folds(data, indices, _N_VALIDATION_FOLDS, seed)


def _rounds(n_folds: int, most_trials: int) -> Iterator[range]:
    """Yield the numbers of the trials that are proposed together.

    A round has a fixed size unless there are more workers than that. So up to eight workers make
    the very same trials as one.
    """
    start = 0
    size = n_folds + _ROUND_SIZE  # The first round also has each fold's starting settings.
    while start < most_trials:
        stop = min(start + max(size, n_workers()), most_trials)
        yield range(start, stop)
        start = stop
        size = _ROUND_SIZE


def _score(
    data: Dataset,
    job: Job,
    parameters: dict[str, Any],
    folds: list[Fold],
    find_ridge: bool,
    measure: str,
) -> _Outcome:
    """Return the job's validation score with these parameters, at the best ridge if `find_ridge`.

    An InputError is returned and not raised, so that the other trials of the round go on.
    """
    job = replace(job, parameters=job.parameters | parameters, positive=None, threshold=None)
    try:
        if find_ridge:
            score, ridge = _best_ridge(job, data, folds)
            return score, {"ridge": ridge}
        metrics = fit(job, data, brief=True, folds=folds).result.metrics
    except InputError as error:
        return error
    score = metrics.accuracy if measure == "accuracy" else metrics.balanced_accuracy
    return score, {}


def _best_ridge(job: Job, data: Dataset, folds: list[Fold]) -> tuple[float, float]:
    """Return the best validation accuracy over all the ridges, and the ridge that gives it."""
    by_fold = ridge_path(job, data, _RIDGES, folds)
    fold_sizes = [len(fold.test) for fold in folds if fold.test is not None]
    accuracies = np.nan_to_num(np.average(by_fold, axis=0, weights=fold_sizes))
    return float(accuracies.max()), _RIDGES[accuracies.argmax()]


def _suggest(trial: optuna.Trial, param: Param) -> Any:
    """Return Optuna's next value for a parameter: a choice, a number, or one for each layer."""
    if isinstance(param.search[0], str):
        return trial.suggest_categorical(param.name, param.search)
    if param.per_layer:
        return tuple(
            _suggest_number(trial, f"{param.name} {layer}", low, high)
            for layer, (low, high) in enumerate(param.search)
        )
    low, high = param.search
    return _suggest_number(trial, param.name, low, high)


def _suggest_number(trial: optuna.Trial, name: str, low: float, high: float) -> float:
    """Return a whole number if `low` is one, and otherwise a float of three digits."""
    use_log_scale = low > 0 and high >= _LOG_SCALE_RATIO * low
    if isinstance(low, int):
        return trial.suggest_int(name, low, int(high), log=use_log_scale)
    value = trial.suggest_float(name, low, high, log=use_log_scale)
    return float(f"{value:.3g}")

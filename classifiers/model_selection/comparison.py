"""Several runs on one split: their ranking, and which differences are significant."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import comb, inf
from typing import TYPE_CHECKING, Any

import numpy as np

from classifiers.core.estimate import estimate
from classifiers.core.feature_choice import with_settled_features
from classifiers.core.job import Job
from classifiers.core.parallel import map_jobs
from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.evaluation.paired import SIGNIFICANCE_LEVEL, holm, paired_p_value
from classifiers.evaluation.threshold import DEFAULT_THRESHOLD
from classifiers.models.registry import MODELS, find_model
from classifiers.utils import progress
from classifiers.utils.errors import InputError, Message, counted
from classifiers.utils.formatting import TextTable, interval, p_text, percent

if TYPE_CHECKING:
    from classifiers.core.model import Model

# With fewer test samples than this, an accuracy near 90 % is uncertain by over 2.5 points each way.
_FEW_TEST_SAMPLES = 500
_NUMBERED_NAME = re.compile(r"(\d+)\. (.*)", re.DOTALL)  # Such as "5. SVM".


@dataclass(frozen=True, eq=False)
class Standing:
    """A standing holds as little of one run's result as a comparison needs."""

    name: str
    accuracy: float
    interval: tuple[float, float]  # The accuracy's 95 % interval.
    balanced_accuracy: float
    seconds: float  # Of training.
    mean_roc: np.ndarray
    hits: np.ndarray  # Whether each test sample was classified rightly.
    folds: np.ndarray  # Each test sample's fold.
    groups: np.ndarray | None  # Each test sample's group.

    @classmethod
    def of(cls, name: str, result: Result) -> "Standing":
        """Return a result's standing. An unusual threshold is added to its name."""
        if result.job.threshold not in (None, DEFAULT_THRESHOLD):
            name += f", threshold {result.job.threshold:g}"
        metrics = result.metrics
        return cls(
            name=name,
            accuracy=metrics.accuracy,
            interval=metrics.interval,
            balanced_accuracy=metrics.balanced_accuracy,
            seconds=result.fit_seconds,
            mean_roc=metrics.mean_roc,
            hits=result.scores.hits,
            folds=result.scores.folds,
            groups=result.scores.groups,
        )


@dataclass(frozen=True, eq=False)
class Comparison:
    """A comparison ranks runs on the same test samples, and tests each pair for a difference."""

    standings: list[Standing]  # The best is first.
    p_values: np.ndarray  # (n_runs, n_runs), adjusted for the number of pairs.
    failures: dict[str, str]  # Why each classifier that has no standing failed.
    results: list[Result] = field(default_factory=list)  # In the ranking's order, if kept.

    @classmethod
    def of(cls, standings: Sequence[Standing], failures: Mapping[str, str]) -> "Comparison":
        """Return the comparison of these runs. At equal accuracy, the faster leads."""
        ranking = sorted(
            _unnumbered(standings), key=lambda standing: (-standing.accuracy, standing.seconds)
        )
        return cls(ranking, _pairwise_p_values(ranking), dict(failures))

    @property
    def names(self) -> tuple[str, ...]:
        """Return the runs' names, the best first."""
        return tuple(standing.name for standing in self.standings)

    @property
    def figures(self) -> list[str]:
        """Return the names of its figures. There are none until a run has finished."""
        if not self.standings:
            return []
        return ["ranking", "accuracy-time", "roc-overlay", "differences"]

    def headline(self) -> str:
        """Return which run leads, and whether its lead is significant."""
        if not self.standings:
            return "No classifier has finished."
        best = self.standings[0]
        lead = f"{best.name} leads with {percent(best.accuracy)}."
        n_others = len(self.standings) - 1
        if n_others == 0:
            return lead
        n_close = int((self.p_values[0, 1:] >= SIGNIFICANCE_LEVEL).sum())
        others = "the other run" if n_others == 1 else f"the other {n_others} runs"
        if n_close == 0:
            return f"{lead} It is significantly better than {others}."
        if n_close < n_others:
            others = f"{n_close} of {others}"
        return f"{lead} No significant difference from {others}.{_small_test_set_remark(best)}"

    def table(self) -> TextTable:
        """Return a row for each run, the best first, and then one for each failure."""
        rows: list[tuple[str, ...]] = [
            (
                standing.name,
                percent(standing.accuracy),
                interval(standing.interval),
                percent(standing.balanced_accuracy),
                f"{standing.seconds:.2f} s",
                self._against_the_best(rank),
            )
            for rank, standing in enumerate(self.standings)
        ]
        rows += [(name, "failed", "", "", "", "") for name in self.failures]
        return ("Run", "Accuracy", "95 % interval", "Balanced", "Fit", "Against the best"), rows

    def notes(self) -> list[str]:
        """Return why any classifier failed, and how the differences were tested."""
        notes = [f"{name}: {reason}" for name, reason in self.failures.items()]
        n_pairs = comb(len(self.standings), 2)
        if n_pairs:
            notes.append(
                f"The p-values are from {_test_name(self.standings[0])}, Holm-adjusted for "
                f"{counted(n_pairs, 'pair')}. The best of many runs is partly lucky, so its score "
                "tends to be too high. A sealed test set gives a fair one."
            )
        return notes

    def summary(self) -> dict[str, Any]:
        """Return the runs, the p-values and the failures as plain values, for JSON."""
        return {
            "runs": [result.summary() for result in self.results],
            "p_values": self.p_values.tolist(),
            "failures": self.failures,
        }

    def _against_the_best(self, rank: int) -> str:
        """Return whether a run is significantly worse than the best, which has the rank 0."""
        if rank == 0:
            return ""
        p_value = float(self.p_values[0, rank])
        verdict = "worse" if p_value < SIGNIFICANCE_LEVEL else "no significant difference"
        shown = p_text(p_value)
        return f"{verdict}, p {shown}" if shown.startswith("<") else f"{verdict}, p = {shown}"


def _pairwise_p_values(standings: Sequence[Standing]) -> np.ndarray:
    """Return the symmetric matrix of Holm-adjusted p-values, with ones on its diagonal.

    The best run was picked by these very scores, so every pair counts as a comparison.
    """
    unadjusted = []
    for first, second in combinations(standings, 2):
        gains = first.hits.astype(float) - second.hits
        unadjusted.append(paired_p_value(gains, first.folds, first.groups))
    n_runs = len(standings)
    upper = np.zeros((n_runs, n_runs))
    upper[np.triu_indices(n_runs, k=1)] = holm(np.array(unadjusted))
    return upper + upper.T + np.eye(n_runs)


def _test_name(standing: Standing) -> str:
    """Return the name of the test that `paired_p_value` applies to these test samples."""
    if standing.folds.any():
        return "the corrected resampled t-test"
    if standing.groups is not None:
        return "a paired t-test over groups"
    return "McNemar's exact test"


def _small_test_set_remark(standing: Standing) -> str:
    """Return a sentence to append if the test set is small enough to hide a real difference."""
    n_samples = len(standing.hits)
    if n_samples >= _FEW_TEST_SAMPLES:
        return ""
    remedy = "more data" if standing.folds.any() else "cross-validation or more data"
    return f" With only {counted(n_samples, 'test sample')}, {remedy} would tell more."


def _unnumbered(standings: Sequence[Standing]) -> list[Standing]:
    """Return the standings without the "5." before a name, which would read as its rank.

    Runs that would then have the same name get their number after it.
    """
    numbers_and_titles = [_number_and_title(standing.name) for standing in standings]
    n_uses = Counter(title for _, title in numbers_and_titles)
    renamed = []
    for standing, (number, title) in zip(standings, numbers_and_titles, strict=True):
        name = f"{title} (run {number})" if number and n_uses[title] > 1 else title
        renamed.append(replace(standing, name=name))
    return renamed


def _number_and_title(name: str) -> tuple[str | None, str]:
    """Return the number that a run's name starts with, if any, and the rest of the name."""
    match = _NUMBERED_NAME.fullmatch(name)
    return (match[1], match[2]) if match else (None, name)


@dataclass(frozen=True, eq=False)
class Attempt:
    """An attempt is one job of a comparison, with its result or else the reason why it has none."""

    job: Job
    result: Result | None = None
    model: "Model | None" = None  # Only if it was asked for.
    failure: Message | None = None


@dataclass(frozen=True)
class Lineup:
    """This is published as a comparison starts, with its jobs in the order that they will run."""

    jobs: list[Job]


def suitable(data: Dataset) -> list[str]:
    """Return the names of the classifiers that take this data."""
    return [name for name, entry in MODELS.items() if data.image_shape or not entry.needs_images]


def with_each_model(job: Job, data: Dataset, models: Sequence[str] = ()) -> list[Job]:
    """Return the job with each of these classifiers or, by default, with all that suit the data."""
    jobs = []
    for name in dict.fromkeys(models or suitable(data)):
        features = "auto" if find_model(name).convolutional else job.features
        jobs.append(replace(job, model=name, features=features))
    return jobs


def quickest_first(jobs: Sequence[Job], data: Dataset) -> list[Job]:
    """Return the jobs in the order of their estimated times."""

    def seconds(job: Job) -> float:
        """Return the job's estimated time, or infinity if it cannot be estimated."""
        try:
            return estimate(job, data).seconds
        except Exception:  # It goes last, and says what is wrong when its turn comes.
            return inf

    return sorted(jobs, key=seconds)


def attempt_all(
    jobs: Sequence[Job], data: Dataset, *, keep_models: bool = False
) -> Iterator[Attempt]:
    """Yield an attempt at each of the jobs, quickest first. If one fails, the rest go on.

    The jobs have the same split. Raise InputError if it cannot be applied, so that is said once.
    """
    jobs[0].split.apply(data)
    jobs = quickest_first(with_settled_features(jobs, data), data)
    progress.publish(Lineup(jobs))
    calls = [(f"{find_model(job.model).title}: ", job, keep_models) for job in jobs]
    return map_jobs(_attempt, data, calls)


def _attempt(data: Dataset, job: Job, keep_model: bool) -> Attempt:
    """Run one job, and return its result or its failure."""
    # These bring scikit-learn, which the window does without.
    from classifiers.core.model import Model
    from classifiers.core.runner import fit

    try:
        fitted = fit(job, data)
    except InputError as error:
        return Attempt(job, failure=error.message)
    except Exception as error:
        return Attempt(job, failure=Message(f"{type(error).__name__}: {error}"))
    return Attempt(job, fitted.result, Model.as_tested(fitted) if keep_model else None)


def ranked(attempts: Sequence[Attempt]) -> Comparison:
    """Return the comparison of one attempt for each classifier. Raise InputError if all failed."""
    standings = []
    results = {}
    failures: dict[str, str] = {}
    for attempt in attempts:
        title = MODELS[attempt.job.model].title
        if attempt.failure is not None:
            failures[title] = attempt.failure
        elif attempt.result is not None:
            standing = Standing.of(title, attempt.result)
            standings.append(standing)
            results[standing.name] = attempt.result
    if not results:
        first_failure = next(iter(failures.values()))
        raise InputError(f"No classifier could be trained. {first_failure}")
    comparison = Comparison.of(standings, failures)
    return replace(comparison, results=[results[name] for name in comparison.names])


def compare(
    job: Job,
    data: Dataset | None = None,
    models: Sequence[str] = (),
    finished: Callable[[Result], None] = lambda result: None,
) -> Comparison:
    """Run a job with each of several classifiers, on one split, and rank them.

    A classifier that fails is recorded, and the rest go on.

    Parameters
    ----------
    job : Job
        The data, the split and the settings. Its own classifier is replaced.
    data : Dataset, optional
        The job's data, if it has been read already.
    models : sequence of str, optional
        The names of the classifiers. By default, all that suit the data.
    finished : callable, optional
        It is called with each `Result` as soon as that is ready.

    Returns
    -------
    comparison : Comparison
        It has the `results` and their `names`, the best first; `p_values`, the Holm-adjusted
        p-value of each pair; and `failures`. Its `headline()` and `table()` put them in words.

    Raises
    ------
    InputError
        If the split cannot be applied, or no classifier could be trained.

    Examples
    --------
    >>> from classifiers import Job, compare
    >>> comparison = compare(Job("example:xor", "fisher"), models=["fisher", "svm"])
    >>> [result.job.model for result in comparison.results]
    ['svm', 'fisher']
    """
    from classifiers.core.runner import with_loaded_data  # It brings scikit-learn.

    job, data = with_loaded_data(job, data)
    attempts = []
    for attempt in attempt_all(with_each_model(job, data, models), data):
        attempts.append(attempt)
        if attempt.result is not None:
            finished(attempt.result)
    return ranked(attempts)

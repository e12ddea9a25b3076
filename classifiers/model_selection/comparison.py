"""Several runs on one split: their ranking, and which differences are more than noise."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from classifiers.core.estimate import estimate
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


@dataclass(frozen=True, eq=False)
class Standing:
    """As little of a result as a comparison needs."""

    name: str
    accuracy: float
    interval: tuple[float, float]
    balanced_accuracy: float
    seconds: float
    mean_roc: np.ndarray
    hits: np.ndarray
    folds: np.ndarray
    groups: np.ndarray | None

    @classmethod
    def of(cls, name: str, result: Result) -> "Standing":
        m, scores = result.metrics, result.scores
        measures = m.accuracy, m.interval, m.balanced_accuracy, result.fit_seconds, m.mean_roc
        if result.job.threshold not in (None, DEFAULT_THRESHOLD):
            name += f", threshold {result.job.threshold:g}"
        return cls(name, *measures, scores.hits, scores.folds, scores.groups)


@dataclass(frozen=True, eq=False)
class Comparison:
    standings: list[Standing]  # Best first.
    p_values: np.ndarray  # For each pair, adjusted.
    failures: dict[str, str]
    results: list[Result] = field(default_factory=list)  # In that order, where they were kept.

    @classmethod
    def of(cls, standings: Sequence[Standing], failures: Mapping[str, str]) -> "Comparison":
        ranked = sorted(
            _unnumbered(standings), key=lambda standing: (-standing.accuracy, standing.seconds)
        )
        # The best was picked by these very scores, so every pair counts as a comparison.
        raw = [
            paired_p_value(1.0 * a.hits - b.hits, a.folds, a.groups)
            for a, b in combinations(ranked, 2)
        ]
        upper = np.zeros((len(ranked),) * 2)
        upper[np.triu_indices(len(ranked), 1)] = holm(np.array(raw))
        return cls(ranked, upper + upper.T + np.eye(len(ranked)), dict(failures))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(standing.name for standing in self.standings)

    @property
    def figures(self) -> list[str]:
        return ["ranking", "accuracy-time", "roc-overlay", "differences"] * bool(self.standings)

    def headline(self) -> str:
        if not self.standings:
            return "No classifier has finished."
        best, count = self.standings[0], len(self.standings) - 1
        close = int((self.p_values[0, 1:] >= SIGNIFICANCE_LEVEL).sum())
        rest = {0: "It is clearly ahead", count: "No other can be told from it"}.get(
            close, f"{close} of the other {count} cannot be told from it"
        )
        return f"{best.name} leads with {percent(best.accuracy)}." + f" {rest}." * bool(count)

    def table(self) -> TextTable:
        rows: list[tuple[str, ...]] = []
        for place, own in enumerate(self.standings):
            p = float(self.p_values[0, place])
            verdict = (
                f"{'worse' if p < SIGNIFICANCE_LEVEL else 'within noise'}, "
                f"p {'= ' * (p >= 0.001)}{p_text(p)}" * bool(place)
            )
            measures = percent(own.accuracy), interval(own.interval), percent(own.balanced_accuracy)
            rows.append((own.name, *measures, f"{own.seconds:.2f} s", verdict))
        rows += [(name, "failed", "", "", "", "") for name in self.failures]
        return ("Run", "Accuracy", "95 % interval", "Balanced", "Fit", "Against the best"), rows

    def notes(self) -> list[str]:
        notes = [f"{name}: {reason}" for name, reason in self.failures.items()]
        if (count := len(self.standings)) > 1:
            first = self.standings[0]
            test = "McNemar's exact test" if first.groups is None else "A paired t-test over groups"
            test = "The corrected resampled t-test" if first.folds.any() else test
            notes.append(
                f"{test}, Holm-adjusted for {counted(count * (count - 1) // 2, 'pair')}. The best "
                "of many runs flatters itself: a sealed set gives its fair score."
            )
        return notes

    def summary(self) -> dict[str, Any]:
        return {
            "runs": [result.summary() for result in self.results],
            "p_values": self.p_values.tolist(),
            "failures": self.failures,
        }


def _unnumbered(standings: Sequence[Standing]) -> list[Standing]:
    """In a ranking, the "5." of a run's name would read as its place."""
    parts = [re.fullmatch(r"(?s)(?:(\d+)\. )?(.*)", own.name) for own in standings]
    pairs = [part.groups() for part in parts if part]
    uses = Counter(title for _, title in pairs)
    return [
        replace(own, name=f"{title} (run {number})" if number and uses[title] > 1 else title)
        for own, (number, title) in zip(standings, pairs, strict=True)
    ]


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
    return [replace(job, model=name) for name in dict.fromkeys(models or suitable(data))]


def quickest_first(jobs: Sequence[Job], data: Dataset) -> list[Job]:
    """Return the jobs in the order of their estimated times."""

    def seconds(job: Job) -> float:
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
    jobs = quickest_first(jobs, data)
    progress.publish(Lineup(jobs))
    calls = [(f"{find_model(job.model).title}: ", job, keep_models) for job in jobs]
    return map_jobs(_attempt, data, calls)


def _attempt(data: Dataset, job: Job, keep_model: bool) -> Attempt:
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
            standings.append(Standing.of(title, attempt.result))
            results[standings[-1].name] = attempt.result
    if not results:
        raise InputError(f"No classifier could be trained. {next(iter(failures.values()))}")
    comparison = Comparison.of(standings, failures)
    return replace(comparison, results=[results[name] for name in comparison.names])


def compare(
    job: Job,
    data: Dataset | None = None,
    models: Sequence[str] = (),
    finished: Callable[[Result], None] = lambda result: None,
) -> Comparison:
    """The job with each classifier. One that fails is recorded, and the rest go on."""
    from classifiers.core.runner import with_loaded_data  # It brings scikit-learn.

    job, data = with_loaded_data(job, data)
    attempts = []
    for attempt in attempt_all(with_each_model(job, data, models), data):
        attempts.append(attempt)
        if attempt.result is not None:
            finished(attempt.result)
    return ranked(attempts)

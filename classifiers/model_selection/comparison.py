"""Several runs on one split: their ranking, and which differences are more than noise."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from classifiers.core.job import Job
from classifiers.core.parallel import map_jobs
from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.evaluation.paired import LEVEL, holm, paired_p_value
from classifiers.evaluation.threshold import DEFAULT_THRESHOLD
from classifiers.models.registry import MODELS, find_model
from classifiers.utils.errors import InputError, counted
from classifiers.utils.formatting import TextTable, interval, p_text, percent

if TYPE_CHECKING:
    from classifiers.core.model import Model

_SMALL, _LARGE = 1258 * 64, 60_000 * 784  # The numbers of values at which `Entry.seconds` holds.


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
        close = int((self.p_values[0, 1:] >= LEVEL).sum())
        rest = {0: "It is clearly ahead", count: "No other can be told from it"}.get(
            close, f"{close} of the other {count} cannot be told from it"
        )
        return f"{best.name} leads with {percent(best.accuracy)}." + f" {rest}." * bool(count)

    def table(self) -> TextTable:
        rows: list[tuple[str, ...]] = []
        for place, own in enumerate(self.standings):
            p = float(self.p_values[0, place])
            verdict = (
                f"{'worse' if p < LEVEL else 'within noise'}, p {'= ' * (p >= 0.001)}{p_text(p)}"
                * bool(place)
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


def suitable(data: Dataset, models: Sequence[str] = ()) -> list[str]:
    """Those asked for, or else all that take this data; the quickest first."""
    names = models or [
        n for n, entry in MODELS.items() if data.image_shape or not entry.needs_images
    ]
    size = max(0, np.log(data.X.size / _SMALL) / np.log(_LARGE / _SMALL))

    def seconds(name: str) -> float:
        small, large = MODELS[name].seconds if name in MODELS else (1, 1)
        return small * (large / small) ** size

    return sorted(dict.fromkeys(names), key=seconds)


def attempt(data: Dataset, job: Job, keep: bool = False) -> "tuple[Result, Model | None] | str":
    """The result, with its model if that is to be kept, or else why there is none."""
    from classifiers.core.model import Model
    from classifiers.core.runner import fit

    try:
        fitted = fit(job, data)
    except Exception as error:
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return fitted.result, Model.as_tested(fitted) if keep else None


def compare(
    job: Job,
    data: Dataset | None = None,
    models: Sequence[str] = (),
    finished: Callable[[Result], None] = lambda result: None,
) -> Comparison:
    """The job with each classifier. One that fails is recorded, and the rest go on."""
    from classifiers.core.runner import loaded

    job, data = loaded(job, data)
    job.split.apply(data)  # What is wrong for all is said once.
    names, results, failures = suitable(data, models), {}, {}
    calls = [(f"{find_model(name).title}: ", replace(job, model=name)) for name in names]
    for name, outcome in zip(names, map_jobs(attempt, data, calls), strict=True):
        if isinstance(outcome, str):
            failures[MODELS[name].title] = outcome
        else:
            results[MODELS[name].title] = outcome[0]
            finished(outcome[0])
    if not results:
        raise InputError(f"No classifier could be trained. {next(iter(failures.values()))}")
    standings = [Standing.of(title, result) for title, result in results.items()]
    by_name = dict(zip((standing.name for standing in standings), results.values(), strict=True))
    found = Comparison.of(standings, failures)
    return replace(found, results=[by_name[standing.name] for standing in found.standings])

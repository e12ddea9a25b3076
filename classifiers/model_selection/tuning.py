"""What a search for better settings has found so far."""

from dataclasses import dataclass, replace
from typing import Any

from classifiers.core.job import Job
from classifiers.utils.errors import counted
from classifiers.utils.formatting import TextTable, percent
from classifiers.utils.parameters import as_text

MOST_TRIALS = 2000
_LISTED = 20


@dataclass(frozen=True)
class Trial:
    fold: int  # Of the job's split. Each has a search of its own, inside its training set.
    seconds: float  # Since the search began.
    score: float
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Tuning:
    job: Job
    trials: tuple[Trial, ...]
    folds: int
    measure: str
    validation: str  # In words.

    @property
    def figures(self) -> list[str]:
        return ["tuning"]

    def best(self, fold: int = 0) -> Trial | None:
        """Among equals, the earliest, so that the starting settings yield only to better ones."""
        own = (trial for trial in self.trials if trial.fold == fold)
        return max(own, key=lambda trial: trial.score, default=None)

    def best_job(self) -> Job:
        found = [best.parameters if (best := self.best(n)) else {} for n in range(self.folds)]
        job = replace(self.job, tuning_trials=max(1, len(self.trials) // self.folds))
        if self.folds > 1:
            return replace(job, by_fold=tuple(found))
        return replace(job, parameters=job.parameters | found[0], tuned=(*job.tuned, *found[0]))

    def headline(self) -> str:
        best, fold = self.best() or self.trials[0], " in the first fold" * (self.folds > 1)
        return (
            f"After {counted(len(self.trials), 'trial')}, the best validation {self.measure}{fold} "
            f"is {percent(best.score)}, from {percent(self.trials[0].score)}."
        )

    def table(self) -> TextTable:
        ranked = sorted(enumerate(self.trials, 1), key=lambda pair: (pair[1].fold, -pair[1].score))
        return ("Settings", "Validation", "Trial"), [
            (
                f"Fold {trial.fold + 1}: " * (self.folds > 1) + _settings(trial),
                percent(trial.score),
                str(number),
            )
            for number, trial in ranked[:_LISTED]
        ]

    def notes(self) -> list[str]:
        nested = " Each fold is tuned on its own training set." * (self.folds > 1)
        return [
            f"Trials are judged on {self.validation} of the training set.{nested} The best of "
            "them flatters itself; the test set is scored once, at the end."
        ]

    def summary(self) -> dict[str, Any]:
        return {"trials": [vars(trial) for trial in self.trials]}


@dataclass(frozen=True)
class FinishedSearch:
    """This is published between a search and the training of the best settings that it found."""

    tuning: Tuning


def _settings(trial: Trial) -> str:
    return "; ".join(f"{k} {as_text(v, 3)}" for k, v in trial.parameters.items()) or "as they were"

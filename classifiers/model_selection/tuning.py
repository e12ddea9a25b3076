"""What a search for better settings has found so far."""

from dataclasses import dataclass, replace
from typing import Any

from classifiers.core.job import Job
from classifiers.utils.errors import counted
from classifiers.utils.formatting import TextTable, percent
from classifiers.utils.parameters import as_text

MOST_TRIALS = 2000
_MOST_LISTED = 20  # Trials in the table.


@dataclass(frozen=True)
class Trial:
    """A trial is one choice of settings, with its validation score."""

    fold: int  # Of the job's split. Each has a search of its own, inside its training set.
    seconds: float  # Since the search began.
    score: float
    parameters: dict[str, Any]  # Those that it changes in the job. A fold's first changes none.


@dataclass(frozen=True)
class Tuning:
    """A tuning holds the trials of a search, in the order that they were made."""

    job: Job  # What the search started from.
    trials: tuple[Trial, ...]
    folds: int  # The number of the split's folds, which is 1 for a holdout.
    measure: str  # "accuracy" or "balanced accuracy"
    validation: str  # What the trials were scored on, such as "4 folds" or "a fifth".

    @property
    def figures(self) -> list[str]:
        """Return the names of its figures."""
        return ["tuning"]

    def best(self, fold: int = 0) -> Trial | None:
        """Return a fold's best trial, or None if it has had none.

        Among equals it is the earliest, so that the starting settings yield only to better ones.
        """
        fold_trials = (trial for trial in self.trials if trial.fold == fold)
        return max(fold_trials, key=lambda trial: trial.score, default=None)

    def best_job(self) -> Job:
        """Return the job with the best settings. With cross-validation, each fold has its own."""
        best_trials = [self.best(fold) for fold in range(self.folds)]
        by_fold = tuple(trial.parameters if trial else {} for trial in best_trials)
        job = replace(self.job, tuning_trials=max(1, len(self.trials) // self.folds))
        if self.folds > 1:
            return replace(job, by_fold=by_fold)
        [parameters] = by_fold
        return replace(job, parameters=job.parameters | parameters, tuned=(*job.tuned, *parameters))

    def headline(self) -> str:
        """Return the best validation score, beside that of the starting settings."""
        first = self.trials[0]
        best = self.best() or first
        where = " in the first fold" if self.folds > 1 else ""
        return (
            f"After {counted(len(self.trials), 'trial')}, the best validation {self.measure}"
            f"{where} is {percent(best.score)}. The starting settings gave {percent(first.score)}."
        )

    def table(self) -> TextTable:
        """Return a row for each of the best trials, fold by fold."""

        def fold_then_score(index: int) -> tuple[int, float]:
            return self.trials[index].fold, -self.trials[index].score

        ranking = sorted(range(len(self.trials)), key=fold_then_score)
        rows: list[tuple[str, ...]] = []
        for index in ranking[:_MOST_LISTED]:
            trial = self.trials[index]
            prefix = f"Fold {trial.fold + 1}: " if self.folds > 1 else ""
            rows.append((prefix + _settings_text(trial), percent(trial.score), str(index + 1)))
        return ("Settings", "Validation", "Trial"), rows

    def notes(self) -> list[str]:
        """Return what the trials were scored on, and why that is no test score."""
        sentences = [f"Trials are scored on {self.validation} of the training set."]
        if self.folds > 1:
            sentences.append("Each fold is tuned on its own training set.")
        sentences.append(
            "The best trial is partly lucky, so its score tends to be too high. The test set is "
            "scored once, at the end."
        )
        return [" ".join(sentences)]

    def summary(self) -> dict[str, Any]:
        """Return the trials as plain values, for JSON."""
        return {"trials": [vars(trial) for trial in self.trials]}


@dataclass(frozen=True)
class FinishedSearch:
    """This is published between a search and the training of the best settings that it found."""

    tuning: Tuning


def _settings_text(trial: Trial) -> str:
    """Return a trial's parameters in words, with numbers to three digits."""
    if not trial.parameters:
        return "the starting settings"
    return "; ".join(f"{name} {as_text(value, 3)}" for name, value in trial.parameters.items())

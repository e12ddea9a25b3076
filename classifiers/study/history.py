"""A study's runs and reports. A run's result is read from the store when it is first wanted."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any
from uuid import uuid4

from classifiers.core.job import Job
from classifiers.core.result import Result
from classifiers.models.registry import MODELS
from classifiers.storage.run_store import Store
from classifiers.storage.study_state import Drawing, Run, StudyState
from classifiers.utils.errors import InputError

_NUMBER = re.compile(r"^(\d+)\. ")  # As in "3. SVM".


class History:
    """The history lists the runs, oldest first, and what several runs found together.

    Attributes
    ----------
    store : Store
        Where the runs' results and models are.
    runs : list of Run
        The runs.
    reports : dict
        The latest report of each kind, such as a search or a region test, by its title.
    former_jobs : dict
        The jobs of deleted runs and replaced reports, by identity. What they saw stays seen.
    failures : dict
        Why a classifier of the latest comparison has no run, by the classifier's title.
    on_change : callable
        It is called after each change.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self.runs: list[Run] = []
        self.reports: dict[str, Any] = {}
        self.former_jobs: dict[str, Job] = {}
        self.failures: dict[str, str] = {}
        self.on_change: Callable[[], None] = lambda: None
        self._results: dict[str, Result] = {}

    def result(self, run: Run) -> Result:
        """Return a run's result. Raise InputError if its file cannot be read."""
        if run.identity not in self._results:
            self._results[run.identity] = self.store.result(run)
        return self._results[run.identity]

    def all_jobs(self) -> list[Job]:
        """Return the job of every run and report that there has been, with present runs last."""
        report_jobs = [report.job for report in self.reports.values() if hasattr(report, "job")]
        by_identity = self.former_jobs | {run.identity: run.job for run in self.runs}
        return [*report_jobs, *by_identity.values()]

    def previous_on_same_samples(self, run: Run) -> Run | None:
        """Return the last run before this one that has the same data and split."""
        for other in reversed(self.runs[: self.runs.index(run)]):
            if other.job.data.digest == run.job.data.digest and other.job.split == run.job.split:
                return other
        return None

    def add(self, result: Result, drawing: Drawing | None = None, *, tuned: bool = False) -> Run:
        """Add the run of a result that the store has kept, under the next number."""
        name = f"{self._next_number()}. {MODELS[result.job.model].title}"
        if tuned:
            name += ", tuned"
        if result.job.split.final:
            name += ", sealed test"
        run = Run(result.identity, name, result.job, result.accuracy, result.regions, drawing)
        self.runs.append(run)
        self._results[run.identity] = result
        self.on_change()
        return run

    def add_report(self, title: str, report: Any) -> None:
        """Add a report, in place of any other of this title."""
        replaced_job = getattr(self.reports.get(title), "job", None)
        self.reports[title] = report
        if replaced_job is not None and replaced_job not in self.all_jobs():
            self.former_jobs[uuid4().hex] = replaced_job
        self.on_change()

    def add_failure(self, model: str, reason: str) -> None:
        """Record why a classifier of a comparison has no run."""
        self.failures[MODELS[model].title] = reason
        self.on_change()

    def rename(self, run: Run, name: str) -> None:
        """Give a run another name. Raise InputError if it is empty, or another run's."""
        name = " ".join(name.split())
        if not name or any(other.name == name and other != run for other in self.runs):
            raise InputError("A run needs a name of its own. Give another.", "results")
        self._update([replace(run, name=name)])

    def set_threshold(self, run: Run, positive: str, threshold: float) -> None:
        """Give a run of two classes the threshold that holds in all that is made from it."""
        job = replace(run.job, positive=positive, threshold=threshold)
        result = self.result(run).of_job(job)
        self._results[run.identity] = result
        self._update([replace(run, job=job, accuracy=result.accuracy)])

    def drop_models(self, runs: Iterable[Run]) -> None:
        """Give up the models of these runs. Their results and settings stay."""
        self._update([replace(run, has_model=False) for run in runs])

    def delete(self, run: Run) -> None:
        """Remove a run from the list. Its job stays on record, for the caveats of later runs."""
        self.former_jobs[run.identity] = run.job
        self.runs = [other for other in self.runs if other.identity != run.identity]
        self._results.pop(run.identity, None)
        self.on_change()

    def merge(self, on_disk: StudyState, last_saved: StudyState | None) -> list[Run]:
        """Add the runs and reports that another window has saved, and return those runs.

        A run that was `last_saved` from here, and is gone now, was deleted on purpose.
        """
        known = {run.identity for run in self.runs}
        if last_saved is not None:
            known |= {run.identity for run in last_saved.runs}
        added = [run for run in on_disk.runs if run.identity not in known]
        for run in added:
            name = _NUMBER.sub(f"{self._next_number()}. ", run.name)
            while any(other.name == name for other in self.runs):
                name += " (other window)"
            self.runs.append(replace(run, name=name))
        self.former_jobs = on_disk.former_jobs | self.former_jobs
        self.reports = on_disk.reports | self.reports
        self.on_change()
        return added

    def restore(self, state: StudyState, store: Store) -> None:
        """Replace all runs and reports by those of a saved study."""
        self.store = store
        self.runs = list(state.runs)
        self.reports = dict(state.reports)
        self.former_jobs = dict(state.former_jobs)
        self.failures = {}
        self._results = {}
        self.on_change()

    def _next_number(self) -> int:
        matches = [_NUMBER.match(run.name) for run in self.runs]
        numbers = [int(match[1]) for match in matches if match]
        return 1 + max([len(self.runs), *numbers])

    def _update(self, changed_runs: Iterable[Run]) -> None:
        by_identity = {run.identity: run for run in changed_runs}
        self.runs = [by_identity.get(run.identity, run) for run in self.runs]
        self.on_change()

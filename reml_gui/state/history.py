"""The study's runs and reports. A run's result is read from the disk when it is first wanted."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from classifiers.core.result import Result
from classifiers.models.registry import MODELS
from classifiers.storage.study import Drawing, Run, Store
from classifiers.utils.errors import InputError


class History(QObject):
    changed = Signal()
    added = Signal(object)  # A new run.
    reported = Signal(str)  # The title of a report that should come into sight.

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.store = Store(folder)
        self.runs: list[Run] = []
        self.reports: dict[str, Any] = {}
        self.failures: dict[str, str] = {}  # Of the latest "Compare all".
        self._results: dict[str, Result] = {}

    def result(self, run: Run) -> Result:
        """Raises `InputError` if its file cannot be read."""
        if run.identity not in self._results:
            self._results[run.identity] = self.store.result(run)
        return self._results[run.identity]

    def add(self, result: Result, drawing: Drawing | None, note: str = "") -> None:
        name = f"{self._next_number()}. {MODELS[result.job.model].title}{note}"
        run = Run(result.identity, name, result.job, result.accuracy, result.regions, drawing)
        self.runs.append(run)
        self._results[run.identity] = result
        self.changed.emit()
        self.added.emit(run)

    def report(self, title: str, report: Any, show: bool = True) -> None:
        self.reports[title] = report
        self.changed.emit()
        if show:
            self.reported.emit(title)

    def rename(self, run: Run, name: str) -> None:
        if not (name := " ".join(name.split())) or any(
            r.name == name and r != run for r in self.runs
        ):
            raise InputError("A run needs a name of its own. Give another.", "results")
        self._replace({run.identity: replace(run, name=name)})

    def set_threshold(self, run: Run, positive: str, threshold: float) -> None:
        """Give a run of two classes the threshold that holds in all that is made from it."""
        job = replace(run.job, positive=positive, threshold=threshold)
        self._results[run.identity] = result = self.result(run).of_job(job)
        self._replace({run.identity: replace(run, job=job, accuracy=result.accuracy)})

    def adopt(self, runs: list[Run], reports: dict[str, Any]) -> None:
        """Add another window's runs, and those of its reports that are not here."""
        for run in runs:
            name = re.sub(r"^\d+\. ", f"{self._next_number()}. ", run.name)
            while any(other.name == name for other in self.runs):
                name += " (other window)"
            self.runs.append(replace(run, name=name))
        self.reports = reports | self.reports
        self.changed.emit()

    def drop_models(self, runs: list[Run]) -> None:
        self._replace({run.identity: replace(run, has_model=False) for run in runs})

    def delete(self, run: Run) -> None:
        self.runs = [other for other in self.runs if other.identity != run.identity]
        self._results.pop(run.identity, None)
        self.changed.emit()

    def reset(self, runs: tuple[Run, ...], reports: dict[str, Any], store: Store) -> None:
        self.runs, self.reports, self.store = list(runs), dict(reports), store
        self._results, self.failures = {}, {}
        self.changed.emit()

    def _next_number(self) -> int:
        numbers = (re.match(r"(\d+)\. ", run.name) for run in self.runs)
        return 1 + max([len(self.runs), *(int(found[1]) for found in numbers if found)])

    def _replace(self, changes: dict[str, Run]) -> None:
        self.runs = [changes.get(run.identity, run) for run in self.runs]
        self.changed.emit()

"""Has a worker read and split the study's data, and signals how far that has come."""

import shutil
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset, Precaution
from classifiers.data.shared import SharedDataset
from classifiers.evaluation.splits import Split
from classifiers.io.examples import EXAMPLES
from classifiers.io.options import Offers
from classifiers.io.source import DataSource
from classifiers.io.streams import EXAMPLE_PREFIX
from classifiers.study.data import StudyData
from classifiers.study.loading import ReadRequest
from classifiers.study.option_changes import options_that_undo, with_options
from classifiers.utils.paths import printable
from reml_gui.state.problems import Problems
from reml_gui.state.recent import remember
from reml_gui.workers import data_tasks, report_tasks
from reml_gui.workers.client import Client
from reml_gui.workers.tasks import Task


def source_title(source: DataSource) -> str:
    """Return an example's title, or else the name of the file or folder."""
    name = source.path.removeprefix(EXAMPLE_PREFIX)
    if source.path.startswith(EXAMPLE_PREFIX) and name in EXAMPLES:
        return EXAMPLES[name].title
    return printable(Path(source.path).absolute().name)


class DataController(QObject):
    """This connects `StudyData` to the worker that reads, and to the widgets.

    Data that fails to load changes nothing but `asked`, whose options the user can then mend.

    Attributes
    ----------
    asked : DataSource or None
        What the user last asked to read.
    offers : dict
        What can be chosen in that: its sheets, columns, classes and so on.
    stage : str
        What the reader is doing.
    progress : float or None
        The share that is read, or None unless data is being read.
    loaded : Loaded or None
        The working copy of the open data.
    training : TrainingSet or None
        The split's training set, once the worker has found it.
    is_outdated : bool
        Whether the user was told that the data's files have changed.
    """

    changed = Signal()  # Other samples, or another training set.
    reading = Signal()  # What was asked for, or how far it has come.

    def __init__(self, data: StudyData, client: Client, scratch: Path, problems: Problems) -> None:
        super().__init__()
        self._data = data
        self._client = client
        self._scratch = scratch
        self._problems = problems
        self._folder_numbers = count()
        self._offers_so_far: Offers = {}  # Of the reading that is under way.
        self._offers_of_open_data: Offers = {}
        self.asked: DataSource | None = None
        self.offers: Offers = {}
        self.stage = ""
        self.progress: float | None = None
        self.loaded: data_tasks.Loaded | None = None
        self.training: data_tasks.TrainingSet | None = None
        self.is_outdated = False
        data.on_split = self._follow_split

    @property
    def source(self) -> DataSource | None:
        """Return the study's data source."""
        return self._data.source

    @property
    def dataset(self) -> Dataset | None:
        """Return the study's samples, if they are read."""
        return self._data.dataset

    @property
    def split(self) -> Split:
        """Return the study's split."""
        return self._data.split

    @property
    def as_asked(self) -> Dataset | None:
        """Return the open data, if it is from the file that was asked for."""
        return self.dataset if self.asked and self.asked.path == self._data.path else None

    @property
    def is_lost(self) -> bool:
        """Return whether a saved study's data has moved or changed."""
        return self.source is not None and self.loaded is None and self.progress is None

    @property
    def has_changed(self) -> bool:
        """Return whether it is still in its place, but is not what it was."""
        return self.is_lost and self._data.is_in_place

    def shared_for(self, job: Job) -> SharedDataset:
        """Return the working copy for a worker. Raise InputError unless it is the job's data."""
        self._data.require_data_of(job)
        assert self.loaded
        return self.loaded.shared

    def open(self, source: DataSource) -> None:
        """Start to read data. What is open stays so until that has succeeded."""
        source = source.absolute()
        self._client.cancel("load")
        if self.asked is None or source.path != self.asked.path:
            self.offers = {}
        self.asked = source
        self.progress = 0.0
        self.stage = "Reading"
        self._offers_so_far = {}
        self._problems.clear("data")

        request = self._data.request(source)
        earlier = self.loaded.shared if self.loaded and source.path == self._data.path else None
        folder = self._scratch / str(next(self._folder_numbers))
        self._client.submit(
            "load",
            Task(data_tasks.load, request, earlier, folder),
            done=lambda loaded: self._take(request, loaded),
            failed=self._refuse,
            progress=self._advance,
            interim=self._offers_so_far.update,
        )
        self.reading.emit()

    def open_restored(self) -> None:
        """Drop the data that was open, and start to read that of a restored study or run."""
        for key in ("load", "split", "ledger"):
            self._client.cancel(key)
        self.asked = None
        self.progress = None
        self.loaded = None
        self.training = None
        self.is_outdated = False
        self.offers = self._offers_of_open_data = {}
        self._problems.clear("data", "split", "outdated")
        self.changed.emit()
        self.reading.emit()
        if self.source:
            self.open(self.source)

    def change(self, **options: Any) -> None:
        """Read the same data again, by other options."""
        if self.asked and (changed_source := with_options(self.asked, options)):
            self.open(changed_source)

    def undo(self, precaution: Precaution) -> None:
        """Read the data again, without one of the reader's precautions against leaks."""
        assert self.asked
        self.change(**options_that_undo(precaution, self.asked))

    def reload(self) -> None:
        """Read the data as it is now. Its samples keep their sides, and the runs stay."""
        if self.source:
            self.open(replace(self.source, digest=None))

    def cancel(self) -> None:
        """Stop reading. What was open stays so."""
        self._client.cancel("load")
        self.asked = self.source
        self.progress = None
        self.offers = self._offers_of_open_data
        self.reading.emit()

    def choose_split(self, settings: Split) -> None:
        """Split by other settings."""
        self._data.choose_split(settings)

    def report_outdated(self, error: Exception) -> None:
        """Say that its files have changed. It is not said again until they are read anew."""
        self.is_outdated = True
        self._problems.report("outdated", error)
        self.reading.emit()

    def remove_old_copies(self) -> None:
        """Remove the working copies of earlier data. No training may be about to read one."""
        if self.loaded and self.progress is None:
            for folder in set(self._scratch.iterdir()) - {self.loaded.shared.folder}:
                shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        """Let go of the working copy, since Windows cannot remove a file that is still mapped."""
        self.loaded = None
        self._data.dataset = None

    def _take(self, request: ReadRequest, loaded: data_tasks.Loaded) -> None:
        """Hand what the worker has read to the study, whose new split then calls `on_split`."""
        remember(request.source)
        self.offers = self._offers_of_open_data = self._offers_so_far
        self.loaded = loaded
        self.progress = None
        self.is_outdated = False
        self._problems.clear("outdated")
        self._data.take(request, loaded.shared.open(), loaded.reading)
        self.reading.emit()
        self._client.submit("warm", Task(report_tasks.prepare_drawing))

    def _follow_split(self) -> None:
        """Have the worker find the new split's training set, and update the ledger."""
        assert self.loaded
        shared = self.loaded.shared
        path = self._data.path
        self.training = None
        self._problems.clear("split")
        self._client.submit(
            "split",
            Task(data_tasks.training_set, shared, self.split),
            done=self._take_training,
            failed=self._refuse_split,
        )
        self._client.submit(
            "ledger",
            Task(data_tasks.updated_ledger, self._data.memories[path], shared),
            done=partial(self._data.record_ledger, path),
        )
        self.changed.emit()

    def _take_training(self, training: data_tasks.TrainingSet) -> None:
        self.training = training
        self.changed.emit()

    def _refuse(self, error: Exception) -> None:
        self.progress = None
        self.offers = self.offers | self._offers_so_far
        self._problems.report("data", error)
        self.reading.emit()

    def _refuse_split(self, error: Exception) -> None:
        self._problems.report("split", error)
        self.changed.emit()

    def _advance(self, stage: str, done: float) -> None:
        self.stage = stage
        self.progress = done
        self.reading.emit()

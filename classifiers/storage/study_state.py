"""The plain data that a saved study consists of."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from classifiers.core.job import Job
from classifiers.evaluation.ledger import Ledger
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.spec import Box
from classifiers.utils.errors import InputError


@dataclass(frozen=True)
class Settings:
    """These are one classifier's settings, with each value as the user typed it."""

    use_regions: bool
    preset: str = "default"
    features: str = "auto"
    steps: dict[str, dict[str, str]] = field(default_factory=dict)  # Those that are on.
    typed: dict[str, str] = field(default_factory=dict)  # The parameters that override the preset.


@dataclass(frozen=True)
class Drawing:
    """A drawing is the regions that the user chose for one data set.

    It keeps the image size that its boxes were drawn on, so that another size does not move them.
    """

    boxes: tuple[Box, ...]
    shape: tuple[int, ...]
    finders: dict[str, int | None] = field(default_factory=dict)  # Such as "face", and its weight.
    annotations: BoxAnnotations = field(default_factory=dict)
    proposed_on: Split | None = None  # If the boxes were edited from those that "auto" found.
    # The digest of the data that they were found in, and the options that decided its split.
    proposed_in: DataSource | None = None


@dataclass(frozen=True)
class Run:
    """A run is one finished training, as a list shows it. Its result and model are in a `Store`."""

    identity: str
    name: str
    job: Job
    accuracy: float
    regions: tuple[str, ...]
    drawing: Drawing | None = None
    has_model: bool = True

    @property
    def result_file(self) -> str:
        """Return the name of the file with its result."""
        return self._file_name("result")

    @property
    def model_file(self) -> str:
        """Return the name of the file with the model that was tested."""
        return self._file_name("reml")

    @property
    def all_folds_file(self) -> str:
        """Return the name of the model that a run of folds gets once it is first tried or saved."""
        return self._file_name("all-folds.reml")

    @property
    def files(self) -> list[str]:
        """Return the names of the files that it must have."""
        return [self.result_file, self.model_file] if self.has_model else [self.result_file]

    @property
    def possible_files(self) -> list[str]:
        """Return the names of the files that it must have, and of those that it may have."""
        if self.has_model and self.job.split.has_folds:
            return [*self.files, self.all_folds_file]
        return self.files

    def _file_name(self, ending: str) -> str:
        if not re.fullmatch("[0-9a-f]{32}", self.identity):  # It must not name another folder.
            raise InputError(f"The run '{self.name}' is damaged. Open another copy of the study.")
        return f"{self.identity}.{ending}"


@dataclass(frozen=True)
class SplitMemory:
    """This records how one file was last read and split, and the side of each of its samples."""

    source: DataSource
    split: Split
    ledger: Ledger | None


@dataclass(frozen=True)
class StudyState:
    """A state is all of a study at one moment, but for the runs' results and models."""

    source: DataSource | None
    split: Split
    model: str
    settings: dict[str, Settings]
    drawing: Drawing | None
    runs: tuple[Run, ...]
    reports: dict[str, Any]
    origin: str | None = None  # In a recovery file: the saved study that it goes on from.
    former_jobs: dict[str, Job] = field(default_factory=dict)  # As in `History`.
    # These change only along with the rest, so they need no comparing.
    memories: tuple[SplitMemory, ...] = field(default=(), compare=False)
    carried_seals: dict[str, str] = field(default_factory=dict, compare=False)  # As in `StudyData`.

    def input_files(self) -> Iterator[str]:
        """Yield the files of its data and of its runs' data."""
        from classifiers.io.input_files import input_files  # The window starts without the readers.

        yield from input_files(self.source, *(run.job.data for run in self.runs))

    def with_sources(self, change: Callable[[DataSource], DataSource]) -> "StudyState":
        """Return the state with `change` applied to every data source in it."""

        def changed_job(job: Job) -> Job:
            return replace(job, data=change(job.data))

        def changed(run_or_report: Any) -> Any:
            job = getattr(run_or_report, "job", None)
            if job is None:
                return run_or_report
            return replace(run_or_report, job=changed_job(job))

        memories = (replace(memory, source=change(memory.source)) for memory in self.memories)
        return replace(
            self,
            source=change(self.source) if self.source else None,
            runs=tuple(changed(run) for run in self.runs),
            former_jobs={key: changed_job(job) for key, job in self.former_jobs.items()},
            memories=tuple(memories),
            reports={title: changed(report) for title, report in self.reports.items()},
        )

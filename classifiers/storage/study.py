"""`.remlstudy` files. Opening one reads its list of runs; each run is read when it is wanted."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from classifiers.data.source import DataSource
from classifiers.errors import InputError
from classifiers.evaluation.splits import Split
from classifiers.experiment.job import Job
from classifiers.experiment.result import Result
from classifiers.models.registry import find_model
from classifiers.regions.spec import Box
from classifiers.regions.supplied import Supplied
from classifiers.storage import archive
from classifiers.storage.paths import absolute_from, relative_to

SUFFIX = ".remlstudy"


@dataclass(frozen=True)
class Settings:
    """One classifier's, as the window has them."""

    use_regions: bool
    preset: str = "default"
    pca: int | None = None
    typed: dict[str, str] = field(default_factory=dict)  # Over the preset, as the user wrote it.


@dataclass(frozen=True)
class Drawing:
    """Boxes with the picture size they were drawn on, so that another size does not move them."""

    boxes: tuple[Box, ...]
    shape: tuple[int, ...]
    finders: dict[str, int | None] = field(default_factory=dict)  # Such as "face", and its rate.
    supplied: Supplied = field(default_factory=dict)
    proposed_on: Split | None = None  # If the boxes were edited from those that "auto" found.


@dataclass(frozen=True)
class Run:
    """What a list of runs shows of one, and what restores its settings."""

    identity: str
    name: str
    job: Job
    accuracy: float
    regions: tuple[str, ...]
    drawing: Drawing | None = None
    has_model: bool = True

    @property
    def files(self) -> list[str]:
        if not re.fullmatch("[0-9a-f]{32}", self.identity):  # It becomes a file's name.
            raise InputError(f"The run '{self.name}' is damaged. Open another copy of the study.")
        return [f"{self.identity}.result", *[f"{self.identity}.reml"] * self.has_model]


@dataclass(frozen=True)
class StudyState:
    source: DataSource | None
    split: Split
    model: str
    settings: dict[str, Settings]
    drawing: Drawing | None
    runs: tuple[Run, ...]
    reports: dict[str, Any]
    origin: str | None = None  # In a recovery file: the saved study that it goes on from.

    def with_sources(self, change: Callable[[DataSource], DataSource]) -> "StudyState":
        def moved(owner: Any) -> Any:
            job = getattr(owner, "job", None)
            return replace(owner, job=replace(job, data=change(job.data))) if job else owner

        return replace(
            self,
            source=self.source and change(self.source),
            runs=tuple(map(moved, self.runs)),
            reports={title: moved(report) for title, report in self.reports.items()},
        )


@dataclass(frozen=True)
class Store:
    """Where runs lie: new ones in a `folder`, and the others in a saved `study`."""

    folder: Path | None
    study: Path | None = None

    def keep(self, result: Result, model: Any) -> None:
        assert self.folder
        archive.write(self.folder / f"{result.identity}.reml", "model", replace(model, origin=None))
        bare = replace(result, job=Job("", result.job.model))  # The list of runs has the job.
        archive.write(self.folder / f"{result.identity}.result", "result", bare)

    def result(self, run: Run) -> Result:
        return replace(self._read(run.files[0], "result"), job=run.job)

    def model(self, run: Run) -> Any:
        if not run.has_model:
            raise InputError(
                f"The model of '{run.name}' was dropped. Restore its settings, and train again.",
                "results",
            )
        return self._read(run.files[1], "model")

    def sizes(self, runs: list[Run]) -> dict[str, int]:
        """Of each file that is at hand."""
        sizes = {}
        with suppress(OSError, zipfile.BadZipFile):
            if self.study:
                with zipfile.ZipFile(self.study) as saved:
                    sizes = {Path(info.filename).name: info.file_size for info in saved.infolist()}
        for path in self.folder.iterdir() if self.folder else ():
            with suppress(OSError):
                sizes[path.name] = path.stat().st_size
        return {name: sizes.get(name, 0) for run in runs for name in run.files}

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        if self.folder and (self.folder / name).exists():
            with (self.folder / name).open("rb") as file:
                yield file
        elif self.study is None or not self.study.exists():
            raise InputError(
                f"'{self.study or self.folder}', where earlier runs are kept, is gone or lacks "
                "them. Put it back, or delete those runs.",
                "results",
            )
        else:
            with archive.opened(self.study, "study") as saved:  # It stays open for its member.
                member = saved.open(f"runs/{name}")
            with member:
                yield member

    def _read(self, name: str, kind: str) -> Any:
        with self.open(name) as file:
            return archive.read(self.study or name, kind, file)


def save_study(state: StudyState, store: Store, path: Path) -> None:
    portable = state.with_sources(lambda source: source.with_paths(relative_to(path)))
    with archive.writing(path, "study", portable) as saved:
        for name in (name for run in state.runs for name in run.files):
            with (
                store.open(name) as file,
                saved.open(f"runs/{name}", "w", force_zip64=True) as copy,
            ):
                shutil.copyfileobj(file, copy, 2**20)


def open_study(path: str | os.PathLike[str]) -> tuple[StudyState, Store]:
    state, path = archive.read(path, "study"), Path(path).absolute()
    with archive.opened(path, "study") as saved:
        state = state.with_sources(lambda source: source.with_paths(absolute_from(path)))
        for model in (state.model, *state.settings, *(run.job.model for run in state.runs)):
            find_model(model)
        for name in (name for run in state.runs for name in run.files):
            saved.getinfo(f"runs/{name}")
    return replace(state, origin=None), Store(None, path)

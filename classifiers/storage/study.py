"""`.remlstudy` files. Opening one reads its list of runs; each run is read when it is wanted."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from classifiers.core.job import Job
from classifiers.core.result import Result
from classifiers.evaluation.ledger import Ledger
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.models.registry import find_model
from classifiers.preprocessing.registry import find_step
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.spec import Box
from classifiers.storage import archive
from classifiers.storage.paths import absolute_from, relative_to
from classifiers.utils.errors import InputError
from classifiers.utils.writing import replacing

SUFFIX = ".remlstudy"


@dataclass(frozen=True)
class Settings:
    """One classifier's, as the window has them."""

    use_regions: bool
    preset: str = "default"
    steps: dict[str, dict[str, str]] = field(default_factory=dict)  # As the user wrote them.
    typed: dict[str, str] = field(default_factory=dict)  # Over the preset, as the user wrote it.


@dataclass(frozen=True)
class Drawing:
    """Boxes with the image size they were drawn on, so that another size does not move them."""

    boxes: tuple[Box, ...]
    shape: tuple[int, ...]
    finders: dict[str, int | None] = field(default_factory=dict)  # Such as "face", and its rate.
    annotations: BoxAnnotations = field(default_factory=dict)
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

    @property
    def file_of_all_folds(self) -> str:
        """The name of the model that a run of folds gets once it is first tried or saved."""
        return self.files[0].replace(".result", ".all-folds.reml")

    @property
    def possible_files(self) -> list[str]:
        """Its `files`, and that one if it may have it."""
        has_folds = self.has_model and self.job.split.has_folds
        return [*self.files, self.file_of_all_folds] if has_folds else self.files


@dataclass(frozen=True)
class SplitMemory:
    """How one file was last read and split, and the side of each sample that it has had."""

    source: DataSource
    split: Split
    ledger: Ledger | None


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
    # They change only along with the rest, so they need no comparing.
    memories: tuple[SplitMemory, ...] = field(default=(), compare=False)

    def input_files(self) -> Iterator[str]:
        """Yield the files of its data and of its runs' data."""
        from classifiers.io.inputs import input_files  # The window starts without the readers.

        yield from input_files(self.source, *(run.job.data for run in self.runs))

    def with_sources(self, change: Callable[[DataSource], DataSource]) -> "StudyState":
        def moved(owner: Any) -> Any:
            job = getattr(owner, "job", None)
            return replace(owner, job=replace(job, data=change(job.data))) if job else owner

        return replace(
            self,
            source=self.source and change(self.source),
            runs=tuple(map(moved, self.runs)),
            memories=tuple(replace(m, source=change(m.source)) for m in self.memories),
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
        return self._read(run.files[0], "result").of_job(run.job)

    def model(self, run: Run) -> Any:
        """Return the model that gave a run's scores or, with folds, those of the first."""
        if not run.has_model:
            raise InputError(
                f"The model of '{run.name}' was dropped. Restore its settings, and train again.",
                "results",
            )
        return self._model(run, run.files[1])

    def lacks_final_model(self, run: Run) -> bool:
        """Return whether it is a run of folds that has not been trained on all of them yet."""
        name = run.file_of_all_folds
        return name in run.possible_files and name not in self.sizes([run])

    def keep_final_model(self, run: Run, model: Any) -> None:
        """Keep the model of a run of folds, so that what is tried is what is saved."""
        assert self.folder
        archive.write(self.folder / run.file_of_all_folds, "model", replace(model, origin=None))

    def final_model(self, run: Run) -> Any:
        """Return the model to try and to save."""
        name = run.file_of_all_folds
        return self._model(run, name) if name in run.possible_files else self.model(run)

    def take_in(self, study: IO[bytes], runs: Iterable[Run]) -> None:
        """Copy these runs from an open study into the folder, which is then all that they need."""
        assert self.folder
        with zipfile.ZipFile(study) as saved:
            for name in (name for run in runs for name in run.possible_files):
                if f"runs/{name}" in saved.NameToInfo and not (self.folder / name).exists():
                    with saved.open(f"runs/{name}") as file, replacing(self.folder / name) as copy:
                        shutil.copyfileobj(file, copy, 2**20)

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
        return {name: sizes[name] for run in runs for name in run.possible_files if name in sizes}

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

    def _model(self, run: Run, name: str) -> Any:
        model = self._read(name, "model")
        return replace(model, positive=run.job.positive, threshold=run.job.threshold)

    def _read(self, name: str, kind: str) -> Any:
        with self.open(name) as file:
            return archive.read(self.study or name, kind, file)


def save_study(state: StudyState, store: Store, path: Path) -> None:
    portable = state.with_sources(lambda source: source.with_paths(relative_to(path)))
    needed = (name for run in state.runs for name in run.files)
    names = dict.fromkeys([*needed, *store.sizes(list(state.runs))])
    with archive.writing(path, "study", portable) as saved:
        for name in names:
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
        for owner in (*state.settings.values(), *(run.job for run in state.runs)):
            for step in owner.steps:
                find_step(step)
        for name in (name for run in state.runs for name in run.files):
            saved.getinfo(f"runs/{name}")
    return replace(state, origin=None), Store(None, path)

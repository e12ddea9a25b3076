"""Where the results and models of a study's runs are kept."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from classifiers.core.job import Job
from classifiers.core.result import Result
from classifiers.storage import archive
from classifiers.storage.study_state import Run
from classifiers.utils.errors import InputError
from classifiers.utils.writing import replacing

if TYPE_CHECKING:
    from classifiers.core.model import Model

COPY_BLOCK = 2**20  # Bytes.


@dataclass(frozen=True)
class Store:
    """A store keeps new runs in a `folder`, and reads the others from a saved `study`."""

    folder: Path | None
    study: Path | None = None

    def keep(self, result: Result, model: "Model") -> None:
        """Keep a new run's result, and the model that was tested."""
        self._write(f"{result.identity}.reml", "model", replace(model, origin=None))
        without_job = replace(result, job=Job("", result.job.model))  # The list of runs has it.
        self._write(f"{result.identity}.result", "result", without_job)

    def result(self, run: Run) -> Result:
        """Return a run's result, under the threshold that the run has now."""
        return self._read(run.result_file, "result").of_job(run.job)

    def model(self, run: Run) -> "Model":
        """Return the model that gave a run's scores or, with folds, those of the first."""
        if not run.has_model:
            raise InputError(
                f"The model of '{run.name}' was dropped. Restore its settings, and train again.",
                "results",
            )
        return self._model(run, run.model_file)

    def lacks_final_model(self, run: Run) -> bool:
        """Return whether it is a run of folds that has not been trained on all of them yet."""
        name = run.all_folds_file
        return name in run.possible_files and not self._holds(run, name)

    def keep_final_model(self, run: Run, model: "Model") -> None:
        """Keep the model of a run of folds, so that what is tried is what is saved."""
        self._write(run.all_folds_file, "model", replace(model, origin=None))

    def final_model(self, run: Run) -> "Model":
        """Return the model to try and to save."""
        if run.all_folds_file in run.possible_files:
            return self._model(run, run.all_folds_file)
        return self.model(run)

    def take_in(self, study: IO[bytes], runs: Iterable[Run]) -> None:
        """Copy these runs from an open study into the folder, which is then all that they need."""
        assert self.folder
        names = [name for run in runs for name in run.possible_files]
        with zipfile.ZipFile(study) as saved:
            for name in names:
                target = self.folder / name
                if f"runs/{name}" in saved.NameToInfo and not target.exists():
                    with saved.open(f"runs/{name}") as file, replacing(target) as copy:
                        shutil.copyfileobj(file, copy, COPY_BLOCK)

    def sizes(self, runs: Iterable[Run]) -> dict[str, int]:
        """Return the bytes of each of these runs' files that is at hand, by its name."""
        sizes = {}
        if self.study:
            with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(self.study) as saved:
                sizes = {Path(info.filename).name: info.file_size for info in saved.infolist()}
        if self.folder:
            for path in self.folder.iterdir():
                with suppress(OSError):
                    sizes[path.name] = path.stat().st_size
        return {name: sizes[name] for run in runs for name in run.possible_files if name in sizes}

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Open one of a run's files: from the folder if it is there, or else from the study."""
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

    def _model(self, run: Run, name: str) -> "Model":
        model = self._read(name, "model")
        return replace(model, positive=run.job.positive, threshold=run.job.threshold)

    def _holds(self, run: Run, name: str) -> bool:
        return name in self.sizes([run])

    def _write(self, name: str, kind: str, content: Any) -> None:
        assert self.folder
        archive.write(self.folder / name, kind, content)

    def _read(self, name: str, kind: str) -> Any:
        with self.open(name) as file:
            return archive.read(self.study or name, kind, file)


@dataclass(frozen=True)
class MemoryStore(Store):
    """This store writes no file. It is for a study that ends with its process, as a command's."""

    folder: Path | None = None
    contents: dict[str, Any] = field(default_factory=dict)  # By the name that its file would have.

    def _holds(self, run: Run, name: str) -> bool:
        return name in self.contents

    def _write(self, name: str, kind: str, content: Any) -> None:
        self.contents[name] = content

    def _read(self, name: str, kind: str) -> Any:
        return self.contents[name]

"""The study as a file: whether it has changed, saving and opening it, and its recovery."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING
from zipfile import BadZipFile

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from classifiers.io.source import DataSource
from classifiers.io.stamps import stamp
from classifiers.models.registry import MODELS
from classifiers.storage.study import Run, Settings, Store, StudyState, open_study, save_study
from classifiers.utils.errors import InputError
from reml_gui.state.recovery import Recovery

if TYPE_CHECKING:
    from reml_gui.state.study import Study


class Document(QObject):
    changed = Signal()
    _finished = Signal(object)

    def __init__(self, study: "Study", recovery: Recovery) -> None:
        super().__init__()
        self._study, self._recovery = study, recovery
        self.path: Path | None = None
        self.saving = False
        self._saved: StudyState | None = None
        self._stamp: str | None = None  # Of its file, when that was last read or written here.
        self._recorded: StudyState | None = None
        self._closed = False
        self._disk = ThreadPoolExecutor(1)  # One, so that its steps keep their order.
        self._timer = QTimer(self, singleShot=True, interval=500)
        self._timer.timeout.connect(self._record)
        self._finished.connect(lambda then: then(), Qt.ConnectionType.QueuedConnection)
        for signal in (study.settings_changed, study.regions.changed, study.runs_changed):
            signal.connect(self._follow)
        study.history.added.connect(self._record)

    @property
    def modified(self) -> bool:
        """Data that is merely open is nothing to lose."""
        state = self._study.state()
        if self.path is not None:
            return state != self._saved
        edited = any(own != Settings(bool(MODELS[n].regions)) for n, own in state.settings.items())
        return bool(state.runs or state.reports or state.drawing or edited)

    def sizes(self) -> tuple[int, int]:
        """The bytes of all runs, and of their models alone."""
        sizes = self._study.history.store.sizes(self._study.history.runs)
        return sum(sizes.values()), sum(
            size for name, size in sizes.items() if name.endswith(".reml")
        )

    def was_changed_elsewhere(self, path: Path) -> bool:
        """Return whether `path` is this study's file, and no longer as this window left it."""
        try:
            return bool(self.path and path.samefile(self.path)) and stamp([path]) != self._stamp
        except OSError:
            return False

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        history, state, path = self._study.history, self._study.state(), path.absolute()
        store, stamps = history.store, []

        def write() -> None:
            save_study(state, store, path)
            stamps.append(stamp([path]))

        def finish() -> None:
            self.path, self._saved, self._stamp, self.saving = path, state, stamps[0], False
            history.store = replace(history.store, study=path)
            self._follow()
            then()

        self.saving = True
        self._study.problems.clear("study")
        self._in_background(write, finish)
        self.changed.emit()

    def save_with_runs_on_disk(self, then: Callable[[], object] = lambda: None) -> None:
        """Take in the runs that another window has added to this study's file, and then save."""
        assert self.path
        history = self._study.history
        try:
            theirs, _ = open_study(self.path)
        except InputError as error:
            self._study.problems.report("study", error)
            return
        # A run that was saved from here, and is gone now, was deleted here on purpose.
        known = {
            run.identity for run in (*history.runs, *(self._saved.runs if self._saved else ()))
        }
        added = [run for run in theirs.runs if run.identity not in known]
        history.adopt(added, theirs.reports)
        self._take_in(self.path, added)
        self.save(self.path, then)

    def open(self, path: str) -> None:
        """A file that cannot be opened changes nothing."""
        as_opened = stamp([path])
        try:
            state, store = open_study(path)
        except InputError as error:
            self._study.problems.report("study", error)
        else:
            self._take(state, store.study, state)
            self._stamp = as_opened

    def start_anew(self) -> None:
        state = self._study.state()
        self._take(replace(state, settings={}, drawing=None, runs=(), reports={}), None, None)

    def recover(self, recovery: Recovery, state: StudyState) -> None:
        self._study.work.abandon()
        self._disk.submit(self._recovery.remove)
        self._recovery = recovery
        self._take(replace(state, origin=None), Path(state.origin) if state.origin else None, None)

    def relink(self, path: str) -> None:
        """The data is now at `path`. Files that lay beside it have moved with it."""
        state = self._study.state()
        assert state.source
        old = state.source

        def moved(name: str) -> str:
            beside = Path(path).parent / os.path.relpath(name, Path(old.path).parent)
            return (
                path if name == old.path else os.path.normpath(beside) if beside.exists() else name
            )

        def change(source: DataSource) -> DataSource:
            return source.with_paths(moved) if source.path == old.path else source

        self._study.restore(state.with_sources(change), self._study.history.store)

    def sweep(self) -> None:
        """Remove the files of runs that were deleted or stopped. Only while nothing trains."""
        if not self._closed:
            self._record()
            kept = {name for run in self._study.history.runs for name in run.possible_files}
            for path in self._recovery.runs.glob("*"):
                if path.name not in kept:
                    self._disk.submit(path.unlink, missing_ok=True)

    def close(self) -> None:
        self._closed = True
        self._timer.stop()
        self._disk.shutdown()
        self._recovery.remove()

    def _take(self, state: StudyState, path: Path | None, saved: StudyState | None) -> None:
        self._study.problems.clear("study", "results", "train")
        self._study.restore(state, Store(self._recovery.runs, path))
        self.path, self._saved, self._stamp = path, saved and self._study.state(), None
        if path is not None:
            self._take_in(path, list(state.runs))
        self._follow()

    def _take_in(self, path: Path, runs: list[Run]) -> None:
        """Copy runs out of a study's file, so that they outlive its being moved or replaced."""
        store = self._study.history.store

        def copy(file: IO[bytes]) -> None:
            # If there is no room for the copy, the runs are still read from the file itself.
            with file, suppress(InputError, OSError, BadZipFile):
                store.take_in(file, runs)

        with suppress(OSError):
            self._disk.submit(copy, path.open("rb"))

    def _follow(self) -> None:
        if not self._closed and not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def _record(self) -> None:
        state = None
        if self.modified:
            state = replace(self._study.state(), origin=str(self.path) if self.path else None)
        if state != self._recorded and not self._closed:
            self._recorded = state
            self._in_background(partial(self._recovery.write, state), lambda: None)

    def _in_background(self, work: Callable[[], None], then: Callable[[], None]) -> None:
        def fail(error: Exception) -> None:
            self.saving = False
            self._study.problems.report("study", error)
            self.changed.emit()

        def run() -> None:
            try:
                work()
            except Exception as error:
                self._finished.emit(partial(fail, error))
            else:
                self._finished.emit(then)

        self._disk.submit(run)

"""The study as a file: whether it has changed, saving and opening it, and its recovery."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from classifiers.io.file_changes import stamp
from classifiers.storage.run_store import Store
from classifiers.storage.study import open_study, save_study
from classifiers.storage.study_state import Run, StudyState
from classifiers.study import states
from classifiers.study.study import Study
from classifiers.utils.errors import InputError
from reml_gui.state.problems import Problems
from reml_gui.state.recovery import Recovery
from reml_gui.workers.tasks import Value

_RECORDING_DELAY = 500  # Milliseconds from a change to its record for recovery.


class Document(QObject):
    """The document saves and opens the study, on a thread of its own so that the window goes on.

    `restore` makes the study a saved one, and has the window follow.
    """

    changed = Signal()
    _finished = Signal(object)  # It brings a callback from the disk's thread to the window's.

    def __init__(
        self,
        study: Study,
        recovery: Recovery,
        problems: Problems,
        restore: Callable[[StudyState, Store], None],
    ) -> None:
        super().__init__()
        self._study = study
        self._recovery = recovery
        self._problems = problems
        self._restore = restore
        self.path: Path | None = None
        self.saving = False
        self._saved: StudyState | None = None
        self._stamp: str | None = None  # Of its file, when that was last read or written here.
        self._recorded: StudyState | None = None  # For recovery.
        self._closed = False
        self._disk = ThreadPoolExecutor(1)  # One, so that its steps keep their order.
        self._timer = QTimer(self, singleShot=True, interval=_RECORDING_DELAY)
        self._timer.timeout.connect(self.record)
        self._finished.connect(lambda callback: callback(), Qt.ConnectionType.QueuedConnection)

    @property
    def modified(self) -> bool:
        """Return whether closing the window would lose something."""
        state = self._study.state()
        return states.has_work(state) if self.path is None else state != self._saved

    def sizes(self) -> tuple[int, int]:
        """Return the bytes of all runs, and of their models alone."""
        history = self._study.history
        sizes = history.store.sizes(history.runs)
        model_sizes = [size for name, size in sizes.items() if name.endswith(".reml")]
        return sum(sizes.values()), sum(model_sizes)

    def was_changed_elsewhere(self, path: Path) -> bool:
        """Return whether `path` is this study's file, and no longer as this window left it."""
        try:
            return bool(self.path and path.samefile(self.path)) and stamp([path]) != self._stamp
        except OSError:
            return False

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """Start to save the study, and call `then` if that succeeds."""
        path = path.absolute()
        history = self._study.history
        state = self._study.state()
        store = history.store

        def write() -> str:
            save_study(state, store, path)
            return stamp([path])

        def finish(new_stamp: str) -> None:
            self.path = path
            self._saved = state
            self._stamp = new_stamp
            self.saving = False
            history.store = replace(history.store, study=path)
            self.follow_study()
            then()

        self.saving = True
        self._problems.clear("study")
        self._in_background(write, finish)
        self.changed.emit()

    def save_with_runs_on_disk(self, then: Callable[[], object] = lambda: None) -> None:
        """Take in the runs that another window has added to this study's file, and then save."""
        assert self.path
        try:
            on_disk, _ = open_study(self.path)
        except InputError as error:
            self._problems.report("study", error)
            return
        added = self._study.history.merge(on_disk, self._saved)
        self._copy_runs(self.path, added)
        self.save(self.path, then)

    def open(self, path: str) -> None:
        """Open a saved study. A file that cannot be opened changes nothing."""
        stamp_as_opened = stamp([path])
        try:
            state, store = open_study(path)
        except InputError as error:
            self._problems.report("study", error)
            return
        self._take(state, store.study, is_saved=True)
        self._stamp = stamp_as_opened

    def start_anew(self) -> None:
        """Start a study with no file and no runs, on the same data."""
        self._take(states.without_work(self._study.state()), None, is_saved=False)

    def recover(self, recovery: Recovery, state: StudyState) -> None:
        """Take over the study and the recovery folder of a window that was killed."""
        replaced = self._recovery
        self._recovery = recovery
        path = Path(state.origin) if state.origin else None
        self._take(replace(state, origin=None), path, is_saved=False)
        self._disk.submit(replaced.remove)

    def relink(self, path: str) -> None:
        """Open the study's data from its new place."""
        self._restore(states.with_data_at(self._study.state(), path), self._study.history.store)

    def follow_study(self) -> None:
        """Note that the study may have changed, and record it for recovery soon."""
        if not self._closed and not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def record(self) -> None:
        """Write what is not saved into the recovery folder, unless that has it already."""
        state = None
        if self.modified:
            state = replace(self._study.state(), origin=str(self.path) if self.path else None)
        if state != self._recorded and not self._closed:
            self._recorded = state
            self._in_background(partial(self._recovery.write, state), lambda nothing: None)

    def sweep(self) -> None:
        """Remove the files of runs that were deleted or stopped. Nothing may be training."""
        if self._closed:
            return
        self.record()
        kept = {name for run in self._study.history.runs for name in run.possible_files}
        for path in self._recovery.runs.glob("*"):
            if path.name not in kept:
                self._disk.submit(path.unlink, missing_ok=True)

    def close(self) -> None:
        """Wait for any saving to end, and remove the recovery folder."""
        self._closed = True
        self._timer.stop()
        self._disk.shutdown()
        self._recovery.remove()

    def _take(self, state: StudyState, path: Path | None, *, is_saved: bool) -> None:
        """Make `state` the study, with the file at `path`. If `is_saved`, that holds all of it."""
        self._problems.clear("study", "results", "train")
        self._restore(state, Store(self._recovery.runs, path))
        self.path = path
        self._saved = self._study.state() if is_saved else None
        self._stamp = None
        if path is not None:
            self._copy_runs(path, state.runs)
        self.follow_study()

    def _copy_runs(self, path: Path, runs: Sequence[Run]) -> None:
        """Copy runs out of a study's file, so that they outlive its being moved or replaced."""
        store = self._study.history.store

        def copy(file: IO[bytes]) -> None:
            # If there is no room for the copy, the runs are still read from the file itself.
            with file, suppress(InputError, OSError, BadZipFile):
                store.take_in(file, runs)

        with suppress(OSError):
            self._disk.submit(copy, path.open("rb"))

    def _in_background(self, work: Callable[[], Value], done: Callable[[Value], None]) -> None:
        """Do work on the disk's thread, and pass its answer to `done` on the window's."""

        def fail(error: Exception) -> None:
            self.saving = False
            self._problems.report("study", error)
            self.changed.emit()

        def run() -> None:
            try:
                answer = work()
            except Exception as error:
                self._finished.emit(partial(fail, error))
            else:
                self._finished.emit(partial(done, answer))

        self._disk.submit(run)

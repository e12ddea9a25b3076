"""A folder for each open window, from which its study comes back after a crash."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import platformdirs
from PySide6.QtCore import QLockFile

from classifiers.storage import archive
from classifiers.storage.study_state import StudyState
from classifiers.utils.errors import InputError


def state_folder() -> Path:
    """Return the folder for what the window keeps between its starts."""
    usual = platformdirs.user_state_dir("reml-toolbox", appauthor=False)
    return Path(os.environ.get("REML_STATE") or usual)


class Recovery:
    """This is one window's recovery folder, which stays locked while the window lives.

    Runs are written into it once each. The study's small state is written whenever it changes.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.runs = folder / "runs"
        self._state_file = folder / "study"
        self._lock = QLockFile(str(folder / "lock"))
        self._lock.setStaleLockTime(0)  # Only the death of its window frees it, not age.

    @classmethod
    def new(cls) -> "Recovery":
        """Make and lock a folder for a new window."""
        folder = state_folder() / "recovery" / uuid4().hex
        try:
            folder.mkdir(0o700, parents=True)
        except OSError:  # Without a home to write in, it works still, but cannot recover.
            folder = Path(tempfile.mkdtemp(prefix="reml-"))
        recovery = cls(folder)
        recovery._lock.tryLock(0)
        recovery.runs.mkdir()
        return recovery

    @classmethod
    def abandoned(cls) -> Iterator[tuple["Recovery", StudyState]]:
        """Yield the folder and the study of each window that was killed, newest first.

        Each is locked as it is given.
        """
        folders = [runs.parent for runs in (state_folder() / "recovery").glob("*/runs")]
        for folder in sorted(folders, key=lambda folder: -folder.stat().st_mtime):
            recovery = cls(folder)
            if not recovery._lock.tryLock(0):  # Its window lives.
                continue
            if not recovery._state_file.exists():
                recovery.remove()
                continue
            try:
                state = archive.read(recovery._state_file, "study")
            except InputError:  # It may be a newer version's, so it stays.
                recovery.release()
                continue
            yield recovery, state

    def write(self, state: StudyState | None) -> None:
        """Record the study's state or, with None, that nothing is unsaved."""
        if state is None:
            self._state_file.unlink(missing_ok=True)
        else:
            archive.write(self._state_file, "study", state)

    def release(self) -> None:
        """Unlock the folder, so that a later window can offer it."""
        self._lock.unlock()

    def remove(self) -> None:
        """Remove the folder with all its runs."""
        self.write(None)
        self.release()
        shutil.rmtree(self.folder, ignore_errors=True)

"""A folder for each open window, from which its study comes back after a crash."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import platformdirs
from PySide6.QtCore import QLockFile

from classifiers.storage import archive
from classifiers.storage.study import StudyState
from classifiers.utils.errors import InputError


def state_folder() -> Path:
    return Path(os.environ.get("REML_STATE") or platformdirs.user_state_dir("reml-toolbox", False))


class Recovery:
    """Runs are written into it once each. The small list of them is written as it changes."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.runs, self._list = folder, folder / "runs", folder / "study"
        self._lock = QLockFile(str(folder / "lock"))
        self._lock.setStaleLockTime(0)  # Only the death of its window frees it, not age.

    @classmethod
    def new(cls) -> "Recovery":
        folder = state_folder() / "recovery" / uuid4().hex
        try:
            folder.mkdir(0o700, parents=True)
        except OSError:  # Without a home to write in, it works still, but cannot recover.
            folder = Path(tempfile.mkdtemp(prefix="reml-"))
        made = cls(folder)
        made._lock.tryLock(0)
        made.runs.mkdir()
        return made

    @classmethod
    def abandoned(cls) -> Iterator[tuple["Recovery", StudyState]]:
        """Those of windows that were killed, newest first. Each is locked as it is given."""
        folders = [runs.parent for runs in (state_folder() / "recovery").glob("*/runs")]
        for found in map(cls, sorted(folders, key=lambda folder: -folder.stat().st_mtime)):
            if not found._lock.tryLock(0):
                continue
            if not found._list.exists():
                found.remove()
                continue
            with suppress(InputError):  # It may be a newer version's, so it stays.
                yield found, archive.read(found._list, "study")
                continue
            found.release()

    def write(self, state: StudyState | None) -> None:
        """None, if there is nothing that is not saved."""
        if state is None:
            self._list.unlink(missing_ok=True)
        else:
            archive.write(self._list, "study", state)

    def release(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        self.write(None)
        self.release()
        shutil.rmtree(self.folder, ignore_errors=True)

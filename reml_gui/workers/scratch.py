"""A window's folder for its working copy of the data."""

import os
import shutil
import tempfile
import time
from pathlib import Path

from classifiers.utils.cache import cache_folder

_DAY = 86_400  # Seconds.


def new_folder() -> Path:
    """Make a folder for this window.

    It is in the cache, since that for temporary files is often in memory, where data may not fit.
    """
    prefix = f"window-{os.getpid()}-"
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=prefix, dir=cache_folder()))
    except OSError:
        return Path(tempfile.mkdtemp(prefix=prefix))


def remove_abandoned() -> None:
    """Remove old folders whose windows are gone. One is left only if the power fails."""
    import psutil  # The window starts sooner without it.

    for folder in cache_folder().glob("window-[0-9]*-*"):
        owner = folder.name.split("-")[1]
        if not psutil.pid_exists(int(owner)) and folder.stat().st_mtime < time.time() - _DAY:
            shutil.rmtree(folder, ignore_errors=True)

"""Paths in a saved file are relative to it, so that a folder can be moved or sent whole."""

import os
from collections.abc import Callable
from pathlib import Path

from classifiers.utils.paths import expanded


def relative_to(file: str | os.PathLike[str]) -> Callable[[str], str]:
    """Return a function that makes a path relative to the folder of `file`."""

    def change(name: str) -> str:
        path = expanded(name).resolve()
        try:
            return Path(os.path.relpath(path, Path(file).resolve().parent)).as_posix()
        except ValueError:  # On another drive.
            return str(path)

    return change


def absolute_from(file: str | os.PathLike[str]) -> Callable[[str], str]:
    """Return a function that makes a path absolute, starting from the folder of `file`."""
    return lambda name: os.path.normpath(Path(file).resolve().parent / name)

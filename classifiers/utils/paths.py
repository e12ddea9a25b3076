"""File names as users type them, and as messages show them."""

import os
from pathlib import Path


def expanded(name: str | os.PathLike[str]) -> Path:
    """Return a path with ~ as the home folder. A name such as '~draft.csv' stays as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises for such a name)


def printable(name: str) -> str:
    """Return a file's name as valid text. A byte that is no UTF-8 is spelled out, as in \\xe9."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")

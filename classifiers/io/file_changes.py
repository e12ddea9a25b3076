"""Tell, without reading it again, that data has changed on the disk."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from classifiers.io.images.tree import Tree
from classifiers.utils.errors import InputError


def stamp(files: Iterable[str | Path], sources: Iterable[str] = ()) -> str:
    """Return a hash that changes when one of the `files` is written, replaced or removed.

    It also changes when an image is added to a folder that is among the `sources`.
    """
    marks: list[object] = []
    for name in files:
        try:
            status = os.stat(name)  # noqa: PTH116 (twice as fast, and there may be a million)
            marks.append((status.st_size, status.st_mtime_ns))
        except OSError:
            marks.append(None)
    for source in sources:
        with suppress(OSError, InputError):
            if Path(source).is_dir():
                marks.append(sorted(Tree(Path(source)).unsorted_images()))
    return hashlib.sha256(ascii(marks).encode()).hexdigest()

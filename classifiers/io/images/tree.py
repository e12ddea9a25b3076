"""The files in a folder or a zip archive, read alike."""

import os
import threading
import zipfile
from contextlib import suppress
from copy import copy
from functools import cached_property
from pathlib import Path

from classifiers.data.dataset import natural_order
from classifiers.io.streams import IMAGE_SUFFIXES, TABLE_SUFFIXES, reading
from classifiers.utils.errors import InputError

MOST_FILES = 2_000_000
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
_UTF8_NAMES = 0x800


class Tree:
    """Names are relative, with '/' between folders. Nothing is ever unpacked to the disk."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        self._archive = None if path.is_dir() else zipfile.ZipFile(path)

    @cached_property
    def names(self) -> list[str]:
        """In natural order, without hidden files and those that systems leave about."""
        return sorted(self._shown(), key=lambda name: list(map(natural_order, name.split("/"))))

    def unsorted_images(self) -> list[str]:
        """Return the names of its images as they are now, which is quicker than sorting them."""
        return [name for name in self._shown() if name.lower().endswith(IMAGE_SUFFIXES)]

    def _shown(self) -> list[str]:
        names = self._members if self._archive else self._walk()
        return [name for name in names if not any(map(_is_clutter, name.split("/")))]

    @cached_property
    def images(self) -> list[str]:
        return [name for name in self.names if name.lower().endswith(IMAGE_SUFFIXES)]

    @cached_property
    def tables(self) -> list[str]:
        return [name for name in self.names if name.lower().endswith(TABLE_SUFFIXES)]

    def has(self, name: str) -> bool:
        return name in self._members if self._archive else os.path.isfile(self.path / name)  # noqa: PTH113

    def read(self, name: str) -> bytes:
        if self._archive is None:
            return (self.path / name).read_bytes()
        with reading(self.path, "zip", Exception), self._lock:
            return self._archive.read(self._members[name])

    def paths(self, names: list[str]) -> list[str]:
        """Return the files on the disk that hold these."""
        if self._archive:
            return [str(self.path)]
        return [os.path.join(self.path, name) for name in names]  # noqa: PTH118 (much faster)

    def only(self, images: list[str]) -> "Tree":
        """Return the same folder or archive, as if it held these images and no other file."""
        narrowed = copy(self)
        vars(narrowed).update(names=images, images=images, tables=[])
        return narrowed

    @cached_property
    def _members(self) -> dict[str, zipfile.ZipInfo]:
        assert self._archive
        members = {}
        for member in self._archive.infolist():
            name = member.filename
            if not member.flag_bits & _UTF8_NAMES:  # macOS writes UTF-8 without saying so.
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            members[name.replace("\\", "/").removeprefix("./")] = member
        return {name: member for name, member in members.items() if name and name[-1] != "/"}

    def _walk(self) -> list[str]:
        names: list[str] = []

        def visit(folder: Path, prefix: str, above: tuple[Path, ...]) -> None:
            if (real := folder.resolve()) in above:  # A link back to where it came from.
                return
            for entry in list(os.scandir(folder)):
                if not entry.is_dir():
                    names.append(prefix + entry.name)
                elif not _is_clutter(entry.name):
                    visit(Path(entry), f"{prefix}{entry.name}/", (*above, real))
            if len(names) > MOST_FILES:
                raise InputError(
                    f"'{self.path.name}' holds more than the limit of {MOST_FILES:,} files. Open "
                    "a folder that holds only the data."
                )

        visit(self.path, "", ())
        return names


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER

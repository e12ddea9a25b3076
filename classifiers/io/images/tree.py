"""The files in a folder or a zip archive, read alike."""

import os
import threading
import zipfile
from contextlib import suppress
from copy import copy
from functools import cached_property
from pathlib import Path

from classifiers.data.dataset import natural_order
from classifiers.io.streams import IMAGE_SUFFIXES, TABLE_SUFFIXES, reporting_damage
from classifiers.utils.errors import InputError

MOST_FILES = 2_000_000
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
_UTF8_FLAG = 0x800  # The bit by which a zip member says that its name is in UTF-8.


class Tree:
    """A tree gives the names and bytes of the files in a folder or a zip archive.

    Names are relative, with '/' between folders. Nothing is ever unpacked to the disk.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._archive = None if path.is_dir() else zipfile.ZipFile(path)
        self._archive_lock = threading.Lock()  # Several threads read from the one archive.

    @cached_property
    def names(self) -> list[str]:
        """The names of its files, in natural order: 's2/a.png' before 's10/a.png'."""

        def sort_key(name: str) -> list[tuple[object, ...]]:
            return [natural_order(segment) for segment in name.split("/")]

        return sorted(self._visible_names(), key=sort_key)

    @cached_property
    def images(self) -> list[str]:
        """The names of its image files, in natural order."""
        return _with_suffix(self.names, IMAGE_SUFFIXES)

    @cached_property
    def tables(self) -> list[str]:
        """The names of its files that may be tables, in natural order."""
        return _with_suffix(self.names, TABLE_SUFFIXES)

    def unsorted_images(self) -> list[str]:
        """Return the names of its images as they are now, which is quicker than sorting them."""
        return _with_suffix(self._visible_names(), IMAGE_SUFFIXES)

    def _visible_names(self) -> list[str]:
        """Return the names of its files, without hidden ones and those that systems leave about."""
        names = self._members if self._archive else self._walk()
        return [name for name in names if not any(map(_is_clutter, name.split("/")))]

    def has(self, name: str) -> bool:
        """Return whether there is a file of this name."""
        if self._archive:
            return name in self._members
        return os.path.isfile(self.path / name)  # noqa: PTH113 (never raises, whatever the name)

    def read(self, name: str) -> bytes:
        """Return the content of a file."""
        if self._archive is None:
            return (self.path / name).read_bytes()
        with reporting_damage(self.path, "zip", Exception), self._archive_lock:
            return self._archive.read(self._members[name])

    def paths(self, names: list[str]) -> list[str]:
        """Return the files on the disk that hold these names: just one, for an archive."""
        if self._archive:
            return [str(self.path)]
        return [os.path.join(self.path, name) for name in names]  # noqa: PTH118 (much faster)

    def only(self, images: list[str]) -> "Tree":
        """Return the same folder or archive, as if it held these images and no other file."""
        narrowed = copy(self)
        # This fills in the cached properties.
        vars(narrowed).update(names=images, images=images, tables=[])
        return narrowed

    @cached_property
    def _members(self) -> dict[str, zipfile.ZipInfo]:
        """The archive's files by name, without its entries for folders."""
        assert self._archive
        members = {}
        for member in self._archive.infolist():
            name = member.filename
            if not member.flag_bits & _UTF8_FLAG:  # macOS writes UTF-8 without saying so.
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            name = name.replace("\\", "/").removeprefix("./")
            if name and not name.endswith("/"):
                members[name] = member
        return members

    def _walk(self) -> list[str]:
        """Return the names of all files in the folder and its subfolders, following links."""
        names: list[str] = []

        def visit(folder: Path, prefix: str, ancestors: tuple[Path, ...]) -> None:
            real_path = folder.resolve()
            if real_path in ancestors:  # A link back to where it came from.
                return
            for entry in list(os.scandir(folder)):
                if not entry.is_dir():
                    names.append(prefix + entry.name)
                elif not _is_clutter(entry.name):
                    visit(Path(entry), f"{prefix}{entry.name}/", (*ancestors, real_path))
            if len(names) > MOST_FILES:
                raise InputError(
                    f"'{self.path.name}' holds more than the limit of {MOST_FILES:,} files. Open "
                    "a folder that holds only the data."
                )

        visit(self.path, prefix="", ancestors=())
        return names


def _with_suffix(names: list[str], suffixes: tuple[str, ...]) -> list[str]:
    return [name for name in names if name.lower().endswith(suffixes)]


def _is_clutter(name: str) -> bool:
    """Return whether a file or folder is hidden, is Office's lock file, or is the system's."""
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER

"""The files in a folder or a zip archive, read alike."""

import os
import threading
import zipfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.data.dataset import natural_order
from classifiers.data.files import PICTURE_SUFFIXES, TABLE_SUFFIXES, reading
from classifiers.data.request import Request
from classifiers.errors import InputError

if TYPE_CHECKING:
    from classifiers.data.tables.table import Table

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
        names = self._members if self._archive else self._walk()
        shown = (name for name in names if not any(map(_is_clutter, name.split("/"))))
        return sorted(shown, key=lambda name: list(map(natural_order, name.split("/"))))

    @cached_property
    def pictures(self) -> list[str]:
        return [name for name in self.names if name.lower().endswith(PICTURE_SUFFIXES)]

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

    def table(self, name: str, request: Request, as_labels: bool = False) -> "Table":
        from classifiers.data.formats.delimited import open_text
        from classifiers.data.formats.excel import open_workbook

        opener = open_workbook if name.lower().endswith(".xlsx") else open_text
        return opener(name, self.read(name), request, as_labels)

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

"""Read NumPy's `.npy` files and `.npz` archives. Nothing is ever unpickled."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from io import FileIO
from math import prod
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from classifiers.data.memmap import worth_mapping
from classifiers.io.arrays.variables import Variable, Variables, kind_of
from classifiers.io.streams import damaged, reporting_damage

# A function that opens the bytes of one array: a file, or a member of an archive.
_Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def open_npy(title: str, paths: list[Path]) -> Variables:
    """Return a variable for each `.npy` file, named after it. Messages call them all `title`."""
    by_name = {}
    for path in paths:
        opener = partial(FileIO, path)
        by_name[path.stem] = _variable(path.stem, path, opener, path.stat().st_size, mappable=True)
    return Variables(title, by_name)


def open_npz(path: Path) -> Variables:
    """Return a variable for each array in an archive."""
    with zipfile.ZipFile(path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    by_name = {}
    for member, n_bytes in sizes.items():
        name = member.removesuffix(".npy")
        opener = partial(_open_member, path, member)
        by_name[name] = _variable(name, path, opener, n_bytes, mappable=False)
    return Variables(path.name, by_name)


@contextmanager
def _open_member(path: Path, member: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as file:
        yield file


def _variable(name: str, path: Path, opener: _Opener, n_bytes: int, *, mappable: bool) -> Variable:
    """Return the variable of one array, of which only the header is read now.

    `n_bytes` is its size with the header. If it is `mappable`, being a file by itself, a large one
    is memory-mapped.
    """
    # Damage surfaces as errors of zipfile, zlib, ast and NumPy alike.
    with reporting_damage(path, "NumPy", Exception), opener() as file:
        if npy.read_magic(file) == (1, 0):
            shape, _, dtype = npy.read_array_header_1_0(file)
        else:
            shape, _, dtype = npy.read_array_header_2_0(file)
        n_held = n_bytes - file.tell()
    if dtype.hasobject:
        advice = "which are never read because they can run code. Save text with .astype(str)"
        return Variable.unreadable(name, "Python objects", advice)
    n_promised = prod(shape) * dtype.itemsize
    if n_promised > n_held:
        cause = f"'{name}' promises {n_promised:,} bytes of values, and holds {n_held:,}"
        raise damaged(path, "NumPy", cause)
    if mappable and worth_mapping(shape, dtype):
        return Variable.of(name, np.asarray(np.load(path, mmap_mode="r")))
    return Variable(name, shape, kind_of(dtype), partial(_read, path, opener), dtype.itemsize)


def _read(path: Path, opener: _Opener) -> np.ndarray:
    with reporting_damage(path, "NumPy", Exception), opener() as file:
        values = npy.read_array(file, allow_pickle=False)
        file.read()  # An archive verifies its checksum only at the end.
        return values

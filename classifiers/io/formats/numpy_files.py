"""NumPy's `.npy` files and `.npz` archives. Nothing is ever unpickled."""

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
from classifiers.io.streams import damaged, reading

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def open_npy(title: str, paths: list[Path]) -> Variables:
    """Each file is a variable, named after it."""
    found = (_variable(p.stem, p, partial(FileIO, p), p.stat().st_size, True) for p in paths)
    return Variables(title, {variable.name: variable for variable in found})


def open_npz(path: Path) -> Variables:
    @contextmanager
    def member(name: str) -> Iterator[IO[bytes]]:
        with zipfile.ZipFile(path) as archive, archive.open(name) as file:
            yield file

    with zipfile.ZipFile(path) as archive:
        sizes = {info.filename: info.file_size for info in archive.infolist()}
    found = (
        _variable(name.removesuffix(".npy"), path, partial(member, name), size)
        for name, size in sizes.items()
    )
    return Variables(path.name, {variable.name: variable for variable in found})


def _variable(name: str, path: Path, opener: Opener, size: int, bare: bool = False) -> Variable:
    def read() -> np.ndarray:
        with reading(path, "NumPy", Exception), opener() as file:
            values = npy.read_array(file, allow_pickle=False)
            file.read()  # An archive checks its sum at the end.
            return values

    # Damage surfaces as errors of zipfile, zlib, ast and NumPy alike.
    with reading(path, "NumPy", Exception), opener() as file:
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        held, promised = size - file.tell(), prod(shape) * dtype.itemsize
    if dtype.hasobject:
        advice = "which are never read because they can run code. Save text with .astype(str)"
        return Variable.unreadable(name, "Python objects", advice)
    if promised > held:
        cause = f"'{name}' promises {promised:,} bytes of values, and holds {held:,}"
        raise damaged(path, "NumPy", cause)
    if bare and worth_mapping(shape, dtype):
        return Variable.of(name, np.asarray(np.load(path, mmap_mode="r")))
    return Variable(name, shape, kind_of(dtype), read, dtype.itemsize)

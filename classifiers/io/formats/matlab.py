"""MATLAB's `.mat` files. Structs are opened, so that a field is a variable such as `data.X`."""

import struct
import zlib
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.streams import damaged, reading
from classifiers.utils.memory import require_memory

_COMPRESSED = 15
_ADVICE = (
    "which only MATLAB can open. Save strings and categoricals with cellstr(), and tables with "
    "writetable()"
)


def open_matlab(path: Path, start: bytes) -> Variables:
    order = "<" if start[126:128] == b"IM" else ">"
    # Damage surfaces as errors of many kinds.
    with reading(path, "MATLAB", Exception):
        if struct.unpack(order + "H", start[124:126])[0] == 0x0200:
            from classifiers.io.formats.matlab73 import workspace

            values = workspace(path)
        else:
            require_memory(2 * _unpacked_size(path, order), f"'{path.name}'", "Save less in it.")
            values = io.loadmat(path, appendmat=False, spmatrix=False)
        found = [
            variable
            for name, value in values.items()
            if not name.startswith("__")
            for variable in _variables(name, value)
        ]
    return Variables(path.name, {variable.name: variable for variable in found}, matlab=True)


def _unpacked_size(path: Path, order: str) -> int:
    """From each variable's tag alone, so that a false promise costs nothing."""
    total, place, end = 0, 128, path.stat().st_size
    with path.open("rb") as file:
        while place < end:
            file.seek(place)
            kind, size = struct.unpack(order + "II", file.read(8))
            if (place := place + 8 + size) > end:
                cause = f"it promises {place:,} bytes, and holds {end:,}"
                raise damaged(path, "MATLAB", cause)
            if kind == _COMPRESSED:
                tag = zlib.decompressobj().decompress(file.read(min(size, 4096)), 8)
                size = struct.unpack(order + "II", tag)[1]
            total += size
    return total


def _variables(name: str, value: Any) -> Iterator[Variable]:
    """`value` is as SciPy reads it, or a dict for a struct, or None for an object."""
    if value is None or isinstance(value, io.matlab.MatlabOpaque | io.matlab.MatlabFunction):
        yield Variable.unreadable(name, "a MATLAB object", _ADVICE)
    elif sparse.issparse(value):
        small = np.array_equal(value.data, value.data.clip(0, 255).round())
        value = value.astype(np.uint8) if small else value
        yield Variable(name, value.shape, "numbers", value.toarray, value.dtype.itemsize)
    elif isinstance(value, dict) or value.dtype.names:
        for field in value if isinstance(value, dict) else value.dtype.names:
            yield from _variables(f"{name}.{field}", value[field])
    elif value.dtype != object:
        yield Variable.of(name, value)
    elif value.size == 1:
        yield from _variables(name, value.item())
    elif (stack := _stacked(value)) is not None:
        yield Variable.of(name, stack, samples_first=True)
    elif value.size <= 20:
        for number, cell in enumerate(value.ravel("F"), 1):
            yield from _variables(f"{name}{{{number}}}", cell)
    else:
        yield Variable.unreadable(name, "cells of mixed sizes", "which are not samples of one kind")


def _stacked(cells: np.ndarray) -> np.ndarray | None:
    """A list of cells that each hold one sample's label, values or image, as one array."""
    items = list(cells.ravel())
    plain = all(isinstance(item, np.ndarray) and item.dtype.kind in "biufU" for item in items)
    if not items or not plain or len(items) != max(cells.shape):
        return None
    if all(item.size <= 1 for item in items):
        return np.array([str(item.item()) if item.size else "" for item in items])
    if len({item.shape for item in items}) > 1 or items[0].dtype.kind == "U":
        return None
    flat = prod(items[0].shape) == max(items[0].shape)
    return np.stack(items).reshape(len(items), -1) if flat else np.stack(items)

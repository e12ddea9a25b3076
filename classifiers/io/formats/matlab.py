"""Read MATLAB's `.mat` files. Structs are opened, so that a field is a variable such as `data.X`.

The positions and codes here are from MathWorks' "MAT-File Format".
"""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.streams import damaged, reporting_damage
from classifiers.utils.memory import require_memory

# The file's header ends with its version and its byte order.
_HEADER_SIZE = 128
_VERSION_BYTES = slice(124, 126)
_BYTE_ORDER_BYTES = slice(126, 128)
_VERSION_7_3 = 0x0200
# Each variable starts with a tag: its type and its size, as two 32-bit numbers.
_TAG_SIZE = 8
_COMPRESSED = 15  # The type of a compressed variable, which unpacks to a tag and the values.
_ENOUGH_FOR_A_TAG = 4096  # Compressed bytes.
_MOST_CELLS_LISTED = 20  # Of a larger cell array, the cells do not each become a variable.
_OBJECT_ADVICE = (
    "which only MATLAB can open. Save strings and categoricals with cellstr(), and tables with "
    "writetable()"
)


def open_matlab(path: Path, start: bytes) -> Variables:
    """Return the variables of a file of version 5 to 7.3. `start` is its first bytes."""
    byte_order = "<" if start[_BYTE_ORDER_BYTES] == b"IM" else ">"
    by_name = {}
    with reporting_damage(path, "MATLAB", Exception):  # Damage surfaces as errors of many kinds.
        (version,) = struct.unpack(f"{byte_order}H", start[_VERSION_BYTES])
        if version == _VERSION_7_3:
            from classifiers.io.formats.matlab73 import read_workspace  # It brings h5py.

            workspace = read_workspace(path)
        else:
            n_bytes = 2 * _unpacked_size(path, byte_order)  # The values, and one copy of them.
            require_memory(n_bytes, f"'{path.name}'", "Save less in it.")
            workspace = io.loadmat(path, appendmat=False, spmatrix=False)
        for name, value in workspace.items():
            if not name.startswith("__"):  # SciPy adds entries such as __header__.
                for variable in _variables_in(name, value):
                    by_name[variable.name] = variable
    return Variables(path.name, by_name, matlab=True)


def _unpacked_size(path: Path, byte_order: str) -> int:
    """Return the bytes that the variables say they take once they are unpacked.

    Only their tags are read, so that a false claim costs nothing.
    """
    tag_format = f"{byte_order}II"
    file_size = path.stat().st_size
    total = 0
    position = _HEADER_SIZE
    with path.open("rb") as file:
        while position < file_size:
            file.seek(position)
            type_code, size = struct.unpack(tag_format, file.read(_TAG_SIZE))
            position += _TAG_SIZE + size
            if position > file_size:
                cause = f"it promises {position:,} bytes, and holds {file_size:,}"
                raise damaged(path, "MATLAB", cause)
            if type_code == _COMPRESSED:
                compressed = file.read(min(size, _ENOUGH_FOR_A_TAG))
                inner_tag = zlib.decompressobj().decompress(compressed, _TAG_SIZE)
                _, size = struct.unpack(tag_format, inner_tag)
            total += size
    return total


def _variables_in(name: str, value: Any) -> Iterator[Variable]:
    """Yield a MATLAB value as one variable, or as one for each of its fields or cells.

    `value` is as SciPy reads it. From version 7.3, a struct is a dict and an object is None.
    """
    if value is None or isinstance(value, io.matlab.MatlabOpaque | io.matlab.MatlabFunction):
        yield Variable.unreadable(name, "a MATLAB object", _OBJECT_ADVICE)
    elif sparse.issparse(value):
        fits_bytes = np.array_equal(value.data, value.data.clip(0, 255).round())
        if fits_bytes:  # The dense matrix then takes an eighth of the memory.
            value = value.astype(np.uint8)
        yield Variable(name, value.shape, "numbers", value.toarray, value.dtype.itemsize)
    elif isinstance(value, dict) or value.dtype.names:  # It is a struct.
        fields = list(value) if isinstance(value, dict) else value.dtype.names
        for field in fields:
            yield from _variables_in(f"{name}.{field}", value[field])
    elif value.dtype == object:
        yield from _variables_in_cells(name, value)
    else:
        yield Variable.of(name, value)


def _variables_in_cells(name: str, cells: np.ndarray) -> Iterator[Variable]:
    """Yield a cell array as one variable if each cell is a sample, and else as one for each."""
    if cells.size == 1:
        yield from _variables_in(name, cells.item())
        return
    stack = _stack_samples(cells)
    if stack is not None:
        yield Variable.of(name, stack, samples_first=True)
    elif cells.size <= _MOST_CELLS_LISTED:
        # They are named as MATLAB indexes them, by column and from 1: data{1}, data{2}.
        for number, cell in enumerate(cells.ravel("F"), start=1):
            yield from _variables_in(f"{name}{{{number}}}", cell)
    else:
        yield Variable.unreadable(name, "cells of mixed sizes", "which are not samples of one kind")


def _stack_samples(cells: np.ndarray) -> np.ndarray | None:
    """Return cells that each hold one sample's label, features or image as one array.

    Return None unless they are a row or a column of cells, all of one such kind and shape.
    """
    items = list(cells.ravel())
    if not items or len(items) != max(cells.shape):
        return None
    # Each must be an array of truth values, numbers or text.
    if not all(isinstance(item, np.ndarray) and item.dtype.kind in "biufU" for item in items):
        return None
    if all(item.size <= 1 for item in items):  # They are labels.
        return np.array([str(item.item()) if item.size else "" for item in items])

    first = items[0]
    if first.dtype.kind == "U" or any(item.shape != first.shape for item in items):
        return None
    stack = np.stack(items)
    are_vectors = first.size == max(first.shape)
    return stack.reshape(len(items), -1) if are_vectors else stack

"""Read version 7.3 of `.mat`, which is HDF5 with every array's axes reversed.

Throughout, `seen` holds the value of each HDF5 object that has been read, by its ID.
"""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from classifiers.io.formats.hdf5 import stored_values
from classifiers.utils.memory import require_memory


def read_workspace(path: Path) -> dict[str, Any]:
    """Return a file's values as SciPy gives those of older versions, but structs as dicts."""
    sizes = []

    def add_size(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset):
            sizes.append(item.nbytes)

    with h5py.File(path, locking=False) as file:
        file.visititems(add_size)
        n_bytes = 2 * sum(sizes)  # The values, and one copy of them.
        require_memory(n_bytes, f"'{path.name}'", "Save less in it.")
        return _read_struct(file, seen={})


def _read_struct(group: h5py.Group, seen: dict[Any, Any]) -> dict[str, Any]:
    """Return a group's fields. Links are not followed, since they can lead to other files."""
    fields = {}
    for name in group:
        is_stored_here = isinstance(group.get(name, getlink=True), h5py.HardLink)
        is_internal = name.startswith("#")  # MATLAB keeps the contents of cells under "#refs#".
        if is_stored_here and not is_internal:
            fields[name] = _read_once(group[name], seen)
    return fields


def _read_once(item: h5py.Group | h5py.Dataset, seen: dict[Any, Any]) -> Any:
    """Return an object's value. Inside itself it is None, so that references cannot loop."""
    if item.id not in seen:
        seen[item.id] = None
        seen[item.id] = _read(item, seen)
    return seen[item.id]


def _read(item: h5py.Group | h5py.Dataset, seen: dict[Any, Any]) -> Any:
    """Return the array, sparse matrix or struct that is stored here, or None for an object."""
    attributes = dict(item.attrs)
    if "MATLAB_object_decode" in attributes:
        return None
    if "MATLAB_sparse" in attributes:
        return _read_sparse(item, n_rows=int(attributes["MATLAB_sparse"]))
    if isinstance(item, h5py.Group):
        return _read_struct(item, seen)
    if attributes.get("MATLAB_empty"):
        return np.zeros((0, 0))

    values = stored_values(item).T
    if h5py.check_ref_dtype(item.dtype):  # A cell array is stored as references to its cells.
        cells = np.empty(values.shape, object)
        for index, reference in np.ndenumerate(values):
            cells[index] = _read_once(item.file[reference], seen)
        return cells
    if attributes.get("MATLAB_class") in (b"char", "char"):  # Each row is a string in UTF-16.
        lines = np.atleast_2d(values).astype("<u2")
        return np.array([line.tobytes().decode("utf-16-le", "replace") for line in lines])
    return values


def _read_sparse(group: h5py.Group, n_rows: int) -> sparse.csc_array:
    """Return a sparse matrix, which MATLAB stores in compressed sparse column form."""

    def read_array(name: str) -> np.ndarray:
        # A matrix of zeros has no values and no row indices.
        return stored_values(group[name]) if name in group else np.zeros(0, int)

    values = read_array("data")
    row_indices = read_array("ir").astype(int)
    column_starts = read_array("jc").astype(int)
    shape = (n_rows, len(column_starts) - 1)
    matrix = sparse.csc_array((values, row_indices, column_starts), shape)
    matrix.check_format()  # A damaged file's indices could point outside the matrix.
    return matrix

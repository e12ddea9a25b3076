"""Version 7.3 of `.mat`, which is HDF5 with every array's axes reversed."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from classifiers.io.formats.hdf5 import stored_values
from classifiers.utils.memory import require_memory


def workspace(path: Path) -> dict[str, Any]:
    """The values as SciPy gives those of older versions, with dicts for structs."""
    sizes = []
    with h5py.File(path, locking=False) as file:
        file.visititems(lambda name, item: sizes.append(getattr(item, "nbytes", 0)))
        require_memory(2 * sum(sizes), f"'{path.name}'", "Save less in it.")
        return _fields(file, {})


def _fields(group: h5py.Group, seen: dict[Any, Any]) -> dict[str, Any]:
    own = (name for name in group if isinstance(group.get(name, getlink=True), h5py.HardLink))
    return {name: _value(group[name], seen) for name in own if not name.startswith("#")}


def _value(item: h5py.Group | h5py.Dataset, seen: dict[Any, Any]) -> Any:
    """Each object is read once, and is None inside itself, so that references cannot loop."""
    if item.id not in seen:
        seen[item.id] = None
        seen[item.id] = _read(item, seen)
    return seen[item.id]


def _read(item: h5py.Group | h5py.Dataset, seen: dict[Any, Any]) -> Any:
    attributes = dict(item.attrs)
    if "MATLAB_object_decode" in attributes:
        return None
    if "MATLAB_sparse" in attributes:
        values, rows, starts = (
            stored_values(item[name]) if name in item else np.zeros(0, int)
            for name in ("data", "ir", "jc")
        )
        shape = int(attributes["MATLAB_sparse"]), len(starts) - 1
        matrix = sparse.csc_array((values, rows.astype(int), starts.astype(int)), shape)
        matrix.check_format()
        return matrix
    if isinstance(item, h5py.Group):
        return _fields(item, seen)
    if attributes.get("MATLAB_empty"):
        return np.zeros((0, 0))
    values = stored_values(item).T
    if h5py.check_ref_dtype(item.dtype):
        cells = np.empty(values.shape, object)
        for place, reference in np.ndenumerate(values):
            cells[place] = _value(item.file[reference], seen)
        return cells
    if attributes.get("MATLAB_class") in (b"char", "char"):
        lines = np.atleast_2d(values).astype("<u2")
        return np.array([line.tobytes().decode("utf-16-le", "replace") for line in lines])
    return values

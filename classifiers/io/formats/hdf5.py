"""HDF5 files: each dataset is a variable, named by its path."""

from functools import partial
from pathlib import Path

import h5py
import numpy as np

from classifiers.data.memmap import LARGE, on_disk, worth_mapping
from classifiers.io.arrays.variables import Variable, Variables, kind_of
from classifiers.io.streams import damaged, reading

_BEST_PACKING = 2000  # Compression shrinks nothing by more than about a thousand times.


def open_hdf5(path: Path) -> Variables:
    found = {}

    def visit(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset) and item.shape:
            kind = "text" if h5py.check_string_dtype(item.dtype) else kind_of(item.dtype)
            size = 0 if worth_mapping(item.shape, item.dtype) else item.dtype.itemsize
            found[name] = Variable(name, item.shape, kind, partial(_read, path, name), size)

    with reading(path, "HDF5", Exception), h5py.File(path, locking=False) as file:
        file.visititems(visit)  # It follows no links to other files.
    return Variables(path.name, found)


def stored_values(item: h5py.Dataset) -> np.ndarray:
    """Only from this file: a dataset can point at any other, or promise what it never stored."""
    hollow = item.nbytes > _BEST_PACKING * item.id.get_storage_size()
    if (
        item.external
        or item.is_virtual
        or (hollow and (item.nbytes > LARGE or not item.id.get_storage_size()))
    ):
        raise damaged(item.file.filename, "HDF5", f"the values of '{item.name}' are not in it")
    if h5py.check_string_dtype(item.dtype):
        return item.asstr("utf-8", "replace")[()].astype(str)
    if not worth_mapping(item.shape, item.dtype):
        return item[()]
    if (offset := item.id.get_offset()) is not None:  # Stored in one piece, and uncompressed.
        return np.asarray(np.memmap(item.file.filename, item.dtype, "r", offset, item.shape))
    values = on_disk(item.shape, item.dtype)
    item.read_direct(values)
    return values


def _read(path: Path, name: str) -> np.ndarray:
    with reading(path, "HDF5", Exception), h5py.File(path, locking=False) as file:
        return stored_values(file[name])

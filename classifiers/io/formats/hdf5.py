"""Read HDF5 files. Each dataset is a variable, named by its path."""

from functools import partial
from pathlib import Path

import h5py
import numpy as np

from classifiers.data.memmap import MIN_MAPPED_BYTES, on_disk, worth_mapping
from classifiers.io.arrays.variables import Variable, Variables, kind_of
from classifiers.io.streams import damaged, reporting_damage

_BEST_COMPRESSION = 2000  # Compression shrinks nothing by more than about a thousand times.


def open_hdf5(path: Path) -> Variables:
    """Return the datasets of a file, other than scalars, without reading their values."""
    by_name = {}

    def add_variable(name: str, item: h5py.HLObject) -> None:
        """Record an item of the file, if it is a dataset and no scalar."""
        if isinstance(item, h5py.Dataset) and item.shape:
            kind = "text" if h5py.check_string_dtype(item.dtype) else kind_of(item.dtype)
            item_size = 0 if worth_mapping(item.shape, item.dtype) else item.dtype.itemsize
            by_name[name] = Variable(name, item.shape, kind, partial(_read, path, name), item_size)

    with reporting_damage(path, "HDF5", Exception), h5py.File(path, locking=False) as file:
        file.visititems(add_variable)  # It follows no links to other files.
    return Variables(path.name, by_name)


def stored_values(dataset: h5py.Dataset) -> np.ndarray:
    """Return a dataset's values, memory-mapped if they are large.

    InputError is raised unless they are in this very file. A dataset can point at any other file,
    or promise values that it never stored.
    """
    filename = dataset.file.filename
    if dataset.external or dataset.is_virtual or _is_hollow(dataset):
        raise damaged(filename, "HDF5", f"the values of '{dataset.name}' are not in it")
    if h5py.check_string_dtype(dataset.dtype):
        return dataset.asstr("utf-8", "replace")[()].astype(str)
    if not worth_mapping(dataset.shape, dataset.dtype):
        return dataset[()]

    offset = dataset.id.get_offset()
    if offset is not None:  # It is stored in one piece and uncompressed, so it can be mapped as is.
        return np.asarray(np.memmap(filename, dataset.dtype, "r", offset, dataset.shape))
    values = on_disk(dataset.shape, dataset.dtype)
    dataset.read_direct(values)
    return values


def _is_hollow(dataset: h5py.Dataset) -> bool:
    """Return whether a dataset stores none of its values, or is large and stores far too few."""
    n_stored = dataset.id.get_storage_size()
    if n_stored == 0:
        return dataset.nbytes > 0
    return dataset.nbytes > max(MIN_MAPPED_BYTES, _BEST_COMPRESSION * n_stored)


def _read(path: Path, name: str) -> np.ndarray:
    with reporting_damage(path, "HDF5", Exception), h5py.File(path, locking=False) as file:
        return stored_values(file[name])

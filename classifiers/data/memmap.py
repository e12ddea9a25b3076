"""Samples that stay on the disk, mapped into memory, and ways through them that hold one block."""

import mmap
import shutil
import tempfile
from collections.abc import Callable, Iterable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from classifiers.data.rows import Rows
from classifiers.utils.cache import cache_folder
from classifiers.utils.errors import InputError
from classifiers.utils.memory import readable_size

LARGE = 2**28  # Bytes. Smaller arrays are read whole, and then do not depend on their file.


def worth_mapping(shape: tuple[int, ...], dtype: np.dtype) -> bool:
    return dtype.kind in "biuf" and len(shape) > 1 and prod(shape) * dtype.itemsize >= LARGE


def is_mapped(values: Any) -> bool:
    while isinstance(values, np.ndarray):
        values = values.base
    return isinstance(values, mmap.mmap)


def on_disk(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An empty array in a file with no name, which goes when the array does."""
    folder, size = cache_folder(), prod(shape) * np.dtype(dtype).itemsize
    folder.mkdir(parents=True, exist_ok=True)
    if size > (free := shutil.disk_usage(folder).free):  # A mapped write to a full disk is a crash.
        raise InputError(
            f"A working copy of the data needs {readable_size(size)} in '{folder}', and "
            f"{readable_size(free)} is free. Free some space, or set REML_CACHE to another folder."
        )
    with tempfile.TemporaryFile(dir=folder) as file:
        return np.asarray(np.memmap(file, dtype, "w+", shape=shape))


def empty_like(source: np.ndarray, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """On the disk if `source` is."""
    return on_disk(shape, dtype) if is_mapped(source) and all(shape) else np.empty(shape, dtype)


def as_matrix(samples: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """A sample a row, in C order. It is copied only if it has to be."""
    if samples.dtype != dtype or not samples.flags.c_contiguous:
        source, samples = samples, empty_like(samples, samples.shape, dtype)
        samples[...] = source
    return samples.reshape(len(samples), -1)


def blocks(X: np.ndarray) -> Iterable[np.ndarray]:
    return (X[part] for part in Rows.of(X).blocks())


def rows_with(test: Callable[[np.ndarray], np.ndarray], X: np.ndarray) -> np.ndarray:
    """The numbers of the rows in which `test`, such as `np.isnan`, finds a value."""
    if X.dtype.kind != "f" or not len(X):
        return np.arange(0)
    return np.flatnonzero(np.concatenate([test(block).any(1) for block in blocks(X)]))


def taken(X: np.ndarray, index: np.ndarray) -> np.ndarray:
    return X.take(index, 0, empty_like(X, (len(index), *X.shape[1:]), X.dtype), "clip")


def stacked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    shape = len(first) + len(second), first.shape[1]
    return np.concatenate(
        [first, second], out=empty_like(first, shape, np.result_type(first, second))
    )

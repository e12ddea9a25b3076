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

MIN_MAPPED_BYTES = (
    2**28
)  # Bytes. Smaller arrays are read whole, and then do not depend on their file.


def worth_mapping(shape: tuple[int, ...], dtype: np.dtype) -> bool:
    """Return whether such an array holds numeric samples, and is large enough to leave on disk."""
    return (
        dtype.kind in "biuf" and len(shape) > 1 and prod(shape) * dtype.itemsize >= MIN_MAPPED_BYTES
    )


def is_mapped(array: Any) -> bool:
    """Return whether an array, or the one that it is a view of, is mapped from a file."""
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(array, mmap.mmap)


def on_disk(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Return an empty array in a file with no name, which is deleted when the array is."""
    folder = cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    needed_bytes = prod(shape) * np.dtype(dtype).itemsize
    free_bytes = shutil.disk_usage(folder).free
    if needed_bytes > free_bytes:  # A mapped write to a full disk is a crash.
        raise InputError(
            f"A working copy of the data needs {readable_size(needed_bytes)} in '{folder}', and "
            f"{readable_size(free_bytes)} is free. Free some space, or set REML_CACHE to another "
            "folder."
        )
    with tempfile.TemporaryFile(dir=folder) as file:
        return np.asarray(np.memmap(file, dtype, "w+", shape=shape))


def empty_like(source: np.ndarray, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Return an empty array that is on the disk if `source` is, and otherwise in memory."""
    if is_mapped(source) and prod(shape) > 0:  # A file of no bytes cannot be mapped.
        return on_disk(shape, dtype)
    return np.empty(shape, dtype)


def as_matrix(samples: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """Return the samples as (n_samples, n_features) in C order, copied only if they must be."""
    if samples.dtype != dtype or not samples.flags.c_contiguous:
        converted = empty_like(samples, samples.shape, dtype)
        converted[...] = samples
        samples = converted
    return samples.reshape(len(samples), -1)


def blocks(X: np.ndarray) -> Iterable[np.ndarray]:
    """Return the rows of X in consecutive blocks that each fit into the processor's cache."""
    return (X[block] for block in Rows.of(X).blocks())


def rows_with(test: Callable[[np.ndarray], np.ndarray], X: np.ndarray) -> np.ndarray:
    """Return the indices of the rows in which `test`, `np.isnan` or `np.isinf`, finds a value.

    Only a floating-point array can have such values, so no other is looked at.
    """
    if X.dtype.kind != "f" or len(X) == 0:
        return np.arange(0)
    return np.flatnonzero(np.concatenate([test(block).any(axis=1) for block in blocks(X)]))


def take_rows(X: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return `X[indices]`, on the disk if X is."""
    out = empty_like(X, (len(indices), *X.shape[1:]), X.dtype)
    return X.take(indices, axis=0, out=out, mode="clip")  # The default mode buffers all of `out`.


def concatenate_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the rows of both matrices, on the disk if the first is."""
    shape = (len(first) + len(second), first.shape[1])
    out = empty_like(first, shape, np.result_type(first, second))
    return np.concatenate([first, second], out=out)

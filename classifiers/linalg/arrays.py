"""These helpers let the solver's one set of formulas run on NumPy arrays and on torch tensors.

The plain float64 path passes NumPy arrays, and never imports PyTorch. The fast paths (float32, int8
and the GPU) and the ELMs, whose features come from PyTorch, pass tensors. Shared code keeps to the
functions that both libraries spell alike, and calls the library `xp`, as scikit-learn does.
"""

from typing import Any, TypeAlias

import numpy as np

from classifiers.execution.device import on_gpu

Array: TypeAlias = Any  # A NumPy array or a torch tensor.

_LARGE_PRODUCT = 2**31  # Multiplications.


def library_of(values: Array) -> Any:
    """Return the module that the values belong to: numpy or torch."""
    if isinstance(values, np.ndarray):
        return np
    import torch  # Already loaded, since there is a tensor.

    return torch


def as_type(values: Array, dtype: str) -> Array:
    """Return the values in the type of this name, without a copy if they have it already."""
    if isinstance(values, np.ndarray):
        return values.astype(dtype, copy=False)
    return values.to(getattr(library_of(values), dtype))


def contiguous(values: Array) -> Array:
    """Return the values with each row in one piece of memory."""
    if isinstance(values, np.ndarray):
        return np.ascontiguousarray(values)
    return values.contiguous()


def is_large(multiplications: float) -> bool:
    """Return whether a product of tensors should go to NumPy, whose BLAS is twice as fast on AMD.

    Each library has its own spinning threads, so only a large product repays changing over.
    """
    return multiplications >= _LARGE_PRODUCT and not on_gpu()


def product(a: Array, b: Array) -> Array:
    """Return the matrix product a @ b, by whichever library is quicker at its size."""
    if isinstance(a, np.ndarray) or not is_large(a.numel() * b.shape[1]):
        return a @ b
    return library_of(a).from_numpy(a.numpy() @ b.numpy())

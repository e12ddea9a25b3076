"""This module sends each matrix product to the fastest routine and precision that suit it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from timeit import repeat

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from classifiers.data.rows import slices
from classifiers.execution.device import on_gpu
from classifiers.execution.sizes import SMALL_WORK
from classifiers.linalg.arrays import is_large
from classifiers.utils.errors import InputError

Product = Callable[[Tensor, Tensor], Tensor]

INT8_LIMIT = 127
PANEL_ROWS = 512  # A Gram matrix is updated in panels: strips of this many of its rows.

# The multiplications that a Gram matrix must take before it repays rounding to int8.
_MIN_INT8_WORK = 2 * SMALL_WORK
_MIN_INT8_WORK_WITH_STRONG = 10 * SMALL_WORK
_MAX_IN_PLACE_ROWS = 16  # So few rows are added by torch, in place, however wide they are.
_MIN_CONVOLUTION_ROWS = 64
_TRIAL_SIZE = 384
_N_TRIALS = 7
_NUMPY_TYPES = {
    torch.int8: np.int8,
    torch.int32: np.int32,
    torch.float32: np.float32,
    torch.float64: np.float64,
}


def choose_precision(precision: str, work: float) -> str:
    """Return 'int8', 'float32' or 'float64', for a fit of about `work` multiplications.

    A `precision` other than 'auto' is kept, but int8 is an InputError where it is not exact.
    """
    if precision == "int8" and not int8_is_exact():
        raise InputError(
            "This processor has no exact int8 matrix product. Set the precision to 'auto'.",
            "parameters",
        )
    if precision != "auto":
        return precision
    if work <= SMALL_WORK:
        return "float64"
    int8_is_fast = not on_gpu() and int8_is_exact() and _beats_float32(int8_product, torch.int8)
    return "int8" if int8_is_fast else "float32"


def readout_precision(
    precision: str, n_samples: int, n_features: int, row_work: float, *, has_strong: bool = False
) -> str:
    """Return the precision of a ridge fit whose features take `row_work` multiplications a row.

    `has_strong` says that a few directions hold nearly all the variance of the features. They must
    be taken out before the rest is rounded, so int8 then pays only for a larger fit.
    """
    gram_work_per_row = n_features * min(n_samples, n_features) / 2
    chosen = choose_precision(precision, n_samples * (row_work + gram_work_per_row))
    if chosen != "int8":
        return chosen
    if n_samples <= n_features:
        return "float32"  # Such a fit is solved in the dual form, which has no int8 path.
    gram_work = n_samples * n_features**2 / 2
    min_work = _MIN_INT8_WORK_WITH_STRONG if has_strong else _MIN_INT8_WORK
    if precision == "auto" and gram_work <= min_work:
        return "float32"
    return "int8"


def float_type(precision: str) -> torch.dtype:
    """Return the type in which features are computed at a precision. Under int8 it is float32."""
    return torch.float64 if precision == "float64" else torch.float32


def zeros(n_rows: int, n_columns: int, dtype: torch.dtype) -> Tensor:
    """Return a matrix of zeros on the device in use."""
    if on_gpu():
        return torch.zeros(n_rows, n_columns, dtype=dtype)
    # NumPy asks for huge pages, which makes first touching a large matrix several times cheaper.
    return torch.from_numpy(np.zeros((n_rows, n_columns), _NUMPY_TYPES[dtype]))


def affine(x: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return x @ weights.T + bias, in the type of x, computed on torch's threads.

    The shapes are (n_rows, n_inputs) for x, (n_outputs, n_inputs) for the weights, and
    (n_outputs,) for the bias.
    """
    weights = weights.to(x.dtype)
    if bias is not None:
        bias = bias.to(x.dtype)
    if x.dtype != torch.float32 or len(x) < _MIN_CONVOLUTION_ROWS or not x.is_cpu:
        return functional.linear(x, weights, bias)
    # As a 1×1 convolution the product runs on oneDNN, which uses AVX-512 on every make of
    # processor. Each row is one pixel of an image (1, n_inputs, n_rows, 1).
    image = x.contiguous()[None, :, None, :].permute(0, 3, 1, 2)
    kernels = weights.contiguous()[:, :, None, None]
    maps = functional.conv2d(image, kernels, bias)
    return maps.permute(0, 2, 3, 1).reshape(len(x), -1)


def add_upper(upper: Tensor, left: Tensor, right: Tensor) -> None:
    """Add leftᵀ @ right to `upper` in place, skipping what lies below the diagonal panels.

    `upper` is (size, size), and the factors are (n_rows, size). The sum is symmetric, so one
    triangle tells all, for half the work.
    """
    n_rows = len(left)
    use_numpy = is_large(n_rows * upper.numel() / 2) and n_rows > _MAX_IN_PLACE_ROWS
    for rows in slices(len(upper), PANEL_ROWS):
        left_factor = left[:, rows].T
        right_factor = right[:, rows.start :]
        panel = upper[rows, rows.start :]
        if use_numpy:
            np.add(panel.numpy(), left_factor.numpy() @ right_factor.numpy(), out=panel.numpy())
        elif left.dtype == upper.dtype:
            panel.addmm_(left_factor, right_factor)
        else:
            panel += left_factor @ right_factor


def int8_product(a: Tensor, b: Tensor) -> Tensor:
    """Return a @ b for int8 matrices, with int32 sums, which are exact for up to 133,000 terms."""
    return torch._int_mm(a, b)


@cache
def int8_is_exact() -> bool:
    """Return whether `int8_product` exists here, and is right even for the largest values.

    It is tried, because `_int_mm` is private to torch, and older instructions saturate.
    """
    extremes = np.array([-INT8_LIMIT, INT8_LIMIT], np.int8)
    a = torch.from_numpy(np.random.default_rng(0).choice(extremes, size=(256, 64)))
    try:
        return torch.equal(int8_product(a.T, a).double(), a.T.double() @ a.double())
    except (AttributeError, RuntimeError):
        return False


def bfloat16_is_fast() -> bool:
    """Return whether the work is on a processor that multiplies bfloat16 faster than float32."""
    return not on_gpu() and _beats_float32(affine, torch.bfloat16)


@cache
def _beats_float32(multiply: Product, dtype: torch.dtype) -> bool:
    """Return whether `multiply` is quicker in this type than `affine` is in float32.

    Without the instructions for it, a low-precision product is several times slower.
    """
    with single_threaded():
        return _best_seconds(multiply, dtype) < _best_seconds(affine, torch.float32)


def _best_seconds(multiply: Product, dtype: torch.dtype) -> float:
    """Return the shortest of several timings of a small product.

    On one thread, that is steady enough to compare even on a busy machine.
    """
    a = torch.ones(_TRIAL_SIZE, _TRIAL_SIZE, dtype=dtype)
    return min(repeat(lambda: multiply(a, a), number=1, repeat=_N_TRIALS))


@contextmanager
def single_threaded() -> Iterator[None]:
    """Run torch on one thread inside, and restore its number of threads afterwards."""
    n_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(n_threads)

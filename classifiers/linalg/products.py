"""Matrix products, each sent to the fastest routine that this machine has for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from timeit import repeat

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from classifiers.execution.device import on_gpu
from classifiers.execution.sizes import SMALL_WORK
from classifiers.utils.errors import InputError

_NUMPY_TYPES = {torch.int8: "i1", torch.int32: "i4", torch.float32: "f4", torch.float64: "f8"}


def choose_precision(precision: str, work: float) -> str:
    """'int8', 'float32' or 'float64', for a fit of about `work` multiplications."""
    if precision == "int8" and not int8_is_exact():
        raise InputError(
            "This processor has no exact int8 matrix product. Set the precision to 'auto'.",
            "parameters",
        )
    if precision != "auto":
        return precision
    if work <= SMALL_WORK:
        return "float64"
    quick = not on_gpu() and int8_is_exact() and _beats_float32(int8_product, torch.int8)
    return "int8" if quick else "float32"


def readout_precision(
    precision: str, n_samples: int, n_features: int, row_work: float, *, has_strong: bool = False
) -> str:
    """Return the precision of a ridge fit whose features take `row_work` multiplications a row.

    Where there are strong directions to take out, rounding the rest to int8 costs more.
    """
    gram_work = n_features * min(n_samples, n_features) / 2
    chosen = choose_precision(precision, n_samples * (row_work + gram_work))
    # The dual has no int8, and a small Gram matrix does not repay the rounding.
    is_dual = n_samples <= n_features
    least_work = (10 if has_strong else 2) * SMALL_WORK
    is_slight = precision == "auto" and n_samples * n_features**2 / 2 <= least_work
    return "float32" if chosen == "int8" and (is_dual or is_slight) else chosen


def float_type(precision: str) -> torch.dtype:
    """The type in which features are computed for a kernel."""
    return torch.float64 if precision == "float64" else torch.float32


def zeros(rows: int, columns: int, dtype: torch.dtype) -> Tensor:
    if on_gpu():
        return torch.zeros(rows, columns, dtype=dtype)
    # NumPy asks for huge pages, which makes first touching a large matrix several times cheaper.
    return torch.from_numpy(np.zeros((rows, columns), _NUMPY_TYPES[dtype]))


def affine(x: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    """x @ weights.T + bias, in the type of x, on torch's threads."""
    weights = weights.to(x.dtype)
    bias = None if bias is None else bias.to(x.dtype)
    if x.dtype != torch.float32 or len(x) < 64 or not x.is_cpu:
        return functional.linear(x, weights, bias)
    # As a 1×1 convolution the product runs on oneDNN, which uses AVX-512 on every make.
    pixels = x.contiguous()[None, :, None, :].permute(0, 3, 1, 2)
    maps = functional.conv2d(pixels, weights.contiguous()[:, :, None, None], bias)
    return maps.permute(0, 2, 3, 1).reshape(len(x), -1)


def int8_product(a: Tensor, b: Tensor) -> Tensor:
    """a @ b with int32 sums, which are exact for up to 133,000 terms."""
    return torch._int_mm(a, b)


@cache
def int8_is_exact() -> bool:
    """`_int_mm` is private to torch, and older instructions saturate, so try it on extremes."""
    a = torch.from_numpy(np.random.default_rng(0).choice(np.array([-127, 127], "i1"), (256, 64)))
    try:
        return torch.equal(int8_product(a.T, a).double(), a.T.double() @ a.double())
    except (AttributeError, RuntimeError):
        return False


def bfloat16_is_fast() -> bool:
    return not on_gpu() and _beats_float32(affine, torch.bfloat16)


@cache
def _beats_float32(routine: Callable[[Tensor, Tensor], Tensor], dtype: torch.dtype) -> bool:
    """Without the instructions a low-precision product is several times slower than float32.

    The best of several runs on one thread is steady enough on a busy machine to tell which.
    """

    def seconds(routine: Callable[[Tensor, Tensor], Tensor], dtype: torch.dtype) -> float:
        a = torch.ones(384, 384, dtype=dtype)
        return min(repeat(lambda: routine(a, a), number=1, repeat=7))

    with single_threaded():
        return seconds(routine, dtype) < seconds(affine, torch.float32)


@contextmanager
def single_threaded() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

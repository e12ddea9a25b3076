"""The device that tensors are made on. Models keep NumPy arrays, which belong to none.

PyTorch is imported inside the functions, so that work which makes no tensor never loads it.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from classifiers.execution import context
from classifiers.utils.errors import InputError, Notice

if TYPE_CHECKING:
    from torch import Tensor

Answer = TypeVar("Answer")
_on_gpu = ContextVar("on_gpu", default=False)


def on_gpu() -> bool:
    """Return whether the work in hand runs on a GPU."""
    return _on_gpu.get()


def tensor(values: np.ndarray) -> "Tensor":
    """Return an array as a tensor on the device in use. On the processor they share memory."""
    import torch

    # torch cannot share memory that is read-only, as a memory map's is.
    shared = torch.from_numpy(values if values.flags.writeable else values.copy())
    return shared.to("cuda") if on_gpu() else shared


def array(values: "Tensor | np.ndarray") -> np.ndarray:
    """Return a tensor, on whichever device, as a NumPy array. An array is returned as it is."""
    return values if isinstance(values, np.ndarray) else values.cpu().numpy()


def gpu_for(is_worth_a_gpu: Callable[[], bool]) -> str | None:
    """Return the name of the GPU that some work should run on, or None for the processor.

    Under the device 'auto', `is_worth_a_gpu` decides. Under 'cuda', having no GPU is an InputError.
    """
    device = context.current().device
    if device == "cpu" or (device == "auto" and not is_worth_a_gpu()):
        return None
    import torch

    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    if device == "auto":
        return None
    cause = "PyTorch finds no CUDA GPU" if torch.version.cuda else "this PyTorch is a CPU build"
    raise InputError(
        f"The device is set to 'cuda', but {cause}. Set it to 'auto', or install NVIDIA's "
        "driver and PyTorch's CUDA build.",
        "train",
    )


def run_on(gpu: str | None, work: Callable[[], Answer]) -> Answer:
    """Return `work()`, run on the GPU of that name.

    With no GPU, or too little memory in it, the processor does the work.
    """
    if gpu is None:
        return work()
    import torch

    try:
        with _using_gpu():
            return work()
    except torch.cuda.OutOfMemoryError:
        text = f"The {gpu} has too little free memory for this, so the processor did the work."
        warnings.warn(text, Notice, stacklevel=2)
    torch.cuda.empty_cache()
    return work()


@contextmanager
def _using_gpu() -> Iterator[None]:
    """Make the tensors inside on the GPU, and multiply them in full float32.

    TF32 keeps ten bits of each factor, which drowns the weak directions that ML-ELM lives on.
    """
    import torch

    backends = torch.backends.cuda.matmul, torch.backends.cudnn.conv  # type: ignore[attr-defined]
    earlier_precisions = [backend.fp32_precision for backend in backends]
    token = _on_gpu.set(True)
    try:
        for backend in backends:
            backend.fp32_precision = "ieee"
        with torch.device("cuda"):
            yield
    finally:
        _on_gpu.reset(token)
        for backend, precision in zip(backends, earlier_precisions, strict=True):
            backend.fp32_precision = precision

"""The device that tensors are made on. Models keep NumPy arrays, which belong to none."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from classifiers.execution import context
from classifiers.utils.errors import InputError, Notice

Answer = TypeVar("Answer")
_on_gpu = ContextVar("on_gpu", default=False)


def on_gpu() -> bool:
    return _on_gpu.get()


def tensor(values: np.ndarray) -> Tensor:
    """On the device in use. On the processor it shares the array's memory."""
    # torch cannot share memory that is read-only, as a memory map's is.
    shared = torch.from_numpy(values if values.flags.writeable else values.copy())
    return shared.to("cuda") if on_gpu() else shared


def array(values: Tensor) -> np.ndarray:
    return values.cpu().numpy()


def gpu_for(pays: Callable[[], bool]) -> str | None:
    """The name of the GPU that some work should run on, or None for the processor."""
    wanted = context.current().device
    if wanted == "cuda" and not torch.cuda.is_available():
        cause = "PyTorch finds no CUDA GPU" if torch.version.cuda else "this PyTorch is a CPU build"
        raise InputError(
            f"The device is set to 'cuda', but {cause}. Set it to 'auto', or install NVIDIA's "
            "driver and PyTorch's CUDA build.",
            "train",
        )
    chosen = wanted == "cuda" or (wanted == "auto" and torch.cuda.is_available() and pays())
    return torch.cuda.get_device_name() if chosen else None


def run_on(gpu: str | None, work: Callable[[], Answer]) -> Answer:
    """On the GPU of that name or, with none or too little memory in it, on the processor."""
    if gpu:
        try:
            with _gpu():
                return work()
        except torch.cuda.OutOfMemoryError:
            text = f"The {gpu} has too little free memory for this, so the processor did the work."
            warnings.warn(text, Notice, stacklevel=2)
        torch.cuda.empty_cache()
    return work()


@contextmanager
def _gpu() -> Iterator[None]:
    # TF32 keeps ten bits of each factor, which drowns the weak directions that ML-ELM lives on.
    kinds = torch.backends.cuda.matmul, torch.backends.cudnn.conv  # type: ignore[attr-defined]
    before, token = [kind.fp32_precision for kind in kinds], _on_gpu.set(True)
    try:
        for kind in kinds:
            kind.fp32_precision = "ieee"
        with torch.device("cuda"):
            yield
    finally:
        _on_gpu.reset(token)
        for kind, precision in zip(kinds, before, strict=True):
            kind.fp32_precision = precision

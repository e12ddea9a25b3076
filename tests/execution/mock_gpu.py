"""A stand-in for a CUDA device, for machines with none.

Its tensors say that they are on 'cuda' and compute on the processor. As real ones do, they refuse
to meet the processor's tensors and to become NumPy arrays. It shows that the code puts each tensor
in its place; it says nothing of CUDA's own kernels, or of speed.
"""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_flatten, tree_map

NAME = "Mock GPU"
PRODUCTS = {"matmul", "addmm", "addmm_", "linear", "conv2d"}


class OnGpu(Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    device, is_cuda, is_cpu = torch.device("cuda", 0), True, False

    def __deepcopy__(self, memo):
        return self.clone()


def _named_device(name, args, kwargs):
    places = [kwargs.get("device"), *(args[1:2] if name == "to" else ())]
    named = [torch.device(p).type for p in places if isinstance(p, str | torch.device)]
    return "cpu" if name == "cpu" else next(iter(named), None)


def _check(name, args, values):
    if name in ("numpy", "__array__"):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")
    if name in ("__getitem__", "__setitem__"):  # Indexes, and what is assigned, may be anywhere.
        values = args[:1] if name == "__getitem__" or isinstance(args[0], OnGpu) else values
    for value in (
        values if name not in ("copy_", "new_tensor", "_has_compatible_shallow_copy_type") else ()
    ):
        if isinstance(value, Tensor | np.ndarray) and value.ndim and not isinstance(value, OnGpu):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")


class _Placing(TorchFunctionMode):
    def __init__(self, seen, room):
        super().__init__()
        self.seen, self.room = seen, room

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        values, named = tree_flatten((args, kwargs))[0], _named_device(name, args, kwargs)
        if there := any(isinstance(value, OnGpu) for value in values):
            _check(name, args, values)
        if there and name in PRODUCTS:
            kinds = torch.backends.cuda.matmul, torch.backends.cudnn.conv
            self.seen.products += 1
            self.seen.rounded += any(kind.fp32_precision != "ieee" for kind in kinds)
        if named == "cuda":
            args, kwargs = tree_map(
                lambda v: "cpu" if isinstance(v, str | torch.device) else v, (args, kwargs)
            )
        answer = func(*args, **kwargs)
        if not there and named != "cuda":
            return answer
        return tree_map(lambda v: self._placed(v, named in (None, "cuda"), values), answer)

    def _placed(self, value, on_gpu, given):
        if not isinstance(value, Tensor) or isinstance(value, OnGpu) == on_gpu:
            return value
        if on_gpu and self.room is not None and value.nbytes > self.room:
            raise torch.cuda.OutOfMemoryError("CUDA out of memory.")
        moved = value.clone() if any(value is argument for argument in given) else value
        moved.__class__ = OnGpu if on_gpu else Tensor
        return moved


@contextmanager
def mock_gpu(room=None):
    """`room` is the largest tensor that it holds, in bytes. Gives counts of matrix products."""
    answers = {"is_available": True, "get_device_name": NAME, "current_device": 0}
    idle = ("get_rng_state", "set_rng_state", "manual_seed_all", "is_current_stream_capturing")
    with ExitStack() as stack:
        for name, answer in (answers | dict.fromkeys(idle)).items():
            stack.enter_context(patch(f"torch.cuda.{name}", return_value=answer))
        stack.enter_context(_Placing(seen := SimpleNamespace(products=0, rounded=0), room))
        yield seen

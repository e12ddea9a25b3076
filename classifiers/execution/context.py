"""Where work runs: on which device, and on which machines. Neither is part of a job."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

from classifiers.utils.errors import InputError, listing

if TYPE_CHECKING:
    from classifiers.execution.cluster import Cluster

DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True)
class ExecutionContext:
    device: str = "auto"
    cluster: "Cluster | None" = None


_current: ContextVar[ExecutionContext | None] = ContextVar("execution", default=None)


def current() -> ExecutionContext:
    return _current.get() or ExecutionContext()


@contextmanager
def using(device: str = "auto", scheduler: str | None = None) -> Iterator[None]:
    """Run the work inside on `device`, and spread it over the Dask cluster at `scheduler`.

    'auto' takes a CUDA GPU where there is one and the work is large enough to repay it.
    """
    if device not in DEVICES:
        raise InputError(f"The device is one of {listing(DEVICES)}, not '{device}'.", "train")
    with ExitStack() as stack:
        cluster = None
        if scheduler:
            from classifiers.execution.cluster import Cluster

            cluster = stack.enter_context(Cluster.connected(scheduler, device))
        stack.callback(_current.reset, _current.set(ExecutionContext(device, cluster)))
        yield

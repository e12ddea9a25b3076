"""Where work runs: on which device, and on which machines. Neither is part of a job."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

from classifiers.execution.cluster import Cluster
from classifiers.utils.errors import InputError, listing

DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True)
class ExecutionContext:
    """The execution context names the device, and the cluster if work is shared out."""

    device: str = "auto"
    cluster: Cluster | None = None


_current: ContextVar[ExecutionContext | None] = ContextVar("execution", default=None)


def current() -> ExecutionContext:
    """Return the context that the innermost `using` has set, or else the default one."""
    return _current.get() or ExecutionContext()


@contextmanager
def using(device: str = "auto", scheduler: str | None = None) -> Iterator[None]:
    """Run the work inside a `with` block on a device, or share it out over a Dask cluster.

    Parameters
    ----------
    device : 'auto', 'cpu' or 'cuda', default='auto'
        'auto' takes a CUDA GPU where there is one and the work is large enough to repay it.
    scheduler : str, optional
        The address of a Dask scheduler, such as "tcp://host:8786". Its workers then share the
        folds, the trials and the large Gram matrices.

    Returns
    -------
    context : context manager
        It restores the earlier device, and leaves the cluster, when the block ends.

    Examples
    --------
    >>> from classifiers import Job, run, using
    >>> with using("cpu"):
    ...     result = run(Job("example:wine", "fisher"))
    >>> result.precision
    'float64'
    """
    if device not in DEVICES:
        raise InputError(f"The device is one of {listing(DEVICES)}, not '{device}'.", "train")
    with ExitStack() as stack:
        cluster = None
        if scheduler:
            on_worker = partial(using, device)
            cluster = stack.enter_context(Cluster.connected(scheduler, on_worker))
        token = _current.set(ExecutionContext(device, cluster))
        stack.callback(_current.reset, token)
        yield

"""A Dask cluster, as something that runs calls and gives their answers in order.

Dask is optional and slow to load, so it is imported inside the functions.
"""

import logging
import pickle
import threading
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, suppress
from copy import deepcopy
from itertools import cycle
from time import monotonic
from typing import Any
from uuid import uuid4

from classifiers.utils import progress
from classifiers.utils.errors import InputError

PATIENCE = 10  # Seconds to wait for the scheduler, and for there to be a worker.
_POLL_SECONDS = 0.1
_WORKER_CHECK_SECONDS = 1
# Seeds and warning filters belong to a whole process, so a worker with several threads takes turns.
_ONE_AT_A_TIME = threading.Lock()
WorkerContext = Callable[[], AbstractContextManager[None]]  # What a worker enters for each call.


class Cluster:
    """A cluster runs calls on the workers of a Dask scheduler. `connected` makes one."""

    def __init__(self, client: Any, address: str, on_worker: WorkerContext) -> None:
        self._client = client
        self._address = address
        self._on_worker = on_worker
        self._shared: dict[Hashable, Any] = {}

    @classmethod
    @contextmanager
    def connected(cls, address: str, on_worker: WorkerContext) -> Iterator["Cluster"]:
        """Connect to a scheduler for a `with` block, or raise InputError if that cannot be done."""
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "A scheduler needs Dask. Install it: pip install distributed.", "train"
            ) from None
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # Said once, below.
        try:
            client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, RuntimeError, ValueError, TypeError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at '{address}' ({error.__cause__ or error}). Check "
                "the address, such as tcp://host:8786, or leave it out to work on this computer.",
                "train",
            ) from None
        with client:
            cluster = cls(client, address, on_worker)
            cluster._check_versions()
            yield cluster

    def workers(self) -> list[str]:
        """Return the workers' addresses. With none, wait a little for one to join or restart."""
        with self._explaining_failures():
            with suppress(TimeoutError):
                self._client.wait_for_workers(1, PATIENCE)
            addresses = sorted(self._client.nthreads())
        if addresses:
            return addresses
        raise InputError(
            f"The scheduler at '{self._address}' has no worker. Start one with 'dask worker'.",
            "train",
        )

    def share(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """Return a stand-in for a large value, which is sent only the first time for a `key`.

        The scheduler keeps what was sent, so the value outlives any worker.
        """
        if key not in self._shared:
            self._shared[key] = self._submit("data", pickle.loads, _as_bytes(make()))
        return self._shared[key]

    def each(
        self, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]], *shared: Any
    ) -> Iterator[Any]:
        """Yield `function(*shared, *call)` for each call. Closing this early ends the calls."""
        return self._answers(self._start(function, calls, shared))

    def total(self, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> Any:
        """Return the sum of the answers. Workers add them in pairs, so only one comes back."""
        sums = self._start(function, calls, shared=())
        while len(sums) > 1:
            pairs = zip(sums[::2], sums[1::2], strict=False)
            unpaired = [sums[-1]] if len(sums) % 2 else []
            sums = [self._submit("sum", _add, *pair) for pair in pairs] + unpaired
        [total] = self._answers(sums)
        return total

    def _start(
        self, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]], shared: Any
    ) -> list[Any]:
        """Send each call to a worker, and return their futures.

        They go as bytes, so that the scheduler need not import torch to read them. They are dealt
        out in turn, or Dask would leave short calls with the worker that got the data first.
        """
        futures = []
        for call, worker in zip(calls, cycle(self.workers())):
            message = _as_bytes((function, call, self._on_worker))
            placing = {"workers": [worker], "allow_other_workers": True}
            futures.append(self._submit("call", _call, message, *shared, **placing))
        return futures

    def _submit(self, kind: str, *work: Any, **placing: Any) -> Any:
        """Submit a function and its arguments under a new key, and return the future."""
        with self._explaining_failures(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*work, key=f"{kind}-{uuid4().hex}", **placing)

    def _answers(self, futures: list[Any]) -> Iterator[Any]:
        """Yield each future's answer in turn, and release them all in the end."""
        try:
            for future in futures:
                with progress.stage("Working on the cluster", 1 / len(futures)):
                    answer = self._wait_for(future)
                yield answer
        finally:
            for future in futures:
                future.release()

    def _wait_for(self, future: Any) -> Any:
        """Return a future's answer. Meanwhile, report progress and see that a worker is left."""
        with self._explaining_failures():
            last_check = monotonic()
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(_POLL_SECONDS)  # It waits that long for the call to end.
                progress.report(0)
                if monotonic() > last_check + _WORKER_CHECK_SECONDS:
                    last_check = monotonic()
                    self.workers()
            return future.result()

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        """Turn the death of workers, or a lost connection, into an InputError with a remedy."""
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            raise InputError(
                "Several workers died on the same task, as they do when memory runs out. Give "
                "them more (--memory-limit), or use a smaller model.",
                "train",
            ) from None
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise InputError(
                f"The connection to the scheduler at '{self._address}' was lost. Start it again, "
                "or leave it out to work on this computer.",
                "train",
            ) from error

    def _check_versions(self) -> None:
        """Raise InputError unless every worker has this version of the toolbox."""
        from importlib.metadata import version  # It is slow to load, too.

        self.workers()
        our_version = version("reml-toolbox")
        answers = self._client.run(version, "reml-toolbox", on_error="return")
        for worker, answer in answers.items():
            if answer != our_version:
                installed = f"version {answer}" if isinstance(answer, str) else "no copy"
                raise InputError(
                    f"The worker at {worker} has {installed} of the toolbox, and this is "
                    f"{our_version}. Install the same version there.",
                    "train",
                )


def _as_bytes(value: Any) -> bytes:
    """Return a value pickled, in the protocol that copies large arrays least."""
    return pickle.dumps(value, protocol=5)


def _call(message: bytes, *shared: Any) -> Any:
    """Run one call on a worker, and return its answer, or None if it is cancelled."""
    from distributed import get_worker

    function, arguments, on_worker = pickle.loads(message)
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def end_if_unwanted(stage: str, done: float) -> None:
        """End the call if its client has let go. Dask only marks a running task as cancelled."""
        if task.state == "cancelled":
            raise _Unwanted

    with (
        _ONE_AT_A_TIME,
        suppress(_Unwanted),
        on_worker(),
        progress.listen(end_if_unwanted),
        progress.stage("Starting"),
    ):
        return function(*shared, *arguments)
    return None


class _Unwanted(BaseException):
    """This ends a cancelled call. It is no Exception, so that no handler records a failed run."""


def _add(first: Any, second: Any) -> Any:
    """Return the sum of two answers, and leave both as they are."""
    total = deepcopy(first)  # After a worker's death, Dask may ask for this sum again.
    total += second
    return total

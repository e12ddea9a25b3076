"""A Dask cluster, as something that runs calls and gives their answers in order."""

import logging
import pickle
import threading
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from copy import deepcopy
from importlib.metadata import version
from itertools import cycle
from time import monotonic
from typing import Any
from uuid import uuid4

from classifiers.execution import context
from classifiers.utils import progress
from classifiers.utils.errors import InputError

PATIENCE = 10  # Seconds to wait for the scheduler, and for there to be a worker.
_POLL = 0.1
# Seeds and warning filters belong to a whole process, so a worker with several threads takes turns.
_ONE_AT_A_TIME = threading.Lock()


class Cluster:
    def __init__(self, client: Any, address: str, device: str) -> None:
        self._client, self._address, self._device = client, address, device
        self._shared: dict[Hashable, Any] = {}

    @classmethod
    @contextmanager
    def connected(cls, address: str, device: str) -> Iterator["Cluster"]:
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
            cluster = cls(client, address, device)
            cluster._check_versions()
            yield cluster

    def workers(self) -> list[str]:
        """Their addresses. If there is none, it waits a little for one to join or restart."""
        with self._explaining():
            with suppress(TimeoutError):
                self._client.wait_for_workers(1, PATIENCE)
            if found := sorted(self._client.nthreads()):
                return found
        raise InputError(
            f"The scheduler at '{self._address}' has no worker. Start one with 'dask worker'.",
            "train",
        )

    def share(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """A stand-in for a large value, which is sent only the first time that `key` is given.

        The scheduler keeps what was sent, so the value outlives any worker.
        """
        if key not in self._shared:
            self._shared[key] = self._submit("data", pickle.loads, pickle.dumps(make(), 5))
        return self._shared[key]

    def each(
        self, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]], *shared: Any
    ) -> Iterator[Any]:
        """`function(*shared, *call)` for each call. Closing this early ends the calls."""
        return self._answers(self._start(function, calls, shared))

    def total(self, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> Any:
        """The sum of the answers. Workers add them in pairs, so only one comes back."""
        sums = self._start(function, calls, ())
        while len(sums) > 1:
            pairs = zip(sums[::2], sums[1::2], strict=False)
            sums = [self._submit("sum", _add, *pair) for pair in pairs] + sums[len(sums) & ~1 :]
        [total] = self._answers(sums)
        return total

    def _start(
        self, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]], shared: Any
    ) -> list[Any]:
        # As bytes, so that the scheduler need not import torch to read them. Dealt out in turn,
        # or Dask would leave short calls with the worker that got the data first.
        return [
            self._submit(
                "call",
                _call,
                pickle.dumps((function, call, self._device), 5),
                *shared,
                workers=[worker],
                allow_other_workers=True,
            )
            for call, worker in zip(calls, cycle(self.workers()))
        ]

    def _submit(self, kind: str, *work: Any, **placing: Any) -> Any:
        with self._explaining(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*work, key=f"{kind}-{uuid4().hex}", **placing)

    def _answers(self, futures: list[Any]) -> Iterator[Any]:
        try:
            for future in futures:
                with progress.stage("Working on the cluster", 1 / len(futures)), self._explaining():
                    checked = monotonic()
                    while not future.done():
                        with suppress(TimeoutError):
                            future.exception(_POLL)
                        progress.report(0)
                        if monotonic() > checked + 1:
                            checked, _ = monotonic(), self.workers()
                    answer = future.result()
                yield answer
        finally:
            for future in futures:
                future.release()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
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
        self.workers()
        own, found = (
            version("reml-toolbox"),
            self._client.run(version, "reml-toolbox", on_error="return"),
        )
        for worker, theirs in found.items():
            if theirs != own:
                has = f"version {theirs}" if isinstance(theirs, str) else "no copy"
                raise InputError(
                    f"The worker at {worker} has {has} of the toolbox, and this is {own}. Install "
                    "the same version there.",
                    "train",
                )


def _call(sent: bytes, *shared: Any) -> Any:
    from distributed import get_worker

    function, arguments, device = pickle.loads(sent)
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def end_if_unwanted(stage: str, done: float) -> None:
        """Dask cannot stop a running task; it marks it, when its client lets go or is gone."""
        if task.state == "cancelled":
            raise _Unwanted

    with (
        _ONE_AT_A_TIME,
        suppress(_Unwanted),
        context.using(device),
        progress.listen(end_if_unwanted),
        progress.stage("Starting"),
    ):
        return function(*shared, *arguments)
    return None


class _Unwanted(BaseException):
    """Passes the handlers that record a failed run and go on."""


def _add(first: Any, second: Any) -> Any:
    total = deepcopy(first)  # After a worker's death, Dask may ask for this sum again.
    total += second
    return total

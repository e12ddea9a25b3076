"""One fit and its predictions, timed in a process of its own."""

import multiprocessing
import platform
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from time import perf_counter
from timeit import repeat
from typing import Any, NamedTuple

import psutil

from classifiers import Dataset

_SHORT = 0.7  # A fit of fewer seconds is repeated, and the best of three counts.
_IMPORTED = ["classifiers.core.runner", "sklearn.neural_network", "torch._dynamo", "hpelm"]


@dataclass(frozen=True)
class Entrant:
    title: str
    make: Callable[[int], Any]  # From a seed to something with `fit` and `predict`.
    warm_up: Callable[[int], Any] | None = None  # A smaller one, where it is slow on few rows too.
    once: bool = False  # For a peer that takes minutes.


class Run(NamedTuple):
    fit: float
    predict: float  # The test set.
    one_row: float
    accuracy: float | None
    growth: float  # Of the process's memory during the fit, in MiB.
    precision: str
    chosen: dict[str, Any]
    expected: tuple[float, float] | None  # Our estimates of `fit` and `growth`.


def machine() -> str:
    from threadpoolctl import threadpool_info

    blas = {info.get("architecture") for info in threadpool_info()} - {None}
    return f"{platform.machine()}, {psutil.cpu_count()} cores, BLAS kernels {', '.join(blas)}"


@contextmanager
def memory_growth() -> Iterator[list[float]]:
    """Gives a list whose one value is the greatest growth so far, in MiB, mapped files apart."""

    def private_memory() -> float:
        memory = psutil.Process().memory_info()
        return (memory.rss - getattr(memory, "shared", 0)) / 2**20

    def watch() -> None:
        while not finished.wait(0.01):
            growth[0] = max(growth[0], private_memory() - start)

    start = private_memory()
    growth = [0.0]
    finished = threading.Event()
    threading.Thread(target=watch, daemon=True).start()
    yield growth
    finished.set()
    growth[0] = max(growth[0], private_memory() - start)


def _measure(entrant: Entrant, seed: int, read: Callable[[], Dataset], pipe: Connection) -> None:
    warnings.simplefilter("ignore")
    data = read()
    few = slice(0, None, max(1, data.X.size // 2**18, len(data.X) // 1000))
    if len(set(data.y[few])) > 1:
        (entrant.warm_up or entrant.make)(seed).fit(data.X[few], data.y[few])
    pipe.send(None)
    with memory_growth() as growth:
        start = perf_counter()
        model = entrant.make(seed)
        model.fit(data.X, data.y)
        fit = perf_counter() - start
    pipe.send(None)
    if fit < _SHORT:
        fit = min(fit, *repeat(lambda: entrant.make(seed).fit(data.X, data.y), number=1, repeat=2))
    start = perf_counter()
    predicted = model.predict(data.test.X)
    predict = perf_counter() - start
    one_row = min(repeat(lambda: model.predict(data.test.X[:1]), number=1, repeat=3))
    accuracy = None if predicted is None else 100 * float((predicted == data.test.y).mean())
    facts = getattr(model, "arithmetic_", ""), getattr(model, "parameters_", {})
    pipe.send(Run(fit, predict, one_row, accuracy, growth[0], *facts, _expected(model, data)))


def _expected(model: Any, data: Dataset) -> tuple[float, float] | None:
    from classifiers.execution.costs import slowness

    if not hasattr(model, "expected_seconds"):
        return None
    given = data.rows(), len(model.classes_)
    return slowness() * model.expected_seconds(*given), model.expected_memory(*given) / 2**20


def alone(
    entrant: Entrant, seed: int, read: Callable[[], Dataset], limit: float | None = None
) -> Run | None:
    """None if the fit took more than `limit` seconds."""
    quick = "forkserver" in multiprocessing.get_all_start_methods()  # It imports only once.
    context = multiprocessing.get_context("forkserver" if quick else "spawn")
    context.set_forkserver_preload(_IMPORTED)
    pipe, far_end = context.Pipe()
    process = context.Process(target=_measure, args=(entrant, seed, read, far_end))
    process.start()
    far_end.close()
    try:
        pipe.recv()  # Warmed up.
        if not pipe.poll(limit):
            return None
        pipe.recv()
        return pipe.recv()
    finally:
        process.kill()
        process.join()

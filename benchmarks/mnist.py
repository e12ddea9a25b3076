"""Fit time, accuracy and peak memory on MNIST, beside the peers, in one run.

    python -m benchmarks.mnist MNIST_FOLDER [--seeds 3] [--only WORD]

Each fit has a process of its own, which first warms up on a small problem. Times run from raw
8-bit pixels to a fitted model. Peak memory is the whole process's, data and libraries included.
"""

import argparse
import contextlib
import io
import multiprocessing
import platform
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import mean, median
from time import perf_counter
from typing import Any

import numpy as np
import psutil

import classifiers
from benchmarks.plain import PlainMLELM

Maker = Callable[[int], Any]  # From a seed to something with `fit` and `predict`.


class Hpelm:
    """In single precision, and set to be at its fastest.

    Its default batch of 1,000 rows is slower than 5,000. At its default ridge, 15,000 units can
    fail to factor, and it then spends many minutes in an SVD.
    """

    kernel_ = "float32"

    def __init__(self, units: int, seed: int) -> None:
        self.units, self.seed = units, seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        import hpelm

        np.random.seed(self.seed)
        self.elm = hpelm.ELM(784, 10, classification="c", precision="single", batch=5000, norm=1.0)
        self.elm.add_neurons(self.units, "sigm")
        self.elm.train(X / np.float32(255), np.eye(10, dtype=np.float32)[y], "c")

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.elm.predict(X / np.float32(255)).argmax(1)


class PlainPaper(PlainMLELM):
    kernel_ = "float64"

    def __init__(self, region: bool, seed: int) -> None:
        wide = (15000, 0.9, 1.0, 1e4) if region else (15000, 4.0, 6.0, 1e3)
        super().__init__([(700, 0.8, 0.7, 0.1), wide], 1e-9, seed)
        self.region = slice(13 * 28, 15 * 28) if region else slice(0)

    def fit(self, X: np.ndarray, y: np.ndarray) -> PlainMLELM:
        return super().fit(np.hstack([X, X[:, self.region]]), y)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return super().predict(np.hstack([X, X[:, self.region]]))


def ours(name: str, preset: str, seed: int, **parameters: Any) -> Any:
    estimator = getattr(classifiers, name)
    chosen = estimator.presets[preset]
    model = estimator(**chosen.parameters | parameters, random_state=seed)
    if name == "REMLELMClassifier":
        model.set_params(image_shape=(28, 28), regions=chosen.regions or "centre")
    return model


@dataclass(frozen=True)
class Case:
    title: str
    ours: Maker
    peer_title: str = ""
    peer: Maker | None = None
    peer_seeds: int | None = None  # Fewer, for a peer that takes minutes.


CASES = [
    *(
        Case(
            f"ELM {units:,}",
            partial(ours, "ELMClassifier", "default", hidden=units),
            "hpelm",
            partial(Hpelm, units),
        )
        for units in (5000, 15000)
    ),
    *(
        Case(
            f"{title} paper",
            partial(ours, name, "paper"),
            "plain recipe",
            partial(PlainPaper, title == "RE-ML-ELM"),
            peer_seeds=1,
        )
        for title, name in (("ML-ELM", "MLELMClassifier"), ("RE-ML-ELM", "REMLELMClassifier"))
    ),
    Case("RE-ML-ELM 700, 5000", partial(ours, "REMLELMClassifier", "default", hidden=(700, 5000))),
    Case(
        "ELM 5,000 without int8",
        partial(ours, "ELMClassifier", "default", hidden=5000, precision="float32"),
        "hpelm",
        partial(Hpelm, 5000),
    ),
]


def measure(make: Maker, seed: int, folder: str) -> tuple[float, float, float, str]:
    """Seconds, test accuracy, peak GiB during the fit, and the kernel."""
    data, model = classifiers.load(folder), make(seed)
    if isinstance(model, Hpelm):
        Hpelm(500, 0).fit(data.X[:5000], data.y[:5000])
    elif isinstance(model, PlainMLELM):
        PlainMLELM([(100, 1, 1, 1), (500, 1, 1, 1)], 1e-6, 0).fit(data.X[:5000], data.y[:5000])
    else:
        classifiers.ELMClassifier(1000).fit(data.X[:5000], data.y[:5000])
    process, peak, finished = psutil.Process(), 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.02):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        model.fit(data.X, data.y)
    seconds = perf_counter() - start
    finished.set()
    accuracy = float((model.predict(data.test.X) == data.test.y).mean())
    return seconds, accuracy, peak / 2**30, model.kernel_


def alone(make: Maker, seed: int, folder: str) -> tuple[float, float, float, str]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, make, seed, folder).result()


def report(title: str, runs: list[tuple[float, float, float, str]], ratio: str = "") -> None:
    seconds, accuracies, peaks, kernels = zip(*runs, strict=True)
    spread = f" ({100 * min(accuracies):.2f}–{100 * max(accuracies):.2f})" * (len(runs) > 1)
    print(
        f"| {title} | {kernels[0]} | {median(seconds):.1f} s | {ratio} "
        f"| {100 * mean(accuracies):.2f} %{spread} | {max(peaks):.1f} GiB |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", default="", help="run the cases whose title has this in it")
    options = parser.parse_args()
    from threadpoolctl import threadpool_info

    blas = {info.get("architecture") for info in threadpool_info()} - {None}
    print(f"{platform.machine()}, {psutil.cpu_count()} cores, BLAS kernels {sorted(blas)}\n")
    print("| Case | Kernel | Fit | Speed-up | Test accuracy | Peak memory |\n" + "|---" * 6 + "|")
    for case in (case for case in CASES if options.only in case.title):
        mine, theirs = [], []
        for seed in range(options.seeds):  # In turns, so that a slow minute hits both.
            mine.append(alone(case.ours, seed, options.folder))
            if case.peer and seed < (case.peer_seeds or options.seeds):
                theirs.append(alone(case.peer, seed, options.folder))
        times = [median(run[0] for run in runs) for runs in (mine, theirs) if runs]
        report(f"**{case.title}**", mine, f"**{times[1] / times[0]:.1f}×**" if theirs else "")
        if theirs:
            report(case.peer_title, theirs)


if __name__ == "__main__":
    main()

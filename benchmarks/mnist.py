"""Fit time, accuracy and peak memory on MNIST, beside the peers, in one run.

    python -m benchmarks.mnist MNIST_FOLDER [--seeds 3] [--only PATTERN]

Each fit has a process of its own, which first warms up on a small problem. Times run from raw
8-bit pixels to a fitted model. Memory is how much the process grows during the fit.
"""

import argparse
import re
from collections.abc import Callable
from functools import partial
from statistics import mean, median
from typing import Any

import numpy as np

import classifiers
from benchmarks.measuring import Entrant, Run, alone, machine
from benchmarks.peers import Hpelm, Library, PlainLeNet, PlainPaper
from benchmarks.plain import PlainHELM
from classifiers.models.registry import MODELS


def ours(name: str, preset: str, seed: int, **parameters: Any) -> Any:
    estimator = MODELS[name].estimator()
    chosen = estimator.presets[preset]
    model = estimator(**chosen.parameters | parameters, random_state=seed)
    if MODELS[name].needs_images:
        model.set_params(image_shape=(28, 28))
    return model.set_params(regions=chosen.regions) if chosen.regions else model


class OurRbm:
    """The DBN's pre-training of one layer, alone."""

    def __init__(self, seed: int) -> None:
        from classifiers.linalg.products import bfloat16_is_fast

        self.arithmetic_ = "bfloat16" if bfloat16_is_fast() else "float32"

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        import torch

        from classifiers.models.neural.rbm import fit_rbm

        fit_rbm(
            torch.tensor(X).to(getattr(torch, self.arithmetic_)) / 255,
            n_units=800,
            is_binary=True,
            n_epochs=3,
            n_gibbs_steps=1,
        )

    def predict(self, X: np.ndarray) -> None:
        return None


def we(title: str, name: str, preset: str = "default", **parameters: Any) -> Entrant:
    return Entrant(title, partial(ours, name, preset, **parameters), partial(ours, name, "fast"))


def library(home: str, once: bool = False, **parameters: Any) -> Entrant:
    title = home.replace("sklearnex.svm:", "intelex ").rpartition(":")[2]
    return Entrant(title, partial(Library, home, **parameters), once=once)


def hpelm(units: int) -> Entrant:
    return Entrant("hpelm", partial(Hpelm, units), partial(Hpelm, 500))


def plain(make: Callable[[int], Any]) -> Entrant:
    return Entrant("plain float64 recipe", make, partial(PlainHELM, (100, 500)), once=True)


# Ours, then the peer if there is one.
CASES: list[tuple[list[Entrant], Entrant | None]] = [
    ([we("Fisher", "fisher")], library("sklearn.discriminant_analysis:LinearDiscriminantAnalysis")),
    ([we("Least squares", "least-squares")], library("sklearn.linear_model:RidgeClassifierCV")),
    (
        [we("Least squares, fixed ridge", "least-squares", "fast")],
        library("sklearn.linear_model:RidgeClassifier"),
    ),
    ([we("Naive Bayes", "naive-bayes")], library("sklearn.naive_bayes:GaussianNB")),
    ([we("SVM, C = 10", "svm", C=10.0, scaling="raw")], library("sklearnex.svm:SVC", C=10)),
    (
        [
            we("ELM 5,000", "elm", hidden=5000),
            we("ELM 5,000 without int8", "elm", hidden=5000, precision="float32"),
        ],
        hpelm(5000),
    ),
    ([we("ELM 15,000", "elm", hidden=15000)], hpelm(15000)),
    ([we("ML-ELM paper", "ml-elm", "paper")], plain(partial(PlainPaper, ()))),
    (
        [we("RE-ML-ELM paper", "re-ml-elm", "paper")],
        plain(partial(PlainPaper, range(13 * 28, 15 * 28))),
    ),
    ([we("RE-ML-ELM 700, 5000", "re-ml-elm", hidden=(700, 5000))], None),
    (
        [
            we("H-ELM 700, 700, 12000", "h-elm", hidden=(700, 700, 12000)),
            we("H-ELM paper", "h-elm", "paper"),
        ],
        plain(partial(PlainHELM, (700, 700, 12000))),
    ),
    (
        [we("MLP", "mlp")],
        library("sklearn.neural_network:MLPClassifier", True, hidden_layer_sizes=512, max_iter=20),
    ),
    ([we("DBN", "dbn")], None),
    (
        [Entrant("DBN pre-training, 800 units, 3 epochs", OurRbm)],
        library("sklearn.neural_network:BernoulliRBM", n_components=800, n_iter=3, batch_size=128),
    ),
    (
        [
            we("CNN default", "cnn"),
            we("CNN fast", "cnn", "fast"),
            we("Conv. ELM fast", "conv-elm", "fast"),
        ],
        Entrant("plain LeNet loop", PlainLeNet, once=True),
    ),
    ([we("Conv. ELM default", "conv-elm")], None),
    ([we("Conv. ELM accurate", "conv-elm", "accurate")], None),
]


def report(title: str, runs: list[Run], peer: list[Run]) -> None:
    fit = median(run.fit for run in runs)
    scores = [run.accuracy for run in runs if run.accuracy]
    ratio = f"**{median(run.fit for run in peer) / fit:.1f}×**" if peer else ""
    predict = accuracy = ""
    if scores:
        spread = f" ({min(scores):.2f}–{max(scores):.2f})" if min(scores) < max(scores) else ""
        predict = f"{median(run.predict for run in runs):.2f} s"
        accuracy = f"{mean(scores):.2f} %{spread}"
    peak = f"{max(run.growth for run in runs):,.0f} MiB"
    cells = (title, runs[0].precision, f"{fit:.{1 + (fit < 2)}f} s", ratio, predict, accuracy, peak)
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", default="", help="a regular expression for the cases' titles")
    options = parser.parse_args()
    read = partial(classifiers.load, options.folder)
    print(machine() + "\n")
    print(
        "| Case | Precision | Fit | Speed-up | Predict | Test accuracy | Memory |\n"
        + "|---" * 7
        + "|"
    )
    for mine, peer in CASES:
        runs: dict[Entrant, list[Run]] = {e: [] for e in mine if re.search(options.only, e.title)}
        theirs = []
        for seed in range(options.seeds if runs else 0):  # In turns, so a slow minute hits both.
            for entrant, entrant_runs in runs.items():
                entrant_runs.append(alone(entrant, seed, read))
            if peer and not (peer.once and theirs):
                theirs.append(alone(peer, seed, read))
        for entrant, entrant_runs in runs.items():
            report(f"**{entrant.title}**", entrant_runs, theirs)
        if peer and theirs:
            report(peer.title, theirs, [])


if __name__ == "__main__":
    main()

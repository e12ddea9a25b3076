"""Each named fast path, with and without, on shapes of data that it was not tuned on.

    python -m benchmarks.special_cases DATA_FOLDER [CASE ...]

The folder holds `mnist`, `fashion-mnist`, `orl`, `photos/trash` and `tables`. Only training data
is read, and each seed holds out its own quarter of it. A time is the best of two fits with seed 0,
after a warm-up. An accuracy is the mean of three seeds, with their range.
"""

import sys
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple
from unittest.mock import patch

import cv2
import numpy as np
from sklearn.model_selection import train_test_split
from torch import nn

from classifiers import load
from classifiers.models.elm import autoencoder, conv_elm
from classifiers.models.kernel import svm, svm_multiclass
from classifiers.models.neural import base as neural
from classifiers.models.neural import dense, predrawn_dropout
from classifiers.models.registry import MODELS

SEEDS = range(3)
Samples = tuple[np.ndarray, np.ndarray]  # Rows or images, and their labels.
Change = Callable[[], AbstractContextManager[Any]]


def first(folder: Path, count: int) -> Samples:
    data = load(str(folder))
    return np.asarray(data.X[:count]).reshape(-1, *data.image_shape), data.y[:count]


def resized(images: Any, width: int, height: int) -> np.ndarray:
    return np.stack([cv2.resize(p, (width, height), interpolation=cv2.INTER_AREA) for p in images])


def digits(root: Path) -> Samples:
    """Return MNIST's digits as a control, since `is_mostly_black` was tuned on them."""
    return first(root / "mnist", 2000)


def many_digits(root: Path) -> Samples:
    return first(root / "mnist", 20_000)


def numbers(root: Path) -> Samples:
    """Return two half-size digits side by side: 100 classes."""
    images, y = first(root / "mnist", 16_000)
    small = resized(images, 14, 14)
    y = y.astype(int)
    return np.concatenate([small[::2], small[1::2]], 2), 10 * y[::2] + y[1::2]


def turned_garments(root: Path) -> Samples:
    """Return each kind of garment in four quarter turns: 40 classes."""
    images, y = first(root / "fashion-mnist", 8000)
    turns = np.arange(len(y)) % 4
    return np.stack(list(map(np.rot90, images, turns))), 4 * y.astype(int) + turns


def garments_on_black(root: Path) -> Samples:
    """Return garments, each at a random place on a canvas of 40×40."""
    images, y = first(root / "fashion-mnist", 2000)
    corners = np.random.default_rng(0).integers(13, size=(len(y), 2))
    pads = [((top, 12 - top), (left, 12 - left)) for top, left in corners]
    return np.stack(list(map(np.pad, images, pads))), y


def garment_outlines(root: Path) -> Samples:
    images, y = first(root / "fashion-mnist", 2000)
    return np.stack([cv2.Canny(image, 100, 200) for image in images]), y


def faces(root: Path) -> Samples:
    images, y = first(root / "orl", 400)
    return resized(images, 46, 56), y


def face_outlines(root: Path) -> Samples:
    images, y = faces(root)
    return np.stack([cv2.Canny(image, 150, 300) for image in images]), y


def waste(root: Path) -> Samples:
    """Return colour photographs of waste, shrunk to 32×32."""
    files = sorted((root / "photos/trash/train").glob("*/*"))
    images = resized((cv2.imread(str(file)) for file in files), 32, 32)
    return images, np.array([file.parent.name for file in files])


def spam(root: Path) -> Samples:
    table = np.loadtxt(root / "tables/spambase.data", delimiter=",")
    return table[:, :-1], table[:, -1]


def segments(root: Path) -> Samples:
    data = load(str(root / "tables/segment-challenge.arff"))
    return np.asarray(data.X), data.y


class Case(NamedTuple):
    """A case names a classifier, the data to try it on, and the ways to turn its path off."""

    model: str
    shapes: tuple[Callable[[Path], Samples], ...]
    without: dict[str, Change]
    taken: Callable[[Any, np.ndarray, np.ndarray], bool]  # From a fitted model, X and class sizes.


def replaced(owner: Any, name: str, replacement: Any) -> Change:
    """Return a change that puts `replacement` in the place of a module's function or class."""
    return partial(patch.object, owner, name, replacement)


def fits_in_one_call(model: Any, X: np.ndarray, class_counts: np.ndarray) -> bool:
    return len(X) <= svm_multiclass.MOST_IN_ONE_CALL


def fits_class_groups(model: Any, X: np.ndarray, class_counts: np.ndarray) -> bool:
    is_batched = svm_multiclass.suits_batched_pairs(class_counts)
    return is_batched and not fits_in_one_call(model, X, class_counts)


def trains_in_span(model: Any, X: np.ndarray, class_counts: np.ndarray) -> bool:
    return model._trains_in_sample_span(*X.shape)


PAIR_BY_PAIR = {"pair by pair": replaced(svm, "suits_batched_pairs", lambda _: False)}
ONE_GROUP = {
    "one group": replaced(svm_multiclass, "class_groups_meeting_once", lambda n: [np.arange(n)])
}
EVERY_FEATURE = {"every feature": replaced(neural, "suits_sample_span", lambda *_: False)}
CASES = {
    "class-groups": Case(
        "svm", (numbers, turned_garments), PAIR_BY_PAIR | ONE_GROUP, fits_class_groups
    ),
    "batched-pairs": Case("svm", (faces, segments), PAIR_BY_PAIR, fits_in_one_call),
    "narrowed": Case(
        "ml-elm",
        (spam, faces),
        {"whole solve": replaced(autoencoder, "solves_in_weight_span", lambda *_: False)},
        lambda model, *_: autoencoder.solves_in_weight_span(
            *model.parameters_["hidden"], model.encoder
        ),
    ),
    "deskew": Case(
        "conv-elm",
        (garments_on_black, garment_outlines, face_outlines, digits, many_digits),
        {"no deskew": replaced(conv_elm, "is_mostly_black", lambda _: False)},
        lambda model, *_: model.parameters_["deskew"] == "yes",
    ),
    "dropout": Case(
        "dbn",
        (segments, spam),
        {"nn.Dropout": replaced(dense, "PredrawnDropout", nn.Dropout)},
        lambda model, *_: any(
            isinstance(layer, predrawn_dropout.PredrawnDropout) and layer.p
            for layer in model.trained_network().modules()
        ),
    ),
    "span-mlp": Case("mlp", (faces, waste), EVERY_FEATURE, trains_in_span),
    "span-dbn": Case("dbn", (faces, waste), EVERY_FEATURE, trains_in_span),
}


def split(samples: Samples, seed: int) -> list[np.ndarray]:
    """Return `train_test_split` of the samples as rows, with a quarter held out."""
    X, y = samples
    rows = X.reshape(len(X), -1)
    return train_test_split(rows, y, test_size=0.25, stratify=y, random_state=seed)


def fitted(name: str, samples: Samples, seed: int, **settings: Any) -> tuple[Any, float, float]:
    """Return the model, the seconds of its fit, and its accuracy on the quarter held out."""
    X, held, y, y_held = split(samples, seed)
    if name == "conv-elm":
        settings["image_shape"] = samples[0].shape[1:]
    model = MODELS[name].estimator()(random_state=seed, **settings)
    start = perf_counter()
    model.fit(X, y)
    return model, perf_counter() - start, 100 * model.score(held, y_held)


def measure(title: str, case: Case, shape: Callable[[Path], Samples], root: Path) -> None:
    """Print a row of the table for the fast path, and one for each way to do without it."""
    samples = shape(root)
    brief = {"epochs": 1} if case.model in ("mlp", "dbn") else {}
    X, _, y, _ = split(samples, 0)
    counts = np.unique(y, return_counts=True)[1]
    data = f"{shape.__name__.replace('_', ' ')}, {len(X):,}×{X.shape[1]:,}, {len(counts)} classes"
    for path, change in ({"as it is": nullcontext} | case.without).items():
        with change():
            fitted(case.model, samples, 0, **brief)  # To warm up.
            runs = [fitted(case.model, samples, seed) for seed in (0, *SEEDS)]
        models, seconds, scores = zip(*runs, strict=True)
        if change is nullcontext and not all(case.taken(model, X, counts) for model in models):
            path += " (path not taken)"
        accuracy = f"{np.mean(scores[1:]):.1f} ({min(scores):.1f} to {max(scores):.1f})"
        print(f"| {title} | {data} | {path} | {min(seconds[:2]):.3f} | {accuracy} |", flush=True)


def main(folder: str, *titles: str) -> None:
    """Print the table for the cases with these titles, or for all."""
    warnings.simplefilter("ignore")
    print("| Case | Data | Path | Fit, s | Accuracy, % |\n" + "|---" * 5 + "|")
    for title in titles or CASES:
        for shape in CASES[title].shapes:
            measure(title, CASES[title], shape, Path(folder))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])

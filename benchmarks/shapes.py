"""Data of very different shapes, none of which the defaults' accuracy was tuned on."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import make_classification

from classifiers import Dataset, load

TESTED = 2000


def _split(X: np.ndarray, y: np.ndarray, shape: tuple[int, ...] | None = None) -> Dataset:
    test = Dataset(X[-TESTED:], y[-TESTED:], shape)
    return Dataset(X[:-TESTED], y[:-TESTED], shape, test)


def _clusters(count: int, width: int, classes: int, each: int, apart: float, _: str) -> Dataset:
    telling = min(30, width)
    return _split(
        *make_classification(
            count + TESTED,
            width,
            n_informative=telling,
            n_redundant=(width - telling) // 10,
            n_classes=classes,
            n_clusters_per_class=each,
            class_sep=apart,
            flip_y=0,
            random_state=1,
        )
    )


def _colour(fashion: str) -> Dataset:
    """Garments, twice their size, in a random colour and place on a noisy background."""
    source = load(fashion)
    rng = np.random.default_rng(1)
    count = 3000 + TESTED
    garments = source.X[:count].reshape(-1, 28, 28, 1).repeat(2, 1).repeat(2, 2)
    images = rng.integers(0, 56, (count, 64, 64, 3), np.uint8)
    for image, garment in zip(images, garments, strict=True):
        (top, left) = rng.integers(2, 7, 2)
        tint = rng.uniform(0.4, 0.78, 3)
        image[top : top + 56, left : left + 56] += (garment * tint).astype(np.uint8)
    return _split(images.reshape(count, -1), source.y[:count], (64, 64, 3))


# Each takes the folder of Fashion-MNIST.
SHAPES: dict[str, Callable[[str], Dataset]] = {
    "150×4": partial(_clusters, 150, 4, 3, 1, 1.0),
    "100×20,000": partial(_clusters, 100, 20_000, 2, 1, 0.7),
    "500,000×50": partial(_clusters, 500_000, 50, 5, 2, 2.0),
    "200 classes": partial(_clusters, 10_000, 100, 200, 1, 2.0),
    "64×64 colour": _colour,
    "Fashion-MNIST": load,
}

"""Data sets by name: some come with scikit-learn, some are constructed, some are downloaded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.io import downloads
from classifiers.utils.errors import InputError, listing

Cloud = tuple[str, int, tuple[float, float], float]  # Class, count, centre and spread.


@dataclass(frozen=True)
class Example:
    title: str
    about: str  # With the credit.
    origin: Callable[[], Dataset] | downloads.Download
    size: tuple[int, int] | None = None


def _bundled(name: str) -> Dataset:
    from sklearn import datasets  # Slow to import, and the window needs only the titles.

    table = getattr(datasets, f"load_{name}")()
    if name == "digits":
        return Dataset(table.data.astype(np.uint8), table.target, (8, 8))
    columns = tuple(map(str, table.feature_names))
    return Dataset(table.data, table.target_names[table.target], columns=columns)


def _clutter() -> Dataset:
    digits = _bundled("digits")
    count = len(digits.X)
    grid = np.random.default_rng(0).integers(count, size=(count, 3, 3))
    grid[:, 1, 1] = np.arange(count)
    images = digits.X.reshape(-1, 8, 8)[grid].transpose(0, 1, 3, 2, 4)
    return Dataset(images.reshape(count, -1), digits.y, (24, 24))


def _clouds(*clouds: Cloud) -> Dataset:
    rng = np.random.default_rng(0)
    X = np.concatenate([rng.normal(centre, spread, (n, 2)) for _, n, centre, spread in clouds])
    y = np.repeat([cloud[0] for cloud in clouds], [cloud[1] for cloud in clouds])
    return Dataset(X.round(4), y, columns=("x1", "x2"))


_CORNERS = [("ab"[x != y], 100, (x, y), 0.35) for x in (-1, 1) for y in (-1, 1)]
_NORB = "Small NORB, for research only (LeCun, Huang and Bottou, 2004)."
EXAMPLES = {
    "digits-in-clutter": Example(
        "Digits in clutter (constructed)",
        "Constructed: a 3×3 grid of digits, labelled by the middle one. "
        "Try a region around just that digit.",
        _clutter,
    ),
    "digits": Example(
        "Digits", "Handwritten digits (Alpaydin and Kaynak, 1998).", partial(_bundled, "digits")
    ),
    "iris": Example(
        "Iris", "Three kinds of iris flower (Fisher, 1936).", partial(_bundled, "iris")
    ),
    "wine": Example(
        "Wine",
        "Wines of three cultivars (Forina et al., UCI repository).",
        partial(_bundled, "wine"),
    ),
    "breast-cancer": Example(
        "Breast cancer",
        "Wisconsin diagnostic set (Wolberg, Street and Mangasarian, 1995).",
        partial(_bundled, "breast_cancer"),
    ),
    "xor": Example(
        "XOR (constructed)",
        "Constructed: no straight line parts the classes. Least squares and Fisher can only "
        "guess; the SVM bends its boundary.",
        partial(_clouds, *_CORNERS),
    ),
    "outliers": Example(
        "Outliers (constructed)",
        "Constructed: far samples on their own class's side drag the line of least squares and "
        "Fisher, but not that of a linear SVM.",
        partial(
            _clouds, ("a", 200, (-1, 1), 0.5), ("b", 150, (1, -1), 0.5), ("b", 50, (14, -8), 1.0)
        ),
    ),
    "unequal-variances": Example(
        "Unequal variances (constructed)",
        "Constructed: Fisher and least squares assume one spread, and put their line midway. "
        "A linear SVM moves it to the tight class.",
        partial(_clouds, ("tight", 300, (0, 0), 0.15), ("wide", 300, (2.2, 0), 1.2)),
    ),
    "mnist": Example("MNIST", "Handwritten digits (LeCun, Cortes and Burges).", downloads.MNIST),
    "fashion-mnist": Example(
        "Fashion-MNIST",
        "Garments (Zalando SE, MIT licence; Xiao, Rasul and Vollgraf, 2017).",
        downloads.FASHION,
    ),
    "norb": Example("Small NORB", _NORB, downloads.NORB),
    "norb-32": Example("Small NORB at 2×32×32", _NORB, downloads.NORB, (32, 32)),
    "orl": Example(
        "ORL faces",
        "Faces from AT&T Laboratories Cambridge (Samaria and Harter, 1994).",
        downloads.ORL,
    ),
}


def find_example(name: str) -> Example:
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. There are {listing(EXAMPLES, 20)}.")
    return EXAMPLES[name]

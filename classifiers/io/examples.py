"""Data sets by name: some come with scikit-learn, some are constructed, some are downloaded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.io import downloads
from classifiers.io.flowers import flower_folder
from classifiers.utils.errors import InputError, listing


@dataclass(frozen=True)
class Example:
    """An example is a data set that can be opened by name."""

    title: str
    about: str  # One or two sentences, with the credit.
    origin: Callable[[], Dataset] | downloads.Download  # What builds it, or where it is fetched.
    size: tuple[int, int] | None = None  # The height and width to resize its images to.
    fetch: Callable[[downloads.Download], Path] = downloads.fetch  # It gives the path to read.


class _Cloud(NamedTuple):
    """A cloud is samples of one class, drawn from a round normal distribution in the plane."""

    label: str
    n_samples: int
    centre: tuple[float, float]
    std: float


def _bundled(name: str) -> Dataset:
    """Return a data set that comes with scikit-learn, by the name in its `load_` function."""
    from sklearn import datasets  # Slow to import, and the window needs only the titles.

    bunch = getattr(datasets, f"load_{name}")()
    if name == "digits":
        return Dataset(bunch.data.astype(np.uint8), bunch.target, image_shape=(8, 8))
    columns = tuple(map(str, bunch.feature_names))
    return Dataset(bunch.data, bunch.target_names[bunch.target], columns=columns)


def _digits_in_clutter() -> Dataset:
    """Return each digit in the middle of a 3×3 grid of random others."""
    digits = _bundled("digits")
    n_samples = len(digits.X)
    grid = np.random.default_rng(0).integers(n_samples, size=(n_samples, 3, 3))
    grid[:, 1, 1] = np.arange(n_samples)
    tiles = digits.X.reshape(-1, 8, 8)[grid]  # (sample, grid row, grid column, row, column)
    images = tiles.transpose(0, 1, 3, 2, 4)  # (sample, grid row, row, grid column, column)
    return Dataset(images.reshape(n_samples, -1), digits.y, image_shape=(24, 24))


def _from_clouds(*clouds: _Cloud) -> Dataset:
    """Return a table of two features, with the samples of each cloud in turn."""
    rng = np.random.default_rng(0)
    points = [rng.normal(cloud.centre, cloud.std, (cloud.n_samples, 2)) for cloud in clouds]
    y = np.repeat([cloud.label for cloud in clouds], [cloud.n_samples for cloud in clouds])
    return Dataset(np.concatenate(points).round(4), y, columns=("x1", "x2"))


_XOR = (
    _Cloud("a", 100, centre=(-1, -1), std=0.35),
    _Cloud("b", 100, centre=(-1, 1), std=0.35),
    _Cloud("b", 100, centre=(1, -1), std=0.35),
    _Cloud("a", 100, centre=(1, 1), std=0.35),
)
_OUTLIERS = (
    _Cloud("a", 200, centre=(-1, 1), std=0.5),
    _Cloud("b", 150, centre=(1, -1), std=0.5),
    _Cloud("b", 50, centre=(14, -8), std=1.0),
)
_UNEQUAL_VARIANCES = (
    _Cloud("tight", 300, centre=(0, 0), std=0.15),
    _Cloud("wide", 300, centre=(2.2, 0), std=1.2),
)
_NORB = "Small NORB, for research only (LeCun, Huang and Bottou, 2004)."
EXAMPLES = {
    "digits-in-clutter": Example(
        "Digits in clutter (constructed)",
        "Constructed: a 3×3 grid of digits, labelled by the middle one. "
        "Try a region around just that digit.",
        _digits_in_clutter,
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
        partial(_from_clouds, *_XOR),
    ),
    "outliers": Example(
        "Outliers (constructed)",
        "Constructed: far samples on their own class's side drag the line of least squares and "
        "Fisher, but not that of a linear SVM.",
        partial(_from_clouds, *_OUTLIERS),
    ),
    "unequal-variances": Example(
        "Unequal variances (constructed)",
        "Constructed: Fisher and least squares assume one spread, and put their line midway. "
        "A linear SVM moves it to the tight class.",
        partial(_from_clouds, *_UNEQUAL_VARIANCES),
    ),
    "flowers": Example(
        "Flowers, 600 photographs",
        "Five kinds of flower: 600 of TensorFlow's photographs from Flickr (CC BY 2.0). The "
        "photographers are named in LICENSE.txt, which comes with the download.",
        downloads.FLOWERS,
        fetch=flower_folder,
    ),
    "mnist": Example("MNIST", "Handwritten digits (LeCun, Cortes and Burges).", downloads.MNIST),
    "fashion-mnist": Example(
        "Fashion-MNIST",
        "Garments (Zalando SE, MIT licence; Xiao, Rasul and Vollgraf, 2017).",
        downloads.FASHION,
    ),
    "norb": Example("Small NORB", _NORB, downloads.NORB),
    "norb-32": Example("Small NORB at 2×32×32", _NORB, downloads.NORB, size=(32, 32)),
    "orl": Example(
        "ORL faces",
        "Faces from AT&T Laboratories Cambridge (Samaria and Harter, 1994).",
        downloads.ORL,
    ),
}


def find_example(name: str) -> Example:
    """Return the example of this name, or raise InputError if there is none."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. There are {listing(EXAMPLES, 20)}.")
    return EXAMPLES[name]

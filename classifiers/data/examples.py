"""Data sets that come with the program, through scikit-learn, and need no download."""

from dataclasses import dataclass

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.errors import InputError, listing

PREFIX = "example:"


@dataclass(frozen=True)
class Example:
    title: str
    about: str


EXAMPLES = {
    "digits-in-clutter": Example(
        "Digits in clutter (constructed)",
        "Constructed: a 3×3 grid of digits, labelled by the middle one. "
        "Try a region around just that digit.",
    ),
    "digits": Example("Digits", "Handwritten digits (Alpaydin and Kaynak, 1998)."),
    "iris": Example("Iris", "Three kinds of iris flower (Fisher, 1936)."),
    "wine": Example("Wine", "Wines of three cultivars (Forina et al., UCI repository)."),
    "breast-cancer": Example(
        "Breast cancer", "Wisconsin diagnostic set (Wolberg, Street and Mangasarian, 1995)."
    ),
}


def load_example(name: str) -> Dataset:
    if name not in EXAMPLES:
        raise InputError(f"There is no example '{name}'. There are {listing(EXAMPLES)}.")
    from sklearn import datasets  # Slow to import, and the window needs only the titles.

    notices = (EXAMPLES[name].about,)
    if not name.startswith("digits"):
        table = getattr(datasets, f"load_{name.replace('-', '_')}")()
        columns = tuple(map(str, table.feature_names))
        return Dataset(table.data, table.target_names[table.target], None, None, notices, columns)
    digits = datasets.load_digits()
    pictures = digits.images.astype(np.uint8)
    if name == "digits-in-clutter":
        count = len(pictures)
        grid = np.random.default_rng(0).integers(count, size=(count, 3, 3))
        grid[:, 1, 1] = np.arange(count)
        pictures = pictures[grid].transpose(0, 1, 3, 2, 4).reshape(count, 24, 24)
    return Dataset(
        pictures.reshape(len(pictures), -1), digits.target, pictures.shape[1:], notices=notices
    )

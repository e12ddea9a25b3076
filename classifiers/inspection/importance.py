"""Permutation importance: how much the test accuracy depends on each column."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows, sample_index
from classifiers.utils import progress
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.core.runner import Fitted


MOST_SHUFFLED = 2000


_MOST_ROWS = 2000
_REPEATS = 5


@dataclass(frozen=True, eq=False)
class Importance:
    job: Job
    columns: tuple[str, ...]
    falls: np.ndarray  # Of the test accuracy: columns × shuffles.
    figures = ("importance",)


def importance(fitted: "Fitted") -> Importance:
    """How far the test accuracy falls when one column is shuffled."""
    data, rng = require_table(fitted.data), np.random.default_rng(0)
    test, y_true = fitted.test_set()
    if test.width > MOST_SHUFFLED:
        raise InputError(
            f"Shuffling is for up to {MOST_SHUFFLED:,} columns, and there are {test.width:,}. "
            "Choose fewer, or look at the weights.",
            "results",
        )
    index = sample_index(len(test), int(np.clip(200_000 // test.width, 200, _MOST_ROWS)), rng)
    X, y_true = test.take(index), y_true[index]
    whole, falls = fitted.accuracy_on(Rows.of(X), y_true), np.zeros((test.width, _REPEATS))
    shuffled = np.tile(X, (_REPEATS, 1))
    with progress.stage("Shuffling each column"):
        for column in progress.track(range(test.width)):
            shuffled[:, column] = rng.permuted(np.tile(X[:, column], (_REPEATS, 1)), axis=1).ravel()
            predicted = fitted.predict(Rows.of(shuffled)).reshape(_REPEATS, -1)
            falls[column] = whole - (predicted == y_true).mean(1)
            shuffled[:, column] = np.tile(X[:, column], _REPEATS)
    return Importance(fitted.result.job, tuple(map(data.column_name, range(test.width))), falls)


def require_table(data: Dataset) -> Dataset:
    if data.image_shape is not None:
        raise InputError("This is for tables. For images, see where the model looks.", "results")
    return data

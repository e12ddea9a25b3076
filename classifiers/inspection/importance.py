"""Permutation importance: how much the test accuracy depends on each column of a table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows, sample_index
from classifiers.utils import progress
from classifiers.utils.errors import InputError

if TYPE_CHECKING:  # The runner imports scikit-learn, which the window must not load.
    from classifiers.core.runner import Fitted

_MOST_COLUMNS = 2000
_N_REPEATS = 5
# The test samples that are used have about so many cells in all, within these limits on rows.
_N_CELLS = 200_000
_FEWEST_ROWS = 200
_MOST_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Importance:
    """This is the permutation importance of a table's columns.

    Attributes
    ----------
    job : Job
        The job of the run.
    columns : tuple of str
        The columns' names.
    falls : ndarray of shape (n_columns, n_repeats)
        How far the test accuracy fell in each shuffle of each column.
    """

    job: Job
    columns: tuple[str, ...]
    falls: np.ndarray
    figures = ("importance",)


def importance(fitted: "Fitted") -> Importance:
    """Measure how far the test accuracy falls when one column at a time is shuffled.

    This is the permutation importance of Breiman (2001). Each column is shuffled five times, among
    up to 2,000 test samples.

    Parameters
    ----------
    fitted : Fitted
        A run on a table of up to 2,000 columns, as `fit` returns it.

    Returns
    -------
    Importance
        The names `columns`, and `falls` of the shape (n_columns, 5). `save_figure` draws it as
        "importance".

    Examples
    --------
    >>> from classifiers import Job, fit, importance
    >>> shuffles = importance(fit(Job("example:iris", "fisher")))
    >>> shuffles.falls.shape
    (4, 5)
    """
    data = require_table(fitted.data)
    test, y_true = fitted.test_set()
    n_columns = test.width
    if n_columns > _MOST_COLUMNS:
        raise InputError(
            f"Shuffling is for up to {_MOST_COLUMNS:,} columns, and there are {n_columns:,}. "
            "Choose fewer, or look at the weights.",
            "results",
        )
    rng = np.random.default_rng(0)
    n_rows = int(np.clip(_N_CELLS // n_columns, _FEWEST_ROWS, _MOST_ROWS))
    indices = sample_index(len(test), n_rows, rng)
    falls = _accuracy_falls(fitted, test.take(indices), y_true[indices], rng)
    names = tuple(data.column_name(column) for column in range(n_columns))
    return Importance(fitted.result.job, names, falls)


def _accuracy_falls(
    fitted: "Fitted", X: np.ndarray, y_true: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the fall in accuracy for each column and shuffle, as (n_columns, n_repeats)."""
    n_columns = X.shape[1]
    unshuffled_accuracy = fitted.accuracy_on(Rows.of(X), y_true)
    falls = np.zeros((n_columns, _N_REPEATS))
    stacked = np.tile(X, (_N_REPEATS, 1))  # One prediction then serves all of a column's shuffles.
    with progress.stage("Shuffling each column"):
        for column in progress.track(range(n_columns)):
            repeats = np.tile(X[:, column], (_N_REPEATS, 1))
            stacked[:, column] = rng.permuted(repeats, axis=1).ravel()
            y_pred = fitted.predict(Rows.of(stacked)).reshape(_N_REPEATS, -1)
            falls[column] = unshuffled_accuracy - (y_pred == y_true).mean(axis=1)
            stacked[:, column] = repeats.ravel()
    return falls


def require_table(data: Dataset) -> Dataset:
    """Return the data, or raise InputError if it holds images."""
    if data.image_shape is not None:
        raise InputError("This is for tables. For images, see where the model looks.", "results")
    return data

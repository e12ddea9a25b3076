"""The class that a model predicts at each point of the plane of two columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows, sample_index
from classifiers.evaluation.splits import Fold
from classifiers.inspection.importance import require_table
from classifiers.utils.errors import InputError, listing

if TYPE_CHECKING:  # The runner imports scikit-learn, which the window must not load.
    from classifiers.core.runner import Fitted

_MOST_POINTS_SHOWN = 2000
_MOST_TRAINING_ROWS = 10_000
_GRID_SIZE = 160  # Points along each axis.
_MARGIN = 0.08  # Around the test samples, as a share of their range.


@dataclass(frozen=True, eq=False)
class DecisionRegions:
    """These are a model's predictions on a grid over two columns, with some test samples.

    Attributes
    ----------
    job : Job
        The job of the run.
    classes : tuple of str
        The classes' names.
    columns : tuple of str
        The names of the horizontal and the vertical column.
    axes : ndarray of shape (2, grid_size)
        The grid's horizontal and vertical coordinates.
    predicted : ndarray of shape (grid_size, grid_size)
        The class number at each point. Row 0 is the bottom of the grid.
    points : ndarray of shape (n_points, 2)
        The test samples.
    y_true : ndarray of shape (n_points,)
        Their class numbers.
    retrained : float or None
        The test accuracy of a new model on just these two columns, if the run had more.
    """

    job: Job
    classes: tuple[str, ...]
    columns: tuple[str, ...]
    axes: np.ndarray
    predicted: np.ndarray
    points: np.ndarray
    y_true: np.ndarray
    retrained: float | None
    figures = ("decision-regions",)


def decision_regions(fitted: "Fitted", columns: Sequence[str] = ()) -> DecisionRegions:
    """Predict the class at each point of a grid over two columns of a table.

    If the table has more columns, the run's classifier is trained again on just these two.

    Parameters
    ----------
    fitted : Fitted
        A run on a table, as `fit` returns it.
    columns : sequence of str, optional
        The names of two columns of numbers. By default, the first two.

    Returns
    -------
    DecisionRegions
        The grid's coordinates `axes`, and the class numbers `predicted` on it. `save_figure` draws
        it as "decision-regions".

    Examples
    --------
    >>> from classifiers import Job, decision_regions, fit
    >>> regions = decision_regions(fit(Job("example:iris", "fisher")))
    >>> regions.predicted.shape
    (160, 160)
    """
    job = fitted.result.job
    data = require_table(fitted.data)
    names, pair = _two_numeric_columns(data, columns)
    retrained_accuracy = None
    if data.X.shape[1] > 2:
        fitted = _fit_on_pair(fitted, names, pair)
        retrained_accuracy = fitted.result.accuracy
        pair = [0, 1]

    test, y_true = fitted.test_set()
    shown = sample_index(len(y_true), _MOST_POINTS_SHOWN, np.random.default_rng(0))
    points = test.take(shown)[:, pair].astype(np.float64)
    axes = _grid_axes(points)
    grid = np.stack(np.meshgrid(*axes), axis=2).reshape(-1, 2)
    X_grid = grid[:, np.argsort(pair)]  # The model takes the columns in the table's order.
    predicted = fitted.predict(Rows.of(X_grid)).reshape(_GRID_SIZE, _GRID_SIZE)
    return DecisionRegions(
        job=job,
        classes=fitted.result.classes,
        columns=names,
        axes=axes,
        predicted=predicted,
        points=points,
        y_true=y_true[shown],
        retrained=retrained_accuracy,
    )


def _two_numeric_columns(data: Dataset, wanted: Sequence[str]) -> tuple[tuple[str, ...], list[int]]:
    """Return the names and indices of the wanted columns, or of the first two that hold numbers."""
    numeric = {
        data.column_name(column): column
        for column in range(data.X.shape[1])
        if column not in data.categories
    }
    names = tuple(wanted) if wanted else tuple(numeric)[:2]
    if len(names) != 2 or names[0] == names[1] or any(name not in numeric for name in names):
        raise InputError(
            f"Decision regions take two different columns of numbers. There are "
            f"{listing(numeric) or 'none'}.",
            "results",
        )
    return names, [numeric[name] for name in names]


def _fit_on_pair(fitted: "Fitted", names: tuple[str, ...], pair: list[int]) -> "Fitted":
    """Return the run repeated on just two columns, and without steps such as PCA."""
    from classifiers.core.runner import fit

    data = fitted.data
    test = None
    if data.test is not None:
        test = replace(data.test, X=data.test.X[:, pair], categories={})
    narrow_data = replace(data, X=data.X[:, pair], test=test, columns=names, categories={})
    fold = fitted.fold
    train = fold.train[sample_index(len(fold.train), _MOST_TRAINING_ROWS, np.random.default_rng(0))]
    job = replace(fitted.result.job, steps={})
    return fit(job, narrow_data, brief=True, folds=[Fold(train, fold.test)])


def _grid_axes(points: np.ndarray) -> np.ndarray:
    """Return the coordinates of a grid around the points, as (2, grid_size). NaN is ignored."""
    low = np.nan_to_num(np.fmin.reduce(points))
    high = np.nan_to_num(np.fmax.reduce(points))
    margin = np.where(high > low, _MARGIN * (high - low), 1)
    return np.linspace(low - margin, high + margin, _GRID_SIZE).T

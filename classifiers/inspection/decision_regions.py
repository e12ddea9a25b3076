"""The class that a model predicts at each point of a plane of two columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.data.rows import Rows, sample_index
from classifiers.evaluation.splits import Fold
from classifiers.inspection.importance import require_table
from classifiers.utils.errors import InputError, listing

if TYPE_CHECKING:
    from classifiers.core.runner import Fitted


_MOST_ROWS = 2000
_GRID = 160


@dataclass(frozen=True, eq=False)
class DecisionRegions:
    job: Job
    classes: tuple[str, ...]
    columns: tuple[str, ...]
    axes: np.ndarray  # The grid's values across, and up.
    predicted: np.ndarray
    points: np.ndarray  # Test samples,
    y_true: np.ndarray  # and their class numbers.
    retrained: float | None  # The accuracy of a model on just these two, if the run had more.
    figures = ("decision-regions",)


def decision_regions(fitted: "Fitted", columns: Sequence[str] = ()) -> DecisionRegions:
    """On two columns of numbers: by default, the first. Given more, it trains on just those."""
    from classifiers.core.runner import fit

    data, job = require_table(fitted.data), fitted.result.job
    numeric = {data.column_name(c): c for c in range(data.X.shape[1]) if c not in data.categories}
    names = tuple(columns or list(numeric)[:2])
    if len(set(names)) != 2 or len(names) != 2 or not numeric.keys() >= set(names):
        raise InputError(
            f"Decision regions take two different columns of numbers. There are "
            f"{listing(numeric) or 'none'}.",
            "results",
        )
    pair, retrained = [numeric[name] for name in names], None
    if data.X.shape[1] > 2:
        rng, fold = np.random.default_rng(0), fitted.fold
        test = data.test and replace(data.test, X=data.test.X[:, pair], categories={})
        data = replace(data, X=data.X[:, pair], test=test, columns=names, categories={})
        rows = fold.train[sample_index(len(fold.train), 5 * _MOST_ROWS, rng)]
        fitted = fit(replace(job, steps={}), data, True, [Fold(rows, fold.test)])
        pair, retrained = [0, 1], fitted.result.accuracy
    tested, y_true = fitted.test_set()
    index = sample_index(len(y_true), _MOST_ROWS, np.random.default_rng(0))
    points = tested.take(index)[:, pair].astype(np.float64)
    low, high = np.nan_to_num([np.fmin.reduce(points), np.fmax.reduce(points)])
    margin = np.where(high > low, 0.08 * (high - low), 1)
    axes = np.linspace(low - margin, high + margin, _GRID).T
    grid = np.stack(np.meshgrid(*axes), 2).reshape(-1, 2)[:, np.argsort(pair)]
    predicted = fitted.predict(Rows.of(grid)).reshape(_GRID, _GRID)
    return DecisionRegions(
        job, fitted.result.classes, names, axes, predicted, points, y_true[index], retrained
    )

"""Fill a table's missing cells and spell out its categories, from the training set alone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from sklearn.utils import Tags

from classifiers.data.rows import Rows, View
from classifiers.preprocessing.base import Step
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_MEDIAN_ROWS = 20_000


class TableEncoder(Step):
    """The table encoder fills missing numbers, and turns categories into 0-or-1 columns.

    A missing number becomes its column's median. A column of categories becomes a column for each
    category in the training set; any other category, or a missing one, is 0 in all of them. Images
    pass unchanged.

    Parameters
    ----------
    categories : dict, optional
        For each column that holds categories, their names, as `Dataset.categories` has them. The
        column itself holds each category's position among those names.

    Attributes
    ----------
    numeric_ : ndarray of shape (n_numeric,)
        The indices of the columns that hold numbers. They come first in the output.
    medians_ : ndarray of shape (n_numeric,)
        Their medians in the training set.
    seen_ : ndarray of shape (n_categories, 2)
        For each further output, its input column and its category's position.

    Examples
    --------
    >>> from classifiers import TableEncoder
    >>> X = [[1.0, 0], [3.0, 1], [float("nan"), 0]]
    >>> TableEncoder({1: ("red", "white")}).fit_transform(X).tolist()
    [[1.0, 1.0, 0.0], [3.0, 0.0, 1.0], [2.0, 1.0, 0.0]]
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("numeric_", "medians_", "seen_")

    def __init__(self, categories: dict[int, tuple[str, ...]] | None = None) -> None:
        self.categories = categories

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, rows: Rows, y: Any) -> None:
        """Find each numeric column's median, and the categories that the training rows have."""
        categorical = sorted(self.categories or ())
        self.numeric_ = np.setdiff1d(np.arange(rows.width), categorical)
        is_image = rows.layout[0].is_image
        self.medians_ = np.zeros(0) if is_image else _medians(rows)[self.numeric_]
        self.seen_ = _seen_categories(rows, categorical)
        if not len(self.numeric_) + len(self.seen_):
            raise InputError("Every input is missing in the training set. Choose other inputs.")

    def _transform(self, rows: Rows) -> Rows:
        if rows.layout[0].is_image:
            return rows
        n_outputs = len(self.numeric_) + len(self.seen_)
        return rows.map(self._encode, (View("table", (n_outputs,)),))

    def planned(self, rows: Rows) -> Rows:
        """Return the encoded rows. Their width is not known without a fit, which is cheap."""
        return self.fit_transform(rows)

    def to_onnx(self, x: "Value", image_shape: tuple[int, ...] | None) -> "Value":
        """Return `transform` as ONNX."""
        if image_shape is not None:
            return x
        outputs = []
        if len(self.numeric_):
            numbers = x.columns(self.numeric_)
            is_filled = numbers.op("Equal", numbers)  # False for NaN.
            outputs.append(is_filled.op("Where", numbers, self.medians_))
        if len(self.seen_):
            columns, codes = self.seen_.T
            outputs.append(x.columns(columns).compare("Equal", codes))
        return outputs[0].concat(*outputs[1:])

    def output_names(self, input_names: Sequence[str]) -> tuple[str, ...]:
        """Return the names of the columns that it gives, from those of the ones that it takes."""
        categories = self.categories or {}
        names = [input_names[column] for column in self.numeric_]
        for column, code in self.seen_.tolist():
            names.append(f"{input_names[column]} = {categories[column][code]}")
        return tuple(names)

    def _encode(self, block: np.ndarray) -> np.ndarray:
        """Return a block of rows with its gaps filled and its categories spelled out."""
        numbers = block[:, self.numeric_] if self.categories else block
        if numbers.dtype.kind == "f":
            is_missing = np.isnan(numbers)
            if is_missing.any():
                numbers = np.where(is_missing, self.medians_.astype(numbers.dtype), numbers)
        if not self.categories:
            return numbers
        columns, codes = self.seen_.T
        return np.hstack([numbers, block[:, columns] == codes])


def _medians(rows: Rows) -> np.ndarray:
    """Return each column's median without its gaps, or 0 if it is all gaps.

    Of many rows, an evenly spaced sample is read. One sort is quicker than `np.nanmedian`.
    """
    step = 1 + len(rows) // _MEDIAN_ROWS
    ordered = np.sort(rows.take(slice(0, None, step)).T, axis=1)  # NaN comes last.
    n_filled = (~np.isnan(ordered)).sum(1)
    columns = np.arange(rows.width)
    lower_middle = ordered[columns, (n_filled - 1) // 2]
    upper_middle = ordered[columns, n_filled // 2]
    return np.nan_to_num(lower_middle / 2 + upper_middle / 2)


def _seen_categories(rows: Rows, categorical: list[int]) -> np.ndarray:
    """Return a sorted row (column, code) for each category that occurs in these columns."""
    seen: set[tuple[int, int]] = set()
    if categorical:
        for block in map(rows.take, rows.blocks()):
            for column in categorical:
                codes = np.unique(block[:, column])
                seen.update((column, int(code)) for code in codes if code >= 0)  # Not NaN.
    return np.array(sorted(seen), int).reshape(-1, 2)

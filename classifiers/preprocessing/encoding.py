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
    """A missing number becomes its column's median. A column of `categories`, as a `Dataset` has
    them, becomes a 0-or-1 column for each that training saw; others, and gaps, are all 0."""

    fitted_state: ClassVar[tuple[str, ...]] = ("numeric_", "medians_", "seen_")

    def __init__(self, categories: dict[int, tuple[str, ...]] | None = None) -> None:
        self.categories = categories

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, rows: Rows, y: Any) -> None:
        coded = sorted(self.categories or ())
        self.numeric_ = np.setdiff1d(np.arange(rows.width), coded)
        self.medians_, seen = np.zeros(0), set()
        if not rows.layout[0].is_image:
            ordered = np.sort(rows.take(slice(0, None, 1 + len(rows) // _MEDIAN_ROWS)).T, 1)
            filled, columns = (ordered == ordered).sum(1), np.arange(rows.width)
            middle = ordered[columns, (filled - 1) // 2] / 2 + ordered[columns, filled // 2] / 2
            self.medians_ = np.nan_to_num(middle)[self.numeric_]
        for block in map(rows.take, rows.blocks() if coded else ()):
            seen |= {(c, int(code)) for c in coded for code in np.unique(block[:, c]) if code >= 0}
        self.seen_ = np.array(sorted(seen), int).reshape(-1, 2)  # Column, and category's place.
        if not len(self.numeric_) + len(self.seen_):
            raise InputError("Every input is missing in the training set. Choose other inputs.")

    def _transform(self, rows: Rows) -> Rows:
        if rows.layout[0].is_image:
            return rows
        return rows.map(self._encode, (View("table", (len(self.numeric_) + len(self.seen_),)),))

    def planned(self, rows: Rows) -> Rows:
        """Return the encoded rows. Their width is not known without a fit, which is cheap."""
        return self.fit_transform(rows)

    def to_onnx(self, x: "Value", image_shape: tuple[int, ...] | None) -> "Value":
        """Return `transform` as ONNX."""
        if image_shape is not None:
            return x
        parts = []
        if len(self.numeric_):
            numbers = x.columns(self.numeric_)
            is_filled = numbers.op("Equal", numbers)  # False for NaN.
            parts.append(is_filled.op("Where", numbers, self.medians_))
        if len(self.seen_):
            parts.append(x.columns(self.seen_[:, 0]).test("Equal", self.seen_[:, 1]))
        return parts[0].concat(*parts[1:])

    def output_names(self, columns: Sequence[str]) -> tuple[str, ...]:
        """Return the names of the columns that it gives, from those of the ones that it takes."""
        levels = self.categories or {}
        spelled = (f"{columns[c]} = {levels[c][code]}" for c, code in self.seen_.tolist())
        return (*(columns[c] for c in self.numeric_), *spelled)

    def _encode(self, block: np.ndarray) -> np.ndarray:
        numbers = block[:, self.numeric_] if self.categories else block
        if numbers.dtype.kind == "f" and (gaps := np.isnan(numbers)).any():
            numbers = np.where(gaps, self.medians_.astype(numbers.dtype), numbers)
        if not self.categories:
            return numbers
        return np.hstack([numbers, block[:, self.seen_[:, 0]] == self.seen_[:, 1]])

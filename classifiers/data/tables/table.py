"""Cells under column names, as every reader of tables gives them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from classifiers.data.tables.columns import Words
from classifiers.errors import InputError, listing


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    frame: pd.DataFrame  # Indexed by line. A column is numbers, or else text as it was spelled.
    spelled: Callable[[str], pd.Series]  # Any column as text, since 007 is not 7.
    decimal: str | None = "."
    has_header: bool = True
    notices: tuple[str, ...] = ()
    complete: bool = False  # Whether it is known that no cell is missing or infinite.
    place: str = "line"
    categories: frozenset[str] = frozenset()  # Columns that the file declares to be such.
    target: str | None = None  # The column that the format makes the labels.
    test: "Table | None" = None
    _words: dict[str, Words] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, name: str, values: np.ndarray) -> "Table":
        """From records, or from a matrix."""
        fields = values.dtype.names
        if fields and any(values[field].ndim > 1 for field in fields):
            raise InputError(f"'{name}' has records of arrays. Save the inputs as a plain array.")
        frame = pd.DataFrame(values.astype(values.dtype.newbyteorder("=")))
        frame.columns = list(fields or (f"column {n + 1}" for n in range(values.shape[1])))
        return replace(cls.of_frame(name, frame), has_header=bool(fields))

    @classmethod
    def of_frame(cls, name: str, frame: pd.DataFrame) -> "Table":
        frame = frame.rename(columns=str).set_axis(range(1, len(frame) + 1))
        for column in (c for c, kind in frame.dtypes.items() if kind.kind not in "iuf"):
            frame[column] = [
                cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
                for cell in frame[column].astype(object).fillna("")
            ]

        def spelled(column: str) -> pd.Series:
            return frame[column].astype(str).where(frame[column].notna())

        return cls(name, frame, spelled, place="row")

    @cached_property
    def text_columns(self) -> set[str]:
        return {name for name, kind in self.frame.dtypes.items() if kind.kind not in "iuf"}

    def words(self, column: str) -> Words:
        if column not in self._words:
            cells = self.frame[column] if column in self.text_columns else self.spelled(column)
            self._words[column] = Words.of(cells.reindex(self.frame.index), self.decimal)
        return self._words[column]

    def kind(self, column: str) -> str:
        """'numbers', 'categories', 'dates', 'text' or 'nothing'."""
        if column in self.categories:
            return "categories"
        return self.words(column).kind if column in self.text_columns else "numbers"

    def described(self) -> dict[str, str]:
        kinds = {name: self.kind(name) for name in self.frame.columns.tolist()}
        # "150 categories" would read as the number of different ones.
        rows = {"numbers": f"{len(self.frame):,} numbers", "dates": f"{len(self.frame):,} dates"}
        return {name: rows.get(kind, kind) for name, kind in kinds.items()}

    def only(self, rows: np.ndarray) -> "Table":
        return replace(self, frame=self.frame[rows])

    def find(self, name: str) -> str:
        if name in self.frame:
            return name
        plain = " ".join(name.split()).casefold()
        found = [c for c in self.frame if c.casefold() in (plain, f"column {plain}")]
        if len(found) != 1:
            raise InputError(f"'{self.file}' has no column '{name}'. It has {listing(self.frame)}.")
        return found[0]

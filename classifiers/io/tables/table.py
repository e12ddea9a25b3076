"""Cells under column names, as every reader of tables gives them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from classifiers.io.streams import IMAGE_SUFFIXES
from classifiers.io.tables.columns import Words, looks_numeric
from classifiers.utils.errors import InputError, counted, listing

_HEAD = 50
_REPEATED = re.compile(r"(.*) \(column \d+\)", re.DOTALL)


def unique_names(header: Iterable[str]) -> list[str]:
    """Return a name for each column: its own, with its number if that is absent or repeated."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)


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
    typed: bool = False  # Whether its numbers were stored as such, and so have no decimal mark.
    gaps_were_words: bool = False  # Whether its gaps may have been words, as pandas reads "None".
    is_padded: Callable[[str], bool] = lambda column: False  # Whether it has numbers like 007.
    _words: dict[str, Words] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, name: str, values: np.ndarray) -> "Table":
        """From records, or from a matrix."""
        fields = values.dtype.names
        if fields and any(values[field].ndim > 1 for field in fields):
            raise InputError(f"'{name}' has records of arrays. Save the inputs as a plain array.")
        frame = pd.DataFrame(values.astype(values.dtype.newbyteorder("=")))
        frame.columns = list(fields or (f"column {n + 1}" for n in range(values.shape[1])))
        return replace(cls.of_frame(name, frame), decimal=".", has_header=bool(fields))

    @classmethod
    def of_columns(cls, name: str, columns: dict[str, np.ndarray]) -> "Table":
        """Return the table of these named columns."""
        return cls.of_frame(name, pd.DataFrame(columns))

    @classmethod
    def of_frame(cls, name: str, frame: pd.DataFrame) -> "Table":
        names = unique_names(map(str, frame.columns))
        frame = frame.set_axis(names, axis=1).set_axis(range(1, len(frame) + 1))
        for column in (c for c, kind in frame.dtypes.items() if kind.kind not in "iuf"):
            frame[column] = [
                cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
                for cell in frame[column].astype(object).fillna("")
            ]

        def spelled(column: str) -> pd.Series:
            return frame[column].astype(str).where(frame[column].notna())

        return cls(name, frame, spelled, decimal=None, place="row", typed=True)

    @cached_property
    def text_columns(self) -> set[str]:
        return {name for name, kind in self.frame.dtypes.items() if kind.kind not in "iuf"}

    @cached_property
    def numeric_head(self) -> tuple[np.ndarray, np.ndarray]:
        """The names of the columns that are stored as numbers, and their first rows."""
        head = self.frame.head(_HEAD).drop(columns=list(self.text_columns))
        return head.columns.to_numpy(object), head.to_numpy(np.float64)

    def words(self, column: str) -> Words:
        if column not in self._words:
            cells = self.frame[column] if column in self.text_columns else self.spelled(column)
            self._words[column] = Words.of(cells.reindex(self.frame.index), self.decimal)
        return self._words[column]

    @cached_property
    def repeated(self) -> dict[str, str]:
        """The columns that were renamed since an earlier one has their name, with that name."""
        matches = filter(None, map(_REPEATED.fullmatch, self.frame.columns.tolist()))
        return {match[0]: match[1] for match in matches if match[1] in self.frame}

    def numbers(self, column: str) -> np.ndarray:
        """Return a column as numbers, with NaN for each cell that holds none."""
        if column in self.text_columns:
            return self.words(column).numbers[self.words(column).codes]
        return self.frame[column].to_numpy(np.float64)

    def checked_numbers(self, column: str, words: Words | None = None) -> np.ndarray:
        """Return a column as numbers, or raise InputError for a cell that holds something else.

        `words` is the column under another decimal mark than the table's.
        """
        words = words or self.words(column)
        if len(bad := np.flatnonzero(words.unreadable)):
            cell = words.levels[words.codes[bad[0]]]
            others = f" ({counted(len(bad) - 1, 'more cell')} too)" if len(bad) > 1 else ""
            fault = (
                f"{self.place.title()} {self.frame.index[bad[0]]} of column '{column}' holds "
                f"'{cell}', where a number should be{others}."
            )
            if looks_numeric(cell):
                remedy = "Use one decimal mark throughout, or say which it is."
                usage = "--decimal dot or comma"
                raise InputError(f"{fault} {remedy}", option="decimal", usage=usage)
            remedy = "Mend or empty it or, if the column holds categories, say so."
            raise InputError(f"{fault} {remedy}", option="categories")
        return words.numbers[words.codes]

    def ids(self, column: str) -> np.ndarray:
        """Return a column as it is spelled. Plain whole numbers stay numbers, which is quicker."""
        cells = self.frame[column]
        if cells.dtype.kind in "iu" and not cells.hasnans and not self.is_padded(column):
            return cells.to_numpy(np.int64 if cells.dtype.kind == "i" else np.uint64)
        return self.words(column).text()

    def kind(self, column: str) -> str:
        """'numbers', 'categories', 'dates', 'text' or 'nothing'."""
        if column in self.categories:
            return "categories"
        return self.words(column).kind if column in self.text_columns else "numbers"

    @cached_property
    def descriptions(self) -> dict[str, str]:
        """What each column holds, for the options that offer a choice of columns."""
        kinds = {name: self.kind(name) for name in self.frame.columns.tolist()}
        # "150 categories" would read as the number of different ones.
        rows = {"numbers": f"{len(self.frame):,} numbers", "dates": f"{len(self.frame):,} dates"}
        return {name: rows.get(kind, kind) for name, kind in kinds.items()}

    def image_column(self) -> str | None:
        """Return the column that names image files, if there is one."""
        for column in (column for column in self.frame if column in self.text_columns):
            cells = self.frame[column].head(50).dropna().astype(str).str.strip().str.lower()
            if len(cells) and cells.str.endswith(IMAGE_SUFFIXES).mean() > 0.5:
                return column
        return None

    def only(self, rows: np.ndarray) -> "Table":
        return replace(self, frame=self.frame[rows])

    def match(self, name: str) -> str | None:
        """Return the column of this name, in any letter case, or None if there is not just one."""
        if name in self.frame:
            return name
        found = self._by_folded_name.get(" ".join(name.split()).casefold(), ())
        return found[0] if len(found) == 1 else None

    def find(self, name: str) -> str:
        """Return the column that the user means by a name or a number."""
        found = self.match(name) or self.match(f"column {name}")
        if found is None:
            raise InputError(f"'{self.file}' has no column '{name}'. It has {listing(self.frame)}.")
        return found

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.frame.columns.tolist():
            names.setdefault(name.casefold(), []).append(name)
        return names

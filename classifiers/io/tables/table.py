"""Hold cells under column names, as every reader of tables gives them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from classifiers.io.streams import IMAGE_SUFFIXES
from classifiers.io.tables.columns import ColumnKind, Words
from classifiers.io.tables.notation import looks_numeric
from classifiers.utils.errors import InputError, counted, listing

DECIMAL_USAGE = "--decimal dot or comma"
_N_HEAD_ROWS = 50  # This many rows give a first impression of a column.
_RENAMED_REPEAT = re.compile(r"(.*) \(column \d+\)", re.DOTALL)  # As `unique_names` writes it.


def unique_names(header: Iterable[str]) -> list[str]:
    """Return a different name for each cell of a header.

    An empty third cell becomes "column 3", and one that repeats "age" becomes "age (column 3)".
    """
    names: dict[str, None] = {}  # The keys are an ordered set.
    for number, cell in enumerate(header, start=1):
        name = " ".join(cell.split()) or f"column {number}"
        if name in names:
            name = f"{name} (column {number})"
        names[name] = None
    return list(names)


def non_numeric_columns(frame: pd.DataFrame) -> list[str]:
    """Return the names of the columns that are stored as neither integers nor floats."""
    return [name for name, dtype in frame.dtypes.items() if dtype.kind not in "iuf"]


@dataclass(frozen=True, eq=False)
class Table:
    """A table is a data frame of a file's cells, with what the reader knows about them.

    Attributes
    ----------
    file : str
        The file's name, for messages.
    frame : DataFrame
        The cells, indexed by line number. A column is numbers, or else text as it was spelled.
    spelled : callable
        Given a column's name, returns its cells as text, since the ID 007 is not 7.
    decimal : str or None
        The decimal mark, or None if no cell shows it.
    has_header : bool
        Whether the file named the columns.
    notices : tuple of str
        What the user should know about how the file was read.
    complete : bool
        Whether it is known that no cell is missing or infinite.
    place : str
        What messages call a row: "line" or "row".
    categories : frozenset of str
        The columns that the file or the user declares to be categorical.
    target : str or None
        The column that holds the labels by the format's convention.
    test : Table or None
        The test set, if the same file has one.
    typed : bool
        Whether the numbers were stored as numbers, and so have no decimal mark.
    gaps_were_words : bool
        Whether missing cells may have been words, since pandas reads "None" as missing.
    is_padded : callable
        Given a column's name, returns whether it has whole numbers that are written like 007.
    """

    file: str
    frame: pd.DataFrame
    spelled: Callable[[str], pd.Series]
    decimal: str | None = "."
    has_header: bool = True
    notices: tuple[str, ...] = ()
    complete: bool = False
    place: str = "line"
    categories: frozenset[str] = frozenset()
    target: str | None = None
    test: "Table | None" = None
    typed: bool = False
    gaps_were_words: bool = False
    is_padded: Callable[[str], bool] = lambda column: False
    _cached_words: dict[str, Words] = field(default_factory=dict, init=False)

    @classmethod
    def of_array(cls, name: str, values: np.ndarray) -> "Table":
        """Return the table of a matrix, or of a NumPy array of records."""
        fields = values.dtype.names
        if fields and any(values[field].ndim > 1 for field in fields):
            raise InputError(f"'{name}' has records of arrays. Save the inputs as a plain array.")
        frame = pd.DataFrame(values.astype(values.dtype.newbyteorder("=")))
        if fields:
            frame.columns = list(fields)
        else:
            frame.columns = [f"column {index + 1}" for index in range(values.shape[1])]
        return replace(cls.of_frame(name, frame), decimal=".", has_header=bool(fields))

    @classmethod
    def of_columns(cls, name: str, columns: dict[str, np.ndarray]) -> "Table":
        """Return the table of these named columns."""
        return cls.of_frame(name, pd.DataFrame(columns))

    @classmethod
    def of_frame(cls, name: str, frame: pd.DataFrame) -> "Table":
        """Return the table of a data frame, with rows numbered from 1 and non-numbers as text."""
        frame = frame.set_axis(unique_names(map(str, frame.columns)), axis="columns")
        frame = frame.set_axis(range(1, len(frame) + 1), axis="index")
        for column in non_numeric_columns(frame):
            frame[column] = [
                cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
                for cell in frame[column].astype(object).fillna("")
            ]

        def spelled(column: str) -> pd.Series:
            return frame[column].astype(str).where(frame[column].notna())

        return cls(name, frame, spelled, decimal=None, place="row", typed=True)

    @property
    def columns(self) -> list[str]:
        """The names of all the columns. A list is much quicker to walk than a pandas Index."""
        return self.frame.columns.tolist()

    @cached_property
    def text_columns(self) -> set[str]:
        """The columns that are stored as text. They may still hold numbers, such as "5 kg"."""
        return set(non_numeric_columns(self.frame))

    @cached_property
    def numeric_head(self) -> tuple[np.ndarray, np.ndarray]:
        """The names of the columns that are stored as numbers, and a matrix of their first rows."""
        head = self.frame.head(_N_HEAD_ROWS).drop(columns=list(self.text_columns))
        return head.columns.to_numpy(object), head.to_numpy(np.float64)

    @cached_property
    def repeated(self) -> dict[str, str]:
        """For each column that was renamed because an earlier one has its name, that name."""
        original_names = {}
        for column in self.columns:
            match = _RENAMED_REPEAT.fullmatch(column)
            if match and match[1] in self.frame:
                original_names[column] = match[1]
        return original_names

    @cached_property
    def descriptions(self) -> dict[str, str]:
        """What each column holds, in words, for the options that offer a choice of columns."""
        n_rows = len(self.frame)
        descriptions: dict[str, str] = {}
        for column in self.columns:
            kind = self.kind(column)
            # "150 categories" would read as the number of different ones.
            descriptions[column] = f"{n_rows:,} {kind}" if kind in ("numbers", "dates") else kind
        return descriptions

    def kind(self, column: str) -> ColumnKind:
        """Return what a column holds."""
        if column in self.categories:
            return "categories"
        return self.words(column).kind if column in self.text_columns else "numbers"

    def words(self, column: str) -> Words:
        """Return any column as coded text, spelled as in the file."""
        if column not in self._cached_words:
            cells = self.frame[column] if column in self.text_columns else self.spelled(column)
            self._cached_words[column] = Words.of(cells.reindex(self.frame.index), self.decimal)
        return self._cached_words[column]

    def numbers(self, column: str) -> np.ndarray:
        """Return a column as numbers, with NaN for each cell that holds none."""
        if column in self.text_columns:
            return self.words(column).numbers()
        return self.frame[column].to_numpy(np.float64)

    def has_fractions(self, column: str) -> bool:
        """Return whether any number in a column is not whole."""
        return bool((self.numbers(column) % 1 > 0).any())

    def checked_numbers(self, column: str, words: Words | None = None) -> np.ndarray:
        """Return a column as numbers, or raise InputError for a cell that holds something else.

        Pass the column as `words` to read it under another decimal mark than the table's.
        """
        words = words or self.words(column)
        bad_rows = np.flatnonzero(words.unreadable())
        if len(bad_rows) == 0:
            return words.numbers()

        cell = words.levels[words.codes[bad_rows[0]]]
        others = f" ({counted(len(bad_rows) - 1, 'more cell')} too)" if len(bad_rows) > 1 else ""
        fault = (
            f"{self.place.title()} {self.frame.index[bad_rows[0]]} of column '{column}' holds "
            f"'{cell}', where a number should be{others}."
        )
        if looks_numeric(cell):
            remedy = "Use one decimal mark throughout, or say which it is."
            raise InputError(f"{fault} {remedy}", option="decimal", usage=DECIMAL_USAGE)
        remedy = "Correct or empty the cell. If the column holds categories, say so."
        raise InputError(f"{fault} {remedy}", option="categories")

    def ids(self, column: str) -> np.ndarray:
        """Return a column as it is spelled. Plain whole numbers stay numbers, which is quicker."""
        cells = self.frame[column]
        if cells.dtype.kind in "iu" and not cells.hasnans and not self.is_padded(column):
            return cells.to_numpy(np.int64 if cells.dtype.kind == "i" else np.uint64)
        return self.words(column).text()

    def image_column(self) -> str | None:
        """Return the first column that mostly names image files, or None."""
        for column in self.columns:
            if column not in self.text_columns:
                continue
            cells = self.frame[column].head(_N_HEAD_ROWS).dropna().astype(str)
            cells = cells.str.strip().str.lower()
            if len(cells) and cells.str.endswith(IMAGE_SUFFIXES).mean() > 0.5:
                return column
        return None

    def require_samples(self) -> None:
        """Raise InputError if the table is empty."""
        if self.frame.empty:
            raise InputError(f"'{self.file}' has no samples. Give it a {self.place} for each.")

    def subset(self, mask: np.ndarray) -> "Table":
        """Return the table of the rows where `mask` is true."""
        return replace(self, frame=self.frame[mask])

    def match(self, name: str) -> str | None:
        """Return the column of this name, in any letter case, or None if there is not just one."""
        if name in self.frame:
            return name
        matches = self._by_folded_name.get(" ".join(name.split()).casefold(), ())
        return matches[0] if len(matches) == 1 else None

    def find(self, name: str) -> str:
        """Return the column that the user means by a name or a number, or raise InputError."""
        column = self.match(name) or self.match(f"column {name}")
        if column is None:
            raise InputError(f"'{self.file}' has no column '{name}'. It has {listing(self.frame)}.")
        return column

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        """The columns' names, grouped by their spelling without letter case."""
        names: dict[str, list[str]] = {}
        for name in self.columns:
            names.setdefault(name.casefold(), []).append(name)
        return names

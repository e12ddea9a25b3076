"""Tables of numbers and text as CSV, Excel and MATLAB files. Text stays text in each.

The libraries for Excel and MATLAB are slow to import, so each is imported where it is used.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np

from classifiers.utils.errors import InputError

Sheet = list[tuple[str, Sequence[Any] | np.ndarray]]  # Each column's title and values.

# In MATLAB, a sheet's numbers become one matrix. These fields hold its titles and the matrix.
MATLAB_TITLES = "columns"
MATLAB_MATRIX = "values"
_MOST_FIELD_LETTERS = 60
_MOST_EXCEL_ROWS = 1_048_575  # Below the titles.
_MOST_EXCEL_COLUMNS = 16_384
_ROWS_PER_BATCH = 1000
# A spreadsheet runs a text that starts like this. A sign before a plain number is harmless.
_FORMULA_START = re.compile(r"[=@\t\r]|[-+](?![\d.]*$)")


def write_csv(sheet: Sheet, file: IO[bytes]) -> None:
    """Write one sheet as CSV in UTF-8, with the byte order mark that Excel needs to see that."""
    text_file = io.TextIOWrapper(file, "utf-8-sig", newline="")
    csv.writer(text_file).writerows(map(_never_a_formula, row) for row in _rows(sheet))
    text_file.detach()  # Or it would close the file.


def _never_a_formula(value: Any) -> Any:
    """Return the value, with an apostrophe before a text that a spreadsheet would run."""
    if isinstance(value, str) and _FORMULA_START.match(value):
        return f"'{value}"
    return value


def write_excel(sheets: dict[str, Sheet], file: IO[bytes]) -> None:
    """Write a workbook with a worksheet for each name. Raise InputError if one is too large."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def as_cell(worksheet: Any, value: Any) -> Any:
        """Return a number as it is, and a text as a cell that Excel takes for nothing else."""
        if not isinstance(value, str):
            return value
        text = ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", value)
        cell = WriteOnlyCell(worksheet, text)
        cell.data_type = "s"  # Or one that starts with "=" would be a formula.
        return cell

    for sheet in sheets.values():
        _, first_column = sheet[0]
        if len(first_column) > _MOST_EXCEL_ROWS or len(sheet) > _MOST_EXCEL_COLUMNS:
            raise InputError(
                f"A sheet holds {_MOST_EXCEL_ROWS:,} rows and {_MOST_EXCEL_COLUMNS:,} columns at "
                "most. Export to CSV.",
                "results",
            )
    workbook = Workbook(write_only=True)
    for name, sheet in sheets.items():
        worksheet = workbook.create_sheet(name)
        for row in _rows(sheet):
            worksheet.append([as_cell(worksheet, value) for value in row])
    workbook.save(file)


def _rows(sheet: Sheet) -> Iterator[Sequence[Any]]:
    """Yield the titles, and then each row as Python's values. NaN becomes None."""
    yield [title for title, _ in sheet]
    columns = [np.asarray(values) for _, values in sheet]
    for start in range(0, len(columns[0]), _ROWS_PER_BATCH):
        batch = [column[start : start + _ROWS_PER_BATCH].tolist() for column in columns]
        for row in zip(*batch, strict=True):
            # Only NaN differs from itself.
            yield [value if value == value else None for value in row]


def write_matlab(sheets: dict[str, Sheet], file: IO[bytes]) -> None:
    """Write a .mat file with a struct for each sheet."""
    from scipy.io import savemat

    structs = {name: _matlab_struct(sheet) for name, sheet in sheets.items()}
    savemat(file, structs, oned_as="column", long_field_names=True)


def _matlab_struct(sheet: Sheet) -> dict[str, np.ndarray]:
    """Return a field for each column of text or flags, and one matrix of all the numbers."""
    texts = {}
    flags = {}
    number_titles = []
    numbers = []
    for title, values in sheet:
        column = np.asarray(values)
        if column.dtype.kind == "U":
            texts[_matlab_field_name(title)] = column.astype(object)  # It becomes a cell array.
        elif column.dtype == bool:
            flags[_matlab_field_name(title)] = column
        else:
            number_titles.append(title)
            numbers.append(column)
    struct = texts | flags
    if numbers:
        struct[MATLAB_TITLES] = np.array([number_titles], object)
        struct[MATLAB_MATRIX] = np.column_stack(numbers).astype(float)
    return struct


def _matlab_field_name(title: str) -> str:
    """Return a title as a legal name: a letter, and then letters, digits and underscores."""
    name = re.sub(r"\W", "_", title, flags=re.ASCII)[:_MOST_FIELD_LETTERS]
    if not name:
        return "name"
    return name if name[0].isalpha() else f"x{name}"

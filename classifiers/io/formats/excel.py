"""Read Excel workbooks. A sheet becomes delimited text, to be understood as a CSV file is."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

import openpyxl

from classifiers.io.formats.cells import DelimitedText
from classifiers.io.formats.header import Row
from classifiers.io.formats.layout import find_layout
from classifiers.io.formats.parsing import parse
from classifiers.io.request import Request
from classifiers.io.streams import reporting_damage
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, listing
from classifiers.utils.memory import require_memory

_BYTES_PER_CELL = 20  # An estimate of the memory that reading takes.
_ROWS_BETWEEN_MEMORY_CHECKS = 2000
# These are for Excel's number formats.
_LITERAL_TEXT = re.compile(r'"[^"]*"|\\.')  # Quoted text, or an escaped character.
_ZERO_PADDED = re.compile("00+")  # The format 000 shows 7 as 007.


def open_workbook(name: str, content: bytes, request: Request, as_labels: bool) -> Table:
    """Return the table of the sheet that was asked for, or else of the likely one.

    That is the sheet named "train", which brings "test" as its test set, or else the largest.
    `as_labels` says that the file holds only labels, so that one column is enough.
    """
    sheets = _read_sheets(name, content)
    n_cells = {title: _count_filled_cells(rows) for title, rows in sheets.items()}
    train_title = _sheet_named(sheets, "train")
    test_title = _sheet_named(sheets, "test")

    title = _requested_sheet(name, n_cells, request, as_labels)
    if not title:  # With a schema, the file is read as a test set or as new samples.
        title = test_title if request.schema else train_title
    if not title:
        title = max(n_cells, key=lambda title: n_cells[title], default="")
    table = _as_table(name, title, sheets.get(title, []), request, as_labels=as_labels)

    read_titles = [title]
    is_training_data = request.schema is None and not as_labels
    if is_training_data and title == train_title and test_title:
        test = _as_table(name, test_title, sheets[test_title], request, as_labels=False)
        table = replace(table, test=test)
        read_titles.append(test_title)
    left_out = [other for other in sheets if n_cells[other] and other not in read_titles]
    if left_out:
        notice = f"Read the sheet {listing(read_titles)}; left out {listing(left_out)}."
        table = replace(table, notices=(notice, *table.notices))
    return table


def _requested_sheet(
    name: str, n_cells: dict[str, int], request: Request, as_labels: bool
) -> str | None:
    """Return the sheet that the user or the schema names, or None. `n_cells` is by sheet."""
    title = request.setting("sheet")
    is_from_schema = request.schema is not None and not request.options.sheet
    if as_labels or is_from_schema:  # The name was given for another file, so it may be absent.
        return title if title in n_cells else None
    request.offer("sheet", {sheet: f"{size:,} cells" for sheet, size in n_cells.items()})
    if title is not None and title not in n_cells:
        raise InputError(f"'{name}' has no sheet '{title}'. It has {listing(n_cells)}.")
    return title


def _sheet_named(titles: Iterable[str], word: str) -> str | None:
    """Return the first title that is a form of this word: "Train", "training set", "train_data"."""
    pattern = re.compile(rf"{word}(ing)?([ _-]?(set|data))?", re.IGNORECASE)
    return next((title for title in titles if pattern.fullmatch(title.strip())), None)


def _count_filled_cells(rows: list[Row]) -> int:
    return sum(len(row) - row.count("") for row in rows)


def _read_sheets(name: str, content: bytes) -> dict[str, list[Row]]:
    """Return the rows of each sheet, by its title. A formula gives the value that was saved."""
    with reporting_damage(name, "Excel", Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # openpyxl says it drops styles and charts.
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        with closing(book):
            return {sheet.title: _read_rows(name, sheet) for sheet in book.worksheets}


def _read_rows(name: str, sheet: Any) -> list[Row]:
    """Return an openpyxl sheet's cells as text, without the empty cells that end a row."""
    sheet.reset_dimensions()  # Some programs state a wrong size.
    rows: list[Row] = []
    width = 0
    percentages = {}  # Their text, by row and column.
    columns_with_plain_numbers = set()
    for row_index, cells in enumerate(sheet.iter_rows()):
        for column, cell in enumerate(cells):
            if type(cell.value) not in (int, float):  # Unlike isinstance, this excludes bool.
                continue
            if "%" in cell.number_format:
                percentages[row_index, column] = _percentage_text(cell)
            else:
                columns_with_plain_numbers.add(column)
        row = [_cell_text(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        width = max(width, len(row))
        if len(rows) % _ROWS_BETWEEN_MEMORY_CHECKS == 0:
            n_bytes = _BYTES_PER_CELL * len(rows) * width
            require_memory(n_bytes, f"'{name}'", "Remove stray far-off cells.")

    # Beside plain numbers, a percentage stays the fraction that it is.
    for (row_index, column), text in percentages.items():
        if column not in columns_with_plain_numbers:
            rows[row_index][column] = text
    return rows


def _percentage_text(cell: Any) -> str:
    """Return a cell as it is shown. A sign that is quoted or escaped does not multiply by 100."""
    is_fraction = "%" in _LITERAL_TEXT.sub("", cell.number_format)
    percentage = cell.value * 100 if is_fraction else cell.value
    return f"{percentage:.15g}%"  # Excel keeps 15 digits.


def _cell_text(cell: Any) -> str:
    """Return a cell on one line. A number is given in full, with any leading zeros it shows."""
    if cell.value is None:
        return ""
    if isinstance(cell.value, bool):
        return str(cell.value).upper()
    if isinstance(cell.value, int) and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return " ".join(str(cell.value).split())


def _as_table(
    name: str, title: str, rows: list[Row], request: Request, *, as_labels: bool
) -> Table:
    """Return the table in a sheet's rows, or raise InputError if they hold none."""
    text = _as_tab_separated(rows)
    layout = find_layout(text, "\t", request.fewest_columns(as_labels), request.known_columns)
    if layout is None:
        raise InputError(
            f"The sheet '{title}' of '{name}' holds no table. Choose another.", option="sheet"
        )
    table = parse(DelimitedText(name, text.encode(), layout), request)
    return replace(table, place="row", typed=True)


def _as_tab_separated(rows: list[Row]) -> str:
    """Return the rows as text, all padded to one width. An empty row stays an empty line."""
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in rows:
        padding = [""] * (width - len(row)) if row else []
        writer.writerow(row + padding)
    return text.getvalue()

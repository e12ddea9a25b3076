"""Excel workbooks. A sheet becomes delimited text, so that it is understood as a CSV file is."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

import openpyxl

from classifiers.io.formats.cells import Text
from classifiers.io.formats.layout import find_layout
from classifiers.io.formats.parsing import parse
from classifiers.io.request import Request
from classifiers.io.streams import reading
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, listing
from classifiers.utils.memory import require_memory


def open_workbook(name: str, content: bytes, request: Request, as_labels: bool) -> Table:
    """The sheet asked for, or one named 'train' with its 'test', or else the largest."""
    with reading(name, "Excel", Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # About styles and charts, which it drops.
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        with closing(book):
            sheets = {sheet.title: _rows(name, sheet) for sheet in book.worksheets}
    sizes = {title: sum(len(row) - row.count("") for row in rows) for title, rows in sheets.items()}
    wanted = request.setting("sheet")
    if as_labels or (request.schema and not request.options.sheet):
        wanted = wanted if wanted in sheets else None
    else:
        request.offer("sheet", {title: f"{size:,} cells" for title, size in sizes.items()})
    if wanted is not None and wanted not in sheets:
        raise InputError(f"'{name}' has no sheet '{wanted}'. It has {listing(sheets)}.")
    train, test = (_named(sizes, word) for word in ("train", "test"))
    likely = (test if request.schema else train) or max(sizes, key=sizes.__getitem__, default="")
    title = wanted or likely
    table = _table(name, title, sheets.get(title, []), request, as_labels)
    if test and title == train and request.schema is None and not as_labels:
        table = replace(table, test=_table(name, test, sheets[test], request, False))
    read = (title, test) if table.test else (title,)
    if others := [other for other, size in sizes.items() if size and other not in read]:
        notice = f"Read the sheet {listing(read)}; left out {listing(others)}."
        table = replace(table, notices=(notice, *table.notices))
    return table


def _named(titles: Iterable[str], word: str) -> str | None:
    pattern = re.compile(rf"{word}(ing)?([ _-]?(set|data))?", re.IGNORECASE)
    return next((title for title in titles if pattern.fullmatch(title.strip())), None)


def _rows(name: str, sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    rows: list[list[str]] = []
    widest, percentages, plain_columns = 0, {}, set()
    for values in sheet.iter_rows():
        row = [_text(cell) for cell in values]
        for column, cell in enumerate(values):
            if type(cell.value) not in (int, float):
                continue
            if "%" in cell.number_format:
                percentages[len(rows), column] = _percentage(cell)
            else:
                plain_columns.add(column)
        rows.append(row)
        while row and not row[-1]:
            row.pop()
        widest = max(widest, len(row))
        if len(rows) % 2000 == 0:
            require_memory(20 * len(rows) * widest, f"'{name}'", "Remove stray far-off cells.")
    # Beside plain numbers, a percentage stays the fraction that it is.
    for (line, column), text in percentages.items():
        if column not in plain_columns:
            rows[line][column] = text
    return rows


def _percentage(cell: Any) -> str:
    """Return a cell as it is shown. A sign that is quoted or escaped does not multiply by 100."""
    is_fraction = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
    return f"{cell.value * 100 if is_fraction else cell.value:.15g}%"


def _text(cell: Any) -> str:
    """Numbers in full, but with the leading zeros that the sheet shows."""
    if isinstance(cell.value, bool):
        return str(cell.value).upper()
    if isinstance(cell.value, int) and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else " ".join(str(cell.value).split())


def _table(
    name: str, title: str, rows: list[list[str]], request: Request, as_labels: bool
) -> Table:
    width, text = max(map(len, rows), default=0), io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row + [""] * (width - len(row)) if row else row for row in rows)
    layout = find_layout(
        text.getvalue(), "\t", request.fewest_columns(as_labels), request.known_columns
    )
    if layout is None:
        raise InputError(
            f"The sheet '{title}' of '{name}' holds no table. Choose another.", option="sheet"
        )
    table = parse(Text(name, text.getvalue().encode(), layout), request)
    return replace(table, place="row", typed=True)

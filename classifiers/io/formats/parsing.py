"""Turn text whose layout is known into a `Table`. CSV, ARFF and workbooks all end here."""

from dataclasses import replace

import numpy as np
import pandas as pd

from classifiers.io.formats.cells import DelimitedText
from classifiers.io.request import Request
from classifiers.io.tables.notation import looks_numeric
from classifiers.io.tables.table import Table
from classifiers.utils.errors import counted

_DECIMAL_MARKS = {"dot": ".", "comma": ","}


def parse(text: DelimitedText, request: Request | None = None) -> Table:
    """Return a text's table, without empty rows, nameless empty columns or repeats of the header.

    With a `request`, the user may overrule the decimal mark.
    """
    if request is not None:
        request.offer("decimal")
        if request.options.decimal is not None:
            mark = _DECIMAL_MARKS[request.options.decimal]
            text = replace(text, layout=replace(text.layout, decimal=mark))
    layout = text.layout
    all_cells = text.cells()

    frame = all_cells
    notices = []
    if layout.n_titles:
        notices.append(f"Skipped {counted(layout.n_titles, 'line')} above the table.")
    if layout.header is None:
        notices.append("The table has no header, so its columns are named by number.")
    else:
        repeats = _repeats_of_header(frame, layout.header)
        if len(repeats):
            notices.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")
            frame = frame.drop(repeats)

    complete = _is_complete(frame)
    if not complete:
        is_missing = frame.isna().to_numpy()
        rows = ~is_missing.all(axis=1)
        columns = ~is_missing.all(axis=0) if layout.header is None else slice(None)
        frame = frame.loc[rows, columns]
    return Table(
        text.name,
        frame,
        spelled=lambda column: text.spelled(all_cells[column]),
        decimal=layout.decimal,
        has_header=layout.header is not None,
        notices=tuple(notices),
        complete=complete,
        is_padded=text.is_padded,
    )


def _is_complete(frame: pd.DataFrame) -> bool:
    """Return True if no cell is missing or infinite.

    One sum shows that for the numbers, at a fraction of the cost of looking at each.
    """
    if not np.isfinite(frame.select_dtypes("floating").to_numpy().sum()):
        return False
    return not any(cells.hasnans for _, cells in frame.select_dtypes("category").items())


def _repeats_of_header(frame: pd.DataFrame, header: list[str]) -> pd.Index:
    """Return the lines that have every word of the header, as happens where files were joined."""
    no_lines = frame.index[:0]
    lines = None  # Those that have matched so far.
    for column, name in zip(frame, header, strict=True):
        if not name or looks_numeric(name):
            continue
        cells = frame[column]
        if cells.dtype != "category" or name not in cells.cat.categories.str.strip():
            return no_lines
        if lines is not None:
            cells = cells[lines]
        lines = cells.index[cells.str.strip() == name]
    return no_lines if lines is None else lines

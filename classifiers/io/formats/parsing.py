"""Text whose layout is known, as a table. CSV, ARFF and workbooks all end here."""

from dataclasses import replace

import numpy as np
import pandas as pd

from classifiers.io.formats.cells import Text
from classifiers.io.request import Request
from classifiers.io.tables.columns import looks_numeric
from classifiers.io.tables.table import Table
from classifiers.utils.errors import counted


def parse(text: Text, request: Request | None = None) -> Table:
    """Without empty rows and columns, or repeats of the header."""
    layout = text.layout
    if request is not None:
        request.offer("decimal")
        decimal = {"dot": ".", "comma": ",", None: layout.decimal}[request.options.decimal]
        layout = replace(layout, decimal=decimal)
        text = replace(text, layout=layout)
    whole = frame = text.cells()
    notices = [f"Skipped {counted(layout.titles, 'line')} above the table."] * bool(layout.titles)
    if layout.header is None:
        notices.append("The table has no header, so its columns are named by number.")
    elif len(repeats := _repeats(frame, layout.header)):
        notices.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")
        frame = frame.drop(repeats)
    # One sum shows that most tables have no gap, at a fraction of the cost of looking for any.
    complete = bool(np.isfinite(frame.select_dtypes("floating").to_numpy().sum())) and not any(
        cells.hasnans for _, cells in frame.select_dtypes("category").items()
    )
    if not complete:
        gaps = frame.isna().to_numpy()
        frame = frame.loc[~gaps.all(1), ~gaps.all(0) | (layout.header is not None)]
    return Table(
        text.name,
        frame,
        lambda column: text.spelled(whole[column]),
        layout.decimal,
        layout.header is not None,
        tuple(notices),
        complete,
        is_padded=text.is_padded,
    )


def _repeats(frame: pd.DataFrame, header: list[str]) -> pd.Index:
    repeats = None
    for column, cell in zip(frame, header, strict=True):
        if cell and not looks_numeric(cell):
            cells = frame[column]
            if cells.dtype != "category" or cell not in cells.cat.categories.str.strip():
                return frame.index[:0]
            cells = cells if repeats is None else cells[repeats]
            repeats = cells.index[cells.str.strip() == cell]
    return frame.index[:0] if repeats is None else repeats

"""CSV and other delimited text, to a table of cells under column names."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from classifiers.data.dataset import Dataset
from classifiers.data.tables import LABEL_NAME, choose_target, from_table
from classifiers.errors import InputError, counted
from classifiers.memory import require_memory

_SEPARATORS = "\t;|, "  # Where several fit, the first wins: "1,5;2,5" is cut at the semicolon.
_HEAD_ROWS = 200
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+−]?(\d*,(\d{1,2}|\d{4,})|(0|\d{4,}),\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class _Layout:
    text: str
    separator: str
    decimal: str
    names: list[str]
    header: list[str] | None
    skip: int  # Rows before the first sample.
    titles: int


def column_names(path: Path) -> list[str]:
    return _layout(path).names


def read_delimited(
    path: Path, inputs: str | None, targets: str | None, like: tuple[str, ...] | None
) -> Dataset:
    """`like` are the input columns of the training part, when this file is its test part."""
    layout = _layout(path)
    frame = _cells(path, layout, None)
    target = choose_target(frame, targets, layout.header is not None)
    if pd.api.types.is_numeric_dtype(frame[target]) or frame[target].dtype == object:
        frame[target] = _cells(path, layout, target)[target]  # As spelled: 007 is not 7.
    notices = []
    if targets is None and not LABEL_NAME.fullmatch(target):
        notices.append(f"Took the labels from '{target}'.")
    if layout.titles:
        notices.append(f"Skipped {counted(layout.titles, 'line')} above the table.")
    if layout.header is None:
        notices.append("The file has no header, so its columns are named by number.")
    return from_table(frame, target, inputs, like, layout.decimal, notices)


def _cells(path: Path, layout: _Layout, only: str | None) -> pd.DataFrame:
    """The samples, indexed by line, without empty rows and columns or repeats of the header."""
    try:
        frame = pd.read_csv(
            io.StringIO(layout.text),
            sep=layout.separator,
            decimal=layout.decimal,
            header=None,
            names=layout.names,
            index_col=False,
            usecols=None if only is None else [only],
            dtype=None if only is None else str,
            skiprows=layout.skip,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise InputError(
            f"'{path.name}' is not a regular table ({str(error).split(': ')[-1].strip()}). "
            "Give every line the same number of cells, and quote cells that hold the separator."
        ) from error
    frame.index += layout.skip + 1
    if only is not None:
        return frame
    if layout.header is not None:
        named = [
            (name, cell) for name, cell in zip(layout.names, layout.header, strict=True) if cell
        ]
        repeats = frame.index
        for name, cell in named:
            repeats = repeats[frame.loc[repeats, name].astype(str).str.strip() == cell]
            if repeats.empty:
                break
        frame = frame.drop(repeats)
    return frame.dropna(how="all").dropna(axis=1, how="all")


def _layout(path: Path) -> _Layout:
    require_memory(8 * path.stat().st_size, f"Reading '{path.name}'", "Save it as .npz instead.")
    decoded = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    text = re.sub(r"\r\n?", "\n", str(decoded or ""))
    separator, rows, width = max((_split(text, s) for s in _SEPARATORS), key=_regularity)
    if width < 2:
        raise InputError(
            f"'{path.name}' holds no table. It needs text with a sample on each line, and cells "
            "separated by commas, semicolons or tabs."
        )
    full = [row for row in rows if len(row) == width and any(row)]
    numeric = [c for c in range(width) if 2 * sum(_is_number(row[c]) for row in full) > len(full)]
    if not numeric:
        raise InputError(f"'{path.name}' has no column of numbers to learn from.")

    def is_sample(row: list[str]) -> bool:
        return 2 * sum(c < len(row) and _is_number(row[c]) for c in numeric) >= len(numeric)

    start = next((number for number, row in enumerate(rows) if is_sample(row)), len(rows))
    above = [n for n in range(start) if len(rows[n]) >= width - 1 and _filled(rows[n]) > 1]
    header_row = max(above, key=lambda n: _filled(rows[n]), default=None)
    if header_row is None and start < len(rows) and _names_by_number(rows[start], full[1:]):
        header_row = start
    skip = start if header_row is None else header_row + 1
    head = [row for row in rows[skip:] if any(row)]
    width = max(width, *map(len, rows[skip : skip + 1]), 0)
    header = None if header_row is None else _fit_header(rows[header_row], head, width)
    comma = any(_DECIMAL_COMMA.fullmatch(row[c]) for row in full for c in numeric)
    titles = sum(map(any, rows[: skip - (header is not None)]))
    names = _unique(header or [""] * width)
    return _Layout(text, separator, "," if comma else ".", names, header, skip, titles)


def _split(text: str, separator: str) -> tuple[str, list[list[str]], int]:
    """The first rows, and their usual number of cells."""
    rows = []
    with suppress(csv.Error):
        lines = (match[0] for match in re.finditer(r".*\n|.+", text))
        for row in islice(
            csv.reader(lines, delimiter=separator, skipinitialspace=True), _HEAD_ROWS
        ):
            rows.append([cell.strip() for cell in row])
    widths = Counter(len(row) for row in rows if any(row))
    return separator, rows, max(widths, key=lambda w: (widths[w], w), default=0)


def _regularity(split: tuple[str, list[list[str]], int]) -> int:
    """How many rows have the usual width and a number in them, to within the header."""
    _, rows, width = split
    good = sum(len(row) == width > 1 and any(map(_is_number, row)) for row in rows)
    return -(-4 * good // (len(rows) or 1)) * 2 + (width > 1)


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _names_by_number(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a row of mostly numbers is a header, as "0,1,2,label" or wavelengths are."""
    numbers = [cell for cell in first if _is_number(cell)]
    if len(numbers) > 2 and numbers == [str(n) for n in range(len(numbers))]:
        return True
    words = [
        cell
        for column, cell in enumerate(first)
        if cell not in numbers and all(cell not in row[column : column + 1] for row in rest)
    ]
    values = pd.to_numeric(pd.Series(numbers).str.replace(",", "."), errors="coerce")
    rising = len(numbers) > 4 and bool((values.diff()[1:] > 0).all())
    return any(rising or LABEL_NAME.fullmatch(word) for word in words)


def _fit_header(header: list[str], head: list[list[str]], width: int) -> list[str]:
    """R names no column over its row names; others leave out the one after a last separator."""
    if len(header) < width and any(row[-1] for row in head if len(row) == width):
        return [""] * (width - len(header)) + header
    return (header + [""] * width)[:width]


def _unique(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell or f"column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)

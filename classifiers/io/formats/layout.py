"""How a table lies in a text: its separator, decimal mark, header and first sample."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from classifiers.io.streams import IMAGE_SUFFIXES
from classifiers.io.tables.columns import MISSING, decimal_mark, looks_like_quantity, looks_numeric
from classifiers.io.tables.table import unique_names
from classifiers.io.tables.target import LABEL_NAME

SEPARATORS = "\t;|, "  # Where several fit, the first wins: "1,5;2,5" is cut at the semicolon.
_HEAD_ROWS, _HEAD_CELLS = 200, 1000
Split = tuple[str, list[list[str]], int]  # A separator, the first rows, and their usual width.


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str | None  # None if no cell shows which it is.
    names: list[str]
    header: list[str] | None
    skip: int  # Rows before the first sample.
    titles: int
    spaced: bool = False  # Whether spaces may follow a separator. Looking for them is slow.


def find_layout(
    text: str, separators: str, narrowest: int, known: tuple[str, ...] = ()
) -> Layout | None:
    """Return None if the text holds no table of at least `narrowest` columns.

    A row that has all the `known` names is the header, even if those are numbers.
    """
    separators = "".join(s for s in separators if s in text) or separators[0]
    separator, rows, width = max((_split(text, s) for s in separators), key=_regularity)
    if narrowest == 1 and _regularity((separator, rows, width)) < (8 if separator == " " else 4):
        separator, rows, width = _split(text, "\x1f")
    if width < narrowest:
        return None
    full = [row for row in rows if len(row) == width and any(row)]
    columns = [[cell for cell in cells if cell not in MISSING] for cells in zip(*full, strict=True)]
    numeric = [c for c, cells in enumerate(columns) if 2 * _numbers(cells) > len(cells)]
    start, header_row = _below_words(rows, width, numeric) if numeric else _first_full(rows, width)
    lone = narrowest == 1 and len(full) == 1  # One line of labels.
    if header_row is None and start < len(rows) and not lone and _is_header(rows[start:], numeric):
        header_row = start
    if known:
        header_row = next((n for n, row in enumerate(rows) if set(known) <= set(row)), header_row)
    skip = start if header_row is None else header_row + 1
    head = [row for row in rows[skip:] if any(row)]
    width = max(width, *map(len, head[:1]), 0)
    header = None if header_row is None else _fit_header(rows[header_row], head, width)
    names = unique_names(header or [""] * width)
    # Under a header, one row is too few to make any column count as numbers.
    cells = (cell for c in numeric for cell in columns[c]) if len(head) > 1 else chain(*head)
    decimal = decimal_mark(cells)
    titles = sum(map(any, rows[: skip - (header is not None)]))
    spaced = separator == " " or f"{separator} " in text
    return Layout(separator, decimal, names, header, skip, titles, spaced)


def _split(text: str, separator: str) -> Split:
    rows, cells = [], 0
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for row in islice(reader, _HEAD_ROWS):
            rows.append([cell.strip() for cell in row])
            if (cells := cells + len(row)) > _HEAD_CELLS and len(rows) >= (
                25 if len(row) < 2000 else 6
            ):
                break
    widths = Counter(len(row) for row in rows if any(row))
    return separator, rows, max(widths, key=lambda w: (widths[w], w), default=0)


def _regularity(split: Split) -> int:
    """How many rows have the usual width, to within the header. Numbers in them count too."""
    separator, rows, width = split
    usual = [row for row in rows if len(row) == width > 1 and any(row)]
    is_number = looks_numeric if separator == " " else looks_like_quantity
    numeric = [row for row in usual if any(map(is_number, row))]
    count = sum(map(any, rows)) or 1
    if separator == " ":  # Prose has spaces too.
        usual = numeric
    return sum(-(-4 * len(good) // count) for good in (usual, numeric))


def _numbers(cells: list[str]) -> int:
    return sum(map(looks_numeric, cells))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _below_words(rows: list[list[str]], width: int, numeric: list[int]) -> tuple[int, int | None]:
    """The first row with numbers where they belong, and the fullest row above it."""

    def is_sample(row: list[str]) -> bool:
        cells = [row[c] for c in numeric if c < len(row)]
        gaps = sum(cell in MISSING for cell in cells) if len(row) >= width else 0
        return _numbers(cells) > 0 and 2 * (_numbers(cells) + gaps) >= len(numeric)

    start = next((number for number, row in enumerate(rows) if is_sample(row)), len(rows))
    while start and _is_empty_sample(rows, start - 1, numeric):
        start -= 1
    least = min(2, width)
    above = [n for n in range(start) if len(rows[n]) >= width - 1 and _filled(rows[n]) >= least]
    return start, max(above, key=lambda n: _filled(rows[n]), default=None)


def _is_empty_sample(rows: list[list[str]], number: int, numeric: list[int]) -> bool:
    """A row whose numbers are all missing, but whose words recur below it."""
    row = rows[number]
    empty = all(c < len(row) and row[c] in MISSING for c in numeric)
    return empty and any(_recurs(rows[number:], c) for c in range(len(row)) if row[c])


def _first_full(rows: list[list[str]], width: int) -> tuple[int, None]:
    fits = (n for n, row in enumerate(rows) if len(row) >= width and 2 * _filled(row) > width)
    return next(fits, len(rows)), None


def _recurs(rows: list[list[str]], column: int) -> bool:
    return any(row != rows[0] and row[column : column + 1] == [rows[0][column]] for row in rows[1:])


def _is_header(rows: list[list[str]], numeric: list[int]) -> bool:
    """For a first row that looks like the rest: all words, or "0,1,2,label", or wavelengths."""
    first = rows[0]
    numbers = [cell for cell in first if looks_numeric(cell)]
    if len(numbers) > 2 and len(rows) > 1 and numbers == [str(n) for n in range(len(numbers))]:
        return True
    if len(first) == 1:
        return bool(LABEL_NAME.fullmatch(first[0]))
    words = [c for n, c in enumerate(first) if not looks_numeric(c) and not _recurs(rows, n)]
    if not numeric:
        has_images = any(cell.lower().endswith(IMAGE_SUFFIXES) for cell in first)
        return 2 * len(words) > len(first) and not has_images
    rising = False
    with suppress(ValueError):
        steps = np.diff([float(cell.replace(",", ".")) for cell in numbers])
        rising = len(numbers) > 4 and bool((steps > 0).all() or (steps < 0).all())
    return any((rising and word not in MISSING) or LABEL_NAME.fullmatch(word) for word in words)


def _fit_header(header: list[str], head: list[list[str]], width: int) -> list[str]:
    """R names no column over its row names; others leave out the one after a last separator."""
    if header[0].startswith("#") and len(header) > 1:  # As numpy.savetxt writes it.
        header = header[1:] if len(header) > width else [header[0][1:].strip() or "#", *header[1:]]
    if len(header) < width and any(row[-1] for row in head if len(row) == width):
        return [""] * (width - len(header)) + header
    return (header + [""] * width)[:width]

"""Find how a table lies in a text: its separator, decimal mark, header and first sample."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from math import ceil
from typing import NamedTuple

from classifiers.io.formats.header import Row, find_start, fit_header, n_numeric
from classifiers.io.tables.notation import (
    MISSING,
    decimal_mark,
    looks_like_quantity,
    looks_numeric,
)
from classifiers.io.tables.table import unique_names

SEPARATORS = "\t;|, "  # Where several fit, the first wins: "1,5;2,5" is split at the semicolon.
_NO_SEPARATOR = "\x1f"  # No text has this control character, so each line stays one cell.
_LINE = re.compile(r".*\n|.+")  # The last line may lack its line feed.
# Only the first rows are examined. Of a wide table they are fewer, to save time.
_MOST_ROWS = 200
_ENOUGH_CELLS = 1000
_VERY_WIDE = 2000
_FEWEST_ROWS = 25
_FEWEST_VERY_WIDE_ROWS = 6
_FULL_MARKS = 4  # `_regularity` gives up to this many points for each of two things.


@dataclass(frozen=True)
class TextLayout:
    """This says how a table lies in a text.

    Attributes
    ----------
    separator : str
        The character between cells.
    decimal : str or None
        The decimal mark, or None if no cell shows it.
    names : list of str
        A different name for each column.
    header : list of str or None
        The header's cells as they are written, or None if there is no header.
    n_skipped : int
        The number of rows before the first sample, the header included.
    n_titles : int
        The number of rows above the table that are not empty.
    spaced : bool
        Whether spaces may follow a separator. Parsing is slower if they may.
    """

    separator: str
    decimal: str | None
    names: list[str]
    header: list[str] | None
    n_skipped: int
    n_titles: int = 0
    spaced: bool = False


class _Split(NamedTuple):
    """This holds a text's first rows as one separator splits them, and their commonest width."""

    separator: str
    rows: list[Row]
    width: int


def find_layout(
    text: str, separators: str, fewest_columns: int, known_names: tuple[str, ...] = ()
) -> TextLayout | None:
    """Return the layout of the table in a text, or None if none has `fewest_columns` columns.

    A row that has all the `known_names` is the header, even if those are numbers.
    """
    may_be_labels_alone = fewest_columns == 1
    separator, rows, width = _best_split(text, separators, allow_one_column=may_be_labels_alone)
    if width < fewest_columns:
        return None
    full_rows = [row for row in rows if len(row) == width and any(row)]
    columns = [
        [cell for cell in column if cell not in MISSING] for column in zip(*full_rows, strict=True)
    ]
    numeric = [index for index, cells in enumerate(columns) if n_numeric(cells) > len(cells) / 2]

    is_line_of_labels = may_be_labels_alone and len(full_rows) == 1
    n_skipped, header_index = find_start(
        rows, width, numeric, known_names, first_may_be_header=not is_line_of_labels
    )
    samples = [row for row in rows[n_skipped:] if any(row)]
    if samples:
        width = max(width, len(samples[0]))
    if header_index is None:
        header = None
        above_table = rows[:n_skipped]
    else:
        header = fit_header(rows[header_index], samples, width)
        above_table = rows[:header_index]

    if len(samples) > 1:
        decimal = decimal_mark(chain.from_iterable(columns[index] for index in numeric))
    else:  # Under a header, one row is too few to make any column count as numbers.
        decimal = decimal_mark(chain.from_iterable(samples))
    return TextLayout(
        separator,
        decimal,
        names=unique_names(header or [""] * width),
        header=header,
        n_skipped=n_skipped,
        n_titles=sum(any(row) for row in above_table),
        spaced=separator == " " or f"{separator} " in text,
    )


def _best_split(text: str, separators: str, *, allow_one_column: bool) -> _Split:
    """Return the first rows, split by the separator that makes the most regular table of them."""
    candidates = [separator for separator in separators if separator in text] or [separators[0]]
    best = max((_split(text, separator) for separator in candidates), key=_regularity)
    # Labels may contain commas or spaces. So a space needs all the points, and others need half.
    points_needed = 2 * _FULL_MARKS if best.separator == " " else _FULL_MARKS
    if allow_one_column and _regularity(best) < points_needed:
        return _split(text, _NO_SEPARATOR)
    return best


def _split(text: str, separator: str) -> _Split:
    """Return the first rows of a text as this separator splits them."""
    lines = (match[0] for match in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    n_cells = 0
    with suppress(csv.Error):  # The rows before a malformed one are still evidence.
        for row in islice(reader, _MOST_ROWS):
            rows.append([cell.strip() for cell in row])
            n_cells += len(row)
            fewest_rows = _FEWEST_ROWS if len(row) < _VERY_WIDE else _FEWEST_VERY_WIDE_ROWS
            if n_cells > _ENOUGH_CELLS and len(rows) >= fewest_rows:
                break
    n_rows_by_width = Counter(len(row) for row in rows if any(row))
    # Of equally common widths, the widest wins.
    width = max(n_rows_by_width, key=lambda width: (n_rows_by_width[width], width), default=0)
    return _Split(separator, rows, width)


def _regularity(split: _Split) -> int:
    """Return 0 to 8 points for how much the rows look like a table.

    Up to 4 are for the share of rows that have the usual width, and up to 4 for the share that
    also hold a number. Each is rounded up, so that a header or a title costs nothing.
    """
    regular = [row for row in split.rows if len(row) > 1 and len(row) == split.width and any(row)]
    if split.separator == " ":  # Prose has spaces too, so only the rows with numbers count.
        with_numbers = [row for row in regular if any(map(looks_numeric, row))]
        regular = with_numbers
    else:
        with_numbers = [row for row in regular if any(map(looks_like_quantity, row))]
    n_rows = max(1, sum(any(row) for row in split.rows))
    width_points = ceil(_FULL_MARKS * len(regular) / n_rows)
    number_points = ceil(_FULL_MARKS * len(with_numbers) / n_rows)
    return width_points + number_points

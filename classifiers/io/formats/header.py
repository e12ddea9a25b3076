"""Find the header and the first sample among the first rows of a text.

Throughout, `width` is the usual number of cells in a row, and `numeric` lists the indices of the
columns that mostly hold numbers.
"""

import numpy as np

from classifiers.io.streams import IMAGE_SUFFIXES
from classifiers.io.tables.notation import MISSING, looks_numeric
from classifiers.io.tables.target import LABEL_NAME

Row = list[str]
# Fewer numbers than this could count from 0, or be in order, by chance.
_FEWEST_COLUMN_NUMBERS = 3
_FEWEST_WAVELENGTHS = 5


def find_start(
    rows: list[Row],
    width: int,
    numeric: list[int],
    known_names: tuple[str, ...],
    *,
    first_may_be_header: bool,
) -> tuple[int, int | None]:
    """Return the index of the row where the samples start, and that of the header or None.

    The header is the row that has all the `known_names`, or else a row above the first numbers.
    Failing both, it can be the table's first row, if `first_may_be_header`.
    """
    if known_names:
        for index, row in enumerate(rows):
            if set(known_names) <= set(row):
                return index + 1, index

    if numeric:
        start = _first_row_with_numbers(rows, width, numeric)
        header_index = _fullest_row(rows[:start], width)
        if header_index is not None:
            return header_index + 1, header_index
    else:
        start = _first_full_row(rows, width)
    if first_may_be_header and start < len(rows) and _starts_with_header(rows[start:], numeric):
        return start + 1, start
    return start, None


def fit_header(header: Row, samples: list[Row], width: int) -> Row:
    """Return the header with exactly `width` cells, padded with empty ones where it lacks any."""
    if header[0].startswith("#") and len(header) > 1:  # numpy.savetxt writes it as a comment.
        if len(header) > width:  # The sign is a cell by itself.
            header = header[1:]
        else:
            first_name = header[0].removeprefix("#").strip() or "#"
            header = [first_name, *header[1:]]
    if len(header) >= width:
        return header[:width]

    padding = [""] * (width - len(header))
    last_column_is_used = any(row[-1] for row in samples if len(row) == width)
    if last_column_is_used:  # R writes no name above its row names, which come first.
        return padding + header
    return header + padding  # The samples merely end with a separator.


def n_numeric(cells: list[str]) -> int:
    """Return how many of the cells are numbers."""
    return sum(map(looks_numeric, cells))


def _n_filled(row: Row) -> int:
    return len(row) - row.count("")


def _first_row_with_numbers(rows: list[Row], width: int, numeric: list[int]) -> int:
    """Return the index of the first sample in a table with numbers, or len(rows) if none is."""

    def is_sample(row: Row) -> bool:
        """Return whether it has a number, and numbers or gaps in half of the numeric columns."""
        cells = [row[column] for column in numeric if column < len(row)]
        n_numbers = n_numeric(cells)
        # The gaps of a short row, such as a title, do not count.
        n_gaps = sum(cell in MISSING for cell in cells) if len(row) >= width else 0
        return n_numbers > 0 and n_numbers + n_gaps >= len(numeric) / 2

    start = next((index for index, row in enumerate(rows) if is_sample(row)), len(rows))
    while start > 0 and _starts_with_empty_sample(rows[start - 1 :], numeric):
        start -= 1
    return start


def _starts_with_empty_sample(rows: list[Row], numeric: list[int]) -> bool:
    """Return whether the first row's numbers are all missing, but a word of it recurs below."""
    first = rows[0]
    if not all(column < len(first) and first[column] in MISSING for column in numeric):
        return False
    return any(_recurs_below(rows, column) for column, cell in enumerate(first) if cell)


def _fullest_row(rows: list[Row], width: int) -> int | None:
    """Return the index of the row with the most filled cells, or None if all are mere titles.

    A header may lack one cell, and has at least two that are filled.
    """
    candidates = [
        index
        for index, row in enumerate(rows)
        if len(row) >= width - 1 and _n_filled(row) >= min(2, width)
    ]
    return max(candidates, key=lambda index: _n_filled(rows[index]), default=None)


def _first_full_row(rows: list[Row], width: int) -> int:
    """Return the index of the first row that is wide enough and mostly filled, or len(rows)."""
    for index, row in enumerate(rows):
        if len(row) >= width and _n_filled(row) > width / 2:
            return index
    return len(rows)


def _recurs_below(rows: list[Row], column: int) -> bool:
    """Return whether the first row's cell in this column is also in a later, different row."""
    first = rows[0]
    return any(
        row != first and column < len(row) and row[column] == first[column] for row in rows[1:]
    )


def _starts_with_header(rows: list[Row], numeric: list[int]) -> bool:
    """Return whether a first row that looks like the others is a header all the same.

    That happens in a table of words, under "0,1,2,label", and under a spectrum's wavelengths.
    """
    first = rows[0]
    numbers = [cell for cell in first if looks_numeric(cell)]
    count_from_zero = numbers == [str(index) for index in range(len(numbers))]
    if count_from_zero and len(numbers) >= _FEWEST_COLUMN_NUMBERS and len(rows) > 1:
        return True
    if len(first) == 1:
        return LABEL_NAME.fullmatch(first[0]) is not None

    # A column's name does not recur in the column, as a category would.
    names = [
        cell
        for column, cell in enumerate(first)
        if not looks_numeric(cell) and not _recurs_below(rows, column)
    ]
    if not numeric:
        names_an_image = any(cell.lower().endswith(IMAGE_SUFFIXES) for cell in first)
        return len(names) > len(first) / 2 and not names_an_image
    if any(LABEL_NAME.fullmatch(name) for name in names):
        return True
    return any(name not in MISSING for name in names) and _could_be_wavelengths(numbers)


def _could_be_wavelengths(numbers: list[str]) -> bool:
    """Return whether there are several numbers, which always rise or always fall."""
    if len(numbers) < _FEWEST_WAVELENGTHS:
        return False
    try:
        steps = np.diff([float(cell.replace(",", ".")) for cell in numbers])
    except ValueError:  # Such as 1,234.5.
        return False
    return bool((steps > 0).all() or (steps < 0).all())

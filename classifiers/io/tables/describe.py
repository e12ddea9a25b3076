"""Describe a training table's input columns, so that other files can be read to mean the same."""

import numpy as np

from classifiers.data.schema import Column
from classifiers.io.spelling import variants, whole_number
from classifiers.io.tables.table import Table
from classifiers.utils.errors import listing

# The sizes of a column's numbers are taken from a sample of the rows.
_N_SAMPLED_CELLS = 200_000
_FEWEST_SAMPLED_ROWS = 100


def describe_inputs(table: Table, names: list[str]) -> dict[str, Column]:
    """Return each input column with its levels, or with its unit and the sizes of its numbers."""
    numeric = [
        name for name in names if name not in table.text_columns and name not in table.categories
    ]
    n_sampled_rows = max(_FEWEST_SAMPLED_ROWS, _N_SAMPLED_CELLS // len(table.frame.columns))
    stride = max(1, len(table.frame) // n_sampled_rows)
    sample = table.frame.iloc[::stride][numeric].to_numpy(np.float64)
    sizes = dict(zip(numeric, _size_ranges(sample), strict=True))

    columns = {}
    for name in names:
        if name in sizes:
            columns[name] = Column(name, unit="", sizes=sizes[name])
        elif table.kind(name) in ("numbers", "nothing"):  # These are numbers stored as text.
            (size_range,) = _size_ranges(table.checked_numbers(name)[:, None])
            columns[name] = Column(name, unit=table.words(name).unit, sizes=size_range)
        else:
            columns[name] = Column(name, levels=_levels(table, name))
    return columns


def input_notices(columns: dict[str, Column]) -> list[str]:
    """Return notices of the input columns that have a unit or are categorical."""
    notices = []
    units = [f"{column.unit}' in '{name}" for name, column in columns.items() if column.unit]
    if units:
        notices.append(f"Read numbers without the unit {listing(units)}.")
    categorical = [name for name, column in columns.items() if column.levels is not None]
    if categorical:
        notices.append(f"Read {listing(categorical)} as categories.")
    return notices


def _size_ranges(X: np.ndarray) -> list[tuple[float, float] | None]:
    """Return each column's smallest and largest absolute value, leaving out zeros and gaps.

    A column that has nothing else gets None.
    """
    sizes = np.where(np.isfinite(X) & (X != 0), np.abs(X), np.nan)
    # Unlike nanmin, fmin gives NaN for a column of NaN without a warning.
    smallest = np.fmin.reduce(sizes, initial=np.nan).tolist()
    largest = np.fmax.reduce(sizes, initial=np.nan).tolist()
    ranges = zip(smallest, largest, strict=True)
    return [(low, high) if low <= high else None for low, high in ranges]  # False for NaN.


def _levels(table: Table, column: str) -> tuple[str, ...]:
    """Return a column's categories, without slips in letter case, and without 1.0 beside 1."""
    counts = table.words(column).counts_by_level()
    dropped = {"", "?"}
    for variant in variants(counts):
        # In one or two letters, such as the genotypes Aa and aa, the case may matter.
        if len(variant.name) > 2 and variant.verdict != "keep":
            dropped.add(variant.name)
    for level in counts:
        plain_spelling = whole_number(level)
        if plain_spelling != level and plain_spelling != "" and plain_spelling in counts:
            dropped.add(level)
    return tuple(sorted(counts.keys() - dropped))

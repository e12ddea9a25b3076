"""Columns that are the target again, under another name."""

import re

import numpy as np
import pandas as pd

from classifiers.io.tables.columns import looks_numeric
from classifiers.io.tables.table import Table
from classifiers.io.tables.target import LABEL_NAME

_TWO_WAY = re.compile(
    r"y(es)?|no?|t(rue)?|f(alse)?|pos(itive)?|neg(ative)?|present|absent|[+-]|on|off", re.IGNORECASE
)
_HEAD = 200
_FEWEST_ROWS = 12  # In fewer, a column can match the labels by chance.


def fixed_by_class(table: Table, columns: list[str], classes: np.ndarray) -> list[str]:
    """Return the columns that, in a sample of the rows, vary only from one class to another.

    Only these can be the target again, so the others need no look at all their rows.
    """
    rows = np.arange(0, len(classes), max(1, len(classes) // _HEAD))
    rows = rows[classes[rows].argsort(kind="stable")]
    same_class = np.diff(classes[rows]) == 0
    numeric = [column for column in columns if column not in table.text_columns]
    steps = np.abs(np.diff(table.frame.iloc[rows][numeric].to_numpy(np.float64), axis=0))
    varies = dict(zip(numeric, (steps[same_class] > 0).any(0), strict=True))
    for column in table.text_columns.intersection(columns):
        codes = table.words(column).codes[rows]
        filled = (codes[1:] > 0) & (codes[:-1] > 0)
        varies[column] = (same_class & filled & (codes[1:] != codes[:-1])).any()
    return [column for column in columns if not varies[column]]


def matching_columns(table: Table, columns: list[str], classes: np.ndarray) -> list[str]:
    """Return the columns whose values pair off, one to one, with these class numbers."""
    matching = []
    for column in columns:
        codes = _codes(table, column)
        filled = codes >= 0
        enough = filled.sum() >= max(_FEWEST_ROWS, len(codes) / 2) or LABEL_NAME.fullmatch(column)
        n_pairs = len(pd.unique(codes[filled] * (classes.max() + 1) + classes[filled]))
        n_values, n_classes = len(pd.unique(codes[filled])), len(pd.unique(classes))
        if enough and 1 < n_pairs == n_values == n_classes == len(pd.unique(classes[filled])):
            matching.append(column)
    return matching


def is_recoding(table: Table, column: str, labels: list[str]) -> bool:
    """Return whether a column that matches the `labels` one to one merely spells them otherwise.

    It does if either side is codes, or yes and no, or if one side abbreviates the other. Unrelated
    words, such as towns and dialects, and measured fractions may be a real and perfect predictor.
    """
    if LABEL_NAME.fullmatch(column):
        return True
    if table.kind(column) == "numbers":
        return not (table.numbers(column) % 1 > 0).any()
    words = table.words(column)
    levels = [level for level in words.levels[words.counts > 0] if level]
    if any(all(map(_is_code, side)) for side in (levels, labels)):
        return True
    plain_levels, plain_labels = ([word.casefold() for word in side] for side in (levels, labels))
    return any(a in b or b in a for a in plain_levels for b in plain_labels)


def one_hot_columns(table: Table, columns: list[str], classes: np.ndarray) -> list[str]:
    """Return the columns that each mark one class, if together they tell all the classes apart."""
    marked_class = {}
    for column in columns:
        codes = _codes(table, column)
        if codes.min() == 0 and codes.max() == 1:
            sides = [pd.unique(classes[codes == code]) for code in (0, 1)]
            smaller, larger = sorted(sides, key=len)
            if len(smaller) == 1 and smaller[0] not in larger:
                marked_class[column] = smaller[0]
    n_classes = len(pd.unique(classes))
    complete = n_classes > 2 and len(set(marked_class.values())) >= n_classes - 1
    return list(marked_class) if complete and len(classes) >= _FEWEST_ROWS else []


def _is_code(word: str) -> bool:
    return len(word) == 1 or looks_numeric(word) or _TWO_WAY.fullmatch(word) is not None


def _codes(table: Table, column: str) -> np.ndarray:
    """Return a number from 0 for each different value of a column, and −1 for a missing one."""
    if column not in table.text_columns:
        return pd.factorize(table.frame[column].to_numpy())[0]
    codes = table.words(column).codes
    return pd.factorize(np.where(codes > 0, codes, np.nan))[0]

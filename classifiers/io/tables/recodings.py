"""Find the columns that are the labels again, under another name.

Throughout, `y` holds each row's class as a number from 0.
"""

import re

import numpy as np
import pandas as pd

from classifiers.io.tables.columns import EMPTY
from classifiers.io.tables.notation import looks_numeric
from classifiers.io.tables.table import Table
from classifiers.io.tables.target import LABEL_NAME

# The usual ways to say yes or no, in full or by their first letters.
_YES_OR_NO = re.compile(
    r"y(es)?|no?|t(rue)?|f(alse)?|pos(itive)?|neg(ative)?|present|absent|[+-]|on|off", re.IGNORECASE
)
_N_SAMPLED_ROWS = 200
_FEWEST_ROWS = 12  # In fewer, a column can match the labels by chance.


def fixed_by_class(table: Table, columns: list[str], y: np.ndarray) -> list[str]:
    """Return the columns that, in a sample of the rows, vary only from one class to another.

    Only these can be the labels again, so the others need no look at all their rows.
    """
    rows = np.arange(0, len(y), max(1, len(y) // _N_SAMPLED_ROWS))
    # Sorted by class, each sampled row need only be compared with the next.
    rows = rows[y[rows].argsort(kind="stable")]
    same_class = np.diff(y[rows]) == 0

    numeric = [column for column in columns if column not in table.text_columns]
    steps = np.abs(np.diff(table.frame.iloc[rows][numeric].to_numpy(np.float64), axis=0))
    varies_in_a_class = dict(zip(numeric, (steps[same_class] > 0).any(axis=0), strict=True))
    for column in table.text_columns.intersection(columns):
        codes = table.words(column).codes[rows]
        both_filled = (codes[1:] != EMPTY) & (codes[:-1] != EMPTY)
        varies_in_a_class[column] = (same_class & both_filled & (codes[1:] != codes[:-1])).any()
    return [column for column in columns if not varies_in_a_class[column]]


def matching_columns(table: Table, columns: list[str], y: np.ndarray) -> list[str]:
    """Return the columns whose values pair off, one to one, with the classes."""
    matching = []
    for column in columns:
        codes = _factorize(table, column)
        is_filled = codes >= 0
        has_enough_rows = is_filled.sum() >= max(_FEWEST_ROWS, len(codes) / 2)
        if not has_enough_rows and not LABEL_NAME.fullmatch(column):
            continue
        n_classes = _n_unique(y)
        pairs = codes[is_filled] * n_classes + y[is_filled]  # One number for each (value, class).
        covers_all_classes = _n_unique(y[is_filled]) == n_classes
        is_one_to_one = _n_unique(pairs) == _n_unique(codes[is_filled]) == n_classes
        if n_classes > 1 and covers_all_classes and is_one_to_one:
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
        return not table.has_fractions(column)
    levels = table.words(column).filled_levels()
    if all(map(_is_code, levels)) or all(map(_is_code, labels)):
        return True
    levels = [level.casefold() for level in levels]
    labels = [label.casefold() for label in labels]
    return any(level in label or label in level for level in levels for label in labels)


def one_hot_columns(table: Table, columns: list[str], y: np.ndarray) -> list[str]:
    """Return the columns that each mark one class, if together they tell all the classes apart.

    One class may go without a column. With two classes, `matching_columns` finds them instead.
    """
    marked_class = {}
    for column in columns:
        codes = _factorize(table, column)
        has_two_values = codes.min() == 0 and codes.max() == 1
        if has_two_values:
            classes_by_value = [pd.unique(y[codes == code]) for code in (0, 1)]
            fewer_classes, more_classes = sorted(classes_by_value, key=len)
            if len(fewer_classes) == 1 and fewer_classes[0] not in more_classes:
                marked_class[column] = fewer_classes[0]
    n_classes = _n_unique(y)
    n_marked = len(set(marked_class.values()))
    if n_classes > 2 and n_marked >= n_classes - 1 and len(y) >= _FEWEST_ROWS:
        return list(marked_class)
    return []


def _is_code(word: str) -> bool:
    """Return whether a word is a single letter, a number, or a yes or no."""
    return len(word) == 1 or looks_numeric(word) or _YES_OR_NO.fullmatch(word) is not None


def _n_unique(values: np.ndarray) -> int:
    return len(pd.unique(values))


def _factorize(table: Table, column: str) -> np.ndarray:
    """Return a number from 0 for each different value of a column, and −1 for a missing one."""
    if column in table.text_columns:
        codes = table.words(column).codes
        values = np.where(codes == EMPTY, np.nan, codes)
    else:
        values = table.frame[column].to_numpy()
    return pd.factorize(values)[0]

"""Find the column of groups, such as patients, that must each stay on one side of a split."""

import re

import numpy as np

from classifiers.io.groups import GROUP_NAME, could_be_groups, declines_groups
from classifiers.io.request import Request
from classifiers.io.tables.columns import EMPTY
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, counted

_CODE = re.compile(r"(?P<prefix>\D{1,12})\d+")  # A short prefix and a number, such as P001.
_FEWEST_CODES = 10  # Fewer different codes are more likely the levels of a category.


def named_groups(table: Table, request: Request) -> str | None:
    """Return the column of groups that the user or the schema names, if this table has one."""
    request.offer("groups", table.descriptions)
    if request.schema is not None:
        return request.schema.groups if request.schema.groups in table.frame else None
    name = request.options.groups
    if name is None or declines_groups(request, table.frame):
        return None
    return table.find(name)


def likely_groups(table: Table, columns: list[str], y: np.ndarray) -> list[str]:
    """Return the columns that repeat a person's name or code, the likeliest first.

    Columns with a name such as "patient" come first, since codes under another name could also be
    a site's or a batch's. Then those with fewer groups come first.
    """
    n_groups = {}
    for column in columns:
        if GROUP_NAME.fullmatch(column):
            group_sizes = table.frame[column].value_counts().to_numpy()
            is_measurement = table.kind(column) == "numbers" and table.has_fractions(column)
            if could_be_groups(group_sizes) and not is_measurement:
                n_groups[column] = np.count_nonzero(group_sizes)
        elif column in table.text_columns and _codes_fix_the_class(table, column, y):
            n_groups[column] = np.count_nonzero(table.words(column).counts)
    return sorted(n_groups, key=lambda column: (not GROUP_NAME.fullmatch(column), n_groups[column]))


def groups_in(table: Table, column: str | None, required: bool) -> np.ndarray | None:
    """Return each row's group, or None if there is no column of groups.

    A row whose cell is empty raises InputError if a group is `required`, and is otherwise a group
    by itself.
    """
    if column is None:
        return None
    words = table.words(column)
    is_empty = words.codes == EMPTY
    if not is_empty.any():
        return words.text()
    if required:
        raise InputError(
            f"'{column}' gives no group for {counted(is_empty.sum(), 'sample')}, first on "
            f"{table.place} {table.frame.index[is_empty][0]}. Give each sample one."
        )
    row_names = np.char.add(f"{table.place} ", table.frame.index.to_numpy().astype(str))
    return np.where(is_empty, row_names, words.text())


def _codes_fix_the_class(table: Table, column: str, y: np.ndarray) -> bool:
    """Return whether a column holds many repeating codes, such as P001, each with only one label.

    There must be more codes than classes, or they would merely be the classes' names.
    """
    words = table.words(column)
    if not _FEWEST_CODES <= words.n_different <= len(y) / 2:
        return False
    if not _are_codes_with_one_prefix(words.filled_levels()):
        return False
    classes, class_of_row = np.unique(y, return_inverse=True)
    # Each code gets the class of its last row. All its other rows must then agree.
    class_of_code = np.zeros(len(words.levels), int)
    class_of_code[words.codes] = class_of_row
    agrees = (class_of_code[words.codes] == class_of_row) | (words.codes == EMPTY)
    return bool(agrees.all()) and words.n_different > len(classes)


def _are_codes_with_one_prefix(levels: list[str]) -> bool:
    """Return whether every level is the same prefix followed by a number."""
    prefixes = set()
    for level in levels:
        match = _CODE.fullmatch(level)
        if match is None:
            return False
        prefixes.add(match["prefix"])
    return len(prefixes) == 1

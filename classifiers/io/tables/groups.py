"""The column whose values, such as patients, each stay on one side of a split."""

import re

import numpy as np

from classifiers.io.groups import GROUP_NAME, could_be_groups, declines_groups
from classifiers.io.request import Request
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, counted

_CODE = re.compile(r"(\D{1,12})\d+")
_FEWEST_CODES = 10


def named_groups(table: Table, request: Request) -> str | None:
    """Return the column of groups that the user or the schema names, if this table has one."""
    request.offer("groups", table.descriptions)
    if request.schema is not None:
        return request.schema.groups if request.schema.groups in table.frame else None
    name = request.options.groups
    return None if name is None or declines_groups(request, table.frame) else table.find(name)


def likely_groups(table: Table, columns: list[str], y: np.ndarray) -> list[str]:
    """Return the columns that repeat a person's name or code, with the fewest people first."""
    n_people = {}
    for column in columns:
        if GROUP_NAME.fullmatch(column):
            counts = table.frame[column].value_counts().to_numpy()
            measured = table.kind(column) == "numbers" and (table.numbers(column) % 1 > 0).any()
            if could_be_groups(counts) and not measured:
                n_people[column] = np.count_nonzero(counts)
        elif column in table.text_columns and _codes_fix_the_class(table, column, y):
            n_people[column] = np.count_nonzero(table.words(column).counts)
    # Codes under another name could also be a site's or a batch's, so a named person comes first.
    return sorted(n_people, key=lambda column: (not GROUP_NAME.fullmatch(column), n_people[column]))


def groups_in(table: Table, column: str | None, required: bool) -> np.ndarray | None:
    """Return each row's group. Unless one is `required`, a row with none is a group by itself."""
    if column is None:
        return None
    words = table.words(column)
    empty = words.codes == 0
    if required and empty.any():
        raise InputError(
            f"'{column}' gives no group for {counted(empty.sum(), 'sample')}, first on "
            f"{table.place} {table.frame.index[empty][0]}. Give each sample one."
        )
    if not empty.any():
        return words.text()
    alone = np.char.add(f"{table.place} ", table.frame.index.to_numpy().astype(str))
    return np.where(empty, alone, words.text())


def _codes_fix_the_class(table: Table, column: str, y: np.ndarray) -> bool:
    """Return whether it holds many repeating codes, such as P001, each with only one label."""
    words = table.words(column)
    n_codes = np.count_nonzero(words.counts[1:])
    if not _FEWEST_CODES <= n_codes <= len(y) / 2:
        return False
    matches = [_CODE.fullmatch(level) for level in words.levels[words.counts > 0] if level]
    if len({match and match[1] for match in matches}) > 1 or matches[0] is None:
        return False
    classes = np.unique(y, return_inverse=True)[1]
    class_of_code = np.zeros(len(words.levels), int)
    class_of_code[words.codes] = classes
    agree = (class_of_code[words.codes] == classes) | (words.codes == 0)
    return bool(agree.all() and n_codes > classes.max() + 1)

"""Which column of a table holds the labels, in its own file or in one of labels alone."""

import re
from typing import TYPE_CHECKING

import numpy as np

from classifiers.io.labels import Labels, as_labels, is_one_hot
from classifiers.io.request import Request
from classifiers.io.tables.groups import groups_in, likely_groups, named_groups
from classifiers.io.tables.identifiers import identifiers
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, listing

if TYPE_CHECKING:
    from classifiers.io.content import Content

LABEL_NAME = re.compile(
    r"y|(class|label|target)(e?s|[ _]?(name|label|id))?|species|category|diagnosis|outcome",
    re.IGNORECASE,
)
_MOST_CODES = 20


def choose_target(table: Table, request: Request, taken: list[str]) -> str:
    """The column asked for, or else the one that plainly holds the labels."""
    request.offer("targets", table.descriptions)
    name = request.options.targets
    if table.frame.empty:
        raise InputError(f"'{table.file}' has no samples. Give it a {table.place} for each.")
    if name is None and request.schema is not None:
        name = table.match(request.schema.targets or "")
    if name is not None:
        return table.find(name)
    free = list(table.frame.columns.difference(taken, sort=False))
    if len(free) == 1:
        return free[0]
    named = [
        c for c in free if LABEL_NAME.fullmatch(c) and (c.lower() != "y" or _repeats(table, c))
    ]
    if table.target in free and len(named) != 1:
        named = [table.target]
    likely = named or _unnamed_targets(table, free)
    if len(likely) == 1:
        return likely[0]
    raise InputError(
        f"It is not clear which column of '{table.file}' holds the labels: "
        f"{listing(likely or free) or 'none is left'}. Name the targets, or "
        "the file that holds them.",
        option="targets",
        usage="--targets NAME, or --labels-file FILE",
    )


def _unnamed_targets(table: Table, free: list[str]) -> list[str]:
    ids = identifiers(table, free)
    usable = [c for c in free if c not in ids and table.kind(c) not in ("nothing", "dates")]
    words = [c for c in usable if table.kind(c) != "numbers" and _repeats(table, c)]
    usable = [c for c in usable if table.kind(c) == "numbers" or c in words]
    if words and words[-1] == usable[-1]:
        return words[-1:]
    ends = [c for c in dict.fromkeys(usable[-1:] + usable[:1]) if _repeats(table, c)]
    # Beside a last column of a few codes, words could be the labels or a mere category.
    codes = [c for c in ends if c == usable[-1] and table.frame[c].nunique() <= _MOST_CODES]
    constant = [c for c in free if table.kind(c) == "categories"]
    return words + codes if words else ends[: 1 if table.has_header else 2] or constant


def _repeats(table: Table, column: str) -> bool:
    """Whether its values could be class labels."""
    if column in table.text_columns:
        words = table.words(column)
        if table.kind(column) != "numbers":
            return 1 < int(np.count_nonzero(words.counts[1:])) <= max(2, len(words.codes) / 2)
        values = words.numbers[words.codes[words.codes > 0]]
    else:
        values = table.frame[column].dropna().to_numpy()
    whole = len(values) > 0 and np.mean(values == values.round()) > 0.9
    return bool(whole and 1 < len(np.unique(values)) <= max(2, len(values) / 2))


def as_table(file: "Content") -> Table:
    if not isinstance(file, Table):
        raise InputError("This must come from a table: a CSV, Excel or ARFF file.")
    return file


def labels_of_table(file: "Content", counts: set[int], request: Request) -> Labels:
    """Return the labels in a file of their own: one column, one line, or one-hot rows."""
    table = as_table(file)
    frame, group = table.frame, named_groups(table, request)
    if len(frame) == 1 and frame.shape[1] in counts:
        return Labels(np.concatenate([table.words(column).text() for column in frame]), table.file)
    matrix = frame.shape[1] > 1 and all(table.kind(column) == "numbers" for column in frame)
    if matrix and request.options.targets is None:
        values = np.column_stack([table.words(c).numbers[table.words(c).codes] for c in frame])
        if is_one_hot(values) or is_one_hot(values.T):
            numbers = as_labels(values, table.file)
            names = table.has_header and len(numbers) == len(frame)
            return Labels(np.array(frame.columns, str)[numbers] if names else numbers, table.file)
    target = choose_target(table, request, [group] if group else [])
    labels = table.words(target).text()
    if len(labels) - 1 in counts and frame.shape[1] == 1 and labels[0] not in labels[1:]:
        return Labels(labels[1:], str(labels[0]))  # A header that looked like a label.
    return labels_in_column(table, target, group, request)


def labels_in_column(table: Table, target: str, group: str | None, request: Request) -> Labels:
    """Return a column as labels, with the groups of `group` or of a column of repeating people."""
    labels, asked = table.words(target).text(), request.options.groups is not None
    if request.schema is None and not asked:
        others = [column for column in table.frame if column != target]
        group = next(iter(likely_groups(table, others, labels)), None)
    return Labels(labels, target, groups_in(table, group, required=asked), group)

"""Find the column that holds the labels, in a table of samples or in one of labels alone."""

import re

import numpy as np

from classifiers.io.content import Content
from classifiers.io.labels import Labels, as_labels, is_one_hot
from classifiers.io.request import Request
from classifiers.io.tables.columns import EMPTY
from classifiers.io.tables.groups import groups_in, likely_groups, named_groups
from classifiers.io.tables.identifiers import identifiers
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, listing

# The usual names of a column of labels, such as "y", "classes", "class_id" and "diagnosis".
LABEL_NAME = re.compile(
    r"y|(class|label|target)(e?s|[ _]?(name|label|id))?|species|category|diagnosis|outcome",
    re.IGNORECASE,
)
_MOST_CLASS_CODES = 20  # A last column of more different numbers is no rival to a column of words.


def choose_target(table: Table, request: Request, taken: list[str]) -> str:
    """Return the column that the user or the schema names, or else the one that plainly has labels.

    `taken` are the columns that have another role. InputError is raised if the choice is unclear.
    """
    request.offer("targets", table.descriptions)
    table.require_samples()
    name = request.options.targets
    if name is None and request.schema is not None:
        name = table.match(request.schema.targets or "")
    if name is not None:
        return table.find(name)

    free = list(table.frame.columns.difference(taken, sort=False))
    if len(free) == 1:
        return free[0]
    named = [column for column in free if _is_named_as_labels(table, column)]
    if len(named) != 1 and table.target is not None and table.target in free:
        return table.target
    likely = named or _likely_targets(table, free)
    if len(likely) == 1:
        return likely[0]
    raise InputError(
        f"It is not clear which column of '{table.file}' holds the labels: "
        f"{listing(likely or free) or 'none is left'}. Name the targets, or "
        "the file that holds them.",
        option="targets",
        usage="--targets NAME, or --labels-file FILE",
    )


def _is_named_as_labels(table: Table, column: str) -> bool:
    """Return whether a column has one of the usual names of labels."""
    if column.lower() == "y":  # It may be a coordinate, so its values must agree.
        return _could_be_labels(table, column)
    return LABEL_NAME.fullmatch(column) is not None


def _likely_targets(table: Table, free: list[str]) -> list[str]:
    """Return the columns whose contents and position suggest labels, when no name does.

    Repeating words are likelier than repeating numbers, which count only at either end.
    """
    id_columns = identifiers(table, free)
    usable = []  # The columns that could be features or labels, in order.
    word_columns = []  # Those of them that hold repeating words.
    for column in free:
        kind = table.kind(column)
        if column in id_columns or kind in ("nothing", "dates"):
            continue
        if kind == "numbers":
            usable.append(column)
        elif _could_be_labels(table, column):
            usable.append(column)
            word_columns.append(column)

    if word_columns:
        last = usable[-1]
        if last == word_columns[-1]:
            return [last]
        # Beside a last column of a few codes, words could be the labels or a mere category.
        if _could_be_labels(table, last) and table.frame[last].nunique() <= _MOST_CLASS_CODES:
            return [*word_columns, last]
        return word_columns

    last_and_first = [usable[-1], usable[0]] if len(usable) > 1 else usable
    ends = [column for column in last_and_first if _could_be_labels(table, column)]
    if ends:  # Under a header the last column wins. Without one, labels often come first too.
        return [ends[0]] if table.has_header else ends
    # What is left is a column of one word: the labels of a file that has only one class.
    return [column for column in free if table.kind(column) == "categories"]


def _could_be_labels(table: Table, column: str) -> bool:
    """Return whether a column holds words or whole numbers that vary, and repeat."""
    if column in table.text_columns:
        words = table.words(column)
        if table.kind(column) != "numbers":
            return _vary_and_repeat(words.n_different, len(words.codes))
        values = words.numbers()[words.codes != EMPTY]
    else:
        values = table.frame[column].dropna().to_numpy()
    are_mostly_whole = len(values) > 0 and np.mean(values == values.round()) > 0.9
    return bool(are_mostly_whole) and _vary_and_repeat(len(np.unique(values)), len(values))


def _vary_and_repeat(n_different: int, n_rows: int) -> bool:
    """Return whether there are just two different values, or more that occur twice on average."""
    return 2 <= n_different <= max(2, n_rows / 2)


def as_table(file: Content) -> Table:
    """Return an opened file if it is a table, and raise InputError otherwise."""
    if not isinstance(file, Table):
        raise InputError("This must come from a table: a CSV, Excel or ARFF file.")
    return file


def labels_of_table(file: Content, sample_counts: set[int], request: Request) -> Labels:
    """Return the labels in a separate file: one line, a one-hot matrix, or one column.

    `sample_counts` are the numbers of samples that the inputs could have.
    """
    table = as_table(file)
    group = named_groups(table, request)
    n_rows, n_columns = table.frame.shape
    if n_rows == 1 and n_columns in sample_counts:
        line = np.concatenate([table.words(column).text() for column in table.columns])
        return Labels(line, table.file)
    if request.options.targets is None:
        labels = _one_hot_labels(table)
        if labels is not None:
            return Labels(labels, table.file)

    target = choose_target(table, request, taken=[group] if group else [])
    labels = table.words(target).text()
    has_one_too_many = n_columns == 1 and len(labels) - 1 in sample_counts
    if has_one_too_many and labels[0] not in labels[1:]:  # A header was taken for a label.
        return Labels(labels[1:], str(labels[0]))
    return labels_in_column(table, target, group, request)


def _one_hot_labels(table: Table) -> np.ndarray | None:
    """Return the labels if the table is a one-hot matrix either way round, and None otherwise."""
    columns = table.columns
    if len(columns) < 2 or any(table.kind(column) != "numbers" for column in columns):
        return None
    values = np.column_stack([table.words(column).numbers() for column in columns])
    if not is_one_hot(values) and not is_one_hot(values.T):
        return None
    class_numbers = as_labels(values, table.file)
    header_names_classes = table.has_header and len(class_numbers) == len(table.frame)
    return np.array(columns, str)[class_numbers] if header_names_classes else class_numbers


def labels_in_column(table: Table, target: str, group: str | None, request: Request) -> Labels:
    """Return a column as labels, with the groups of `group` or of a column of repeating people."""
    labels = table.words(target).text()
    user_named_groups = request.options.groups is not None
    if request.schema is None and not user_named_groups:
        others = [column for column in table.columns if column != target]
        likely = likely_groups(table, others, labels)
        group = likely[0] if likely else None
    return Labels(labels, target, groups_in(table, group, required=user_named_groups), group)

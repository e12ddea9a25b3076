"""Which column of a table holds the labels, and which ones only number its rows."""

import re
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.labels import as_labels, is_one_hot
from classifiers.data.request import Request
from classifiers.data.tables.table import Table
from classifiers.errors import InputError, counted, listing

if TYPE_CHECKING:
    from classifiers.data.files import Content

LABEL_NAME = re.compile(
    r"y|(class|label|target)(e?s|[ _]?(name|label|id))?|species|category|diagnosis|outcome",
    re.IGNORECASE,
)
_MOST_CODES = 20
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.].*|index|row|no\.?|nr\.?|#|unnamed: \d+"
    r"|(row|sample|case|patient|subject|record)[ _]?(no\.?|nr\.?|number|#))|.*[a-z]I[Dd]"
)


def choose_target(table: Table, request: Request, taken: list[str]) -> str:
    """The column asked for, or else the one that plainly holds the labels."""
    request.offer("targets", table.described())
    like, name = request.like, request.source.targets
    if table.frame.empty:
        raise InputError(f"'{table.file}' has no samples. Give it a {table.place} for each.")
    if like is not None:
        name = like.targets if like.targets in table.frame else None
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
        f"{listing(likely or free) or 'none is left'}. Name the targets (--targets NAME), or "
        "the file that holds them (--labels-file FILE)."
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


def identifiers(table: Table, columns: list[str]) -> list[str]:
    """Row numbers and IDs. In a file sorted by class, such a column gives the answer away."""
    frame, found = table.frame, {c for c in columns if _ID_NAME.fullmatch(c)}
    numeric = [c for c in columns if c not in table.text_columns]
    head = np.sort(frame.iloc[:50][numeric].to_numpy(np.float64), 0)
    # With 20,000 columns, only the few that could count are looked at whole.
    could = ~((head != head.round()) & ~np.isnan(head)).any(0) & ~(np.diff(head, axis=0) == 0).any(
        0
    )
    suspects = [c for c, suspect in zip(numeric, could, strict=True) if suspect]
    texts = (c for c in columns if c in table.text_columns and table.kind(c) == "numbers")
    suspects += [c for c in texts if table.words(c).counts[1:].max() == 1]
    for column in suspects if len(frame) >= 5 else ():
        if column in table.text_columns:
            values = table.words(column).numbers[table.words(column).codes]
        else:
            values = frame[column].to_numpy(np.float64)
        values = values[np.isfinite(values)]
        steps = np.diff(np.sort(values))
        if 2 * len(values) > len(frame) and steps.all() and (values % 1 == 0).all():
            rising = (
                column == frame.columns[0] and len(values) >= 20 and (np.diff(values) > 0).all()
            )
            if rising or np.median(steps) == 1:
                found.add(column)
    return [column for column in columns if column in found]


def group_column(table: Table, request: Request) -> str | None:
    request.offer("groups", table.described())
    name = request.source.groups
    return None if name is None or (request.like and name not in table.frame) else table.find(name)


def groups_in(table: Table, column: str | None) -> np.ndarray | None:
    if column is None:
        return None
    words = table.words(column)
    if empty := list(table.frame.index[words.codes == 0]):
        raise InputError(
            f"'{column}' gives no group for {counted(len(empty), 'sample')}, first on "
            f"{table.place} {empty[0]}. Give each sample one."
        )
    return words.text()


def as_table(file: "Content") -> Table:
    if not isinstance(file, Table):
        raise InputError("This must come from a table: a CSV, Excel or ARFF file.")
    return file


def labels_of_table(
    file: "Content", counts: set[int], request: Request
) -> tuple[np.ndarray, np.ndarray | None, str]:
    """From a file of labels alone: one column, one line, or one-hot rows. See `labels_from`."""
    table = as_table(file)
    frame, group = table.frame, group_column(table, request)
    if len(frame) == 1 and frame.shape[1] in counts:
        return np.concatenate([table.words(column).text() for column in frame]), None, table.file
    matrix = frame.shape[1] > 1 and all(table.kind(column) == "numbers" for column in frame)
    if matrix and request.source.targets is None:
        values = np.column_stack([table.words(c).numbers[table.words(c).codes] for c in frame])
        if is_one_hot(values) or is_one_hot(values.T):
            numbers = as_labels(values, table.file)
            names = table.has_header and len(numbers) == len(frame)
            return np.array(frame.columns, str)[numbers] if names else numbers, None, table.file
    target = choose_target(table, request, [group] if group else [])
    labels = table.words(target).text()
    if len(labels) - 1 in counts and frame.shape[1] == 1 and labels[0] not in labels[1:]:
        return labels[1:], None, str(labels[0])  # A header that looked like a label.
    return labels, groups_in(table, group), target

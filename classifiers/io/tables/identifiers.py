"""Find the columns that number or date the rows. In a file sorted by class, they leak the label."""

import re

import numpy as np

from classifiers.io.tables import numbering
from classifiers.io.tables.columns import EMPTY
from classifiers.io.tables.numbering import FEWEST_JUDGED
from classifiers.io.tables.table import Table

# The verdicts on a column, in the words that notices use.
IDS = "row numbers or IDs"
_COUNTER = "a counter"
_TIMES = "timestamps"
_EVENLY_SPACED = "evenly spaced values"

# Names that are enough to make a column of text or whole numbers an ID.
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.].*"  # id, user_id or id_user
    r"|unnamed: \d+"  # A data frame's index, as pandas reads it back.
    r"|(row|sample|case|patient|subject|record|serial)[ _]?(no\.?|nr\.?|number|#))"  # Case no.
    r"|.*[a-z]I[Dd]"  # userId, but not "acid".
)
# These are also names of measurements, such as the gas NO, so the values must agree.
_NUMBERING_NAME = re.compile(
    r"index|row|no\.?|nr\.?|#|number|code|ref|reference|serial|accession|sample|specimen|case"
    r"|record|patient|subject|participant",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(
    r"(?!.*[ _]to[ _])"  # Not an amount such as "sales_to_date".
    r"((.*[ _.-])?(date|date[ _]?time|time[ _]?stamp|ts)"  # date, or visit_timestamp
    r"|unix.*|epoch[ _]?time"
    r"|(created|updated|recorded)([ _]?(at|on))?)",  # created_at
    re.IGNORECASE,
)
_SUSPECT_NAME = re.compile(
    f"{_ID_NAME.pattern}|(?i:{_NUMBERING_NAME.pattern}|{_DATE_NAME.pattern})"
)
# Such as "t" or "Time (ms)". It may be a measured duration, so the values must be in order.
_CLOCK_NAME = re.compile(r"(t|(?i:time|elapsed|seconds|clock|frame))([ _(\[]+m?s[)\]]?)?")

_FEWEST_VALUES = 5  # With fewer, only the name can show what a column is.
_SMALLEST_DATE = 1e7  # Dates such as 20240131, and Unix times, are larger.
_MOST_CELLS_SORTED = 2_000_000  # In a larger table, only the first rows raise suspicion.
_LONGEST_TEXT_ID = 64  # Longer cells are prose.
_N_ROWS_CHECKED_FOR_REPEATS = 1000


def identifiers(table: Table, columns: list[str]) -> dict[str, str]:
    """Return those of the columns that number or date the rows, each with what it holds."""
    return identifiers_among(columns, judge_columns(table, columns))


def judge_columns(table: Table, columns: list[str]) -> dict[str, str]:
    """Return a verdict on each column that, seen alone, may number or date the rows."""
    verdicts = {}
    for column in _suspects(table, columns):
        if table.kind(column) == "numbers":
            if verdict := _judge_numbers(table, column):
                verdicts[column] = verdict
        elif _ID_NAME.fullmatch(column):
            verdicts[column] = IDS
    return verdicts


def identifiers_among(columns: list[str], verdicts: dict[str, str]) -> dict[str, str]:
    """Return the identifiers among these columns, given the `verdicts` of `judge_columns`.

    One column of evenly spaced values in no order is a shuffled counter. Several are an
    experimental design, or ranks, and so are features.
    """
    suspects = {column: verdicts[column] for column in columns if column in verdicts}
    evenly_spaced = [column for column in suspects if suspects[column] == _EVENLY_SPACED]
    if len(evenly_spaced) == 1:
        suspects[evenly_spaced[0]] = _COUNTER
    return {column: verdict for column, verdict in suspects.items() if verdict != _EVENLY_SPACED}


def id_column(table: Table, unused: list[str], verdicts: dict[str, str]) -> str | None:
    """Return the unused column that best names each row: IDs, or else names, or else a counter.

    `verdicts` is what `identifiers` returns for the unused columns.
    """

    def repeats(column: str) -> bool:
        return table.frame[column].head(_N_ROWS_CHECKED_FOR_REPEATS).duplicated().any()

    ids = [column for column in unused if verdicts.get(column) == IDS]
    named_as_ids = [
        column
        for column in ids
        if _ID_NAME.fullmatch(column) and not column.lower().startswith("unnamed")
    ]
    names = [column for column in unused if _holds_names(table, column)]
    other_identifiers = [column for column in unused if column in verdicts]
    best_first = [*sorted(named_as_ids, key=repeats), *names, *ids, *other_identifiers]
    return best_first[0] if best_first else None


def sorted_by(table: Table, columns: list[str]) -> list[str]:
    """Return the columns of numbers, mostly different, by which the rows are sorted."""
    names, head = table.numeric_head
    steps = np.diff(head, axis=0)
    never_falls = (steps >= 0).all(axis=0)
    never_rises = (steps <= 0).all(axis=0)
    start_sorted = set(names[never_falls != never_rises])  # A constant column does neither.

    sort_keys = []
    for column in columns:
        if column not in start_sorted:
            continue
        values = _finite_values(table, column)
        if len(values) >= FEWEST_JUDGED and numbering.is_monotonic(values):
            share_of_changes = np.mean(np.diff(values) != 0)
            if share_of_changes > 0.5:
                sort_keys.append(column)
    return sort_keys


def _holds_names(table: Table, column: str) -> bool:
    """Return whether a column has a short text in every row, and a different one in each."""
    if column not in table.text_columns or table.kind(column) not in ("text", "categories"):
        return False
    words = table.words(column)
    if words.counts[EMPTY] > 0 or words.counts.max() != 1:
        return False
    return max(map(len, words.levels)) <= _LONGEST_TEXT_ID


def _suspects(table: Table, columns: list[str]) -> list[str]:
    """Return the columns that are worth a look at all their rows.

    There may be 20,000 columns, so these quick tests run on all of them at once.
    """
    if not columns:
        return []
    names, head = table.numeric_head
    steps = np.diff(head, axis=0)
    n_rises = (steps > 0).sum(axis=0)
    n_falls = (steps < 0).sum(axis=0)
    runs_mostly_one_way = np.maximum(n_rises, n_falls) > 5 * np.minimum(n_rises, n_falls)
    is_whole = ~(head > np.floor(head)).any(axis=0)
    is_distinct = ~(np.diff(np.sort(head, axis=0), axis=0) == 0).any(axis=0)
    could_be_dates = (head > _SMALLEST_DATE).any(axis=0)
    is_suspect = runs_mostly_one_way | (is_whole & is_distinct) | could_be_dates
    if table.frame.size <= _MOST_CELLS_SORTED and len(table.frame) >= FEWEST_JUDGED:
        is_suspect |= _could_be_evenly_spaced(table.frame[names].to_numpy(np.float64))

    suspects = {*names[is_suspect], *table.text_columns}
    return [column for column in columns if column in suspects or _SUSPECT_NAME.fullmatch(column)]


def _could_be_evenly_spaced(X: np.ndarray) -> np.ndarray:
    """Return a mask of the columns of X whose sorted values may have equal gaps.

    Even spacing in no order shows only among all the values. A few gaps, from the first quartile
    on, stand for the rest. The two smallest and the two largest of those may be exceptions.
    """
    sorted_columns = np.sort(X.T, axis=1)
    start = len(X) // 4
    gaps = np.sort(np.diff(sorted_columns[:, start : start + FEWEST_JUDGED]), axis=1)
    third_smallest = gaps[:, 2]
    third_largest = gaps[:, -3]
    # Gaps within a quarter of their median differ by a factor of at most 1.25 / 0.75.
    return third_largest < 1.7 * third_smallest


def _finite_values(table: Table, column: str) -> np.ndarray:
    values = table.numbers(column)
    return values[np.isfinite(values)]


def _judge_numbers(table: Table, column: str) -> str | None:
    """Return the verdict on a column of numbers, or None if it may be a measurement."""
    values = _finite_values(table, column)
    are_whole = numbering.are_whole(values)
    if are_whole and _ID_NAME.fullmatch(column):
        return IDS
    is_mostly_filled = len(values) > len(table.frame) / 2
    if len(values) < _FEWEST_VALUES or not is_mostly_filled:
        return None

    gaps = np.diff(np.sort(values))
    n_distinct = int(np.count_nonzero(gaps)) + 1
    if n_distinct >= _FEWEST_VALUES and _holds_times(column, values, n_distinct):
        return _TIMES
    if are_whole and n_distinct == len(values):
        if _NUMBERING_NAME.fullmatch(column):
            return IDS
        leading = column == table.frame.columns[0] and not table.has_header
        if numbering.are_serial_numbers(values, gaps, leading=leading):
            return IDS
    if numbering.is_counter(values, gaps, n_distinct):
        return _COUNTER
    if len(values) >= FEWEST_JUDGED and numbering.are_evenly_spaced(gaps):
        return _EVENLY_SPACED
    return None


def _holds_times(column: str, values: np.ndarray, n_distinct: int) -> bool:
    """Return whether a column's name or its values show it to hold dates or clock times."""
    if _DATE_NAME.fullmatch(column):
        return True
    if _CLOCK_NAME.fullmatch(column) and numbering.is_monotonic(values):
        return True
    return numbering.are_timestamps(values, n_distinct)

"""Columns that number or date the rows. In a file sorted by class, they give the answer away."""

import re

import numpy as np

from classifiers.io.tables.table import Table

IDS, COUNTER, TIMES = "row numbers or IDs", "a counter", "timestamps"
_EVEN = "evenly spaced values"
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.].*|unnamed: \d+"
    r"|(row|sample|case|patient|subject|record|serial)[ _]?(no\.?|nr\.?|number|#))|.*[a-z]I[Dd]"
)
# These are also names of measurements, such as the gas NO, so the values must agree.
_NUMBERING_NAME = re.compile(
    r"index|row|no\.?|nr\.?|#|number|code|ref|reference|serial|accession|sample|specimen|case"
    r"|record|patient|subject|participant",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(
    r"(?!.*[ _]to[ _])((.*[ _.-])?(date|date[ _]?time|time[ _]?stamp|ts)|unix.*|epoch[ _]?time"
    r"|(created|updated|recorded)([ _]?(at|on))?)",
    re.IGNORECASE,
)
_SUSPECT_NAME = re.compile(
    f"{_ID_NAME.pattern}|(?i:{_NUMBERING_NAME.pattern}|{_DATE_NAME.pattern})"
)
_CLOCK_NAME = re.compile(r"(t|(?i:time|elapsed|seconds|clock|frame))([ _(\[]+m?s[)\]]?)?")
_UNIX_SECONDS = (9e8, 2.3e9)  # From 1998 to 2042.
_FEWEST_JUDGED = 20  # Fewer values show no pattern in their spacing.
_FEWEST_TRIALS = 25  # Fewer steps, each repeated, are rather the levels of a dose.
_LONG_NUMBER = 10_000
_MOST_SORTED = 2_000_000  # Cells. Of a larger table, only the first rows raise suspicion.
_LONGEST_TEXT_ID = 64


def identifiers(table: Table, columns: list[str]) -> dict[str, str]:
    """Return those of the columns that number or date the rows, each with what it holds."""
    verdicts = {}
    for column in _suspects(table, columns):
        if table.kind(column) == "numbers":
            verdicts[column] = _verdict(table, column)
        elif _ID_NAME.fullmatch(column):
            verdicts[column] = IDS
    # Several columns of evenly spaced values in no order are a design, or ranks.
    even = [column for column, verdict in verdicts.items() if verdict == _EVEN]
    verdicts |= dict.fromkeys(even, COUNTER if len(even) == 1 else None)
    return {column: verdict for column, verdict in verdicts.items() if verdict}


def id_column(table: Table, unused: list[str], verdicts: dict[str, str]) -> str | None:
    """Return the unused column that best names each row: IDs, or else names, or else a counter."""
    numbering = [column for column in unused if verdicts.get(column) == IDS]
    named = [c for c in numbering if _ID_NAME.fullmatch(c) and not c.lower().startswith("unnamed")]
    named.sort(key=lambda column: table.frame[column].head(1000).duplicated().any())
    texts = [column for column in unused if _holds_names(table, column)]
    return next(iter([*named, *texts, *numbering, *filter(verdicts.__contains__, unused)]), None)


def sorted_by(table: Table, columns: list[str]) -> list[str]:
    """Return the columns of numbers, mostly different, by which the rows are sorted."""
    names, head = table.numeric_head
    steps = np.diff(head, axis=0)
    monotonic = names[(steps >= 0).all(0) != (steps <= 0).all(0)]
    found = []
    for column in filter(set(monotonic).__contains__, columns):
        values = _values(table, column)
        long_enough = len(values) >= _FEWEST_JUDGED
        if long_enough and _is_monotonic(values) and np.diff(values).astype(bool).mean() > 0.5:
            found.append(column)
    return found


def _holds_names(table: Table, column: str) -> bool:
    if column not in table.text_columns or table.kind(column) not in ("text", "categories"):
        return False
    words = table.words(column)
    distinct = not words.counts[0] and words.counts.max() == 1
    return bool(distinct and max(map(len, words.levels)) <= _LONGEST_TEXT_ID)


def _suspects(table: Table, columns: list[str]) -> list[str]:
    """Return the columns that are worth a look at all their rows. There may be 20,000."""
    if not columns:
        return []
    names, head = table.numeric_head
    steps = np.diff(head, axis=0)
    rises, falls = (steps > 0).sum(0), (steps < 0).sum(0)
    one_way = 5 * np.minimum(rises, falls) < np.maximum(rises, falls)
    whole = ~(head > np.floor(head)).any(0)
    distinct = ~(np.diff(np.sort(head, 0), axis=0) == 0).any(0)
    could_be_dates = (head > 1e7).any(0)
    marks = one_way | (whole & distinct) | could_be_dates
    if table.frame.size <= _MOST_SORTED and len(table.frame) >= _FEWEST_JUDGED:
        # Even spacing in no order shows only among all the values. Some gaps stand for the rest.
        ordered = np.sort(table.frame[names].to_numpy(np.float64).T, 1)
        gaps = np.sort(np.diff(ordered[:, len(table.frame) // 4 :][:, :_FEWEST_JUDGED]), 1)
        marks |= gaps[:, -3] < 1.7 * gaps[:, 2]
    marked = {*names[marks], *table.text_columns}
    return [column for column in columns if column in marked or _SUSPECT_NAME.fullmatch(column)]


def _values(table: Table, column: str) -> np.ndarray:
    values = table.numbers(column)
    return values[np.isfinite(values)]


def _verdict(table: Table, column: str) -> str | None:
    """Return what a column of numbers holds, or None if it may be a measurement."""
    values = _values(table, column)
    whole = not (values % 1).any()
    if whole and _ID_NAME.fullmatch(column):
        return IDS
    if len(values) < 5 or 2 * len(values) <= len(table.frame):
        return None
    gaps = np.diff(np.sort(values))
    n_distinct = int(np.count_nonzero(gaps)) + 1
    if n_distinct >= 5 and _are_times(column, values, n_distinct):
        return TIMES
    if whole and n_distinct == len(values):
        leading = column == table.frame.columns[0] and not table.has_header
        if _NUMBERING_NAME.fullmatch(column) or _are_serial_numbers(values, gaps, leading):
            return IDS
    if _is_counter(values, gaps, n_distinct):
        return COUNTER
    usual_gap = np.median(gaps)
    even = usual_gap > 0 and np.mean(np.abs(gaps - usual_gap) < usual_gap / 4) > 0.9
    return _EVEN if even and len(values) >= _FEWEST_JUDGED else None


def _is_monotonic(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _are_times(column: str, values: np.ndarray, n_distinct: int) -> bool:
    in_order = _is_monotonic(values)
    if _DATE_NAME.fullmatch(column) or (_CLOCK_NAME.fullmatch(column) and in_order):
        return True
    low, high = values.min(), values.max()
    for unit in (1, 1e4, 1e6):  # Such as 20240131, which hours, minutes and seconds may follow.
        if 19_000_000 * unit < low and high < 21_000_000 * unit and not (values % 1).any():
            month, day = values // (100 * unit) % 100, values // unit % 100
            return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
    first, last = _UNIX_SECONDS
    if any(first * unit < low and high < last * unit for unit in (1, 1e3, 1e6, 1e9)):
        # Out of order, they are known by being whole and within some five years.
        return in_order or (high - low < low / 10 and not (values % 1).any())
    # Excel's and MATLAB's days rise through a narrow band, without a measurement's tails.
    if in_order and high - low < low / 6 and n_distinct >= _FEWEST_JUDGED:
        quartiles = np.quantile(values, [0.25, 0.75])
        is_day = 25_000 < low < 60_000 or 700_000 < low < 760_000
        return bool(is_day and np.ptp(quartiles) > 0.42 * (high - low))
    return False


def _are_serial_numbers(values: np.ndarray, gaps: np.ndarray, leading: bool) -> bool:
    """Return whether different whole numbers were handed out, and not measured.

    `leading` says that they are the first column of a file with no header.
    """
    if np.median(gaps) == 1:
        return True
    if len(values) < _FEWEST_JUDGED:
        return False
    long = values.min() > 0 and np.median(values) >= _LONG_NUMBER
    if _evenness(gaps) > 4.5 or (leading and (long or _is_monotonic(values))):
        return True
    if not long:
        return False
    # A rising run within a narrow band, with none of the tails that a measurement has.
    if _is_monotonic(values) and np.ptp(values) < values.min() / 4:
        return bool(gaps.std() < 1.3 * gaps.mean())
    return _come_in_batches(values, gaps)


def _come_in_batches(values: np.ndarray, gaps: np.ndarray) -> bool:
    """Return whether the numbers lie in a few runs that are dense, or share their first digit."""
    n_edge = len(gaps) // 20 + 1
    inner = np.sort(gaps[n_edge:-n_edge])  # An outlier makes no batch.
    within_runs = inner[:-n_edge].sum()
    if within_runs > 0.3 * inner.sum():
        return False
    lengths = np.floor(np.log10(values))
    if np.ptp(lengths) < 2:
        return bool(within_runs < values.min() / 20)
    first_digits = np.bincount((values // 10**lengths).astype(int))
    return bool(np.sort(first_digits)[-2:].sum() >= 0.95 * len(values))


def _is_counter(values: np.ndarray, gaps: np.ndarray, n_distinct: int) -> bool:
    """Return whether the values climb more steadily than sorted measurements can.

    Even of a uniform quantity, the gaps between sorted measurements vary as much as their mean.
    """
    if len(values) < _FEWEST_JUDGED:
        return False
    in_order = _is_monotonic(values)
    if in_order and _FEWEST_TRIALS <= n_distinct < 0.95 * len(values):
        # It counts trials or days, each of which has as many rows as the others.
        counts = np.unique(values, return_counts=True)[1]
        steps = gaps[gaps > 0]
        equal_steps = np.isclose(steps, np.median(steps), rtol=0.02).mean() > 0.9
        return bool(equal_steps and (counts == np.median(counts)).mean() > 0.9)
    if in_order:
        steady = gaps.std() < (1 - 2.2 / np.sqrt(min(len(gaps), 400))) * gaps.mean()
        return bool(n_distinct >= 0.95 * len(values) and (steady or _evenness(gaps) > 3.5))
    # One that starts again a few times, as when files were joined. An hour or a month does not.
    steps = np.diff(values)
    usual = np.median(steps)
    constant = usual != 0 and np.isclose(steps, usual, rtol=0.02, atol=0).mean() > 0.9
    return bool(constant and n_distinct > max(31, len(values) / 6))


def _evenness(gaps: np.ndarray) -> float:
    """Return by how many standard errors neighbouring gaps are more alike than chance makes them.

    For measurements, the smaller gap's share of a pair is uniform from 0 to a half.
    """
    pairs = gaps[:-1] + gaps[1:]
    shares = np.minimum(gaps[:-1], gaps[1:]) / np.where(pairs > 0, pairs, 1)
    error = np.sqrt(1 / 48 / min(len(shares), 1000))  # Rounding adds a bias that no size removes.
    return float((shares.mean() - 0.25) / error)

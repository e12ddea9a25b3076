"""Recognise numbers, units, dates and missing values as people write them in a table's cells."""

import re
from collections.abc import Iterable
from itertools import islice

_MISSING_SIGNS = ("", "?", "-", "--", "–", "—", ".")
_MISSING_SPELLINGS = ("#N/A", "<NA>", "NaN", "missing", "Missing", "n.a.")
_MISSING_WORDS = ("na", "n/a", "nan", "null", "none")
# The cells that stand for a missing value in a column of numbers.
MISSING = frozenset(
    [
        *_MISSING_SIGNS,
        *_MISSING_SPELLINGS,
        *_MISSING_WORDS,
        *(word.upper() for word in _MISSING_WORDS),
        *(word.title() for word in _MISSING_WORDS),
    ]
)

_NUMBER = re.compile(
    r"[-+−]?"
    r"(\d[\d.,]*"  # 12, 1.5 or 1,234.5
    r"|\d{1,3}([\s'’]\d{3})+([.,]\d+)?"  # 1 234 567 or 1'234.5
    r"|[.,]\d+)"  # .5
    r"([eE][-+−]?\d+)?"  # An exponent may follow.
)
# Something that ends in a digit, between a currency sign and a short unit: -$5, or 12.5 kg.
NUMBER_WITH_UNIT = re.compile(
    r"(?P<sign>[-+−]?)(?P<before>[$€£¥]?)\s?(?P<number>.*\d)\s?(?P<after>\D{0,5})"
)
# A space, and then a percent sign or up to five letters, at the end of a cell.
_UNIT_AFTER_SPACE = re.compile(r"\s(%|[^\W\d_]{1,5})$")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{4}-\d\d-\d\d"  # 2024-01-31
    r"|\d\d?([/.-])\d\d?\2(\d\d){1,2}"  # 31.1.24 or 1/31/2024
    r"|\d{4}/\d\d?/\d\d?"  # 2024/1/31
    r"|\d\d?[ -]\w{3}[ -]\d{2,4}"  # 31-Jan-24
    rf"|(\w+,? )?({_MONTH} \d\d?,?|\d\d?\.? {_MONTH}) \d{{4}})"  # Wed, January 31, 2024
    r"([ T]\d\d?:.*)?"  # A time of day may follow the date,
    r"|\d\d?:\d\d(:\d\d)?"  # or stand alone.
)
_N_VOTING_CELLS = 1000


def _plainly_decimal(mark: str, other_mark: str) -> re.Pattern[str]:
    """Return the pattern of numbers in which `mark` cannot separate thousands, as in 1,234."""
    point = re.escape(mark)
    other = re.escape(other_mark)
    not_three_digits_after = rf"[\d{other}\s'’]*{point}(\d{{1,2}}|\d{{4,}})"  # 1.5 or 1.2345
    no_group_before = rf"(0|\d{{4,}}|\d+({other}\d{{3}})+){point}\d+"  # 0.123, 1234.567, 1,234.567
    return re.compile(rf"[-+−]?({not_three_digits_after}|{no_group_before})([eE].*)?")


_PLAINLY_DECIMAL = {".": _plainly_decimal(".", ","), ",": _plainly_decimal(",", ".")}


def looks_numeric(cell: str) -> bool:
    """Return whether a cell is a number, under either decimal mark."""
    if cell.lstrip("-").replace(".", "", 1).isdecimal():  # A shortcut: nearly all are this plain.
        return True
    return _NUMBER.fullmatch(cell) is not None and not looks_like_date(cell)


def looks_like_quantity(cell: str) -> bool:
    """Return whether a cell is a number, with or without a space and a unit after it."""
    return looks_numeric(_UNIT_AFTER_SPACE.sub("", cell))


def looks_like_date(cell: str) -> bool:
    """Return whether a cell is a date, a time of day, or both."""
    return _DATE.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that most of these cells plainly use, or None if none shows it."""
    with_a_mark = (cell for cell in cells if "," in cell or "." in cell)
    voters = list(islice(with_a_mark, _N_VOTING_CELLS))
    votes = {
        mark: sum(pattern.fullmatch(cell) is not None for cell in voters)
        for mark, pattern in _PLAINLY_DECIMAL.items()
    }
    if not any(votes.values()):
        return None
    return max(votes, key=lambda mark: votes[mark])

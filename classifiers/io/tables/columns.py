"""What a column of text holds: numbers as people write them, categories, dates or prose."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from classifiers.io.spelling import TRUTH_VALUES, cleaned

MISSING = frozenset(
    ("", "?", "-", "--", "–", "—", ".", "#N/A", "<NA>", "NaN", "missing", "Missing", "n.a.")
) | {case(w) for w in ("na", "n/a", "nan", "null", "none") for case in (str, str.upper, str.title)}
MOST_CATEGORIES = 200
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|\d{1,3}([\s'’]\d{3})+([.,]\d+)?|[.,]\d+)([eE][-+−]?\d+)?")
_UNIT = re.compile(r"(?P<sign>[-+−]?)(?P<before>[$€£¥]?)\s?(?P<number>.*\d)\s?(?P<after>\D{0,5})")
_PLAIN_UNIT = re.compile(r"\s(%|[^\W\d_]{1,5})$")
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DATE = re.compile(
    r"(\d{4}-\d\d-\d\d|\d\d?([/.-])\d\d?\2(\d\d){1,2}|\d{4}/\d\d?/\d\d?|\d\d?[ -]\w{3}[ -]\d{2,4}"
    rf"|(\w+,? )?({_MONTH} \d\d?,?|\d\d?\.? {_MONTH}) \d{{4}})"
    r"([ T]\d\d?:.*)?|\d\d?:\d\d(:\d\d)?"
)
# A mark is plainly the decimal one unless it could part thousands, as in 1,234.
_PLAINLY = (
    r"[-+−]?([\d{1}\s'’]*{0}(\d{{1,2}}|\d{{4,}})|(0|\d{{4,}}|\d+({1}\d{{3}})+){0}\d+)([eE].*)?"
)
_MARKS = {a: re.compile(_PLAINLY.format(re.escape(a), re.escape(b))) for a, b in (".,", ",.")}


def looks_numeric(cell: str) -> bool:
    if cell.lstrip("-").replace(".", "", 1).isdecimal():  # Nearly all are this plain.
        return True
    return _NUMBER.fullmatch(cell) is not None and _DATE.fullmatch(cell) is None


def looks_like_quantity(cell: str) -> bool:
    """Return whether a cell is a number, with or without a space and a unit after it."""
    return looks_numeric(_PLAIN_UNIT.sub("", cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of these cells plainly use, or None if none shows it."""
    marked = list(islice((cell for cell in cells if "," in cell or "." in cell), 1000))
    votes = {mark: sum(map(bool, map(form.fullmatch, marked))) for mark, form in _MARKS.items()}
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def size_ranges(X: np.ndarray) -> list[tuple[float, float] | None]:
    """Return each column's smallest and largest size. None if it has only zeros and gaps."""
    sizes = np.where(np.isfinite(X) & (X != 0), np.abs(X), np.nan)
    ends = (end.reduce(sizes, initial=np.nan).tolist() for end in (np.fmin, np.fmax))
    return [(low, high) if low <= high else None for low, high in zip(*ends, strict=True)]


@dataclass(frozen=True)
class Words:
    """A column as its different cells, and each row's place among them."""

    codes: np.ndarray
    levels: np.ndarray  # The first is the empty cell.
    counts: np.ndarray
    decimal: str | None

    @classmethod
    def of(cls, cells: pd.Series, decimal: str | None) -> "Words":
        coded = pd.Categorical(cells)
        used = np.bincount(coded.codes + np.intp(1), minlength=len(coded.categories) + 1)
        raw = np.where(used[1:] > 0, coded.categories.to_numpy(object), "")
        merged, levels = pd.factorize(np.array(["", *map(cleaned, raw)], object))
        codes = np.roll(merged, -1).astype(np.min_scalar_type(len(levels))).take(coded.codes)
        return cls(codes, levels, np.bincount(merged, used).astype(int), decimal)

    @cached_property
    def missing(self) -> np.ndarray:
        return np.array([level in MISSING for level in self.levels])

    @cached_property
    def _bare(self) -> tuple[list[str], str]:
        """The levels without a unit or currency sign that they all share, and that unit."""
        found: dict[str, str] = {}
        units = set()
        for level in self.levels[~self.missing]:
            match = _UNIT.fullmatch(level)
            units.add((match["before"] + match["after"]).strip(".,") if match else "")
            if not match or len(units) > 1 or "" in units or not looks_numeric(match["number"]):
                return list(self.levels), ""
            found[level] = match["sign"] + match["number"]
        return [found.get(level, str(level)) for level in self.levels], "".join(units)

    @property
    def unit(self) -> str:
        return self._bare[1]

    @property
    def shows_decimal_mark(self) -> bool:
        """Whether any of its cells can be read with only one of the two marks."""
        return decimal_mark(self._bare[0]) is not None

    @property
    def unreadable(self) -> np.ndarray:
        """For each row, whether its cell is neither a number nor missing."""
        return (np.isnan(self.numbers) & ~self.missing)[self.codes]

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each level's value, or NaN. A mark parts thousands only if the other is known."""
        cells = pd.Series(self._bare[0], dtype=object).str.replace("−", "-")
        mark = self.decimal or decimal_mark(cells)
        decimal, other = (",", ".") if mark == "," else (".", ",")
        part = rf"[\s'’{other * bool(mark)}]"
        grouped = cells.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({part}\d{{3}})+([{decimal}]\d*)?")
        cells[grouped] = cells[grouped].str.replace(part, "", regex=True)
        if decimal == ",":
            cells = cells.str.translate(str.maketrans(",.", ".,"))
        values = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64, copy=True)
        for place in np.flatnonzero(np.isnan(values)):
            values[place] = TRUTH_VALUES.get(self.levels[place].casefold(), np.nan)
        return np.where(np.isfinite(values) & ~self.missing, values, np.nan)

    @cached_property
    def kind(self) -> str:
        counts = self.counts * ~self.missing
        filled, different = counts.sum(), np.count_nonzero(self.counts[1:])
        if not filled:
            return "nothing"
        numeric = np.array(list(map(looks_numeric, self._bare[0])))
        words = counts[~numeric]
        # A scale such as 2, 3, 4, 5more has its words in many cells. A slip is in few.
        scale = different <= 20 and words.max() >= max(5, filled / 10)
        if 2 * counts[numeric].sum() >= filled and not scale:
            return "numbers"
        dated = np.array([_DATE.fullmatch(level) is not None for level in self.levels])
        if 2 * counts[dated].sum() > filled:
            return "dates"
        repeats = different <= min(max(3, len(self.codes) / 2), MOST_CATEGORIES)
        return "categories" if repeats else "text"

    def text(self) -> np.ndarray:
        return self.levels.astype(str)[self.codes]

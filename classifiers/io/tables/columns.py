"""Work out what a column of text holds: numbers, categories, dates or free text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from classifiers.io.spelling import TRUTH_VALUES, cleaned
from classifiers.io.tables.notation import (
    MISSING,
    NUMBER_WITH_UNIT,
    decimal_mark,
    looks_like_date,
    looks_numeric,
)

ColumnKind = Literal["numbers", "categories", "dates", "text", "nothing"]
EMPTY = 0  # The code of an empty cell.
_MOST_CATEGORIES = 200  # A column with more different cells is free text.
_MOST_STEPS_OF_A_SCALE = 20


class _WithoutUnit(NamedTuple):
    """This holds a column's levels without their unit, and that unit ("" if there is none)."""

    levels: list[str]
    unit: str


@dataclass(frozen=True)
class Words:
    """This holds a column as text, coded as a pandas Categorical is.

    Each different cell, called a level, is thus examined only once.

    Attributes
    ----------
    codes : ndarray of shape (n_rows,)
        Each row's index into `levels`.
    levels : ndarray of shape (n_levels,)
        The different cells. The first is always the empty cell, whose code is `EMPTY`.
    counts : ndarray of shape (n_levels,)
        The number of rows that have each level, which may be 0.
    decimal : str or None
        The table's decimal mark, or None if it is not known.
    """

    codes: np.ndarray
    levels: np.ndarray
    counts: np.ndarray
    decimal: str | None

    @classmethod
    def of(cls, cells: pd.Series, decimal: str | None) -> "Words":
        """Return these cells coded, with spellings that look the same merged into one level."""
        raw = pd.Categorical(cells)
        # pandas codes a missing cell as -1, so with 1 added it is counted first.
        raw_counts = np.bincount(raw.codes + np.intp(1), minlength=len(raw.categories) + 1)
        raw_levels = np.where(raw_counts[1:] > 0, raw.categories.to_numpy(object), "")
        new_codes, levels = pd.factorize(np.array(["", *map(cleaned, raw_levels)], object))
        # Rolling moves the empty cell's code to the end, where the index -1 finds it.
        lookup = np.roll(new_codes, -1).astype(np.min_scalar_type(len(levels)))
        counts = np.bincount(new_codes, weights=raw_counts).astype(int)
        return cls(lookup.take(raw.codes), levels, counts, decimal)

    def text(self) -> np.ndarray:
        """Return each row's cell as a string."""
        return self.levels.astype(str)[self.codes]

    def numbers(self) -> np.ndarray:
        """Return each row's cell as a number, or as NaN if it holds none."""
        return self._level_numbers[self.codes]

    def unreadable(self) -> np.ndarray:
        """Return a mask of the rows whose cell is neither a number nor missing."""
        return (np.isnan(self._level_numbers) & ~self._level_is_missing)[self.codes]

    def counts_by_level(self) -> dict[str, int]:
        """Return the number of rows for each level that occurs. The empty cell is ""."""
        pairs = zip(self.levels, self.counts.tolist(), strict=True)
        return {level: n_rows for level, n_rows in pairs if n_rows}

    def filled_levels(self) -> list[str]:
        """Return the levels that occur, without the empty cell."""
        return [level for level in self.levels[self.counts > 0] if level]

    @property
    def n_different(self) -> int:
        """The number of different cells, not counting the empty one."""
        return int(np.count_nonzero(self.counts[1:]))

    @property
    def unit(self) -> str:
        """The unit or currency sign that all the numbers share, or ""."""
        return self._without_unit.unit

    @property
    def shows_decimal_mark(self) -> bool:
        """Whether any of the cells can be read with only one of the two decimal marks."""
        return decimal_mark(self._without_unit.levels) is not None

    @cached_property
    def kind(self) -> ColumnKind:
        """What the column holds, judged by the majority of the cells that are not missing."""
        counts = np.where(self._level_is_missing, 0, self.counts)
        n_filled = counts.sum()
        if n_filled == 0:
            return "nothing"

        is_numeric = np.array([looks_numeric(level) for level in self._without_unit.levels])
        # A scale such as 2, 3, 4, 5more has one word in many cells. A typing slip is in few.
        has_common_word = counts[~is_numeric].max() >= max(5, n_filled / 10)
        is_scale = has_common_word and self.n_different <= _MOST_STEPS_OF_A_SCALE
        if counts[is_numeric].sum() >= n_filled / 2 and not is_scale:
            return "numbers"

        is_date = np.array([looks_like_date(level) for level in self.levels])
        if counts[is_date].sum() > n_filled / 2:
            return "dates"

        # A category occurs twice on average, though even a tiny table may have three of them.
        most_categories = min(max(3, len(self.codes) / 2), _MOST_CATEGORIES)
        return "categories" if self.n_different <= most_categories else "text"

    @cached_property
    def _level_is_missing(self) -> np.ndarray:
        return np.array([level in MISSING for level in self.levels])

    @cached_property
    def _without_unit(self) -> _WithoutUnit:
        """The levels without their unit, if all are numbers with the same one; else as they are."""
        unchanged = _WithoutUnit(list(self.levels), "")
        shared_unit = ""
        bare_numbers = {}
        for level in self.levels[~self._level_is_missing]:
            match = NUMBER_WITH_UNIT.fullmatch(level)
            if match is None or not looks_numeric(match["number"]):
                return unchanged
            unit = (match["before"] + match["after"]).strip(".,")
            if not unit or (shared_unit and unit != shared_unit):
                return unchanged
            shared_unit = unit
            bare_numbers[level] = match["sign"] + match["number"]
        levels = [bare_numbers.get(level, str(level)) for level in self.levels]
        return _WithoutUnit(levels, shared_unit)

    @cached_property
    def _level_numbers(self) -> np.ndarray:
        """Each level as a number, or NaN. True and false are 1 and 0."""
        cells = pd.Series(self._without_unit.levels, dtype=object).str.replace("−", "-")
        values = _parse_numbers(cells, self.decimal or decimal_mark(cells))
        for index in np.flatnonzero(np.isnan(values)):
            values[index] = TRUTH_VALUES.get(self.levels[index].casefold(), np.nan)
        return np.where(np.isfinite(values) & ~self._level_is_missing, values, np.nan)


def _parse_numbers(cells: pd.Series, mark: str | None) -> np.ndarray:
    """Return the cells as numbers under this decimal mark, with NaN for those that are none.

    Spaces and apostrophes may separate thousands. A dot or a comma may only if the other one is
    known to be the decimal mark.
    """
    other_mark = {".": ",", ",": ".", None: ""}[mark]
    separator = rf"[\s'’{other_mark}]"
    # One to three digits, then groups of three, then any decimals: 12,345,678.9.
    in_thousands = rf"[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+([{mark or '.'}]\d*)?"
    is_grouped = cells.str.fullmatch(in_thousands)
    cells[is_grouped] = cells[is_grouped].str.replace(separator, "", regex=True)
    if mark == ",":
        cells = cells.str.translate(str.maketrans(",.", ".,"))  # Swap the two marks.
    return pd.to_numeric(cells, errors="coerce").to_numpy(np.float64, copy=True)

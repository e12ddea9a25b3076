"""Read another file's numbers with the decimal mark and the unit of the training data.

Is 8.200 about eight, or eight thousand? Is 14% 14, or 0.14? The sizes of the numbers in the
training column decide. Distances from them are in powers of ten: see `_distance_from_training`.
"""

from dataclasses import replace

import numpy as np

from classifiers.data.schema import Column
from classifiers.io.tables.columns import Words
from classifiers.io.tables.table import DECIMAL_USAGE, Table
from classifiers.utils.errors import InputError, Message

# By how many powers of ten one decimal mark must fit better than the other:
_LEAD_TO_OVERRULE = 2  # to be taken against the training data's mark,
_LEAD_TO_CHOOSE = 1  # to be taken where the training data had none,
_LEAD_TO_DOUBT = 0.5  # and to earn a notice where the training data's mark is kept.
_NEAR_TRAINING = 0.2  # Within this many powers of ten, a factor of 1.6, numbers fit the column.


def numbers_as_in_training(
    table: Table, name: str, column: Column, training_mark: str | None, notices: list[str]
) -> np.ndarray | None:
    """Return a column's numbers in the training data's terms, or None if they are so already.

    `name` is the column's name in this table, and `column` describes it in the training data.
    What the user should know is appended to `notices`.
    """
    is_text = name in table.text_columns
    mark_in_doubt = table.decimal is None and (is_text or not table.typed)
    if not is_text:
        if not mark_in_doubt and column.unit != "%":
            return None
        values = table.numbers(name)
        # pandas read them with a dot, which stands if they fit and the training data agrees.
        if training_mark != "," and _distance_from_training(values, column) == 0:
            return None
        if not mark_in_doubt:
            return _in_training_unit(values, "", column, notices, typed=table.typed)

    words = table.words(name)
    if mark_in_doubt and not words.shows_decimal_mark:
        words = _with_likely_mark(words, column, training_mark, notices)
    values = table.checked_numbers(name, words)
    return _in_training_unit(values, words.unit, column, notices, typed=table.typed)


def _with_likely_mark(
    words: Words, column: Column, training_mark: str | None, notices: list[str]
) -> Words:
    """Return cells like 8.200 under the training data's mark, unless only the other makes sense."""
    readings = {mark: replace(words, decimal=mark) for mark in (".", ",")}
    distances = {
        mark: _distance_from_training(reading.numbers(), column)
        for mark, reading in readings.items()
        if not reading.unreadable().any()
    }
    if len(distances) < 2:  # At most one of the marks reads every cell.
        return readings[training_mark] if training_mark in distances else words

    nearer, farther = sorted(distances, key=lambda mark: distances[mark])
    lead = distances[farther] - distances[nearer]
    lead_needed = _LEAD_TO_OVERRULE if training_mark else _LEAD_TO_CHOOSE
    chosen = nearer if lead > lead_needed else training_mark
    if chosen is None:
        return words
    is_doubtful = chosen == farther and lead > _LEAD_TO_DOUBT
    if chosen != training_mark or is_doubtful:
        text = (
            f"In '{column.name}', no number shows the decimal mark, and '{chosen}' was taken for "
            "it. If that is wrong, say which it is."
        )
        notices.append(Message(text, option="decimal", usage=DECIMAL_USAGE))
    return readings[chosen]


def _distance_from_training(values: np.ndarray, column: Column) -> float:
    """Return by how many powers of ten, on average, the values miss the training column's sizes.

    A size is an absolute value. One between the smallest and the largest in training counts as 0.
    """
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if column.sizes is None or len(sizes) == 0:
        return 0.0
    nearest_in_range = sizes.clip(*column.sizes)
    return float(np.abs(np.log10(sizes / nearest_in_range)).mean())


def _in_training_unit(
    values: np.ndarray, unit: str, column: Column, notices: list[str], *, typed: bool
) -> np.ndarray:
    """Return numbers that are in `unit` ("" for none) as the training data had them.

    Only percentages and fractions are converted. Two different units raise InputError. `typed`
    says that the file stores numbers as such, as a workbook does.
    """
    if column.unit is None:  # The training data's unit is unknown.
        # Other programs give a workbook's percentages as fractions.
        return values / 100 if unit == "%" and typed else values
    if unit == column.unit:
        return values
    if unit and column.unit:
        raise InputError(
            f"'{column.name}' is in {unit} here, but the training data had it in {column.unit}. "
            f"Convert it to {column.unit}."
        )
    if unit == "%" and _fit_better_as_fractions(values, column):
        notices.append(f"In '{column.name}', read percentages as fractions, as in training.")
        return values / 100
    if column.unit == "%" and _fit_only_as_percentages(values, column):
        notices.append(f"In '{column.name}', read fractions as percentages, as in training.")
        return values * 100
    if unit:
        notices.append(f"'{column.name}' is in {unit} here. The training data gave no unit.")
    return values


def _fit_better_as_fractions(percentages: np.ndarray, column: Column) -> bool:
    """Return whether the percentages are more like the training column once divided by 100."""
    as_fractions = _distance_from_training(percentages / 100, column)
    as_given = _distance_from_training(percentages, column)
    if as_fractions == as_given:  # Then they are if no training value was above 1.
        return column.sizes is not None and column.sizes[1] <= 1
    return as_fractions < as_given


def _fit_only_as_percentages(values: np.ndarray, column: Column) -> bool:
    """Return whether the values are like the training column only once multiplied by 100."""
    as_percentages = _distance_from_training(values * 100, column)
    as_given = _distance_from_training(values, column)
    return as_percentages < _NEAR_TRAINING < as_given

"""Find the columns of a training table that are unfit to learn from, and tell the user why.

A reason is a phrase that completes "Left out 'name', holding …".
"""

import re

import numpy as np
import pandas as pd

from classifiers.data.dataset import Precaution
from classifiers.io.options import undoable
from classifiers.io.tables import recodings
from classifiers.io.tables.identifiers import IDS, sorted_by
from classifiers.io.tables.labelled import Labelled
from classifiers.io.tables.table import Table
from classifiers.utils.errors import Message, listing

LABELS_AGAIN = "the labels again"
_CONSTANT = "one value only"
_REASON_BY_KIND = {"dates": "dates", "text": "free text", "nothing": "nothing"}
_USELESS = {*_REASON_BY_KIND.values(), _CONSTANT}  # Nobody would want these back by one click.
_NUMBERED_NAME = re.compile(r"column \d")  # How a column with no name in the header is called.
_N_ROWS_CHECKED_FOR_REPEATS = 100_000


def screen_columns(
    labelled: Labelled, columns: list[str], identifiers: dict[str, str]
) -> tuple[dict[str, str], list[str]]:
    """Return a reason for each unfit column, and the fit columns that alone give every label.

    `identifiers` are the columns that number or date the rows, each with its reason.
    """
    table = labelled.table
    others = [column for column in columns if column not in identifiers]
    reasons = identifiers | _useless_columns(table, others)

    y, labels = pd.factorize(labelled.y)
    if labelled.label_names is not None:
        labels = labelled.label_names[labels]
    others = [column for column in columns if column not in reasons]
    suspects = recodings.fixed_by_class(table, others, y)
    matching = recodings.matching_columns(table, suspects, y)
    label_texts = [str(label) for label in labels]
    recoded = [column for column in matching if recodings.is_recoding(table, column, label_texts)]
    recoded += recodings.one_hot_columns(table, suspects, y)

    reasons |= dict.fromkeys(recoded, LABELS_AGAIN)
    perfect_predictors = [column for column in matching if column not in recoded]
    return reasons, perfect_predictors


def _useless_columns(table: Table, columns: list[str]) -> dict[str, str]:
    """Return the reason for each column that is empty, or holds one word, dates or free text."""
    empty = set()
    if not table.complete:
        empty = set(table.frame.columns[table.frame.isna().to_numpy().all(axis=0)])
    reasons = {}
    for column in columns:
        kind = "nothing" if column in empty else table.kind(column)
        if kind == "categories" and np.count_nonzero(table.words(column).counts) == 1:
            reasons[column] = _CONSTANT
        elif kind in _REASON_BY_KIND:
            reasons[column] = _REASON_BY_KIND[kind]
    return reasons


def left_out_notices(table: Table, reasons: dict[str, str]) -> list[str]:
    """Return a notice for each reason to leave columns out, and one for each ID that repeats."""
    notices = []
    for reason in dict.fromkeys(reasons.values()):
        names = [column for column in reasons if reasons[column] == reason]
        if reason == "nothing":  # Empty columns with no name are mere margins.
            names = [name for name in names if not _NUMBERED_NAME.match(name)]
        if names:
            notice = f"Left out {listing(names)}, holding {reason}."
            notices.append(notice if reason in _USELESS else undoable(notice, "keep", "NAME"))
    for column, reason in reasons.items():
        if reason == IDS and _repeats(table, column):
            text = (
                f"'{column}' repeats, which flatters the score if it stands for one person or "
                "object. To keep each on one side of the split, group by it."
            )
            notices.append(Message(text, inflates_score=True))
    return notices


def left_out_precautions(reasons: dict[str, str]) -> list[Precaution]:
    """Return an offer to learn from each left-out column that the user may want back."""
    return [
        Precaution(f"Learn from '{column}'", "keep", column)
        for column, reason in reasons.items()
        if reason not in _USELESS
    ]


def possible_leak_notices(
    table: Table, inputs: list[str], perfect_predictors: list[str]
) -> list[str]:
    """Return notices of the inputs that may be leaks, but that the file cannot show to be."""
    notices = []
    if perfect_predictors:
        notices.append(
            f"{listing(perfect_predictors)} alone gives every label. If its value is known only "
            "after the label is, choose other inputs."
        )
    if sort_keys := sorted_by(table, inputs):
        notices.append(
            f"The rows are sorted by {listing(sort_keys)}, which was taken for a measurement. If "
            "it only counts or dates them, choose other inputs."
        )
    return notices


def _repeats(table: Table, column: str) -> bool:
    """Return whether a column has several values, which occur at least twice on average."""
    cells = table.frame[column].head(_N_ROWS_CHECKED_FOR_REPEATS)
    return 1 < cells.nunique() <= len(cells) / 2

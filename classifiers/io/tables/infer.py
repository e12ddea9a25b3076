"""Infer a training table's schema: what each column is for, and what its cells mean."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from classifiers.data.dataset import Precaution
from classifiers.data.duplicates import copied_rows, first_copies
from classifiers.data.schema import Column, Role, Schema
from classifiers.io.options import undoable
from classifiers.io.request import Request
from classifiers.io.spelling import variants, whole_number
from classifiers.io.tables import recodings
from classifiers.io.tables.columns import size_ranges
from classifiers.io.tables.groups import likely_groups
from classifiers.io.tables.identifiers import IDS, id_column, identifiers, sorted_by
from classifiers.io.tables.labelled import Labelled, asked_inputs
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, Message, listing

_UNUSED_KINDS = {"dates": "dates", "text": "free text", "nothing": "nothing"}
_LABELS_AGAIN = "the labels again"
_CONSTANT = "one value only"
_USELESS = {*_UNUSED_KINDS.values(), _CONSTANT}  # Nobody would want these back by one click.
_SAMPLED_CELLS = 200_000


class Inferred(NamedTuple):
    """A schema, with what the user should know of the choices in it."""

    schema: Schema
    notices: list[str]
    precautions: list[Precaution]
    copy_of: np.ndarray | None = None  # If the inputs are not those by which copies are judged.


def infer_schema(labelled: Labelled, request: Request) -> Inferred:
    """Choose the inputs and the groups, and describe each input."""
    table, options = labelled.table, request.options
    asked, group = asked_inputs(table, request), labelled.group_name
    taken = {labelled.target, group, *labelled.shared}
    kept = list(map(table.find, options.keep))
    if clash := [name for name in (*(asked or ()), *kept) if name in taken]:
        role = "targets" if clash[0] == labelled.target else "groups"
        raise InputError(f"'{clash[0]}' cannot be both an input and the {role}. Choose one.")

    free = [column for column in table.frame.columns.tolist() if column not in taken]
    settled = {*(asked or ()), *kept, *map(table.find, options.categories)}
    undecided = [column for column in free if column not in settled]
    unfit, perfect = _reasons_to_leave_out(labelled, free)
    reasons = {column: why for column, why in unfit.items() if column not in settled}
    perfect = [column for column in perfect if column not in settled]
    notices, precautions = list[str](), list[Precaution]()
    if group is None:
        candidates = [column for column in undecided if reasons.get(column) != _LABELS_AGAIN]
        candidates += [column for column in labelled.shared if column != labelled.target]
        repeating = likely_groups(table, candidates, labelled.y)
        reasons |= {column: IDS for column in repeating if column in undecided}
        if repeating and options.groups is None:
            group = repeating[0]
            reasons.pop(group, None)

    if asked is None:
        names = [column for column in free if column not in reasons and column != group]
        notices += _left_out_notices(table, reasons) + _doubts(table, names, perfect)
        usable = (c for c, why in reasons.items() if why not in _USELESS)
        precautions += [Precaution(f"Learn from '{name}'", "keep", name) for name in usable]
    else:
        names = list(dict.fromkeys([*asked, *kept]))
    if not names:
        raise InputError(
            f"Besides '{labelled.target}', '{table.file}' has nothing to learn from. "
            f"{' '.join(notices)}".strip()
        )

    inputs = _described(table, names, notices)
    unused = [column for column in (*labelled.shared, *free) if column not in inputs]
    unused = [column for column in unused if column not in (group, labelled.target)]
    roles: dict[str | None, Role] = {
        id_column(table, unused, identifiers(table, unused)): "id",
        group: "groups",
        labelled.target: "target",
    }
    columns = tuple(
        inputs.get(name) or Column(name, roles.get(name, "unused"))
        for name in table.frame.columns.tolist()
    )
    has_fractions = any(kind.kind == "f" for kind in table.frame.dtypes)
    schema = Schema(
        len(names),
        columns,
        tuple(names),
        targets=labelled.target,
        groups=group,
        decimal=table.decimal or ("." if has_fractions else None),
    )
    left_out = {*unfit, *reasons, group}
    usual = [column for column in free if column not in left_out]
    copy_of = None if set(usual) == set(names) or not usual else _copies(table, usual)
    return Inferred(schema, notices, precautions, copy_of)


def _copies(table: Table, columns: list[str]) -> np.ndarray:
    """Return the copied rows as judged by these columns, so that no choice of inputs moves one."""
    text = [column for column in columns if column in table.text_columns]
    cells = table.frame[columns]
    for column in text:
        is_numeric = table.kind(column) == "numbers"
        cells[column] = table.numbers(column) if is_numeric else table.words(column).codes
    X = cells.to_numpy(np.float64)
    return copied_rows(X, first_copies(X))


def _reasons_to_leave_out(
    labelled: Labelled, columns: list[str]
) -> tuple[dict[str, str], list[str]]:
    """Return what each unfit column holds, and the fit ones that alone give every label."""
    table = labelled.table
    reasons = identifiers(table, columns)
    empty = () if table.complete else table.frame.columns[table.frame.isna().to_numpy().all(0)]
    for column in (column for column in columns if column not in reasons):
        kind = "nothing" if column in empty else table.kind(column)
        if kind == "categories" and np.count_nonzero(table.words(column).counts) == 1:
            reasons[column] = _CONSTANT
        elif kind in _UNUSED_KINDS:
            reasons[column] = _UNUSED_KINDS[kind]

    classes, labels = pd.factorize(labelled.y)
    names = labels if labelled.label_names is None else labelled.label_names[labels]
    rest = [column for column in columns if column not in reasons]
    suspects = recodings.fixed_by_class(table, rest, classes)
    matching = recodings.matching_columns(table, suspects, classes)
    again = [c for c in matching if recodings.is_recoding(table, c, list(map(str, names)))]
    again += recodings.one_hot_columns(table, suspects, classes)
    reasons |= dict.fromkeys(again, _LABELS_AGAIN)
    return reasons, [column for column in matching if column not in again]


def _left_out_notices(table: Table, reasons: dict[str, str]) -> list[str]:
    notices = []
    for reason in dict.fromkeys(reasons.values()):
        names = [column for column in reasons if reasons[column] == reason]
        if reason == "nothing":  # Empty columns with no name are mere margins.
            names = [name for name in names if not re.match(r"column \d", name)]
        if names:
            notice = f"Left out {listing(names)}, holding {reason}."
            notices.append(notice if reason in _USELESS else undoable(notice, "keep", "NAME"))
    for column in (column for column in reasons if reasons[column] == IDS):
        n_values = table.frame[column].head(100_000).nunique()
        if 1 < n_values <= min(len(table.frame), 100_000) / 2:
            text = (
                f"'{column}' repeats, which flatters the score if it stands for one person or "
                "object. To keep each on one side of the split, group by it."
            )
            notices.append(Message(text, inflates_score=True))
    return notices


def _doubts(table: Table, inputs: list[str], perfect: list[str]) -> list[str]:
    """Return notices of the inputs that may be leaks, but that the file cannot show to be."""
    notices = []
    if perfect:
        notices.append(
            f"{listing(perfect)} alone gives every label. If that is known only once the label "
            "is, choose other inputs."
        )
    if ordered := sorted_by(table, inputs):
        notices.append(
            f"The rows are sorted by {listing(ordered)}, which was taken for a measurement. If it "
            "only counts or dates them, choose other inputs."
        )
    return notices


def _described(table: Table, names: list[str], notices: list[str]) -> dict[str, Column]:
    """Return each input with its levels, or with its unit and the sizes of its numbers."""
    numeric = [n for n in names if n not in table.text_columns and n not in table.categories]
    n_sampled = max(100, _SAMPLED_CELLS // len(table.frame.columns))
    sample = table.frame.iloc[:: max(1, len(table.frame) // n_sampled)][numeric]
    sizes = dict(zip(numeric, size_ranges(sample.to_numpy(np.float64)), strict=True))
    columns = {}
    for name in names:
        if name in sizes:
            columns[name] = Column(name, unit="", sizes=sizes[name])
        elif table.kind(name) in ("numbers", "nothing"):
            (size_range,) = size_ranges(table.checked_numbers(name)[:, None])
            columns[name] = Column(name, unit=table.words(name).unit, sizes=size_range)
        else:
            columns[name] = Column(name, levels=_levels(table, name))
    if units := [f"{column.unit}' in '{name}" for name, column in columns.items() if column.unit]:
        notices.append(f"Read numbers without the unit {listing(units)}.")
    if categorical := [name for name, column in columns.items() if column.levels is not None]:
        notices.append(f"Read {listing(categorical)} as categories.")
    return columns


def _levels(table: Table, column: str) -> tuple[str, ...]:
    """Return a column's categories, without slips in letter case, and without 1.0 beside 1."""
    words = table.words(column)
    counts = +Counter(dict(zip(words.levels, words.counts.tolist(), strict=True)))
    slips = {v.name for v in variants(counts) if len(v.name) > 2 and v.verdict != "keep"}
    plain = {name: whole_number(name) for name in counts}
    twice = {name for name, number in plain.items() if number not in ("", name) and number in plain}
    return tuple(sorted(counts.keys() - slips - twice - {"", "?"}))

"""A table, to inputs and targets."""

import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from classifiers.data.arrays import labels_from
from classifiers.data.dataset import Dataset
from classifiers.data.request import Request
from classifiers.data.spelling import variants
from classifiers.data.tables.columns import looks_numeric
from classifiers.data.tables.table import Table
from classifiers.data.tables.target import (
    LABEL_NAME,
    choose_target,
    group_column,
    groups_in,
    identifiers,
)
from classifiers.errors import InputError, counted, listing

if TYPE_CHECKING:
    from classifiers.data.files import Content

_UNUSED = {"dates": "dates", "text": "free text", "nothing": "nothing"}


def from_table(table: Table, labels: "Content | None", request: Request) -> Dataset:
    source, like, notices = request.source, request.like, list(table.notices)
    forced = [table.find(name) for name in source.categories if not like or name in table.frame]
    table = replace(table, categories=table.categories.union(forced)) if forced else table
    request.offer("columns", table.described())
    wanted = _wanted(table, request)
    if like and not request.labelled and labels is None:
        target, groups, taken = like.targets or "", None, list[str | None]()
        present = target in table.frame and target not in (wanted or ())
        y = table.words(target).text() if present else np.full(len(table.frame), "")
        wanted = wanted or [column for column in table.frame if column != target]
        if not len(y):
            raise InputError(f"'{table.file}' has no samples. Give it a {table.place} for each.")
    elif labels is None:
        group = group_column(table, request)
        target = choose_target(table, request, [*(wanted or ()), *filter(None, [group])])
        if source.targets is None and like is None and not LABEL_NAME.fullmatch(target):
            notices.append(f"Took the labels from '{target}'.")
        if table.words(target).counts[0]:
            rows = table.frame.index[unlabelled := table.words(target).codes == 0]
            lines = listing(rows).replace("'", "")
            notices.append(
                f"Left out {counted(len(rows), 'row')} with no label: {table.place} {lines}."
            )
            table = table.only(~unlabelled)
        y, groups, taken = table.words(target).codes, groups_in(table, group), [target, group]
    else:
        y, groups, target, taken = _paired(table, labels, request, notices)
    if clash := [column for column in taken if column in (wanted or ())]:
        role = "targets" if clash[0] == target else "groups"
        raise InputError(f"'{clash[0]}' cannot be both an input and the {role}. Choose one.")
    columns = wanted or _likely_inputs(
        table, [c for c in table.frame if c not in taken], y, notices
    )
    if not len(y):
        raise InputError(f"The column '{target}' is empty. Fill in the labels, or choose another.")
    if not columns:
        raise InputError(f"Besides '{target}', '{table.file}' has nothing to learn from.")
    X, categories = _values(table, columns, like, notices)
    data = Dataset(
        X,
        y,
        notices=tuple(notices),
        columns=like.columns if like and like.columns else tuple(columns),
        targets=target,
        label_names=table.words(target).levels.astype(str)
        if labels is None and request.labelled
        else None,
        categories=categories,
        complete=table.complete and table.text_columns.isdisjoint(columns),
        groups=groups,
        origins=table.frame.index.to_numpy(),
        place=table.place,
    )
    if table.test is None or labels is not None or like:
        return data
    return replace(data, test=from_table(table.test, None, Request(source, data)))


def _wanted(table: Table, request: Request) -> list[str] | None:
    """The input columns, if they are given. A test file's are matched by name."""
    names = request.like.columns if request.like else request.source.inputs
    if request.like and names:
        if not table.has_header and len(names) == table.frame.shape[1] and not request.labelled:
            return list(table.frame)  # Just the inputs, so they can only be in their order.
        present = {column.casefold() for column in table.frame}
        if lacking := [name for name in names if name.casefold() not in present]:
            raise InputError(
                f"'{table.file}' lacks the training data's column {listing(lacking)}. It has "
                f"{listing(table.frame)}. Give it the same columns, under the same names."
            )
    if isinstance(names, str):
        names = (names,) if names in table.frame else tuple(names.split(","))
    return None if names is None else list(dict.fromkeys(map(table.find, names)))


def _paired(
    table: Table, labels: "Content", request: Request, notices: list[str]
) -> tuple[np.ndarray, np.ndarray | None, str, list[str | None]]:
    """Labels from another file: matched by an ID that both have, or else by their order."""
    group = group_column(table, request) if request.source.groups in table.frame else None
    asked = replace(request, source=replace(request.source, groups=None)) if group else request
    y, groups, target = labels_from(labels, {len(table.frame)}, asked)
    named = isinstance(labels, Table) and labels.has_header and table.has_header
    shared = [c for c in labels.frame if c in table.frame] if named else []  # type: ignore[union-attr]
    for key in (column for column in shared if column != target):
        ours, theirs = table.words(key).text(), pd.Index(labels.words(key).text())  # type: ignore[union-attr]
        if theirs.is_unique and len(theirs) == len(y):
            notices.append(f"Matched the labels to the samples by '{key}'.")
            places = theirs.get_indexer(ours)
            y = np.where(places < 0, "", y[places])
            groups = groups_in(table, group) if groups is None else groups[places]
            return y, groups, target, [*shared, group]
    if len(y) != len(table.frame):
        raise InputError(
            f"'{table.file}' has {len(table.frame):,} samples, but '{target}' has {len(y):,} "
            "labels. Give one label a sample."
        )
    return y, groups_in(table, group) if group else groups, target, [*shared, group]


def _likely_inputs(
    table: Table, columns: list[str], y: np.ndarray, notices: list[str]
) -> list[str]:
    reasons = dict.fromkeys(identifiers(table, columns), "row numbers or IDs")
    empty = () if table.complete else table.frame.columns[table.frame.isna().to_numpy().all(0)]
    for column in (column for column in columns if column not in reasons):
        kind = "nothing" if column in empty else table.kind(column)
        if kind == "categories" and np.count_nonzero(table.words(column).counts) == 1:
            reasons[column] = "one value only"
        elif kind in _UNUSED:
            reasons[column] = _UNUSED[kind]
        elif LABEL_NAME.fullmatch(column) and _same_classes(table.words(column).codes, y):
            reasons[column] = "the labels again"
    for reason in dict.fromkeys(reasons.values()):
        names = [column for column in reasons if reasons[column] == reason]
        if reason != "nothing" or (names := [n for n in names if not re.match(r"column \d", n)]):
            notices.append(f"Left out {listing(names)}, holding {reason}.")
    for column in (c for c in reasons if reasons[c] == "row numbers or IDs"):
        if 1 < table.frame[column].nunique() <= len(y) / 2:
            notices.append(
                f"'{column}' repeats. To keep each on one side of the split, group by it."
            )
    return [column for column in columns if column not in reasons]


def _same_classes(codes: np.ndarray, y: np.ndarray) -> bool:
    pairs = set(zip(codes.tolist(), y.tolist(), strict=True))
    return len(pairs) == len({code for code, _ in pairs}) == len({label for _, label in pairs})


def _values(
    table: Table, columns: list[str], like: Dataset | None, notices: list[str]
) -> tuple[np.ndarray, dict[int, tuple[str, ...]]]:
    """Numbers, with NaN for a missing cell, and for a category its place in the column's list."""
    known = like.categories if like and like.columns else None
    categories, units, parsed = {}, [], {}
    for number, column in enumerate(columns):
        if (
            number in known
            if known is not None
            else table.kind(column) not in ("numbers", "nothing")
        ):
            levels = known[number] if known else ()
            parsed[column], categories[number] = _codes(table, column, levels, notices)
        elif column in table.text_columns:
            parsed[column] = numbers_in(table, column)
            units += [f"{table.words(column).unit}' in '{column}"] * bool(table.words(column).unit)
    frame = table.frame[columns].assign(**parsed)
    whole = len(columns) >= 64 and set(frame.dtypes) == {np.dtype(np.int64)}
    X = frame.to_numpy(None if whole else np.float64)
    if whole:  # Pixels, most likely.
        X = X.astype(np.uint8 if X.view(np.uint64).max() < 256 else np.float64)
    if X.base is not None and not X.flags.writeable:  # A view of a frame that is not used again.
        X.setflags(write=True)
    if not table.complete and np.isinf(X).any():
        numbers_in(table, columns[np.isinf(X).any(0).argmax()])
    if units:
        notices.append(f"Read numbers without the unit {listing(units)}.")
    if categories and like is None:
        notices.append(f"Read {listing(columns[number] for number in categories)} as categories.")
    return X, categories


def numbers_in(table: Table, column: str) -> np.ndarray:
    words = table.words(column)
    if len(bad := np.flatnonzero((np.isnan(words.numbers) & ~words.missing)[words.codes])):
        cell = words.levels[words.codes[bad[0]]]
        others = f" ({counted(len(bad) - 1, 'more cell')} too)" * (len(bad) > 1)
        remedy = "Mend or empty it or, if the column holds categories, say so (--categories)"
        if looks_numeric(cell):
            remedy = "Use one decimal mark throughout, or say which it is (--decimal dot or comma)"
        raise InputError(
            f"{table.place.title()} {table.frame.index[bad[0]]} of column '{column}' holds "
            f"'{cell}', where a number should be{others}. {remedy}."
        )
    return words.numbers[words.codes]


def _codes(
    table: Table, column: str, known: tuple[str, ...], notices: list[str]
) -> tuple[np.ndarray, tuple[str, ...]]:
    """New categories are listed after the `known` ones."""
    words = table.words(column)
    counts = Counter(dict(zip(words.levels, words.counts.tolist(), strict=True)))
    counts.update(dict.fromkeys(known, 5 * len(words.codes)))
    merged = {
        name: usual
        for name, usual, verdict in variants(counts)
        if len(name) > 2 and verdict != "keep" and name not in known
    }
    if merged:
        pairs = listing(f"{name}' as '{usual}" for name, usual in merged.items())
        notices.append(f"In '{column}', read {pairs}.")
    names = [merged.get(level, str(level)) for level in words.levels]
    present = {name for name, count in zip(names, words.counts, strict=True) if count}
    levels = (*known, *sorted(present - {"", "?", *known}))
    place = {name: number for number, name in enumerate(levels)}
    return np.array([place.get(name, np.nan) for name in names])[words.codes], levels

"""A table's rows with their labels, which are a column of it or come from another file."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from classifiers.io.label_files import labels_from
from classifiers.io.options import NO_GROUPS
from classifiers.io.request import Request
from classifiers.io.tables.groups import named_groups
from classifiers.io.tables.table import Table
from classifiers.io.tables.target import LABEL_NAME, choose_target
from classifiers.utils.errors import InputError, counted, listing

if TYPE_CHECKING:
    from classifiers.io.content import Content


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table, and a label for each of its rows.

    Attributes:
        y: Each row's label or, with `label_names`, its place among those.
        target: The name of the labels.
        group_name: The groups that the user or the schema names, or that came with the labels.
        groups: Each row's group, if the file of labels gave them.
        shared: The columns that the file of labels has too, which are no inputs.
    """

    table: Table
    y: np.ndarray
    target: str
    label_names: np.ndarray | None = None
    group_name: str | None = None
    groups: np.ndarray | None = None
    shared: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def asked_inputs(table: Table, request: Request) -> list[str] | None:
    """Return the input columns, if the user or the schema names them."""
    if request.schema is not None:
        return [name for name in request.schema.feature_names if name in table.frame] or None
    names = request.options.inputs
    if isinstance(names, str):
        names = (names,) if names in table.frame else tuple(names.split(","))
    return None if names is None else list(dict.fromkeys(map(table.find, names)))


def with_labels(table: Table, labels: "Content | None", request: Request) -> Labelled:
    """Find the labels. Rows of a training or test table that have none are left out."""
    if labels is not None:
        return _paired(table, labels, request)
    if not request.labelled:
        return _as_they_come(table, request)
    group = named_groups(table, request)
    taken = [*(asked_inputs(table, request) or ()), *filter(None, [group])]
    target = choose_target(table, request, taken)
    notices = []
    if not (request.options.targets or request.schema or LABEL_NAME.fullmatch(target)):
        notices.append(f"Took the labels from '{target}'.")
    unlabelled = table.words(target).codes == 0
    if unlabelled.all():
        raise InputError(f"The column '{target}' is empty. Fill in the labels, or choose another.")
    if unlabelled.any():
        lines = listing(table.frame.index[unlabelled]).replace("'", "")
        rows = counted(unlabelled.sum(), "row")
        notices.append(f"Left out {rows} with no label: {table.place} {lines}.")
        table = table.only(~unlabelled)
    words = table.words(target)
    return Labelled(
        table, words.codes, target, words.levels.astype(str), group, notices=tuple(notices)
    )


def _as_they_come(table: Table, request: Request) -> Labelled:
    """Return new samples, with empty labels if the table has none."""
    schema = request.schema
    assert schema is not None
    if table.frame.empty:
        raise InputError(f"'{table.file}' has no samples. Give it a {table.place} for each.")
    if request.options.targets:
        target = table.find(request.options.targets)
    elif not table.has_header and table.frame.shape[1] == schema.n_features:
        target = None  # It holds just the inputs.
    else:
        names = [schema.targets or ""]
        if not schema.feature_names:
            names += filter(LABEL_NAME.fullmatch, table.frame)
        target = next(filter(None, map(table.match, names)), None)
    y = table.words(target).text() if target else np.full(len(table.frame), "")
    return Labelled(table, y, target or "")


def _paired(table: Table, labels: "Content", request: Request) -> Labelled:
    """Take the labels from another file: matched by an ID that both have, or else in order."""
    group = named_groups(table, request) if request.setting("groups") in table.frame else None
    asked = (
        replace(request, options=replace(request.options, groups=NO_GROUPS)) if group else request
    )
    y, target, groups, group_name = labels_from(labels, {len(table.frame)}, asked)
    paired = Labelled(
        table, y, target, group_name=group or group_name, groups=None if group else groups
    )
    if isinstance(labels, Table) and labels.has_header and table.has_header:
        paired = replace(paired, shared=tuple(c for c in labels.frame if c in table.frame))
        for key in (column for column in paired.shared if column != target):
            their_keys = pd.Index(labels.words(key).text())
            if their_keys.is_unique and len(their_keys) == len(y):
                places = their_keys.get_indexer(table.words(key).text())
                return replace(
                    paired,
                    y=np.where(places < 0, "", y[places]),
                    groups=None if paired.groups is None else paired.groups[places],
                    notices=(f"Matched the labels to the samples by '{key}'.",),
                )
    if len(y) != len(table.frame):
        raise InputError(
            f"'{table.file}' has {len(table.frame):,} samples, but '{target}' has {len(y):,} "
            "labels. Give one label a sample."
        )
    return paired

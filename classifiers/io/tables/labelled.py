"""Give a table's rows their labels, which are a column of it or come from another file."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from classifiers.data.schema import Schema
from classifiers.io.content import Content
from classifiers.io.label_files import labels_from
from classifiers.io.options import NO_GROUPS
from classifiers.io.request import Request
from classifiers.io.tables.columns import EMPTY
from classifiers.io.tables.groups import named_groups
from classifiers.io.tables.table import Table
from classifiers.io.tables.target import LABEL_NAME, choose_target
from classifiers.utils.errors import InputError, counted, listing


@dataclass(frozen=True, eq=False)
class Labelled:
    """This holds a table, and a label for each of its rows.

    Attributes
    ----------
    table : Table
        The cells.
    y : ndarray of shape (n_samples,)
        Each row's label or, if there are `label_names`, its index into those.
    target : str
        The name of the labels.
    label_names : ndarray or None
        The different labels, if `y` is coded.
    group_name : str or None
        The groups that the user or the schema names, or that came with the labels.
    groups : ndarray of shape (n_samples,) or None
        Each row's group, if the file of labels gave them.
    shared : tuple of str
        The columns that the file of labels has too, which are no inputs.
    notices : tuple of str
        What the user should know about how the labels were found.
    """

    table: Table
    y: np.ndarray
    target: str
    label_names: np.ndarray | None = None
    group_name: str | None = None
    groups: np.ndarray | None = None
    shared: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def named_inputs(table: Table, request: Request) -> list[str] | None:
    """Return the input columns that the user or the schema names, or None if neither does."""
    if request.schema is not None:
        return [name for name in request.schema.feature_names if name in table.frame] or None
    names = request.options.inputs
    if names is None:
        return None
    if isinstance(names, str):  # It is one column's name, or several with commas between them.
        names = (names,) if names in table.frame else tuple(names.split(","))
    return list(dict.fromkeys(table.find(name) for name in names))


def with_labels(table: Table, labels: Content | None, request: Request) -> Labelled:
    """Return the table with its labels. `labels` is their file, if that is a separate one."""
    if labels is not None:
        return _with_labels_from_file(table, labels, request)
    if request.labelled:
        return _with_labels_from_column(table, request)
    return _with_optional_labels(table, request)


def _with_labels_from_column(table: Table, request: Request) -> Labelled:
    """Return a training or test table with its labels, leaving out the rows that have none."""
    group = named_groups(table, request)
    taken = named_inputs(table, request) or []
    if group:
        taken.append(group)
    target = choose_target(table, request, taken)

    notices = []
    is_expected = request.options.targets or request.schema or LABEL_NAME.fullmatch(target)
    if not is_expected:
        notices.append(f"Took the labels from '{target}'.")
    is_unlabelled = table.words(target).codes == EMPTY
    if is_unlabelled.all():
        raise InputError(f"The column '{target}' is empty. Fill in the labels, or choose another.")
    if is_unlabelled.any():
        line_numbers = listing(table.frame.index[is_unlabelled]).replace("'", "")
        rows = counted(is_unlabelled.sum(), "row")
        notices.append(f"Left out {rows} with no label: {table.place} {line_numbers}.")
        table = table.subset(~is_unlabelled)

    words = table.words(target)
    return Labelled(
        table,
        words.codes,
        target,
        label_names=words.levels.astype(str),
        group_name=group,
        notices=tuple(notices),
    )


def _with_optional_labels(table: Table, request: Request) -> Labelled:
    """Return a table of new samples, with empty labels if it has none."""
    assert request.schema is not None
    table.require_samples()
    if request.options.targets:
        target: str | None = table.find(request.options.targets)
    else:
        target = _target_of_new_samples(table, request.schema)
    if target is None:
        return Labelled(table, np.full(len(table.frame), ""), target="")
    return Labelled(table, table.words(target).text(), target)


def _target_of_new_samples(table: Table, schema: Schema) -> str | None:
    """Return the column that corresponds to the training data's labels, or None."""
    if not table.has_header and len(table.columns) == schema.n_features:
        return None  # It holds just the inputs.
    target = table.match(schema.targets or "")
    if target is None and not schema.feature_names:  # The training data was an array.
        return next((name for name in table.columns if LABEL_NAME.fullmatch(name)), None)
    return target


def _with_labels_from_file(table: Table, file: Content, request: Request) -> Labelled:
    """Return the table with another file's labels: matched by an ID that both have, or in order."""
    n_samples = len(table.frame)
    group = named_groups(table, request) if request.setting("groups") in table.frame else None
    if group:  # The groups are in this table, so they are not sought among the labels.
        request = replace(request, options=replace(request.options, groups=NO_GROUPS))
    labels = labels_from(file, {n_samples}, request)
    labelled = Labelled(
        table,
        labels.y,
        labels.target,
        group_name=group or labels.group_name,
        groups=None if group else labels.groups,
    )

    if isinstance(file, Table) and file.has_header and table.has_header:
        shared = tuple(column for column in file.columns if column in table.frame)
        labelled = replace(labelled, shared=shared)
        matched = _matched_by_id(labelled, file)
        if matched is not None:
            return matched
    if len(labels.y) != n_samples:
        raise InputError(
            f"'{table.file}' has {n_samples:,} samples, but '{labels.target}' has "
            f"{len(labels.y):,} labels. Give one label for each sample."
        )
    return labelled


def _matched_by_id(labelled: Labelled, label_table: Table) -> Labelled | None:
    """Return it with the labels put in the samples' order, or None if no shared column is an ID.

    A sample whose ID the file of labels lacks gets an empty label.
    """
    for key in labelled.shared:
        if key == labelled.target:
            continue
        label_ids = pd.Index(label_table.words(key).text())
        if label_ids.is_unique and len(label_ids) == len(labelled.y):
            indices = label_ids.get_indexer(labelled.table.words(key).text())  # -1 if absent.
            return replace(
                labelled,
                y=np.where(indices < 0, "", labelled.y[indices]),
                groups=None if labelled.groups is None else labelled.groups[indices],
                notices=(f"Matched the labels to the samples by '{key}'.",),
            )
    return None

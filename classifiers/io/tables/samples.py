"""From a table to samples: find its labels, infer its schema if none is given, and apply it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from classifiers.data.dataset import Dataset
from classifiers.io.groups import with_groups
from classifiers.io.request import Request
from classifiers.io.tables.apply import apply_schema
from classifiers.io.tables.groups import groups_in
from classifiers.io.tables.infer import Inferred, infer_schema
from classifiers.io.tables.labelled import with_labels
from classifiers.io.tables.table import Table

if TYPE_CHECKING:
    from classifiers.io.content import Content


def from_table(table: Table, labels: "Content | None", request: Request) -> Dataset:
    """Return a table's samples. `labels` is the file of their labels, if they have their own."""
    if request.schema is None and request.options.categories:
        forced = map(table.find, request.options.categories)
        table = replace(table, categories=table.categories.union(forced))
    request.offer("columns", table.descriptions)
    labelled = with_labels(table, labels, request)
    given = request.schema and Inferred(request.schema, [], [])
    schema, notices, precautions, copy_of = given or infer_schema(labelled, request)
    data = apply_schema(labelled, schema, request)
    data = replace(
        data,
        notices=(*table.notices, *labelled.notices, *notices, *data.notices),
        precautions=tuple(precautions),
        copy_of=copy_of,
    )
    groups = labelled.groups
    if groups is None and request.labelled and schema.groups in labelled.table.frame:
        asked = request.options.groups is not None
        groups = groups_in(labelled.table, schema.groups, required=asked)
    return with_groups(data, groups, schema.groups, request)

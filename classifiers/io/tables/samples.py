"""Turn a table into samples: find its labels, infer its schema if none is given, and apply it."""

from dataclasses import replace

from classifiers.data.dataset import Dataset
from classifiers.io.content import Content
from classifiers.io.groups import with_groups
from classifiers.io.request import Request
from classifiers.io.tables.apply import apply_schema
from classifiers.io.tables.groups import groups_in
from classifiers.io.tables.infer import Inferred, infer_schema
from classifiers.io.tables.labelled import with_labels
from classifiers.io.tables.table import Table


def from_table(table: Table, labels: Content | None, request: Request) -> Dataset:
    """Return a table's samples. `labels` is the file of their labels, if that is a separate one."""
    if request.schema is None and request.options.categories:
        declared = [table.find(name) for name in request.options.categories]
        table = replace(table, categories=table.categories.union(declared))
    request.offer("columns", table.descriptions)
    labelled = with_labels(table, labels, request)

    if request.schema is None:
        inferred = infer_schema(labelled, request)
    else:
        inferred = Inferred(request.schema, notices=[], precautions=[])
    schema = inferred.schema
    data = apply_schema(labelled, schema, request)
    data = replace(
        data,
        notices=(*table.notices, *labelled.notices, *inferred.notices, *data.notices),
        precautions=tuple(inferred.precautions),
        copy_of=inferred.copy_of,
    )

    groups = labelled.groups
    if groups is None and request.labelled and schema.groups in labelled.table.frame:
        user_named_groups = request.options.groups is not None
        groups = groups_in(labelled.table, schema.groups, required=user_named_groups)
    return with_groups(data, groups, schema.groups, request)

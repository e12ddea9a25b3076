"""A file's variables, to a `Dataset`."""

from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.dataset import Dataset, shape_text
from classifiers.data.labels import as_labels
from classifiers.data.mapping import as_matrix, rows_with
from classifiers.data.request import Request
from classifiers.data.variables import Variable, Variables
from classifiers.errors import InputError, listing

if TYPE_CHECKING:
    from classifiers.data.files import Content

MOST_CHANNELS = 4


def from_variables(file: Variables, labels: "Content | None", request: Request) -> Dataset:
    source, like = request.source, request.like
    request.offer("inputs", file.described())
    if not isinstance(source.inputs, str | None):
        return _as_table(file, _matrix(file), labels, request)
    name = file.counterpart(like.inputs) if like else source.inputs
    if name is None and [v.kind for v in file.by_name.values()] == ["records"]:
        name = next(iter(file.by_name))
    name = name or file.inputs
    inputs = file.find(name) if name else file.likely_inputs([source.targets, source.groups])
    if inputs.kind == "records":
        return _as_table(file, inputs, labels, request)
    counts = {*inputs.shape[:1], *inputs.shape[-1:]}
    if labels is not None:
        y, groups, targets = labels_from(labels, counts, request)
        return replace(_samples(inputs, y, targets, file, request), groups=groups)
    if like and not request.labelled:
        return _unseen(file, inputs, like, request)
    found = _targets(file, counts, inputs.name, request)
    if found is None:
        return _as_table(file, inputs, None, request)
    data = _labelled(file, inputs, found, request)
    twins = file.test_twin(inputs.name), file.test_twin(found.name)
    used = {inputs.name, found.name, source.groups}
    if twins[0] and twins[1] and like is None:
        test = _labelled(file, twins[0], twins[1], Request(source, data))
        data, used = replace(data, test=test), used | {twins[0].name, twins[1].name}
    if unused := [name for name in file.by_name if name not in used]:
        return data.noting(f"Read '{inputs.name}' and '{found.name}'; left out {listing(unused)}.")
    return data


def _unseen(file: Variables, inputs: Variable, like: Dataset, request: Request) -> Dataset:
    """New samples lie along whichever axis leaves them the training samples' size."""
    width, shape = prod(like.stored_shape or like.X.shape[1:]), inputs.shape
    if prod(shape) == width:
        inputs = Variable.of(
            inputs.name, inputs.values.reshape(1, *(n for n in shape if n > 1)), True
        )
    elif like.columns and len(shape) == 2 and shape[1] == width + 1:
        return _as_table(file, inputs, None, request)
    sizes = inputs.shape or (1,)
    last = prod(sizes[1:]) != width and (
        prod(sizes[:-1]) == width or (file.matlab and len(sizes) > 2)
    )
    y, name = np.full(sizes[-1 if last else 0], ""), file.counterpart(like.targets) or file.targets
    if name and len(y) in file.by_name[name].shape and file.by_name[name].could_label:
        y = as_labels(file.by_name[name].values, name, first=file.matlab)
    return _samples(inputs, y, name or "", file, request)


def labels_from(
    file: "Content", counts: set[int], request: Request
) -> tuple[np.ndarray, np.ndarray | None, str]:
    """The labels in a file of their own, the groups if any are asked for, and the labels' name."""
    if not isinstance(file, Variables):
        from classifiers.data.tables.target import labels_of_table

        return labels_of_table(file, counts, request)
    if (found := _targets(file, counts, None, request)) is None:
        raise InputError(f"'{file.file}' has no list of labels. Choose another labels file.")
    y = as_labels(found.values, found.name, first=file.matlab)
    return y, _groups(file, len(y), request), found.name


def _targets(
    file: Variables, counts: set[int], inputs: str | None, request: Request
) -> Variable | None:
    source, like = request.source, request.like
    request.offer("targets", file.described())
    name = (file.counterpart(like.targets) if like else source.targets) or file.targets
    if name is not None and name == inputs:
        raise InputError(f"'{name}' cannot be both the inputs and the targets. Choose one.")
    if name is not None and (name in file.by_name or len(file.by_name) > 1 or inputs is None):
        return file.find(name)
    return file.likely_targets(counts, [inputs, source.groups])


def _groups(file: Variables, count: int, request: Request) -> np.ndarray | None:
    lists = {n: v.about for n, v in file.by_name.items() if count in v.shape and v.could_label}
    if len(lists) > 1:
        request.offer("groups", lists)
    name = request.source.groups
    if name is not None and request.like is not None:
        name = twin.name if (twin := file.test_twin(name)) else name if name in lists else None
    if name is None:
        return None
    groups = as_labels(file.find(name).values, name).astype(str)
    if len(groups) != count or (groups == "").any():
        raise InputError(
            f"'{name}' gives a group for {(groups != '').sum():,} samples, but there are "
            f"{count:,}. Give each sample one."
        )
    return groups


def _labelled(file: Variables, inputs: Variable, targets: Variable, request: Request) -> Dataset:
    y = as_labels(targets.values, targets.name, first=file.matlab)
    by_column = file.matlab and targets.shape[0] != len(y)
    data = _samples(inputs, y, targets.name, file, request, by_column)
    return replace(data, groups=_groups(file, len(y), request))


def _samples(
    inputs: Variable,
    y: np.ndarray,
    targets: str,
    file: Variables,
    request: Request,
    labels_by_column: bool = False,
) -> Dataset:
    """`inputs` is a matrix or a stack of pictures, with its samples first or last."""
    samples, name, notices = inputs.values, inputs.name, []
    if inputs.kind != "numbers" or not 1 <= samples.ndim <= 4 or not samples.size:
        raise InputError(
            f"'{name}' holds {inputs.about}. Choose inputs that hold numbers, as a row or a "
            "picture for each sample."
        )
    first, last = len(samples) == len(y), samples.shape[-1] == len(y) and samples.ndim > 1
    if first and last and not inputs.samples_first:
        request.offer("samples_in")
        usual = labels_by_column or (file.matlab and samples.ndim > 2)
        first = (request.source.samples_in or ("columns" if usual else "rows")) == "rows"
        notices.append(
            f"'{name}' is {shape_text(samples.shape)}, so its samples could lie either way. "
            f"Took them from its {'rows' if first else 'columns'}."
        )
    if not (first or last):
        raise InputError(
            f"'{name}' is {shape_text(samples.shape)}, but '{targets}' has {len(y):,} labels. "
            "Give one label a sample."
        )
    samples = samples if first else np.moveaxis(samples, -1, 0)
    if samples.ndim == 4 and samples.shape[3] > MOST_CHANNELS >= samples.shape[1]:
        samples = samples.transpose(0, 2, 3, 1)
    if samples.ndim == 4 and samples.shape[3] == 1:
        samples = samples[..., 0]
    native = np.uint8 if samples.dtype == bool else samples.dtype.newbyteorder("=")
    X = as_matrix(samples, native)
    shape = samples.shape[1:] if samples.ndim > 2 else None
    data = Dataset(X, y, shape, None, tuple(notices), None, name, targets, by_column=file.matlab)
    if len(rows := rows_with(np.isinf, X)):
        raise InputError(
            f"'{name}' has infinite values, in {data.places(rows)}. Replace them, with NaN if "
            "they are missing."
        )
    return data


def _matrix(file: Variables) -> Variable:
    return next(iter(file.by_name.values())) if len(file.by_name) == 1 else file.likely_inputs([])


def _as_table(
    file: Variables, matrix: Variable, labels: "Content | None", request: Request
) -> Dataset:
    """Records, or a lone matrix, one of whose columns may be the labels."""
    from classifiers.data.tables.samples import from_table
    from classifiers.data.tables.table import Table

    if len(matrix.shape) != (1 if matrix.kind == "records" else 2):
        raise InputError(
            f"'{file.file}' has '{matrix.name}' ({matrix.about}), but no labels for it. Give the "
            "file that holds them (--labels-file FILE)."
        )
    source = request.source
    source = replace(source, inputs=None) if source.inputs == matrix.name else source
    data = from_table(Table.of(matrix.name, matrix.values), labels, replace(request, source=source))
    return replace(data, inputs=matrix.name, by_column=file.matlab)

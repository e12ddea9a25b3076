"""From a file's variables to samples."""

from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.dataset import Dataset, shape_text
from classifiers.data.memmap import as_matrix, rows_with
from classifiers.data.schema import Layout, Schema
from classifiers.io.arrays.infer import choose_inputs, choose_targets
from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.groups import with_groups
from classifiers.io.label_files import labels_from, labels_in
from classifiers.io.labels import as_labels
from classifiers.io.request import Request
from classifiers.utils.errors import InputError, listing

if TYPE_CHECKING:
    from classifiers.io.content import Content

MOST_CHANNELS = 4
_LAYOUTS: dict[tuple[bool, bool], Layout] = {  # By whether it is MATLAB's, and whether a stack.
    (False, False): "rows",
    (False, True): "stack",
    (True, False): "matlab rows",
    (True, True): "matlab stack",
}


def from_variables(file: Variables, labels: "Content | None", request: Request) -> Dataset:
    """Return a file's samples. `labels` is the file of their labels, if they have their own."""
    inputs = choose_inputs(file, request)
    if isinstance(request.options.inputs, tuple) or inputs.kind == "records":
        return _as_table(file, inputs, labels, request)
    counts = {*inputs.shape[:1], *inputs.shape[-1:]}
    if labels is not None:
        found = labels_from(labels, counts, request)
        data = _samples(file, inputs, found.y, found.target, request)
        return with_groups(data, found.groups, found.group_name, request)
    if not request.labelled:
        return _new_samples(file, inputs, request)
    targets = choose_targets(file, counts, inputs.name, request)
    if targets is None:
        return _as_table(file, inputs, None, request)
    found = labels_in(file, targets, request)
    labels_by_column = file.matlab and targets.shape[0] != len(found.y)
    data = _samples(file, inputs, found.y, targets.name, request, labels_by_column)
    data = with_groups(data, found.groups, found.group_name, request)
    test = own_test_variables(file, data.read_by) if data.read_by and not request.schema else None
    used = {inputs.name, targets.name, found.group_name, *(test.by_name if test else ())}
    if unused := [name for name in file.by_name if name not in used]:
        return data.noting(
            f"Read '{inputs.name}' and '{targets.name}'; left out {listing(unused)}."
        )
    return data


def own_test_variables(file: Variables, schema: Schema) -> Variables | None:
    """Return the file's own test set, such as x_test and y_test, or None if it has none."""
    twins = [name and file.test_twin(name) for name in (schema.inputs, schema.targets)]
    if not all(twins):
        return None
    twins.append(schema.groups and file.test_twin(schema.groups))
    return Variables(file.file, {twin.name: twin for twin in twins if twin}, file.matlab)


def _new_samples(file: Variables, inputs: Variable, request: Request) -> Dataset:
    """Return samples that lie along whichever axis leaves them the training samples' size."""
    schema = request.schema
    assert schema is not None
    stored_shape = schema.image and schema.image.stored_shape
    width = prod(stored_shape) if stored_shape else schema.n_features
    if prod(inputs.shape) == width:
        one = inputs.values.reshape(1, *(side for side in inputs.shape if side > 1))
        inputs = Variable.of(inputs.name, one, samples_first=True)
    elif schema.columns and inputs.shape[1:] in ((width + 1,), (len(schema.columns),)):
        return _as_table(file, inputs, None, request)
    sides = inputs.shape or (1,)
    fits_last = prod(sides[:-1]) == width or (file.matlab and len(sides) > 2)
    n_samples = sides[-1] if fits_last and prod(sides[1:]) != width else sides[0]
    name = file.counterpart(request.options.targets or schema.targets) or file.targets
    name = name or file.named_as_labels(inputs.name)
    y = np.full(n_samples, "")
    if name and n_samples in file.by_name[name].shape and file.by_name[name].could_label:
        y = as_labels(file.by_name[name].values, name, first=file.matlab)
    return _samples(file, inputs, y, name or "", request)


def _samples(
    file: Variables,
    inputs: Variable,
    y: np.ndarray,
    targets: str,
    request: Request,
    labels_by_column: bool = False,
) -> Dataset:
    """Return a matrix or a stack of images, with its samples first or last, as rows."""
    samples, name, notices = inputs.values, inputs.name, []
    if inputs.kind != "numbers" or not 1 <= samples.ndim <= 4 or not samples.size:
        raise InputError(
            f"'{name}' holds {inputs.about}. Choose inputs that hold numbers, as a row or a "
            "image for each sample."
        )
    first = len(samples) == len(y)
    last = samples.shape[-1] == len(y) and samples.ndim > 1
    if first and last and not inputs.samples_first:
        request.offer("samples_in")
        usual = "columns" if labels_by_column or (file.matlab and samples.ndim > 2) else "rows"
        samples_in = request.setting("samples_in") or usual
        first = samples_in == "rows"
        notices.append(
            f"'{name}' is {shape_text(samples.shape)}, so its samples could lie either way. "
            f"Took them from its {samples_in}."
        )
    if not (first or last):
        raise InputError(
            f"'{name}' is {shape_text(samples.shape)}, but '{targets}' has {len(y):,} labels. "
            "Give one label a sample."
        )
    lay_in = "columns" if samples.ndim == 2 and not first else None
    samples = samples if first else np.moveaxis(samples, -1, 0)
    if samples.ndim == 4 and samples.shape[3] > MOST_CHANNELS >= samples.shape[1]:
        samples = samples.transpose(0, 2, 3, 1)
    if samples.ndim == 4 and samples.shape[3] == 1:
        samples = samples[..., 0]
    X = as_matrix(samples, np.uint8 if samples.dtype == bool else samples.dtype.newbyteorder("="))
    data = Dataset(
        X,
        y,
        samples.shape[1:] if samples.ndim > 2 else None,
        notices=tuple(notices),
        inputs=name,
        targets=targets,
        read_by=Schema(X.shape[1], inputs=name, targets=targets, samples_in=lay_in),
        layout=_LAYOUTS[file.matlab, samples.ndim > 2],
    )
    if len(rows := rows_with(np.isinf, X)):
        raise InputError(
            f"'{name}' has infinite values, in {data.places(rows)}. Replace them, with NaN if "
            "they are missing."
        )
    return data


def _as_table(
    file: Variables, matrix: Variable, labels: "Content | None", request: Request
) -> Dataset:
    """Return records, or a lone matrix, one of whose columns may be the labels."""
    from classifiers.io.tables.samples import from_table  # These bring pandas.
    from classifiers.io.tables.table import Table

    if len(matrix.shape) != (1 if matrix.kind == "records" else 2):
        raise InputError(
            f"'{file.file}' has '{matrix.name}' ({matrix.about}), but no labels for it. Give the "
            "file that holds them.",
            option="labels_file",
            usage="--labels-file FILE",
        )
    if request.options.inputs == matrix.name:
        request = replace(request, options=replace(request.options, inputs=None))
    data = from_table(Table.of(matrix.name, matrix.values), labels, request)
    assert data.read_by is not None
    return replace(
        data,
        inputs=matrix.name,
        read_by=replace(data.read_by, inputs=matrix.name),
        layout=_LAYOUTS[file.matlab, False],
    )

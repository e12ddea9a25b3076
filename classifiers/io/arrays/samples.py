"""Turn a file's variables into samples."""

from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.memmap import as_matrix, rows_with
from classifiers.data.schema import Layout, Schema
from classifiers.data.shapes import shape_text
from classifiers.io.arrays.infer import choose_inputs, choose_targets, named_as_labels
from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.groups import with_groups
from classifiers.io.label_files import labels_from, labels_in
from classifiers.io.labels import as_labels
from classifiers.io.request import Request
from classifiers.utils.errors import InputError, listing

if TYPE_CHECKING:  # It brings pandas, which files of arrays do without.
    from classifiers.io.content import Content

_MOST_CHANNELS = 4  # Red, green, blue and alpha.


def from_variables(file: Variables, labels: "Content | None", request: Request) -> Dataset:
    """Return a file's samples. `labels` is the file of their labels, if that is a separate one."""
    inputs = choose_inputs(file, request)
    user_named_columns = isinstance(request.options.inputs, tuple)
    if user_named_columns or inputs.kind == "records":
        return _read_as_table(file, inputs, labels, request)

    # The samples lie along the first axis or the last.
    sample_counts = {inputs.shape[0], inputs.shape[-1]} if inputs.shape else set()
    if labels is not None:
        y, target, groups, group_name = labels_from(labels, sample_counts, request)
        data = _as_dataset(file, inputs, y, target, request)
        return with_groups(data, groups, group_name, request)
    if not request.labelled:
        return _new_samples(file, inputs, request)
    targets = choose_targets(file, sample_counts, inputs.name, request)
    if targets is None:  # The labels may be a column of the matrix.
        return _read_as_table(file, inputs, labels=None, request=request)
    return _labelled_samples(file, inputs, targets, request)


def find_test_variables(file: Variables, schema: Schema) -> Variables | None:
    """Return the test set that the file holds too, such as x_test and y_test, or None."""
    inputs = file.test_twin(schema.inputs)
    targets = file.test_twin(schema.targets)
    if inputs is None or targets is None:
        return None
    by_name = {inputs.name: inputs, targets.name: targets}
    if groups := file.test_twin(schema.groups):
        by_name[groups.name] = groups
    return Variables(file.file, by_name, matlab=file.matlab)


def _labelled_samples(
    file: Variables, inputs: Variable, targets: Variable, request: Request
) -> Dataset:
    """Return the samples of two variables, with a notice of the variables that were not used."""
    y, _, groups, group_name = labels_in(file, targets, request)
    labels_by_column = file.matlab and targets.shape[0] != len(y)
    data = _as_dataset(file, inputs, y, targets.name, request, labels_by_column=labels_by_column)
    data = with_groups(data, groups, group_name, request)

    used = {inputs.name, targets.name, group_name}
    if request.schema is None and data.read_by is not None:
        test_set = find_test_variables(file, data.read_by)
        if test_set is not None:
            used.update(test_set.by_name)
    unused = [name for name in file.by_name if name not in used]
    if not unused:
        return data
    return data.with_notices(
        f"Read '{inputs.name}' and '{targets.name}'; left out {listing(unused)}."
    )


def _new_samples(file: Variables, inputs: Variable, request: Request) -> Dataset:
    """Return samples to predict, with empty labels if the file has none that fit."""
    schema = request.schema
    assert schema is not None
    sample_size = schema.n_features  # The number of elements that a training sample had.
    if schema.image is not None and schema.image.stored_shape:
        sample_size = prod(schema.image.stored_shape)

    if inputs.size == sample_size:  # The whole array is one sample.
        sample_shape = [length for length in inputs.shape if length > 1]
        one_sample = inputs.values.reshape(1, *sample_shape)
        inputs = Variable.of(inputs.name, one_sample, samples_first=True)
    elif schema.columns and inputs.shape[1:] in [(sample_size + 1,), (len(schema.columns),)]:
        # As in the training table, its columns are not only the inputs.
        return _read_as_table(file, inputs, labels=None, request=request)
    n_samples = _count_samples(inputs.shape or (1,), sample_size, matlab=file.matlab)

    name = file.counterpart(request.options.targets or schema.targets)
    name = name or file.targets or named_as_labels(file, inputs.name)
    y = np.full(n_samples, "")
    if name:
        targets = file.by_name[name]
        if n_samples in targets.shape and targets.could_be_labels:
            y = as_labels(targets.values, name, 1 if file.matlab else 0)  # MATLAB counts from 1.
    return _as_dataset(file, inputs, y, name or "", request)


def _count_samples(shape: tuple[int, ...], sample_size: int, *, matlab: bool) -> int:
    """Return the number of samples in an array, which lie along its first or its last axis.

    The right axis leaves samples of `sample_size` values. If neither does, MATLAB's stacks of
    images are taken to have their samples last, and other arrays first.
    """
    if prod(shape[1:]) == sample_size:
        return shape[0]
    is_matlab_stack = matlab and len(shape) > 2
    if prod(shape[:-1]) == sample_size or is_matlab_stack:
        return shape[-1]
    return shape[0]


def _as_dataset(
    file: Variables,
    inputs: Variable,
    y: np.ndarray,
    target_name: str,
    request: Request,
    *,
    labels_by_column: bool = False,
) -> Dataset:
    """Return a matrix or a stack of images, with its samples first or last, as a data set.

    `labels_by_column` says that the labels lay along a row, which hints that the samples do too.
    """
    samples = inputs.values
    name = inputs.name
    if inputs.kind != "numbers" or not 1 <= samples.ndim <= 4 or samples.size == 0:
        raise InputError(
            f"'{name}' holds {inputs.description}. Choose inputs that hold numbers, as a row or "
            "an image for each sample."
        )
    is_stack = samples.ndim > 2
    usually_last = labels_by_column or (file.matlab and is_stack)
    samples_in, notices = _sample_direction(inputs, len(y), target_name, request, usually_last)
    if samples_in == "columns":
        samples = np.moveaxis(samples, -1, 0)
    samples = _with_channels_last(samples)

    dtype = np.uint8 if samples.dtype == bool else samples.dtype.newbyteorder("=")
    X = as_matrix(samples, dtype)
    was_transposed = samples_in == "columns" and not is_stack
    schema = Schema(
        X.shape[1],
        inputs=name,
        targets=target_name,
        samples_in="columns" if was_transposed else None,
    )
    data = Dataset(
        X,
        y,
        samples.shape[1:] if is_stack else None,
        notices=tuple(notices),
        inputs=name,
        targets=target_name,
        read_by=schema,
        layout=_layout(file, is_stack=is_stack),
    )
    infinite_rows = rows_with(np.isinf, X)
    if len(infinite_rows):
        raise InputError(
            f"'{name}' has infinite values, in {data.describe_locations(infinite_rows)}. "
            "Replace them, with "
            "NaN if they are missing."
        )
    return data


def _sample_direction(
    inputs: Variable, n_labels: int, target_name: str, request: Request, usually_last: bool
) -> tuple[str, list[str]]:
    """Return "rows" if the samples lie along the first axis or "columns" if the last, and notices.

    The number of labels decides. If both axes fit, the user's setting does, or else `usually_last`.
    """
    shape = inputs.values.shape
    first_fits = shape[0] == n_labels
    last_fits = len(shape) > 1 and shape[-1] == n_labels
    if not first_fits and not last_fits:
        raise InputError(
            f"'{inputs.name}' is {shape_text(shape)}, but '{target_name}' has {n_labels:,} labels. "
            "Give one label for each sample."
        )
    if not first_fits:
        return "columns", []
    if not last_fits or inputs.samples_first:
        return "rows", []

    request.offer("samples_in")
    samples_in = request.setting("samples_in") or ("columns" if usually_last else "rows")
    notice = (
        f"'{inputs.name}' is {shape_text(shape)}, so its samples could lie either way. "
        f"Took them from its {samples_in}."
    )
    return samples_in, [notice]


def _with_channels_last(samples: np.ndarray) -> np.ndarray:
    """Return images as (n_samples, height, width, n_channels), without the last axis if it is 1."""
    if samples.ndim != 4:
        return samples
    has_channels_first = samples.shape[1] <= _MOST_CHANNELS < samples.shape[3]
    if has_channels_first:
        samples = samples.transpose(0, 2, 3, 1)
    return samples[..., 0] if samples.shape[3] == 1 else samples


def _layout(file: Variables, *, is_stack: bool) -> Layout:
    """Return the name of the way in which this file holds its images."""
    if file.matlab:
        return "matlab stack" if is_stack else "matlab rows"
    return "stack" if is_stack else "rows"


def _read_as_table(
    file: Variables, matrix: Variable, labels: "Content | None", request: Request
) -> Dataset:
    """Return the samples of records, or of a lone matrix that may have a column of labels."""
    from classifiers.io.tables.samples import from_table  # These bring pandas.
    from classifiers.io.tables.table import Table

    n_table_axes = 1 if matrix.kind == "records" else 2
    if len(matrix.shape) != n_table_axes:
        raise InputError(
            f"'{file.file}' has '{matrix.name}' ({matrix.description}), but no labels for it. Give "
            "the file that holds them.",
            option="labels_file",
            usage="--labels-file FILE",
        )
    if request.options.inputs == matrix.name:  # It names the variable, and none of its columns.
        request = replace(request, options=replace(request.options, inputs=None))
    data = from_table(Table.of_array(matrix.name, matrix.values), labels, request)
    assert data.read_by is not None
    return replace(
        data,
        inputs=matrix.name,
        read_by=replace(data.read_by, inputs=matrix.name),
        layout=_layout(file, is_stack=False),
    )

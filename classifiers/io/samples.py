"""Read one file or folder: open it, infer its schema if none is given, and apply the schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.data.dataset import Dataset
from classifiers.data.schema import Schema
from classifiers.data.shapes import shape_text
from classifiers.io import downloads
from classifiers.io.arrays.samples import find_test_variables, from_variables
from classifiers.io.arrays.variables import Variables
from classifiers.io.examples import find_example
from classifiers.io.images.flat import apply_images, infer_images
from classifiers.io.images.folders import from_listing, from_tree, with_test_folder
from classifiers.io.images.tree import Tree
from classifiers.io.opening import open_file
from classifiers.io.options import DEFAULTS
from classifiers.io.request import Request
from classifiers.io.streams import EXAMPLE_PREFIX
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.paths import expanded

if TYPE_CHECKING:  # Tables are imported only when one is read, since they bring pandas.
    from classifiers.io.content import Content
    from classifiers.io.tables.table import Table


def read_samples(path: str, request: Request) -> Dataset:
    """Return the samples in a file, a folder or an example.

    Training data comes with the test set that the same file or folder holds, if it holds one.
    """
    with _system_errors_as_input_errors(path):
        if path.startswith(EXAMPLE_PREFIX):
            return _read_example(path.removeprefix(EXAMPLE_PREFIX), request)
        return _read_path(expanded(path), request)


def from_content(
    content: "Content", labels: "Content | None", folder: Path, request: Request
) -> Dataset:
    """Return the samples of what was opened, with their schema.

    `labels` is the opened labels file, if there is one. Image files that a table names are looked
    for in `folder`.
    """
    if isinstance(content, Variables):
        data = from_variables(content, labels, request)
    elif isinstance(content, Tree):
        data = from_tree(content, labels, request)
    else:
        data = _from_table_or_listing(content, labels, folder, request)
    return _with_schema(data, request)


def _from_table_or_listing(
    table: "Table", labels: "Content | None", folder: Path, request: Request
) -> Dataset:
    """Return the images that a table names, if it names any, and otherwise its rows."""
    from classifiers.io.tables.samples import from_table

    trained_on_table = request.schema is not None and request.schema.columns
    if labels is None and not request.options.inputs and not trained_on_table:
        image_column = table.image_column()
        if image_column:
            return from_listing(Tree(folder), table, image_column, request)
    return from_table(table, labels, request)


def _read_path(path: Path, request: Request) -> Dataset:
    """Return the samples in a file or folder, with its test set if this is training data."""
    content = open_file(path, request)
    labels = None
    if request.options.labels_file:
        labels = open_file(expanded(request.options.labels_file), request, as_labels=True)
    data = from_content(content, labels, path.parent, request)
    if request.schema is not None or labels is not None:
        return data
    test_content = _test_content(content, data)
    if test_content is None:
        return data
    test_request = Request(DEFAULTS, data.schema, files=request.files)
    return replace(data, test=from_content(test_content, None, path.parent, test_request))


def _test_content(content: "Content", train: Dataset) -> "Content | None":
    """Return what to read the test set from, if the file or folder holds one beside `train`."""
    if isinstance(content, Variables):
        return find_test_variables(content, train.schema)
    if isinstance(content, Tree):
        return with_test_folder(content, train)
    return content.test


def _read_example(name: str, request: Request) -> Dataset:
    """Return an example's samples, read as a user's file is, with its credit as first notice."""
    example = find_example(name)
    if isinstance(example.origin, downloads.Download):
        path = example.fetch(example.origin)
        options = replace(request.options, size=request.options.size or example.size)
        with progress.stage("Reading", progress.remaining()):
            data = _read_path(path, replace(request, options=options))
    else:
        data = _from_arrays(example.origin(), request)
    return replace(data, notices=(example.about, *data.notices))


def _from_arrays(example: Dataset, request: Request) -> Dataset:
    """Return an example that was built in memory, with the reading options applied to it."""
    if example.columns is None:
        return _with_schema(replace(example, layout="stack"), request)
    from classifiers.io.tables.table import Table

    columns = dict(zip(example.columns, example.X.T, strict=True))
    columns["class"] = example.y
    return from_content(Table.of_columns("the example", columns), None, Path(), request)


def _with_schema(data: Dataset, request: Request) -> Dataset:
    """Return training data with its finished schema, or other data brought to the given one."""
    if request.schema is None:
        return _with_inferred_schema(data, request)
    if request.schema.image is not None:
        data = apply_images(data, request.schema.image, request)
    _require_same_shape(data, request.schema, is_test_set=request.labelled)
    return replace(data, image_shape=request.schema.image_shape, read_by=request.schema)


def _with_inferred_schema(data: Dataset, request: Request) -> Dataset:
    """Return training data whose schema also has the image format and the user's options."""
    options = request.options
    data, image = infer_images(data, request)
    schema = data.read_by or Schema(n_features=0, targets=data.targets)
    schema = replace(
        schema,
        n_features=data.X.shape[1],
        image=image,
        encoding=options.encoding,
        sheet=options.sheet,
        samples_in=options.samples_in or schema.samples_in,
        renamed=options.rename,
    )
    return replace(data, read_by=schema)


def _require_same_shape(data: Dataset, schema: Schema, is_test_set: bool) -> None:
    """Raise InputError if the samples have other features or another size than in training."""
    both_images = data.image_shape is not None and schema.image_shape is not None
    other_size = both_images and data.image_shape != schema.image_shape
    if data.X.shape[1] == schema.n_features and not other_size:
        return
    wanted = shape_text(schema.image_shape or (schema.n_features,))
    given = shape_text(data.image_shape or data.X.shape[1:])
    if is_test_set:
        raise InputError(
            f"Training samples have {wanted} features, but test samples have {given}. Give a test "
            "set of the same kind."
        )
    cause = f"The model takes samples of {wanted} features, but these have {given}."
    if both_images:
        raise InputError(f"{cause} Give samples of the same kind, or resize them.", option="size")
    raise InputError(f"{cause} Give samples of the same kind.")


@contextmanager
def _system_errors_as_input_errors(path: str) -> Iterator[None]:
    """Raise InputError in place of an OSError or a MemoryError from reading this path."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot read '{error.filename or path}': {error.strerror or error}. "
            "Check the path and its permissions."
        ) from error
    except MemoryError:
        raise InputError(
            f"Memory ran out while reading '{Path(path).name}'. Close other programs, or save "
            "fewer or smaller samples."
        ) from None

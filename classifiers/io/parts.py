"""One file or folder, to samples: open it, infer its schema if none is given, and apply it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.data.dataset import Dataset, shape_text
from classifiers.data.schema import Schema
from classifiers.io import downloads
from classifiers.io.arrays.samples import from_variables, own_test_variables
from classifiers.io.arrays.variables import Variables
from classifiers.io.examples import find_example
from classifiers.io.images.flat import apply_images, infer_images
from classifiers.io.images.folders import from_listing, from_tree, own_test_folder
from classifiers.io.images.tree import Tree
from classifiers.io.opening import open_file
from classifiers.io.options import DEFAULTS
from classifiers.io.request import Request
from classifiers.io.streams import EXAMPLE
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.paths import expanded

if TYPE_CHECKING:
    from classifiers.io.content import Content


def read_part(path: str, request: Request) -> Dataset:
    """Read a file, a folder or an example. Training data comes with its own test set."""
    with _explained(path):
        if path.startswith(EXAMPLE):
            return _read_example(path.removeprefix(EXAMPLE), request)
        return _read_path(expanded(path), request)


def from_content(
    content: "Content", labels: "Content | None", folder: Path, request: Request
) -> Dataset:
    """Return the samples of what was opened. A table's image files are sought in `folder`."""
    if isinstance(content, Variables):
        data = from_variables(content, labels, request)
    elif isinstance(content, Tree):
        data = from_tree(content, labels, request)
    else:
        from classifiers.io.tables.samples import from_table  # It brings pandas.

        schema = request.schema
        may_list_images = not (labels or request.options.inputs or (schema and schema.columns))
        if may_list_images and (column := content.image_column()):
            data = from_listing(Tree(folder), content, column, request)
        else:
            data = from_table(content, labels, request)
    return _with_images(data, request)


def _read_path(path: Path, request: Request) -> Dataset:
    content, labels_file = open_file(path, request), request.options.labels_file
    labels = open_file(expanded(labels_file), request, True) if labels_file else None
    data = from_content(content, labels, path.parent, request)
    if request.schema is not None or labels is not None:
        return data
    if isinstance(content, Variables):
        own_test: Content | None = own_test_variables(content, data.schema)
    else:
        own_test = own_test_folder(content, data) if isinstance(content, Tree) else content.test
    if own_test is None:
        return data
    test_request = Request(DEFAULTS, data.schema, files=request.files)
    return replace(data, test=from_content(own_test, None, path.parent, test_request))


def _read_example(name: str, request: Request) -> Dataset:
    example = find_example(name)
    if isinstance(example.origin, downloads.Download):
        path = downloads.fetch(example.origin)
        options = replace(request.options, size=request.options.size or example.size)
        with progress.stage("Reading", progress.remaining()):
            data = _read_path(path, replace(request, options=options))
    elif (made := example.origin()).columns is None:
        data = _with_images(replace(made, layout="stack"), request)
    else:
        from classifiers.io.tables.table import Table  # It brings pandas.

        columns = dict(zip(made.columns, made.X.T, strict=True)) | {"class": made.y}
        data = from_content(Table.of_columns("the example", columns), None, Path(), request)
    return replace(data, notices=(example.about, *data.notices))


def _with_images(data: Dataset, request: Request) -> Dataset:
    """Finish the schema with the images' format, or bring the samples to the given one."""
    if request.schema is not None:
        if request.schema.image is not None:
            data = apply_images(data, request.schema.image, request)
        _require_same_kind(data, request.schema, request.labelled)
        return replace(data, image_shape=request.schema.image_shape, read_by=request.schema)
    options = request.options
    data, image = infer_images(data, request)
    schema = data.read_by or Schema(0, targets=data.targets)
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


def _require_same_kind(data: Dataset, schema: Schema, is_test_set: bool) -> None:
    both_images = data.image_shape and schema.image_shape
    other_shape = both_images and data.image_shape != schema.image_shape
    if data.X.shape[1] == schema.n_features and not other_shape:
        return
    wanted = shape_text(schema.image_shape or (schema.n_features,))
    given = shape_text(data.image_shape or data.X.shape[1:])
    if is_test_set:
        raise InputError(
            f"Training samples have {wanted} values, but test samples have {given}. Give a test "
            "set of the same kind."
        )
    text = (
        f"The model takes samples of {wanted} values, but these have {given}. Give samples of the "
        "same kind"
    )
    if both_images:
        raise InputError(f"{text}, or resize them.", option="size")
    raise InputError(f"{text}.")


@contextmanager
def _explained(path: str) -> Iterator[None]:
    """Report what the system refuses as bad input."""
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

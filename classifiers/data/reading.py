"""From a `DataSource` to a `Dataset`: the training part, its test part, and what they share."""

from dataclasses import replace
from pathlib import Path

from classifiers import progress
from classifiers.data import examples
from classifiers.data.classes import settle_classes
from classifiers.data.copies import copy_notices
from classifiers.data.dataset import Dataset, shape_text
from classifiers.data.files import open_file
from classifiers.data.pictures.flat import as_pictures
from classifiers.data.pictures.originals import with_originals
from classifiers.data.request import Request
from classifiers.data.source import EXAMPLE, DataSource
from classifiers.data.variables import Variables
from classifiers.errors import InputError


def read_source(source: DataSource) -> Dataset:
    request = Request(source)
    with progress.stage(share=0.7 if source.test else 1.0):
        data = read_part(request)
    if source.test is not None:
        other = replace(source, path=source.test, labels_file=source.test_labels_file)
        with progress.stage(share=0.3):
            test = read_part(Request(other, data))
        replaced = ("Its own test part is not used, since another is given.",) * bool(data.test)
        data = replace(data, test=replace(test, test=None), notices=data.notices + replaced)
    if data.test is not None:
        data = _join(data, data.test)
    data = settle_classes(data, request)
    return with_originals(data.noting(*data.filling_notices(), *copy_notices(data)), source)


def read_part(request: Request) -> Dataset:
    name = request.source.path
    try:
        if name.startswith(EXAMPLE):
            return examples.load_example(name.removeprefix(EXAMPLE), request)
        return as_pictures(_read_path(Path(name).expanduser(), request), request)
    except OSError as error:
        raise InputError(
            f"Cannot read '{error.filename or name}': {error.strerror or error}. "
            "Check the path and its permissions."
        ) from error
    except MemoryError:
        raise InputError(
            f"Memory ran out while reading '{Path(name).name}'. Close other programs, or save "
            "fewer or smaller samples."
        ) from None


def _read_path(path: Path, request: Request) -> Dataset:
    # Each step is imported when it is needed, since some bring slow libraries.
    content = open_file(path, request)
    labels_file = request.source.labels_file
    labels = open_file(Path(labels_file).expanduser(), request, True) if labels_file else None
    if isinstance(content, Variables):
        from classifiers.data.arrays import from_variables

        return from_variables(content, labels, request)
    from classifiers.data.pictures.tree import Tree

    if isinstance(content, Tree):
        from classifiers.data.pictures.folders import from_tree

        return from_tree(content, labels, request)
    from classifiers.data.pictures.folders import from_listing, picture_column
    from classifiers.data.tables.samples import from_table

    if labels is None and request.source.inputs is None and (column := picture_column(content)):
        return from_listing(Tree(path.parent), content, column, request)
    return from_table(content, labels, request)


def _join(data: Dataset, test: Dataset) -> Dataset:
    """Check that a test part suits the training part."""
    shapes = [part.image_shape or part.X.shape[1:] for part in (data, test)]
    if data.X.shape[1] != test.X.shape[1] or (test.image_shape and shapes[0] != shapes[1]):
        raise InputError(
            f"Training samples have {shape_text(shapes[0])} values, but test samples have "
            f"{shape_text(shapes[1])}. Give a test set of the same kind."
        )
    data = data.noting(*(f"Test part: {n}" for n in test.notices if n not in data.notices))
    test = replace(test, image_shape=data.image_shape, notices=())
    # The test part's list of categories starts with the training part's.
    return replace(data, test=test, categories=test.categories or data.categories)

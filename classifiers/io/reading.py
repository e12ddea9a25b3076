"""Read training data with its test set, and new samples for a model."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.memmap import blocks, rows_with
from classifiers.data.schema import Schema
from classifiers.data.shapes import is_much_reduced
from classifiers.io.classes import as_model_labels, edit_classes, settle_classes
from classifiers.io.duplicate_notices import with_copies
from classifiers.io.options import DEFAULTS, OPTIONS, ReadOptions, absolute_path
from classifiers.io.request import Request
from classifiers.io.samples import from_content, read_samples
from classifiers.utils import progress
from classifiers.utils.errors import InputError, Message, counted, listing

# An image has changed if its mean moves by more than this share of the range of all pixels.
_BRIGHTNESS_TOLERANCE = 0.1


def read_training(path: str, options: ReadOptions) -> Dataset:
    """Return labelled data with its test set, and infer their schema."""
    request = Request(options)
    data = _read_both_sets(path, request)
    data, copy_notices = with_copies(data, request)
    data = edit_classes(data, request)
    data = data.with_notices(*_missing_value_notices(data))
    if data.test is not None:
        data = data.with_notices(*_missing_value_notices(data.test, prefix="Test set: "))
    data = data.with_notices(*copy_notices)
    data = replace(data, files=tuple(dict.fromkeys(request.files)))  # Each once, in order.
    if not is_much_reduced(data.sizes, data.image_shape):
        return data
    if data.test is not None:
        data = replace(data, test=_with_originals(data.test, path, options, is_test_set=True))
    return _with_originals(data, path, options)


def read_new(path: str, options: ReadOptions, schema: Schema, classes: list[str]) -> Dataset:
    """Return samples, labelled or not, read by a model's schema.

    Every sample stays, in its order. `y` is text, and empty where there is no label.
    """
    request = Request(options, schema, labelled=False)
    data = read_samples(path, request)
    y = as_model_labels(data, classes, schema.renamed | options.rename)
    data = replace(data, y=y, label_names=None, files=tuple(request.files))
    data = data.with_notices(*_missing_value_notices(data))
    if data.sizes is None:  # No image was resized.
        return data
    return _with_originals(data, path, options, schema)


def read_frame(frame: Any, schema: Schema) -> Dataset:
    """Return the samples in a pandas data frame, read by a model's schema."""
    from classifiers.io.tables.table import Table  # It brings pandas.

    table = replace(Table.of_frame("the data frame", frame), gaps_were_words=True)
    return from_content(table, None, Path(), Request(DEFAULTS, schema, labelled=False))


def _read_both_sets(path: str, request: Request) -> Dataset:
    """Return the training set with its test set, if it has one, and with their classes settled."""
    options = request.options
    with progress.stage(share=0.7 if options.test else 1.0):
        data = read_samples(path, request)
    test = data.test
    if options.test is not None:
        if test is not None:
            data = data.with_notices("Its own test set is not used, since another is given.")
        # The other options of the training file reach the test set through the schema.
        test_options = ReadOptions(labels_file=options.test_labels_file)
        test_request = Request(test_options, data.schema, files=request.files)
        with progress.stage(share=0.3):
            test = read_samples(options.test, test_request)
    if test is not None:
        new_notices = [notice for notice in test.notices if notice not in data.notices]
        data = data.with_notices(
            *(Message.of(notice).after("Test set: ") for notice in new_notices)
        )
        # The test set's list of categories starts with the training set's.
        categories = test.categories or data.categories
        data = replace(data, test=replace(test, notices=()), categories=categories)
    return settle_classes(data, request)


def _missing_value_notices(data: Dataset, prefix: str = "") -> list[str]:
    """Return a notice of where `data.X` has missing values, if it has any."""
    if data.complete or data.X.dtype.kind != "f" or not np.isnan(data.X.sum()):
        return []
    missing_by_column = np.sum([np.isnan(block).sum(axis=0) for block in blocks(data.X)], axis=0)
    columns = [data.column_name(column) for column in np.flatnonzero(missing_by_column).tolist()]
    rows = data.describe_locations(rows_with(np.isnan, data.X))
    return [
        f"{prefix}Found {counted(missing_by_column.sum(), 'missing cell')}, in "
        f"{listing(columns, 5)} ({rows}). A missing number gets the training set's median."
    ]


def _with_originals(
    data: Dataset,
    path: str,
    options: ReadOptions,
    schema: Schema | None = None,
    is_test_set: bool = False,
) -> Dataset:
    """Return reduced images with `read_original` set, which reads them again at a larger size."""
    assert data.image_shape is not None
    if data.image_files is not None and data.sizes is not None:
        from classifiers.io.images.known_rows import note_files  # It brings Pillow.

        note_files(data)
    # A DataSource's digest is left behind, so that the cache answers with or without one.
    options = ReadOptions(**{name: getattr(options, name) for name in OPTIONS})
    # The paths are made absolute, since the current folder may have changed by then.
    read_original = partial(
        _read_original,
        absolute_path(path),
        options.with_paths(absolute_path),
        schema,
        is_test_set,
        data.image_shape[:2],
        data.X.mean(axis=1).astype(np.float32).tobytes(),
    )
    return replace(data, read_original=read_original)


@lru_cache(maxsize=4)
def _read_original(
    path: str,
    options: ReadOptions,
    schema: Schema | None,
    is_test_set: bool,
    size: tuple[int, int],
    brightness: bytes,
    factor: int,
) -> np.ndarray:
    """Return the images, one a row, read again at `factor` times `size`.

    `brightness` is each image's mean as it was first read, by which a change of the files is
    noticed. It is the bytes of a float32 array, since the cache must hash it.
    """
    larger_size = (size[0] * factor, size[1] * factor)
    options = replace(options, size=larger_size)
    # The options' values were offered on the first reading, so these offers are dropped.
    with progress.stage("Reading the originals", 0.0), progress.watch(lambda offers: None):
        if schema is None or schema.image is None:
            request = Request(options)
            data = edit_classes(_read_both_sets(path, request), request)
        else:
            channels = schema.image.shape[2:]
            image = replace(schema.image, shape=(*larger_size, *channels), mean=None)
            schema = replace(schema, image=image, n_features=schema.n_features * factor**2)
            data = read_samples(path, Request(options, schema, labelled=False))
    X = data.test.X if is_test_set and data.test is not None else data.X
    if _have_changed(X, np.frombuffer(brightness, np.float32)):
        raise InputError(
            f"The images in '{Path(path).name}' have changed since they were opened, and "
            "regions are cropped from the originals. Open them again."
        )
    return X


def _have_changed(X: np.ndarray, old_brightness: np.ndarray) -> bool:
    """Return whether the images differ in number, or any in its mean, from when they were read."""
    if len(X) != len(old_brightness):
        return True
    largest_change = np.abs(X.mean(axis=1) - old_brightness).max()
    return bool(largest_change > _BRIGHTNESS_TOLERANCE * float(X.max() - X.min()))

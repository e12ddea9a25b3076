"""Training data with its test set, and new samples for a model."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.schema import Schema
from classifiers.io.classes import as_model_labels, edit_classes, settle_classes
from classifiers.io.duplicates import with_copies
from classifiers.io.options import DEFAULTS, OPTIONS, ReadOptions
from classifiers.io.parts import from_content, read_part
from classifiers.io.request import Request
from classifiers.io.streams import EXAMPLE
from classifiers.utils import progress
from classifiers.utils.errors import InputError, Message
from classifiers.utils.paths import expanded

_WORTH_READING_AGAIN = 1.5  # How much larger than the images their originals must be.


def read_training(path: str, options: ReadOptions) -> Dataset:
    """Read labelled data and its test set, and infer their schema."""
    request = Request(options)
    data, copy_notices = with_copies(_labelled_parts(path, request), request)
    data = edit_classes(data, request)
    data = data.noting(*data.filling_notices(), *copy_notices)
    data = replace(data, files=tuple(dict.fromkeys(request.files)))
    if data.sizes is None or data.image_shape is None:
        return data
    if np.median(data.sizes.max(1)) < _WORTH_READING_AGAIN * max(data.image_shape[:2]):
        return data
    test = data.test and _with_originals(data.test, path, options, None, is_test=True)
    return replace(_with_originals(data, path, options, None), test=test)


def read_new(path: str, options: ReadOptions, schema: Schema, classes: list[str]) -> Dataset:
    """Read samples, labelled or not, by a model's schema.

    Every sample stays, in its order. `y` is text, and empty where there is no label.
    """
    request = Request(options, schema, labelled=False)
    data = read_part(path, request)
    y = as_model_labels(data, classes, schema.renamed | options.rename)
    data = replace(data, y=y, label_names=None, files=tuple(request.files))
    data = data.noting(*data.filling_notices())
    return data if data.sizes is None else _with_originals(data, path, options, schema)


def read_frame(frame: Any, schema: Schema) -> Dataset:
    """Read a data frame's samples by a model's schema."""
    from classifiers.io.tables.table import Table  # It brings pandas.

    table = replace(Table.of_frame("the data frame", frame), gaps_were_words=True)
    return from_content(table, None, Path(), Request(DEFAULTS, schema, labelled=False))


def _labelled_parts(path: str, request: Request) -> Dataset:
    options = request.options
    with progress.stage(share=0.7 if options.test else 1.0):
        data = read_part(path, request)
    test = data.test
    if options.test is not None:
        if test is not None:
            data = data.noting("Its own test set is not used, since another is given.")
        # All else that was said of the training file reaches the test set through the schema.
        test_options = ReadOptions(labels_file=options.test_labels_file)
        with progress.stage(share=0.3):
            test = read_part(options.test, Request(test_options, data.schema, files=request.files))
    if test is not None:
        data = data.noting(
            *(Message.of(n).after("Test set: ") for n in test.notices if n not in data.notices)
        )
        # The test set's list of categories starts with the training set's.
        categories = test.categories or data.categories
        data = replace(data, test=replace(test, notices=()), categories=categories)
    return settle_classes(data, request)


def _with_originals(
    data: Dataset, path: str, options: ReadOptions, schema: Schema | None, is_test: bool = False
) -> Dataset:
    """Return reduced images with the means to read them again at a multiple of their size."""
    assert data.image_shape is not None
    settings = {name: getattr(options, name) for name in OPTIONS}
    for name, option in OPTIONS.items():
        if option.kind == "file" and settings[name]:
            settings[name] = _absolute(settings[name])
    brightness = data.X.mean(1).astype(np.float32).tobytes()
    how = _absolute(path), ReadOptions(**settings), schema, is_test
    return replace(
        data, read_original=partial(_read_original, *how, data.image_shape[:2], brightness)
    )


def _absolute(path: str) -> str:
    return path if path.startswith(EXAMPLE) else str(expanded(path).absolute())


@lru_cache(4)
def _read_original(
    path: str,
    options: ReadOptions,
    schema: Schema | None,
    is_test: bool,
    size: tuple[int, int],
    brightness: bytes,
    rate: int,
) -> np.ndarray:
    """Return the images at `rate` times their size. `brightness` tells if they have changed."""
    larger = (size[0] * rate, size[1] * rate)
    options = replace(options, size=larger)
    with progress.stage("Reading the originals", 0.0), progress.watch(lambda offers: None):
        if schema is None or schema.image is None:
            data = edit_classes(_labelled_parts(path, Request(options)), Request(options))
        else:
            image = replace(schema.image, shape=(*larger, *schema.image.shape[2:]), mean=None)
            schema = replace(schema, image=image, n_features=schema.n_features * rate**2)
            data = read_part(path, Request(options, schema, labelled=False))
    X = data.test.X if is_test and data.test else data.X
    known = np.frombuffer(brightness, np.float32)
    if len(X) != len(known) or np.abs(X.mean(1) - known).max() > 0.1 * float(X.max() - X.min()):
        raise InputError(
            f"The images in '{Path(path).name}' have changed since they were opened, and "
            "regions are cut from the originals. Open them again."
        )
    return X

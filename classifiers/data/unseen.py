"""New samples for a trained model, read to match its training data. They need no labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from classifiers.data.dataset import Dataset, shape_text
from classifiers.data.pictures.originals import with_originals
from classifiers.data.request import Request
from classifiers.data.source import DataSource
from classifiers.errors import InputError


def read_unseen(source: DataSource, like: Dataset) -> Dataset:
    """Every sample stays, in its order. `y` is text, and empty where there is no label."""
    from classifiers.data.classes import plain_label
    from classifiers.data.reading import read_part

    like = replace(like, targets=source.targets or like.targets)
    if isinstance(source.inputs, str):
        like = replace(like, inputs=source.inputs)
    data = read_part(Request(source, like, labelled=False))
    shapes = [part.image_shape or part.X.shape[1:] for part in (like, data)]
    if data.X.shape[1] != like.X.shape[1] or (
        data.image_shape and like.image_shape and shapes[0] != shapes[1]
    ):
        raise InputError(
            f"The model takes samples of {shape_text(shapes[0])} values, but these have "
            f"{shape_text(shapes[1])}. Give samples of the same kind"
            + ", or resize them (--size)" * bool(like.image_shape and data.image_shape)
            + "."
        )
    levels, codes = data.coded_labels()
    names = [plain_label(label, like.y.dtype.kind == "i") for label in levels.tolist()]
    y = np.array([source.rename.get(name, name) for name in names])[codes]
    data = replace(data, y=y, label_names=None, test=None, image_shape=like.image_shape)
    return with_originals(data.noting(*data.filling_notices()), source, like)


def frame_rows(frame: Any, like: Dataset, source: DataSource) -> np.ndarray:
    """A data frame's values, by the names of its columns."""
    from classifiers.data.pictures.flat import as_pictures
    from classifiers.data.tables.samples import from_table
    from classifiers.data.tables.table import Table

    request = Request(source, like, labelled=False)
    return as_pictures(
        from_table(Table.of_frame("the data frame", frame), None, request), request
    ).X

"""Check the array or data frame that a user gives to a model, and turn it into rows."""

from typing import Any

import numpy as np

from classifiers.data.pixels import looks_transposed, on_training_scale
from classifiers.data.rows import Rows
from classifiers.data.schema import ImageFormat, Schema
from classifiers.data.validation import as_rows
from classifiers.io.reading import read_frame
from classifiers.preprocessing.encoding import TableEncoder
from classifiers.utils.errors import InputError


def checked_rows(X: Any, schema: Schema, encoder: TableEncoder) -> tuple[Rows, list[str]]:
    """Return raw samples as rows for a model with this schema and first step, and any notices.

    A data frame is read by its columns' names. An array has the shape (n_samples, n_features) or,
    for images, (n_samples, *image_shape).
    """
    if isinstance(X, Rows):
        return X, []
    shape = schema.image_shape
    if hasattr(X, "columns") and schema.feature_names:
        data = read_frame(X, schema)
        return Rows.of(data.X, shape), list(data.notices)
    if shape and np.shape(X)[1:] == shape:
        X = np.reshape(X, (len(X), -1))
    if np.ndim(X) != 2 or np.shape(X)[1] != schema.n_features:
        raise InputError(
            f"The model takes rows of {schema.n_features:,} features, and these samples have the "
            f"shape {np.shape(X)}. Give them in the shape that it was trained on."
        )
    rows = as_rows(encoder, X, reset=False)
    if schema.image is None:
        return rows, []
    pixels, notices = _checked_pixels(rows, schema.image)
    return Rows.of(pixels, shape), notices


def _checked_pixels(rows: Rows, image: ImageFormat) -> tuple[np.ndarray, list[str]]:
    """Return the pixels on the scale of the training images, and a notice if they look wrong."""
    if any(np.isnan(rows.take(block)).any() for block in rows.blocks()):
        raise InputError("Images cannot have missing values. Fill them in.")
    pixels, _ = on_training_scale(rows.take(slice(None)), image)
    notices = []
    if looks_transposed(pixels, image):
        notices.append(
            "These rows look transposed. A model takes each image flattened row by row (C "
            "order), and MATLAB flattens by column: reshape them, or use `read` on the file."
        )
    return pixels, notices

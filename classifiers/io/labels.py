"""Turn targets as files hold them into one label a sample. An empty label marks a missing one."""

from typing import NamedTuple

import numpy as np

from classifiers.utils.errors import InputError


class Labels(NamedTuple):
    """These are a label for each sample, and a group for each if the same file has those."""

    y: np.ndarray
    target: str  # The variable or column that the labels came from.
    groups: np.ndarray | None = None
    group_name: str | None = None  # The variable or column that the groups came from.


def as_labels(values: np.ndarray, name: str, first: int = 0) -> np.ndarray:
    """Return labels of shape (n_samples,), from a vector or a one-hot matrix either way round.

    The classes of a one-hot matrix are numbered from `first`. `name` is for the error message.
    """
    is_vector = values.ndim > 0 and values.size == max(values.shape)
    if is_vector:
        values = values.ravel()
    elif is_one_hot(values):
        values = values.argmax(axis=1) + first
    elif is_one_hot(values.T):
        values = values.argmax(axis=0) + first
    if values.ndim != 1 or values.dtype.kind not in "biufSU":
        raise InputError(
            f"'{name}' has shape {values.shape} and type {values.dtype}, which is not one label "
            "a sample, nor a single 1 for each. Choose other targets."
        )
    if values.dtype.kind == "S":  # Bytes.
        values = np.char.decode(values, "utf-8", "replace")
    if values.dtype.kind == "U":
        return np.char.strip(values)
    if values.dtype.kind == "f":
        return np.where(np.isnan(values), "", values.astype(str))
    return values


def is_one_hot(values: np.ndarray) -> bool:
    """Return whether this is a matrix with a single 1 in each row, among zeros or among −1s."""
    if values.ndim != 2 or values.dtype.kind not in "biuf" or values.size == 0:
        return False
    is_one = values == 1
    if not (is_one.sum(axis=1) == 1).all():
        return False
    background = -1 if values.min() < 0 else 0
    return bool((is_one | (values == background)).all())

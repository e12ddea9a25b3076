"""Targets as files hold them, to one label a sample. An empty label marks a missing one."""

from typing import NamedTuple

import numpy as np

from classifiers.utils.errors import InputError


class Labels(NamedTuple):
    """A label for each sample, and a group for each if the same file has those."""

    y: np.ndarray
    target: str
    groups: np.ndarray | None = None
    group_name: str | None = None


def as_labels(values: np.ndarray, name: str, first: int = 0) -> np.ndarray:
    """From a vector, or a one-hot matrix either way round, whose classes count from `first`."""
    if values.ndim and values.size == max(values.shape):
        values = values.ravel()
    elif is_one_hot(values) or is_one_hot(values.T):
        values = values.argmax(int(is_one_hot(values))) + first
    if values.ndim != 1 or values.dtype.kind not in "biufSU":
        raise InputError(
            f"'{name}' has shape {values.shape} and type {values.dtype}, which is not one label "
            "a sample, nor a single 1 for each. Choose other targets."
        )
    if values.dtype.kind in "SU":
        text = np.char.decode(values, "utf-8", "replace") if values.dtype.kind == "S" else values
        return np.char.strip(text)
    return (
        np.where(np.isnan(values), "", values.astype(str)) if values.dtype.kind == "f" else values
    )


def is_one_hot(values: np.ndarray) -> bool:
    """Whether each row has a single 1, among zeros or among −1s."""
    if values.ndim != 2 or values.dtype.kind not in "biuf" or not values.size:
        return False
    ones, low = values == 1, -1 if values.min() < 0 else 0
    return bool((ones.sum(1) == 1).all() and (ones | (values == low)).all())

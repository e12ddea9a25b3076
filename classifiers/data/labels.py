"""Targets as files hold them, to one label a sample."""

import numpy as np

from classifiers.errors import InputError


def as_labels(values: np.ndarray, name: str) -> np.ndarray:
    """Whole numbers or text, from a vector, a single column or one-hot rows."""
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    elif is_one_hot(values):
        values = values.argmax(1)
    if values.ndim != 1 or values.dtype.kind not in "biufSU":
        raise InputError(
            f"'{name}' has shape {values.shape} and type {values.dtype}, which is not one label "
            "a sample. Choose other targets."
        )
    if values.dtype.kind in "SU":
        text = np.char.decode(values, errors="replace") if values.dtype.kind == "S" else values
        return np.char.strip(text)
    if values.dtype.kind != "f":
        return values
    odd = ~np.isfinite(values) | (values != values.round())
    if odd.any():
        raise not_classes(name, values[odd][0])
    return values.astype(np.int64)


def is_one_hot(values: np.ndarray) -> bool:
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        return False
    return bool((values.sum(1) == 1).all() and ((values == 0) | (values == 1)).all())


def not_classes(name: str, example: object) -> InputError:
    return InputError(
        f"The targets '{name}' hold values such as {example}, which are not class labels. "
        "Choose targets that hold names or whole numbers."
    )


def match_labels(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both as text, unless they are of one kind already."""
    kinds = {labels.dtype.kind.replace("u", "i") for labels in (first, second)}
    return (first, second) if len(kinds) == 1 else (first.astype(str), second.astype(str))

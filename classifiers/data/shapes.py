"""The shape of an image, to and from the text that users read and type."""

import re
from math import prod
from typing import Any

import numpy as np

from classifiers.utils.errors import InputError

_WORTH_READING_AGAIN = 1.5  # How much larger than the images their originals must be.


def shape_text(shape: tuple[int, ...]) -> str:
    """Return a shape as it is shown, such as '28×28'."""
    return "×".join(map(str, shape))


def parsed_shape(image_shape: Any) -> tuple[int, ...]:
    """Return (height, width) or (height, width, channels), from a sequence or text like "28x28"."""
    sides = re.split(r"[x×,]", image_shape.lower()) if isinstance(image_shape, str) else image_shape
    try:
        shape = tuple(int(side) for side in sides)
    except (TypeError, ValueError):
        shape = ()
    if len(shape) not in (2, 3) or min(shape) < 1:
        raise InputError(
            f"'{image_shape}' is not an image size. Give height and width, such as 28x28, "
            "or height, width and channels, such as 32x32x3."
        )
    return shape


def checked_shape(image_shape: Any, n_features: int) -> tuple[int, ...] | None:
    """Return the parsed shape, or raise InputError if its sides do not multiply to `n_features`."""
    if image_shape is None:
        return None
    shape = parsed_shape(image_shape)
    if prod(shape) != n_features:
        raise InputError(
            f"Images of {shape_text(shape)} have {prod(shape):,} values, but each sample has "
            f"{n_features:,}. Give a size whose sides multiply to {n_features:,}."
        )
    return shape


def is_much_reduced(sizes: np.ndarray | None, shape: tuple[int, ...] | None) -> bool:
    """Return whether originals of these sizes are, as a rule, much larger than this shape."""
    if sizes is None or shape is None:
        return False
    usual_longer_side = np.median(sizes.max(axis=1))
    return bool(usual_longer_side >= _WORTH_READING_AGAIN * max(shape[:2]))

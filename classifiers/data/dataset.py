"""Samples and their labels, as every reader returns them."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from classifiers.errors import InputError, counted


@dataclass(frozen=True, eq=False)
class Dataset:
    """`X` has a sample a row: a table's values, or a picture of `image_shape` in C order."""

    X: np.ndarray
    y: np.ndarray
    image_shape: tuple[int, ...] | None = None
    test: "Dataset | None" = None  # The data's own test part.
    notices: tuple[str, ...] = ()
    columns: tuple[str, ...] | None = None
    inputs: str | None = None  # The array and the array or column that were read, where the
    targets: str | None = None  # file offers a choice.

    @cached_property
    def class_counts(self) -> dict[str, int]:
        """By class name, in the order that people expect: 's2' before 's10'."""
        labels, counts = np.unique(self.y, return_counts=True)
        found = dict(zip(map(str, labels), counts.tolist(), strict=True))
        return {name: found[name] for name in sorted(found, key=natural_order)}

    @cached_property
    def digest(self) -> str:
        """A hash of the values and labels, by which a job knows its data again."""
        digest = hashlib.sha256(repr((self.X.shape, self.X.dtype.str, self.image_shape)).encode())
        digest.update(np.ascontiguousarray(self.X).data)
        digest.update("\0".join(map(str, self.y.tolist())).encode(errors="replace"))
        digest.update(self.test.digest.encode() if self.test else b"")
        return digest.hexdigest()

    def describe(self) -> str:
        count = f"{len(self.X):,}" + (f" + {len(self.test.X):,} test" if self.test else "")
        if self.image_shape:
            samples = f"{count} pictures of {shape_text(self.image_shape)}"
        else:
            samples = f"{count} samples of {counted(self.X.shape[1], 'value')}"
        classes = len(self.class_counts)
        return f"{samples}, {classes:,} class{'es' * (classes != 1)}"

    def class_numbers(self, classes: list[str]) -> np.ndarray:
        """Each sample's place in `classes`."""
        labels, inverse = np.unique(self.y, return_inverse=True)
        place = {name: number for number, name in enumerate(classes)}
        return np.array([place[str(label)] for label in labels])[inverse]

    def all_classes(self) -> list[str]:
        """The class names here and in the test part."""
        names = {*self.class_counts, *(self.test.class_counts if self.test else ())}
        return sorted(names, key=natural_order)


def natural_order(name: str) -> tuple[Any, ...]:
    if re.fullmatch(r"-?\d+(\.\d+)?", name):
        return (0, float(name), name)
    parts = re.split(r"(\d+)", name.casefold())
    return (1, [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name)


def shape_text(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))


def checked_shape(image_shape: Any, width: int) -> tuple[int, ...] | None:
    """(H, W) or (H, W, C), also from text such as "28x28", if rows of `width` hold just that."""
    if image_shape is None:
        return None
    sides = re.split(r"[x×,]", image_shape.lower()) if isinstance(image_shape, str) else image_shape
    try:
        shape = tuple(int(side) for side in sides)
    except (TypeError, ValueError):
        shape = ()
    if len(shape) not in (2, 3) or min(shape) < 1:
        raise InputError(
            f"'{image_shape}' is not a picture size. Give height and width, such as 28x28, "
            "or height, width and channels, such as 32x32x3."
        )
    if prod(shape) != width:
        raise InputError(
            f"Pictures of {shape_text(shape)} have {prod(shape):,} values, but each sample has "
            f"{width:,}. Give a size whose sides multiply to {width:,}."
        )
    return shape

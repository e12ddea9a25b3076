"""Samples and their labels, as every reader returns them."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from math import prod
from typing import Any

import numpy as np

from classifiers.data.duplicates import (
    copied_images,
    copied_rows,
    first_copies,
    first_with_same,
    linked,
)
from classifiers.data.memmap import blocks, rows_with, stacked, taken
from classifiers.data.pixels import image_format
from classifiers.data.rows import Provenance, Rows
from classifiers.data.schema import Column, Layout, Schema
from classifiers.utils.errors import InputError, counted, listing

PER_SAMPLE = ("X", "y", "groups", "origins", "ids", "sizes", "copy_of", "thumbnails")


@dataclass(frozen=True)
class Precaution:
    """A choice that the reader made against a leak, which one reading option undoes."""

    undo: str  # What undoing it does, as a command.
    option: str
    value: str


@dataclass(frozen=True, eq=False)
class Unedited:
    """The samples before any class was renamed or left out. Splits are dealt from these."""

    y: np.ndarray
    together: np.ndarray | None
    kept: np.ndarray  # The places of the samples that remain.


@dataclass(frozen=True, eq=False)
class Dataset:
    """`X` has a sample a row: a table's values, or an image of `image_shape` in C order.

    A missing value is NaN. A category is its place in `categories[column number]`.
    """

    X: np.ndarray
    y: np.ndarray
    image_shape: tuple[int, ...] | None = None
    test: "Dataset | None" = None  # The data's own test set.
    notices: tuple[str, ...] = ()
    columns: tuple[str, ...] | None = None
    inputs: str | None = None  # The array and the array or column that were read, where the
    targets: str | None = None  # file offers a choice.
    _: KW_ONLY
    categories: dict[int, tuple[str, ...]] = field(default_factory=dict)
    complete: bool = False  # Whether it is known, without looking, that no value is missing.
    groups: np.ndarray | None = None  # Samples of one group stay on one side of every split.
    origins: np.ndarray | None = None  # Each sample's line, row or file, as `place` says.
    place: str = "sample"
    ids: np.ndarray | None = None  # Each sample's value in the user's column of IDs,
    id_column: str | None = None  # and that column's name.
    sizes: np.ndarray | None = None  # Each image's own height and width, if any was resized,
    fit: str = "pad"  # and how.
    read_original: Callable[[int], np.ndarray] | None = (
        None  # X at a multiple of its size, if it shrank.
    )
    copy_of: np.ndarray | None = None  # A number that copies share, if they were looked for.
    read_by: Schema | None = None  # See `schema`.
    precautions: tuple[Precaution, ...] = ()
    unedited: Unedited | None = None
    files: tuple[str, ...] = ()  # Every file that was read for it.
    # These three serve only while it is being read.
    label_names: np.ndarray | None = None  # What the numbers in `y` stand for.
    layout: Layout = "rows"
    thumbnails: np.ndarray | None = None  # Of image files, to find copies by.

    @cached_property
    def schema(self) -> Schema:
        """What its inputs are: as they were read or, if it was put together by hand, as it is."""
        read_by, names = self.read_by, self.columns or ()
        if (
            read_by is not None
            and read_by.n_features == self.X.shape[1]
            and read_by.feature_names == names
            and read_by.image_shape == self.image_shape
        ):
            return read_by
        if self.categories and not names:
            names = tuple(map(self.column_name, range(self.X.shape[1])))
        return Schema(
            self.X.shape[1],
            tuple(Column(name, levels=self.categories.get(n)) for n, name in enumerate(names)),
            names,
            self.inputs,
            self.targets,
            image=image_format(self.X, self.image_shape) if self.image_shape else None,
        )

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
        if self.categories or self.groups is not None:
            groups = None if self.groups is None else self.groups.tolist()
            digest.update(ascii((self.categories, groups)).encode())
        if self._has_inexact_copies():  # They change the split, and an option can part them.
            digest.update(self._first_copies.astype("<i8").data)
        digest.update(self.test.digest.encode() if self.test else b"")
        return digest.hexdigest()

    @cached_property
    def together(self) -> np.ndarray | None:
        """A number for each sample, shared by those that no split may part; None if any may be."""
        copies = self._first_copies
        return linked(self.groups, copies if (copies != np.arange(len(copies))).any() else None)

    @cached_property
    def _first_copies(self) -> np.ndarray:
        """For each sample, the place of the first of which it is a copy, or else its own."""
        if self.copy_of is not None and len(self.copy_of) == len(self.X):
            in_order = (self.copy_of == np.arange(len(self.X))).all()
            return self.copy_of if in_order else first_with_same(self.copy_of)
        firsts = first_copies(self.X)
        if self.image_shape is None:
            return copied_rows(self.X, firsts)
        return copied_images([self.X], self.image_shape, self.y, firsts)

    def _has_inexact_copies(self) -> bool:
        """Return whether any samples are kept together that are not images equal to the pixel."""
        firsts = self._first_copies
        copies = np.flatnonzero(firsts != np.arange(len(firsts)))
        if self.image_shape is None:
            return len(copies) > 0
        return any(not np.array_equal(self.X[copy], self.X[firsts[copy]]) for copy in copies)

    def rows(self, test: bool = False) -> Rows:
        """Its samples, or those of its test set."""
        part = self.test if test else self
        assert part is not None
        return replace(Rows.of(part.X, self.image_shape), provenance=self.provenance(test))

    def coded_labels(self) -> tuple[np.ndarray, np.ndarray]:
        """The different labels, and each sample's place among them."""
        if self.label_names is None:
            return np.unique(self.y, return_inverse=True)
        return self.label_names, self.y

    def joined(self) -> "Dataset":
        """With the samples of its test set among the others."""
        if (test := self.test) is None:
            return self
        names = [name for own in (False, True) for name in self.provenance(own).names()]
        groups = None
        if self.groups is not None:
            groups = np.r_[
                self.groups, names[len(self.y) :] if test.groups is None else test.groups
            ]
        copy_of = None
        if self.copy_of is not None and test.copy_of is not None:
            copy_of = np.concatenate([self.copy_of, test.copy_of])
        return replace(
            self,
            X=stacked(self.X, test.X),
            y=np.concatenate([self.y, test.y]),
            test=None,
            groups=groups,
            origins=np.array(names),
            ids=None,
            sizes=None,
            copy_of=copy_of,
            unedited=None,
            complete=False,
            read_original=self.read_original
            and partial(_both, self.read_original, test.read_original),
        )

    def provenance(self, test: bool = False) -> Provenance:
        part = self.test if test else self
        assert part is not None
        return Provenance(
            np.arange(len(part.X)), part.origins, part.read_original, "test: " if test else ""
        )

    def noting(self, *notices: str) -> "Dataset":
        return replace(self, notices=self.notices + notices)

    def subset(self, kept: np.ndarray) -> "Dataset":
        """The samples that the mask `kept` marks."""
        if kept.all():
            return self
        origins = np.arange(1, len(kept) + 1) if self.origins is None else self.origins
        arrays = {name: getattr(self, name) for name in PER_SAMPLE} | {"origins": origins}
        index = np.flatnonzero(kept)
        parts: dict[str, Any] = {n: taken(a, index) for n, a in arrays.items() if a is not None}
        return replace(self, **parts)

    def places(self, rows: np.ndarray) -> str:
        """Where some samples are in the user's data, for a message."""
        names = listing((rows + 1 if self.origins is None else self.origins[rows]).tolist(), 5)
        return names if self.place == "file" else f"{self.place} " + names.replace("'", "")

    def filling_notices(self) -> list[str]:
        notices = []
        for part, prefix in ((self, ""), (self.test, "Test set: ")):
            if part and not part.complete and part.X.dtype.kind == "f" and np.isnan(part.X.sum()):
                counts = np.sum([np.isnan(block).sum(0) for block in blocks(part.X)], 0)
                names = [self.column_name(column) for column in np.flatnonzero(counts).tolist()]
                notices.append(
                    f"{prefix}Found {counted(counts.sum(), 'missing cell')}, in "
                    f"{listing(names, 5)} ({part.places(rows_with(np.isnan, part.X))}). A missing "
                    "number gets the training set's median."
                )
        return notices

    def column_name(self, number: int) -> str:
        return self.columns[number] if self.columns else f"column {number + 1}"

    def cell(self, row: int, column: int) -> str:
        return self.as_text(self.X[row, column], column)

    def as_text(self, value: float, column: int) -> str:
        if value != value:
            return "missing"
        return self.categories[column][int(value)] if column in self.categories else f"{value:.6g}"

    def describe(self) -> str:
        count = f"{len(self.X):,}" + (f" + {len(self.test.X):,} test" if self.test else "")
        if self.image_shape:
            samples = f"{count} images of {shape_text(self.image_shape)}"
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
        """The class names here and in the test set."""
        names = {*self.class_counts, *(self.test.class_counts if self.test else ())}
        return sorted(names, key=natural_order)


def _both(first: Any, second: Any, rate: int) -> np.ndarray:
    return np.concatenate([first(rate), second(rate)])


def natural_order(name: str) -> tuple[Any, ...]:
    if re.fullmatch(r"-?\d+(\.\d+)?", name):
        return (0, float(name), name)
    parts = re.split(r"(\d+)", name.casefold())
    return (1, [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name)


def shape_text(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))


def parsed_shape(image_shape: Any) -> tuple[int, ...]:
    """(H, W) or (H, W, C), also from text such as "28x28"."""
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


def checked_shape(image_shape: Any, width: int) -> tuple[int, ...] | None:
    """The shape, if rows of `width` hold just that."""
    if image_shape is None:
        return None
    shape = parsed_shape(image_shape)
    if prod(shape) != width:
        raise InputError(
            f"Images of {shape_text(shape)} have {prod(shape):,} values, but each sample has "
            f"{width:,}. Give a size whose sides multiply to {width:,}."
        )
    return shape

"""Samples and their labels, as every reader returns them."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from math import isnan
from typing import Any

import numpy as np

from classifiers.data.duplicates import (
    copied_images,
    copied_rows,
    first_equal_rows,
    first_with_same,
    merged_groups,
)
from classifiers.data.memmap import concatenate_rows, take_rows
from classifiers.data.pixels import image_format
from classifiers.data.rows import Provenance, Rows
from classifiers.data.schema import Column, Layout, Schema
from classifiers.data.shapes import shape_text
from classifiers.utils.errors import counted, listing

LARGEST_SMALL_IMAGE = 128  # Pixels along the longer side. A larger image counts as a photograph.
# The fields of a Dataset that have one entry for each sample.
PER_SAMPLE = ("X", "y", "groups", "origins", "ids", "sizes", "image_files", "copy_of", "thumbnails")


@dataclass(frozen=True)
class Precaution:
    """A precaution is a choice that the reader made against a leak, which one option undoes."""

    undo: str  # What undoing it does, worded as a command, such as "Learn from 'ID'".
    option: str  # The reading option that undoes it,
    value: str  # and the value to give that option.


@dataclass(frozen=True, eq=False)
class Unedited:
    """This records the samples as they were before any class was renamed or left out.

    Splits are drawn from these, so that such an edit moves no sample to the other side.
    """

    y: np.ndarray
    split_groups: np.ndarray | None  # As in `Dataset`.
    kept: np.ndarray  # The indices of the samples that remain.


@dataclass(frozen=True, eq=False)
class Dataset:
    """A dataset holds samples, their labels, and what is known of where they came from.

    `load` returns one. It can also be built from arrays.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
        A table's features, or images flattened in C order. A missing value is NaN.
    y : ndarray of shape (n_samples,)
        The labels.
    image_shape : tuple of int, optional
        (height, width) or (height, width, channels), if the samples are images.
    test : Dataset, optional
        The test set that came with the data.
    notices : tuple of str, optional
        What the user should know of how the data was read.
    columns : tuple of str, optional
        The names of the features.
    inputs : str, optional
        The variable that `X` was read from, where the file offers a choice.
    targets : str, optional
        The variable or column that `y` was read from, where the file offers a choice.
    categories : dict of int to tuple of str, optional
        The levels of each categorical feature, by its column. `X` holds a level's index.
    groups : ndarray of shape (n_samples,), optional
        Each sample's group, such as a person. A group stays on one side of every split.
    origins, place, ids, id_column, files : optional
        Where the samples came from. The readers fill in these, and all that follow.
    sizes, fit, image_files, read_original : optional
        The images' original sizes, how they were resized, and how to read them again larger.
    complete, copy_of : optional
        Whether no value is missing, and which samples are copies of one another.
    read_by, precautions, unedited : optional
        The schema that it was read by, the precautions taken, and its classes before any edit.
    label_names, layout, thumbnails : optional
        These serve only while it is being read.

    Attributes
    ----------
    class_counts : dict of str to int
        The number of samples in each class.
    digest : str
        A hash of the data, by which a job can tell that it has changed.
    schema : Schema
        What the features are, so that other files can be read to mean the same.

    Notes
    -----
    Every parameter is an attribute too.

    Examples
    --------
    >>> from classifiers import load
    >>> data = load("example:iris")
    >>> data.X.shape
    (150, 4)
    >>> data.class_counts
    {'setosa': 50, 'versicolor': 50, 'virginica': 50}
    """

    X: np.ndarray
    y: np.ndarray
    image_shape: tuple[int, ...] | None = None
    test: "Dataset | None" = None
    notices: tuple[str, ...] = ()
    columns: tuple[str, ...] | None = None
    inputs: str | None = None
    targets: str | None = None
    _: KW_ONLY
    categories: dict[int, tuple[str, ...]] = field(default_factory=dict)
    groups: np.ndarray | None = None

    complete: bool = False  # Whether it is known, without looking, that no value is missing.
    origins: np.ndarray | None = None  # Each sample's line number, row number or file name.
    place: str = "sample"  # What `origins` are, such as "line", "row" or "file".
    ids: np.ndarray | None = None  # Each sample's value in the user's column of IDs.
    id_column: str | None = None  # That column's name.
    sizes: np.ndarray | None = None  # Each image's original height and width, if any was resized.
    fit: str = "pad"  # How images of other proportions were resized.
    image_files: np.ndarray | None = None  # A record of each image's file, if it came from one.
    # If the images were reduced: returns X read again at this multiple of its height and width.
    read_original: Callable[[int], np.ndarray] | None = None
    copy_of: np.ndarray | None = None  # A number that copies share, if they were looked for.
    read_by: Schema | None = None  # The schema that it was read by. See `schema`.
    precautions: tuple[Precaution, ...] = ()
    unedited: Unedited | None = None
    files: tuple[str, ...] = ()  # Every file that was read for it.

    # These three serve only while it is being read.
    label_names: np.ndarray | None = None  # If given, `y` holds indices into it.
    layout: Layout = "rows"
    thumbnails: np.ndarray | None = None  # Of image files, to find copies by.

    @cached_property
    def schema(self) -> Schema:
        """The schema that it was read by or, if that does not fit, one made from its arrays."""
        n_features = self.X.shape[1]
        names = self.columns or ()
        if (
            self.read_by is not None
            and self.read_by.n_features == n_features
            and self.read_by.feature_names == names
            and self.read_by.image_shape == self.image_shape
        ):
            return self.read_by
        if self.categories and not names:
            names = tuple(self.column_name(index) for index in range(n_features))
        columns = tuple(
            Column(name, levels=self.categories.get(index)) for index, name in enumerate(names)
        )
        return Schema(
            n_features,
            columns=columns,
            feature_names=names,
            inputs=self.inputs,
            targets=self.targets,
            image=image_format(self.X, self.image_shape) if self.image_shape else None,
        )

    @cached_property
    def class_counts(self) -> dict[str, int]:
        """The number of samples by class name, in natural order: 's2' before 's10'."""
        labels, counts = np.unique(self.y, return_counts=True)
        count_by_name = dict(zip(map(str, labels), counts.tolist(), strict=True))
        return {name: count_by_name[name] for name in sorted(count_by_name, key=natural_order)}

    @cached_property
    def digest(self) -> str:
        """A hash of the features, labels and groups, by which a job knows its data again."""
        digest = hashlib.sha256(repr((self.X.shape, self.X.dtype.str, self.image_shape)).encode())
        digest.update(np.ascontiguousarray(self.X).data)
        digest.update("\0".join(map(str, self.y.tolist())).encode(errors="replace"))
        if self.categories or self.groups is not None:
            groups = None if self.groups is None else self.groups.tolist()
            digest.update(ascii((self.categories, groups)).encode())
        if self._has_optional_copies():  # They change the split, so it is other data without them.
            digest.update(self._first_copies.astype("<i8").data)
        if self.test is not None:
            digest.update(self.test.digest.encode())
        return digest.hexdigest()

    @cached_property
    def split_groups(self) -> np.ndarray | None:
        """Each sample's group number for splitting, or None if every sample stands alone.

        Samples share a number if they are in one of the user's `groups`, or are copies.
        """
        has_copies = (self._first_copies != np.arange(len(self.X))).any()
        return merged_groups(self.groups, self._first_copies if has_copies else None)

    @cached_property
    def _first_copies(self) -> np.ndarray:
        """For each sample, the index of its first copy, which is its own index if it has none."""
        n_samples = len(self.X)
        if self.copy_of is not None and len(self.copy_of) == n_samples:
            has_no_copies = (self.copy_of == np.arange(n_samples)).all()
            return self.copy_of if has_no_copies else first_with_same(self.copy_of)
        first_equal = first_equal_rows(self.X)
        if self.image_shape is None:
            return copied_rows(self.X, first_equal)
        return copied_images([self.X], self.image_shape, self.y, first_equal)

    def _has_optional_copies(self) -> bool:
        """Return whether it keeps copies together that the option `copies="apart"` would part.

        Those are a table's copied rows, and images that are alike but not equal to the pixel.
        """
        firsts = self._first_copies
        copies = np.flatnonzero(firsts != np.arange(len(firsts)))
        if self.image_shape is None:
            return len(copies) > 0
        return any(not np.array_equal(self.X[copy], self.X[firsts[copy]]) for copy in copies)

    def rows(self, test: bool = False) -> Rows:
        """Return its samples as lazy `Rows`, or those of its test set if `test` is true."""
        data = self.test if test else self
        assert data is not None
        return replace(Rows.of(data.X, self.image_shape), provenance=self.provenance(test=test))

    def provenance(self, test: bool = False) -> Provenance:
        """Return where its samples came from, or those of its test set if `test` is true."""
        data = self.test if test else self
        assert data is not None
        prefix = "test: " if test else ""
        return Provenance(
            index=np.arange(len(data.X)),
            origins=data.origins,
            sizes=data.sizes,
            fit=data.fit,
            image_files=data.image_files,
            read_original=data.read_original,
            prefix=prefix,
        )

    def original_sizes(self) -> np.ndarray:
        """Return each image's height and width before any resizing, as (n_samples, 2)."""
        assert self.image_shape is not None
        if self.sizes is None:
            return np.broadcast_to(self.image_shape[:2], (len(self.X), 2))
        return self.sizes

    @cached_property
    def has_photographs(self) -> bool:
        """Whether its samples are grey or colour images that are, as a rule, not small."""
        if self.image_shape is None or self.image_shape[2:] not in ((), (1,), (3,)):
            return False
        return are_photographs(self.original_sizes())

    def sets(self) -> "list[Dataset]":
        """Return a list of itself and, if it has one, its test set."""
        return [self] if self.test is None else [self, self.test]

    def coded_labels(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct labels, and each sample's index into them."""
        if self.label_names is None:
            return np.unique(self.y, return_inverse=True)
        return self.label_names, self.y

    def class_numbers(self, classes: list[str]) -> np.ndarray:
        """Return each sample's index into `classes`."""
        labels, codes = np.unique(self.y, return_inverse=True)
        index_by_name = {name: index for index, name in enumerate(classes)}
        return np.array([index_by_name[str(label)] for label in labels])[codes]

    def all_classes(self) -> list[str]:
        """Return the class names here and in the test set, in natural order."""
        names = {name for data in self.sets() for name in data.class_counts}
        return sorted(names, key=natural_order)

    def joined(self) -> "Dataset":
        """Return one dataset of its samples followed by those of its test set."""
        test = self.test
        if test is None:
            return self
        test_names = self.provenance(test=True).names()
        groups = None
        if self.groups is not None:
            # A test sample with no group is a group by itself.
            test_groups = test_names if test.groups is None else test.groups
            groups = np.r_[self.groups, test_groups]
        sizes = None
        if self.sizes is not None or test.sizes is not None:
            sizes = np.concatenate([self.original_sizes(), test.original_sizes()])
        read_original = None
        if self.read_original is not None:
            read_original = partial(_read_both, self.read_original, test.read_original)
        return replace(
            self,
            X=concatenate_rows(self.X, test.X),
            y=np.concatenate([self.y, test.y]),
            test=None,
            groups=groups,
            origins=np.array(self.provenance().names() + test_names),
            ids=None,
            sizes=sizes,
            image_files=_both_or_none(self.image_files, test.image_files),
            copy_of=_both_or_none(self.copy_of, test.copy_of),
            unedited=None,
            complete=False,
            read_original=read_original,
        )

    def subset(self, mask: np.ndarray) -> "Dataset":
        """Return the samples for which the boolean `mask` is true."""
        if mask.all():
            return self
        arrays = {name: getattr(self, name) for name in PER_SAMPLE}
        if self.origins is None:  # So that messages still give the numbers that the user knows.
            arrays["origins"] = np.arange(1, len(mask) + 1)
        indices = np.flatnonzero(mask)
        selected: dict[str, Any] = {
            name: take_rows(array, indices) for name, array in arrays.items() if array is not None
        }
        return replace(self, **selected)

    def with_notices(self, *notices: str) -> "Dataset":
        """Return the same data with these notices added."""
        return replace(self, notices=self.notices + notices)

    def describe_locations(self, indices: np.ndarray) -> str:
        """Return where some samples are in the user's data, such as 'line 3, 17', for a message."""
        origins = indices + 1 if self.origins is None else self.origins[indices]
        quoted = listing(origins.tolist(), 5)
        if self.place == "file":
            return quoted
        return f"{self.place} " + quoted.replace("'", "")

    def column_name(self, column: int) -> str:
        """Return the name of a feature, or one such as 'column 3' if it has none."""
        return self.columns[column] if self.columns else f"column {column + 1}"

    def cell(self, row: int, column: int) -> str:
        """Return one entry of `X` as it is shown to the user."""
        return self.as_text(self.X[row, column], column)

    def as_text(self, value: float, column: int) -> str:
        """Return a value of this feature as it is shown: a number, a category or 'missing'."""
        if isnan(value):
            return "missing"
        if column in self.categories:
            return self.categories[column][int(value)]
        return f"{value:.6g}"

    def describe(self) -> str:
        """Return one line on the number of samples, their size and the number of classes.

        Returns
        -------
        text : str
            The summary that the window and the command show.

        Examples
        --------
        >>> from classifiers import load
        >>> load("example:digits").describe()
        '1,797 images of 8×8, 10 classes'
        """
        n_samples = f"{len(self.X):,}"
        if self.test is not None:
            n_samples += f" training and {len(self.test.X):,} test"
        if self.image_shape:
            samples = f"{n_samples} images of {shape_text(self.image_shape)}"
        else:
            samples = f"{n_samples} samples of {counted(self.X.shape[1], 'feature')}"
        n_classes = len(self.class_counts)
        classes = "1 class" if n_classes == 1 else f"{n_classes:,} classes"
        return f"{samples}, {classes}"


def are_photographs(sizes: np.ndarray) -> bool:
    """Return whether images of these heights and widths are, as a rule, not small."""
    return bool(np.median(sizes, axis=0).max() > LARGEST_SMALL_IMAGE)


def _both_or_none(train: np.ndarray | None, test: np.ndarray | None) -> np.ndarray | None:
    """Return the entries of the training set and then of the test set, if both have them."""
    return None if train is None or test is None else np.concatenate([train, test])


def _read_both(read_train: Any, read_test: Any, factor: int) -> np.ndarray:
    """Return the training images and then the test images, at `factor` times their size."""
    return np.concatenate([read_train(factor), read_test(factor)])


def natural_order(name: str) -> tuple[Any, ...]:
    """Return a sort key that puts numbers first, by value, and 's2' before 's10'."""
    if re.fullmatch(r"-?\d+(\.\d+)?", name):
        return (0, float(name), name)
    pieces = re.split(r"(\d+)", name.casefold())  # Text and digits by turns, starting with text.
    key = [int(piece) if index % 2 == 1 else piece for index, piece in enumerate(pieces)]
    return (1, key, name)

"""Where data is and how to read it; the one way in for the window, the command and Python."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from classifiers.data import examples
from classifiers.data.dataset import Dataset, checked_shape, shape_text
from classifiers.data.labels import match_labels
from classifiers.errors import InputError, listing

SUFFIXES = (".csv", ".tsv", ".txt", ".npz")


@dataclass(frozen=True)
class DataSource:
    """`path` is a file, a folder, or an example such as "example:iris"."""

    path: str
    inputs: str | None = None
    targets: str | None = None
    image_shape: tuple[int, ...] | str | None = None
    test: str | None = None  # A separate test set, read in the same way.
    digest: str | None = None  # If given, other data under this path is refused.

    def __post_init__(self) -> None:
        # Paths and lists, as Python users and JSON give them, to what is stored and compared.
        vars(self).update(path=os.fspath(self.path), test=self.test and os.fspath(self.test))
        if isinstance(self.image_shape, list):
            vars(self).update(image_shape=tuple(self.image_shape))

    def load(self) -> Dataset:
        data = self._read(self.path)
        if self.test is not None:
            # The test file's columns are matched by name.
            same = replace(self, targets=data.targets) if data.columns else self
            data = replace(data, test=same._read(self.test, data.columns))
        if data.test is not None:
            data = _join(data, data.test)
        if self.digest is not None and self.digest != data.digest:
            raise InputError(
                f"The data in '{self.path}' is not the data that this job was made for. "
                "Restore it, or remove the job's digest to train on it as it is now."
            )
        return data

    def choices(self) -> tuple[list[str], list[str]]:
        """The names that `inputs` and `targets` can take, one at a time, in this file."""
        path = Path(self.path).expanduser()
        with suppress(OSError, InputError, BadZipFile):  # `load` says what is wrong.
            if path.suffix.lower() == ".npz":
                from classifiers.data.npz import array_names

                return array_names(path), array_names(path)
            if path.suffix.lower() in SUFFIXES:
                from classifiers.data.delimited import column_names

                return [], column_names(path)
        return [], []

    def _read(self, path: str, columns: tuple[str, ...] | None = None) -> Dataset:
        try:
            data = self._dispatch(path, columns)
        except OSError as error:
            raise InputError(
                f"Cannot read '{error.filename or path}': {error.strerror or error}. "
                "Check the path and its permissions."
            ) from error
        if self.image_shape is None:
            return data
        shape = checked_shape(self.image_shape, data.X.shape[1])
        test = data.test and replace(data.test, image_shape=shape)
        return replace(data, image_shape=shape, test=test)

    def _dispatch(self, name: str, columns: tuple[str, ...] | None) -> Dataset:
        # Each reader is imported when it is needed, since some bring slow libraries.
        if name.startswith(examples.PREFIX):
            return examples.load_example(name.removeprefix(examples.PREFIX))
        from classifiers.data import idx

        path = Path(name).expanduser()
        path.stat()
        folder = path if path.is_dir() else path.parent
        if idx.is_idx(path) or (path.is_dir() and any(map(idx.is_idx, path.iterdir()))):
            return idx.read_idx_folder(folder)
        if path.is_dir():
            from classifiers.data.images import read_image_folder

            return read_image_folder(path)
        if path.suffix.lower() == ".npz":
            from classifiers.data.npz import read_npz

            return read_npz(path, self.inputs, self.targets)
        if path.suffix.lower() in SUFFIXES:
            from classifiers.data.delimited import read_delimited

            return read_delimited(path, self.inputs, self.targets, columns)
        raise InputError(
            f"'{path.name}' is not a kind of file that can be opened. Open a {listing(SUFFIXES)} "
            "file, a folder of IDX files, or a folder with one folder of pictures a class."
        )


def load(
    path: str | os.PathLike[str],
    *,
    inputs: str | None = None,
    targets: str | None = None,
    image_shape: Any = None,
) -> Dataset:
    """Read a file, a folder or an example. The options are needed only where it is ambiguous."""
    return DataSource(os.fspath(path), inputs, targets, image_shape).load()


def _join(data: Dataset, test: Dataset) -> Dataset:
    """Check that a test part suits the training part, and give their labels one type."""
    shapes = [part.image_shape or part.X.shape[1:] for part in (data, test)]
    if data.X.shape[1] != test.X.shape[1] or (test.image_shape and shapes[0] != shapes[1]):
        raise InputError(
            f"Training samples have {shape_text(shapes[0])} values, but test samples have "
            f"{shape_text(shapes[1])}. Give a test set of the same kind."
        )
    y, test_y = match_labels(data.y, test.y)
    notices = data.notices + tuple(f"Test part: {notice}" for notice in test.notices)
    if len(unseen := np.setdiff1d(test_y, y)):
        if len(unseen) == len(np.unique(test_y)):
            raise InputError(
                f"The test part's classes ({listing(unseen)}) are none of the training part's "
                f"({listing(np.unique(y))}). Give both the same labels."
            )
        notices += (f"No training sample has the test part's class {listing(unseen)}.",)
    test = replace(test, y=test_y, image_shape=data.image_shape, test=None, notices=())
    return replace(data, y=y, test=test, notices=notices)

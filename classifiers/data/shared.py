"""A dataset in memory-mapped files, which several processes read without copying it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.data.dataset import PER_SAMPLE, Dataset
from classifiers.utils.errors import InputError

_GROUPS_FILE = "split-groups.npy"


@dataclass(frozen=True, eq=False)
class SharedDataset:
    """This stands for a dataset whose arrays lie in files, and is small enough to send."""

    folder: Path  # Where the arrays lie.
    rest: Dataset  # The dataset without its arrays.
    digest: str

    @classmethod
    def write(cls, data: Dataset, folder: Path) -> "SharedDataset":
        """Write the dataset's arrays into a new folder, and return what stands for it."""
        try:
            folder.mkdir()
            if data.split_groups is not None:
                np.save(folder / _GROUPS_FILE, data.split_groups)
            return cls(folder, _write_arrays(data, folder, "train"), data.digest)
        except OSError as error:
            raise InputError(
                f"Cannot keep a working copy of the data in '{folder.parent}': "
                f"{error.strerror or error}. Free some space there."
            ) from error

    def open(self) -> Dataset:
        """Return the dataset, with its arrays mapped read-only into memory."""
        data = _with_arrays(self.rest, self.folder, "train")
        # Filling in these cached properties spares going through all the samples again.
        vars(data).update(digest=self.digest, split_groups=_mapped(self.folder / _GROUPS_FILE))
        return data


def _write_arrays(data: Dataset, folder: Path, prefix: str) -> Dataset:
    """Save the arrays of a dataset and its test set, and return it without them."""
    for name in PER_SAMPLE:
        array = getattr(data, name)
        if array is not None:
            np.save(folder / f"{prefix}-{name}.npy", array)
    test = None if data.test is None else _write_arrays(data.test, folder, "test")
    emptied: dict[str, Any] = dict.fromkeys(PER_SAMPLE) | {"X": np.empty(0), "y": np.empty(0)}
    return replace(data, **emptied, test=test, files=())


def _with_arrays(rest: Dataset, folder: Path, prefix: str) -> Dataset:
    """Return the dataset and its test set with the arrays that `_write_arrays` saved."""
    arrays = {name: _mapped(folder / f"{prefix}-{name}.npy") for name in PER_SAMPLE}
    test = None if rest.test is None else _with_arrays(rest.test, folder, "test")
    return replace(rest, **arrays, test=test)


def _mapped(path: Path) -> Any:
    """Return the array in a file, mapped into memory, or None if there is no such file."""
    return np.asarray(np.load(path, mmap_mode="r")) if path.exists() else None

"""A dataset in memory-mapped files, which several processes read without copying it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.errors import InputError


@dataclass(frozen=True, eq=False)
class SharedDataset:
    """Small enough to send: everything but the arrays, which lie in `folder`."""

    folder: Path
    rest: Dataset
    digest: str

    @classmethod
    def write(cls, data: Dataset, folder: Path) -> "SharedDataset":
        try:
            folder.mkdir()
            return cls(folder, _write(data, folder, "train"), data.digest)
        except OSError as error:
            raise InputError(
                f"Cannot keep a working copy of the data in '{folder.parent}': "
                f"{error.strerror or error}. Free some space there."
            ) from error

    def open(self) -> Dataset:
        data = _open(self.rest, self.folder, "train")
        vars(data)["digest"] = self.digest  # Spares hashing it again.
        return data


def _write(data: Dataset, folder: Path, part: str) -> Dataset:
    np.save(folder / f"{part}-X.npy", data.X)
    np.save(folder / f"{part}-y.npy", data.y)
    test = data.test and _write(data.test, folder, "test")
    return replace(data, X=np.empty(0), y=np.empty(0), test=test)


def _open(rest: Dataset, folder: Path, part: str) -> Dataset:
    X, y = (np.asarray(np.load(folder / f"{part}-{name}.npy", mmap_mode="r")) for name in "Xy")
    return replace(rest, X=X, y=y, test=rest.test and _open(rest.test, folder, "test"))

"""A dataset in memory-mapped files, which several processes read without copying it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.data.dataset import PER_SAMPLE, Dataset
from classifiers.utils.errors import InputError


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
            if data.together is not None:
                np.save(folder / "together.npy", data.together)
            return cls(folder, _write(data, folder, "train"), data.digest)
        except OSError as error:
            raise InputError(
                f"Cannot keep a working copy of the data in '{folder.parent}': "
                f"{error.strerror or error}. Free some space there."
            ) from error

    def open(self) -> Dataset:
        data = _open(self.rest, self.folder, "train")
        # These spare going through all of it again.
        vars(data).update(digest=self.digest, together=_mapped(self.folder / "together.npy"))
        return data


def _write(data: Dataset, folder: Path, part: str) -> Dataset:
    for name in PER_SAMPLE:
        if getattr(data, name) is not None:
            np.save(folder / f"{part}-{name}.npy", getattr(data, name))
    test = data.test and _write(data.test, folder, "test")
    arrays: dict[str, Any] = dict.fromkeys(PER_SAMPLE) | {"X": np.empty(0), "y": np.empty(0)}
    return replace(data, **arrays, test=test, files=())


def _open(rest: Dataset, folder: Path, part: str) -> Dataset:
    arrays = {name: _mapped(folder / f"{part}-{name}.npy") for name in PER_SAMPLE}
    return replace(rest, **arrays, test=rest.test and _open(rest.test, folder, "test"))


def _mapped(path: Path) -> Any:
    return np.asarray(np.load(path, mmap_mode="r")) if path.exists() else None

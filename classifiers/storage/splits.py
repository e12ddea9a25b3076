"""A file that keeps each sample's side of the split from one command or script to the next.

It also counts the tests on the sealed set, since only the first is fair.
"""

import os
from pathlib import Path

from classifiers.data.dataset import Dataset
from classifiers.evaluation.ledger import Ledger
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.storage import archive
from classifiers.utils.errors import InputError


def keep_split(
    path: str | os.PathLike[str], source: DataSource, split: Split, data: Dataset | None = None
) -> Split:
    """Return `split` with every sample that the file knows on its old side, and record the others.

    Parameters
    ----------
    path : str or path
        The file that remembers the sides. It is made if it does not exist.
    source : DataSource
        The data, with the options that it is read by.
    split : Split
        How to split the samples that the file does not know.
    data : Dataset, optional
        The source's data, if it has been read already.

    Returns
    -------
    Split
        The split to train with.

    Examples
    --------
    >>> from classifiers import DataSource, Split, keep_split
    >>> split = keep_split("wine.split", DataSource("example:wine"), Split(sealed=0.2))
    >>> split.sealed
    0.2
    """
    data = source.load() if data is None else data
    ledger, n_sealed_tests = _read(path)
    if ledger is not None:
        if ledger.loses_seal(split, source):
            raise InputError(
                f"'{Path(path).name}' keeps a set that was sealed with another share, sheet or "
                "groups. Give the same ones, or another file."
            )
        split = ledger.pinned(split, data, source)
    _write(path, Ledger.of(split, data, source, ledger), n_sealed_tests)
    return split


def count_sealed_tests(path: str | os.PathLike[str]) -> int:
    """Return the number of tests on the sealed set that the file has on record."""
    return _read(path)[1]


def record_sealed_tests(path: str | os.PathLike[str], n_tests: int) -> None:
    """Add so many tests on the sealed set to the file's count."""
    ledger, n_earlier_tests = _read(path)
    _write(path, ledger, n_earlier_tests + n_tests)


def _read(path: str | os.PathLike[str]) -> tuple[Ledger | None, int]:
    """Return the file's ledger and its count of sealed tests. A file that is absent has neither."""
    if not os.path.lexists(path):
        return None, 0
    match archive.read(path, "split"):
        case {"ledger": Ledger() as ledger, "sealed_tests": int() as n_sealed_tests}:
            return ledger, n_sealed_tests
    raise InputError(f"'{Path(path).name}' holds no split. Give another file.")


def _write(path: str | os.PathLike[str], ledger: Ledger | None, n_sealed_tests: int) -> None:
    archive.write(path, "split", {"ledger": ledger, "sealed_tests": n_sealed_tests})

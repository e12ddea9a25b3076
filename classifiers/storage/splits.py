"""A file that keeps each sample's side of the split from one command or script to the next."""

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

    The file is made if it does not exist. Without `data`, the source is read.
    """
    data = source.load() if data is None else data
    ledger = archive.read(path, "split") if os.path.lexists(path) else None
    if ledger is not None:
        if not isinstance(ledger, Ledger) or ledger.loses_seal(split, source):
            raise InputError(
                f"'{Path(path).name}' keeps a part that was sealed with another share, sheet or "
                "groups. Give the same ones, or another file."
            )
        split = ledger.pinned(split, data, source)
    archive.write(path, "split", Ledger.of(split, data, source, ledger))
    return split

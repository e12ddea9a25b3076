"""What the workers do to read data and follow its changes. No Qt here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from classifiers.data.display import value_range
from classifiers.data.shared import SharedDataset
from classifiers.evaluation.ledger import Ledger
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.io.stamps import stamp
from classifiers.storage.study import SplitMemory
from classifiers.utils import progress
from classifiers.utils.errors import InputError

_SEALED_ANEW = (
    "The sealed set was dealt anew, since the groups or the sheet changed. Earlier runs may have "
    "seen some of its samples."
)


@dataclass(frozen=True)
class OnDisk:
    """The files that data was read from, and how they stood then."""

    files: tuple[str, ...]
    places: tuple[str, ...]
    stamp: str

    @classmethod
    def of(cls, files: tuple[str, ...], places: tuple[str, ...]) -> "OnDisk":
        """Return how they stand now."""
        return cls(files, places, stamp(files, places))


@dataclass(frozen=True)
class Loaded:
    """Data that was read, with the split under which no known sample changes its side."""

    shared: SharedDataset
    description: str
    class_counts: dict[str, int]
    shades: tuple[float, float]  # The values shown as black and white.
    on_disk: OnDisk
    split: Split
    ledger: Ledger | None
    seal: Split  # The share that was last sealed, if any, with the samples that are in it.


class DataChanged(InputError):
    """The files are no longer those that the open data was read from."""


def load(
    source: DataSource,
    folder: Path,
    split: Split,
    memory: SplitMemory | None,
    shared: SharedDataset | None,
) -> Loaded:
    """Read data, and keep a working copy of it in `folder`.

    `memory` is of the same file as the window had it before, and `shared` is that, if still open.
    """
    with progress.stage("Reading"):
        data = source.load()
    on_disk = OnDisk.of(data.files, tuple(source.paths()))
    ledger = memory.ledger if memory else None
    if not (memory and memory.source.digest == data.digest and memory.split == split):
        if memory and shared:
            ledger = updated_ledger(shared, memory.source, memory.split, ledger)
        if ledger and ledger.loses_seal(split, source):
            data = data.noting(_SEALED_ANEW)
        split = ledger.pinned(split, data, source) if ledger else split.unpinned()
    seal = split
    if split.sealed is None and ledger and ledger.sealed_share:
        seal = ledger.pinned(Split(sealed=ledger.sealed_share), data, source)
    shared = SharedDataset.write(data, folder)
    shades = value_range(data.X)
    return Loaded(shared, data.describe(), data.class_counts, shades, on_disk, split, ledger, seal)


def updated_ledger(
    shared: SharedDataset, source: DataSource, split: Split, ledger: Ledger | None
) -> Ledger | None:
    """Return the ledger with the sides of this split, or as it was if the data cannot be split."""
    with suppress(InputError):
        return Ledger.of(split, shared.open(), source, ledger)
    return ledger


def if_unchanged(on_disk: OnDisk, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call the function, unless the data's files have changed since they were read."""
    if OnDisk.of(on_disk.files, on_disk.places) != on_disk:
        raise DataChanged(
            "The data has changed on the disk since it was opened. Reload keeps the study, and "
            "each sample's side of the split. If you train again instead, the data is used as it "
            "was opened."
        )
    return function(*arguments)

"""Read a study's data, and carry its split over, so that no known sample changes its side."""

from contextlib import suppress
from dataclasses import dataclass

from classifiers.data.dataset import Dataset
from classifiers.evaluation.ledger import Ledger
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.storage.study_state import SplitMemory
from classifiers.utils import progress
from classifiers.utils.errors import InputError

_SEALED_ANEW = (
    "The sealed set was dealt anew, since the groups or the sheet changed. Earlier runs may have "
    "seen some of its samples."
)


@dataclass(frozen=True)
class ReadRequest:
    """A request holds all that reading needs of the study, so that another process can read."""

    source: DataSource
    split: Split  # The study's, at the moment of asking.
    memory: SplitMemory | None  # Of the same file, if the study has had it before.

    @property
    def was_sealed(self) -> bool:
        """Return whether the file had a sealed set when it was last open."""
        return self.memory is not None and self.memory.split.sealed is not None


@dataclass(frozen=True)
class Reading:
    """A reading is what came of a request, apart from the samples themselves."""

    files: tuple[str, ...]
    split: Split  # Under it, every known sample keeps its side.
    ledger: Ledger | None
    last_seal: Split  # The share that was last sealed, if any, with the samples that are in it.
    keeps_seal: bool  # Whether the file had a sealed set, and no sample has been sealed anew.


def read_data(request: ReadRequest, earlier_data: Dataset | None) -> tuple[Dataset, Reading]:
    """Read the data. `earlier_data` is the same file as it was read before, if that is open."""
    source = request.source
    memory = request.memory
    with progress.stage("Reading"):
        data = source.load()

    # A file that had a sealed set comes back with it. Any other takes the present settings.
    split = memory.split if memory and request.was_sealed else request.split
    ledger = memory.ledger if memory else None
    is_unchanged = memory and memory.source.digest == data.digest and memory.split == split
    if not is_unchanged:
        if memory and earlier_data is not None:
            ledger = updated_ledger(memory, earlier_data)
        if ledger and ledger.loses_seal(split, source):
            data = data.with_notices(_SEALED_ANEW)
        split = ledger.pinned(split, data, source) if ledger else split.unpinned()

    last_seal = split
    if split.sealed is None and ledger and ledger.sealed_share:
        last_seal = ledger.pinned(Split(sealed=ledger.sealed_share), data, source)
    keeps_seal = _keeps_seal(request, ledger, data)
    return data, Reading(data.files, split, ledger, last_seal, keeps_seal)


def _keeps_seal(request: ReadRequest, ledger: Ledger | None, data: Dataset) -> bool:
    """Return whether every sample that the file had outside its sealed set is still outside it."""
    memory = request.memory
    if memory is None or ledger is None or not request.was_sealed:
        return False
    if memory.source.test != request.source.test:
        return False
    if data.test is not None:  # That is the sealed set, of which the ledger has no record.
        return request.source.test is not None or ledger.sealed_share is None
    return ledger.sealed_share is not None and not ledger.loses_seal(memory.split, request.source)


def updated_ledger(memory: SplitMemory, data: Dataset) -> Ledger | None:
    """Return the memory's ledger with its split's sides, or as it was if that cannot be applied."""
    with suppress(InputError):
        return Ledger.of(memory.split, data, memory.source, memory.ledger)
    return memory.ledger

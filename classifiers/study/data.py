"""A study's data and its split, with the memory of how each file was split before."""

import os
from collections.abc import Callable
from dataclasses import replace

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.evaluation.ledger import Ledger
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.io.streams import EXAMPLE_PREFIX
from classifiers.storage.study_state import SplitMemory
from classifiers.study.loading import Reading, ReadRequest, read_data, updated_ledger
from classifiers.study.seals import first_seal_key, seal_key
from classifiers.utils.errors import InputError


class StudyData:
    """This holds the open data and its split, which changes only when the user changes it.

    `open` reads in this process. The window takes its three steps apart, so that a worker can read:
    `request`, then `read_data`, then `take`.

    Attributes
    ----------
    source : DataSource or None
        The study's data, with its hash. It stays so even if it can no longer be read.
    dataset : Dataset or None
        Its samples, once they are read.
    split : Split
        The split of every new run.
    memories : dict
        By path, how each file that was open was last read and split.
    carried_seals : dict
        For each sealed set that was carried over to changed data, its `seal_key` and its first one.
    files_read : set
        Every file that was read. No output may replace one.
    on_split : callable
        It is called after each new split, and must have the ledger updated.
    """

    def __init__(self) -> None:
        self.source: DataSource | None = None
        self.dataset: Dataset | None = None
        self.split = Split()
        self.memories: dict[str, SplitMemory] = {}
        self.carried_seals: dict[str, str] = {}
        self.files_read: set[str] = set()
        self.on_split: Callable[[], None] = self._update_ledger
        self._last_seal = Split()  # The last split of the open data that had a sealed set.

    @property
    def path(self) -> str:
        """Return the path of the study's data, or "" if it has none."""
        return self.source.path if self.source else ""

    @property
    def image_shape(self) -> tuple[int, ...] | None:
        """Return the shape of the open images, or None if no images are open."""
        return self.dataset.image_shape if self.dataset else None

    @property
    def is_in_place(self) -> bool:
        """Return whether the data's path still leads somewhere."""
        exists = os.path.exists(self.path)  # noqa: PTH110 (pathlib raises inside a closed folder)
        return exists or self.path.startswith(EXAMPLE_PREFIX)

    def open(self, source: DataSource) -> None:
        """Read data, and make it the study's. Data that cannot be read changes nothing."""
        request = self.request(source)
        earlier_data = self.dataset if source.path == self.path else None
        self.take(request, *read_data(request, earlier_data))

    def open_with_split(self, source: DataSource, split: Split) -> Dataset:
        """Read data, and take exactly this split. No memory is consulted, and no ledger is made."""
        self.dataset = source.load()
        self.source = replace(source, digest=self.dataset.digest)
        self.split = split
        self.files_read.update(self.dataset.files)
        return self.dataset

    def request(self, source: DataSource) -> ReadRequest:
        """Return what `read_data` needs to read this source for the study."""
        return ReadRequest(source, self.split, self.memories.get(source.path))

    def take(self, request: ReadRequest, dataset: Dataset, reading: Reading) -> None:
        """Make what was read the study's data, and settle its split."""
        source = request.source
        is_same_file = self.source and (self.path, self.source.test) == (source.path, source.test)
        # The user may have sealed a set while the data was being read.
        memory = self.memories.get(source.path)
        is_sealed = memory is not None and memory.split.sealed is not None
        self.source = replace(source, digest=dataset.digest)
        self.dataset = dataset
        self._last_seal = reading.last_seal
        if request.memory and reading.keeps_seal:
            first_key = first_seal_key(
                request.memory.source, request.memory.split, self.carried_seals
            )
            self.carried_seals[seal_key(self.source, reading.split)] = first_key
        self.memories[source.path] = SplitMemory(self.source, reading.split, reading.ledger)
        self.files_read.update(reading.files)
        if dataset.test is not None and not is_same_file and not is_sealed:
            self.set_split(Split(seed=self.split.seed))  # That tests on the data's own test set.
        elif self.split != request.split:  # The user chose another while the data was being read.
            self.set_split(self._with_last_seal(self.split.unpinned()))
        else:
            self.set_split(reading.split)

    def restore(self, source: DataSource | None, split: Split) -> None:
        """Take a saved source and split. The data has yet to be opened."""
        self.source = source
        self.split = split
        self.dataset = None
        self._remember_split()

    def choose_split(self, settings: Split) -> None:
        """Split by other settings. Whatever is sealed stays so."""
        if settings != self.split.unpinned():
            self.set_split(self._with_last_seal(settings))

    def set_split(self, split: Split) -> None:
        """Take exactly this split, with whatever sides it pins."""
        self.split = split
        if split.sealed:
            self._last_seal = split
        self._remember_split()
        self.on_split()

    def record_ledger(self, path: str, ledger: Ledger | None) -> None:
        """Remember the side of each sample that a file has had."""
        self.memories[path] = replace(self.memories[path], ledger=ledger)

    def require_data_of(self, job: Job) -> None:
        """Raise InputError unless the open data is the very data that the job ran on."""
        if self.dataset is not None and self.dataset.digest == job.data.digest:
            return
        if self.dataset is not None and self.path == job.data.path:
            raise InputError(
                "This run is on the data as it was before. If only the options or classes have "
                "changed, restore its settings. If the file has, train again."
            )
        raise InputError("This needs the run's data. Open that again.")

    def _with_last_seal(self, settings: Split) -> Split:
        """Return the settings with the samples that were last sealed, if the share is the same."""
        same_share = settings.sealed == self._last_seal.sealed
        return replace(settings, sealed_sides=self._last_seal.sealed_sides if same_share else None)

    def _remember_split(self) -> None:
        """Record the present split as that of the study's file, beside the ledger that it has."""
        if self.source is not None:
            earlier = self.memories.get(self.path)
            ledger = earlier.ledger if earlier else None
            self.memories[self.path] = SplitMemory(self.source, self.split, ledger)

    def _update_ledger(self) -> None:
        if self.dataset is not None:
            self.record_ledger(self.path, updated_ledger(self.memories[self.path], self.dataset))

"""The open data and its split."""

import os
import shutil
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from classifiers.data.dataset import Dataset, Precaution
from classifiers.evaluation.ledger import Ledger
from classifiers.evaluation.splits import Split
from classifiers.io.examples import EXAMPLES
from classifiers.io.options import DEFAULTS, OPTIONS, Offers
from classifiers.io.source import DataSource
from classifiers.io.streams import EXAMPLE
from classifiers.storage.study import SplitMemory
from classifiers.utils.paths import printable
from reml_gui.state.problems import Problems
from reml_gui.state.recent import remember
from reml_gui.workers import data_tasks, tasks
from reml_gui.workers.client import Client


def source_title(source: DataSource) -> str:
    example = (
        EXAMPLES.get(source.path.removeprefix(EXAMPLE)) if source.path.startswith(EXAMPLE) else None
    )
    return example.title if example else printable(Path(source.path).absolute().name)


class Data(QObject):
    """Data that fails to load changes nothing but `asked`, whose options the user can mend."""

    changed = Signal()  # Other samples, or another training set.
    reading = Signal()  # What was asked for, or how far it has come.

    def __init__(self, client: Client, scratch: Path, problems: Problems) -> None:
        super().__init__()
        self._client, self._scratch, self._problems = client, scratch, problems
        self._folders = count()
        self._fresh: Offers = {}
        self._open_offers: Offers = {}
        self.asked: DataSource | None = None
        self.offers: Offers = {}  # What can be chosen in it.
        self.stage = ""
        self.progress: float | None = None  # None unless it is being read.
        self.source: DataSource | None = None
        self.loaded: data_tasks.Loaded | None = None
        self.dataset: Dataset | None = None
        self.split = Split()
        self.training: tasks.TrainingSet | None = None
        self.memories: dict[str, SplitMemory] = {}  # By path, of each file that was open.
        self._seal = Split()  # The last split of the open data that had a sealed set.
        self.is_outdated = False  # Whether the user was told that its files have changed.
        self.files_read: set[str] = set()  # In this window. No output may replace one.

    @property
    def is_lost(self) -> bool:
        """Whether a saved study's data has moved or changed."""
        return bool(self.source and self.loaded is None and self.progress is None)

    @property
    def has_changed(self) -> bool:
        """Whether it is still in its place, but is not what it was."""
        path = self.source.path if self.source else ""
        exists = os.path.exists(path)  # noqa: PTH110 (pathlib raises inside a closed folder)
        return self.is_lost and (path.startswith(EXAMPLE) or exists)

    def restore(self, source: DataSource | None, split: Split) -> None:
        """A saved study's data, which stays its data even if it cannot be read."""
        for key in ("load", "split", "ledger"):
            self._client.cancel(key)
        self.source, self.split, self.asked, self.progress = source, split, None, None
        self.loaded = self.dataset = self.training = None
        self.is_outdated = False
        if source:
            self._remember(source)
        self.offers = self._open_offers = {}
        self._problems.clear("data", "split", "outdated")
        self.changed.emit()
        self.reading.emit()
        if source:
            self.open(source)

    def open(self, source: DataSource) -> None:
        source = source.absolute()
        self._client.cancel("load")
        if self.asked is None or source.path != self.asked.path:
            self.offers = {}
        self.asked, self.progress, self.stage, self._fresh = source, 0.0, "Reading", {}
        self._problems.clear("data")
        memory, current = self.memories.get(source.path), self.split
        is_open = self.source is not None and self.source.path == source.path
        shared = self.loaded.shared if self.loaded and is_open else None
        # A file that had a sealed set comes back with it. Any other takes the present settings.
        split = memory.split if memory and memory.split.sealed else current
        self._client.submit(
            "load",
            data_tasks.load,
            source,
            self._scratch / str(next(self._folders)),
            split,
            memory,
            shared,
            done=lambda loaded: self._take(source, current, loaded),
            failed=self._refuse,
            progress=self._advance,
            interim=self._fresh.update,
        )
        self.reading.emit()

    @property
    def as_asked(self) -> Dataset | None:
        """The open data, if it is from the file that was asked for."""
        same = self.asked and self.source and self.asked.path == self.source.path
        return self.dataset if same else None

    def change(self, **options: Any) -> None:
        """Read the same data again, by other options."""
        asked = self.asked
        options = {name: value for name, value in options.items() if getattr(asked, name) != value}
        if asked is None or not options:
            return
        for name in list(options):
            options = {old: getattr(DEFAULTS, old) for old in OPTIONS[name].outdates} | options
        taken = options.get("targets"), options.get("groups")
        for option in ("inputs", "keep"):  # A column that gets another role stops being an input.
            if isinstance(columns := getattr(asked, option), tuple) and option not in options:
                options[option] = tuple(name for name in columns if name not in taken)
        self.open(replace(asked, **options, digest=None))

    def undo(self, precaution: Precaution) -> None:
        """Read the data again, without one of the reader's choices against leaks."""
        value: Any = precaution.value
        if OPTIONS[precaution.option].kind == "names":
            value = (*getattr(self.asked, precaution.option), value)
        self.change(**{precaution.option: value})

    def report_outdated(self, error: Exception) -> None:
        """Say that its files have changed. It is not said again until they are read anew."""
        self.is_outdated = True
        self._problems.report("outdated", error)
        self.reading.emit()

    def reload(self) -> None:
        """Read the data as it is now. Its samples keep their sides, and the runs stay."""
        if self.source:
            self.open(replace(self.source, digest=None))

    def cancel(self) -> None:
        """Stop reading. What was open stays so."""
        self._client.cancel("load")
        self.asked, self.progress = self.source, None
        self.offers = self._open_offers
        self.reading.emit()

    def set_split(self, split: Split) -> None:
        assert self.loaded and self.source
        self.split, self.training = split, None
        self._problems.clear("split")
        self._client.submit(
            "split",
            tasks.training_set,
            self.loaded.shared,
            split,
            done=self._take_training,
            failed=self._refuse_split,
        )
        if split.sealed:
            self._seal = split
        memory = self._remember(self.source)
        so_far = self.loaded.shared, self.source, split, memory.ledger
        take = partial(self._take_ledger, self.source.path)
        self._client.submit("ledger", data_tasks.updated_ledger, *so_far, done=take)
        self.changed.emit()

    def choose_split(self, settings: Split) -> None:
        """Split by other settings. Whatever is sealed stays so."""
        if settings != self.split.unpinned():
            self.set_split(self._with_seal(settings))

    def _with_seal(self, settings: Split) -> Split:
        same_share = settings.sealed == self._seal.sealed
        return replace(settings, sealed_sides=self._seal.sealed_sides if same_share else None)

    def remove_old_copies(self) -> None:
        """Call only while no training can still be about to read one."""
        if self.loaded and self.progress is None:
            for folder in set(self._scratch.iterdir()) - {self.loaded.shared.folder}:
                shutil.rmtree(folder, ignore_errors=True)

    def _take(self, source: DataSource, split: Split, loaded: data_tasks.Loaded) -> None:
        """`split` is that of the moment when the data was asked for."""
        other_file = not self.source or (self.source.path, self.source.test) != (
            source.path,
            source.test,
        )
        memory = self.memories.get(source.path)
        was_sealed = memory is not None and memory.split.sealed is not None
        self.offers = self._open_offers = self._fresh
        remember(source)
        self.source = replace(source, digest=loaded.shared.digest)
        self.loaded, self.dataset, self.progress = loaded, loaded.shared.open(), None
        self._seal, self.is_outdated = loaded.seal, False
        self.memories[source.path] = SplitMemory(self.source, loaded.split, loaded.ledger)
        self.files_read.update(loaded.on_disk.files)
        self._problems.clear("outdated")
        if other_file and self.dataset.test is not None and not was_sealed:
            self.set_split(Split(seed=self.split.seed))
        elif self.split != split:
            self.set_split(self._with_seal(self.split.unpinned()))
        else:
            self.set_split(loaded.split)
        self.reading.emit()
        self._client.submit("warm", tasks.prepare_drawing)

    def _take_training(self, training: tasks.TrainingSet) -> None:
        self.training = training
        self.changed.emit()

    def _remember(self, source: DataSource) -> SplitMemory:
        """Record the present split as that of this file, beside the ledger that it has."""
        earlier = self.memories.get(source.path)
        ledger = earlier.ledger if earlier else None
        self.memories[source.path] = SplitMemory(source, self.split, ledger)
        return self.memories[source.path]

    def _take_ledger(self, path: str, ledger: Ledger | None) -> None:
        self.memories[path] = replace(self.memories[path], ledger=ledger)

    def _refuse(self, error: Exception) -> None:
        self.progress, self.offers = None, self.offers | self._fresh
        self._problems.report("data", error)
        self.reading.emit()

    def _refuse_split(self, error: Exception) -> None:
        self._problems.report("split", error)
        self.changed.emit()

    def _advance(self, stage: str, done: float) -> None:
        self.stage, self.progress = stage, done
        self.reading.emit()

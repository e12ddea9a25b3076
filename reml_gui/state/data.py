"""The open data and its split."""

import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from classifiers.data.dataset import Dataset
from classifiers.data.examples import EXAMPLES
from classifiers.data.source import EXAMPLE, DataSource, Offers
from classifiers.evaluation.splits import Split
from reml_gui import tasks
from reml_gui.client import Client
from reml_gui.state.problems import Problems
from reml_gui.state.recent import remember

# Choices that were made among the old classes or columns, and cannot outlive a change of these.
_CLASSES: dict[str, Any] = {"rename": {}, "leave_out": ()}
_NAMES = _CLASSES | {"targets": None, "groups": None}
_OUTDATED = {
    "sheet": _NAMES | {"inputs": None, "categories": ()},
    "encoding": _NAMES | {"inputs": None, "categories": ()},
    "labels_file": _NAMES,
    "targets": _CLASSES,
    "letter_case": _CLASSES,
}


def source_title(source: DataSource) -> str:
    example = (
        EXAMPLES.get(source.path.removeprefix(EXAMPLE)) if source.path.startswith(EXAMPLE) else None
    )
    return example.title if example else Path(source.path).absolute().name


class Data(QObject):
    """Data that fails to load changes nothing but `asked`, whose options the user can mend."""

    changed = Signal()  # Other samples, or another training part.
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
        self.loaded: tasks.Loaded | None = None
        self.dataset: Dataset | None = None
        self.split = Split()
        self.training: tasks.TrainingPart | None = None

    @property
    def is_lost(self) -> bool:
        """Whether a saved study's data has moved or changed."""
        return bool(self.source and self.loaded is None and self.progress is None)

    @property
    def has_changed(self) -> bool:
        """Whether it is still in its place, but is not what it was."""
        path = self.source.path if self.source else ""
        return self.is_lost and (path.startswith(EXAMPLE) or Path(path).exists())

    def restore(self, source: DataSource | None, split: Split) -> None:
        """A saved study's data, which stays its data even if it cannot be read."""
        for key in ("load", "split"):
            self._client.cancel(key)
        self.source, self.split, self.asked, self.progress = source, split, None, None
        self.loaded = self.dataset = self.training = None
        self.offers = self._open_offers = {}
        self._problems.clear("data", "split")
        self.changed.emit()
        self.reading.emit()
        if source:
            self.open(source)

    def open(self, source: DataSource) -> None:
        source = source.with_paths(lambda name: str(Path(name).expanduser().absolute()))
        self._client.cancel("load")
        if self.asked is None or source.path != self.asked.path:
            self.offers = {}
        self.asked, self.progress, self.stage, self._fresh = source, 0.0, "Reading", {}
        self._problems.clear("data")
        self._client.submit(
            "load",
            tasks.load,
            source,
            self._scratch / str(next(self._folders)),
            done=lambda loaded: self._take(source, loaded),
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
            options = _OUTDATED.get(name, {}) | options
        if isinstance(asked.inputs, tuple) and "inputs" not in options:
            taken = options.get("targets"), options.get("groups")
            options["inputs"] = tuple(name for name in asked.inputs if name not in taken)
        self.open(replace(asked, **options, digest=None))

    def accept_changes(self) -> None:
        if self.source:
            self.open(replace(self.source, digest=None))

    def cancel(self) -> None:
        """Stop reading. What was open stays so."""
        self._client.cancel("load")
        self.asked, self.progress = self.source, None
        self.offers = self._open_offers
        self.reading.emit()

    def set_split(self, split: Split) -> None:
        assert self.loaded
        self.split, self.training = split, None
        self._problems.clear("split")
        self._client.submit(
            "split",
            tasks.training_part,
            self.loaded.shared,
            split,
            done=self._take_training,
            failed=self._refuse_split,
        )
        self.changed.emit()

    def remove_old_copies(self) -> None:
        """Call only while no training can still be about to read one."""
        if self.loaded and self.progress is None:
            for folder in set(self._scratch.iterdir()) - {self.loaded.shared.folder}:
                shutil.rmtree(folder, ignore_errors=True)

    def _take(self, source: DataSource, loaded: tasks.Loaded) -> None:
        other_file = not self.source or (self.source.path, self.source.test) != (
            source.path,
            source.test,
        )
        self.offers = self._open_offers = self._fresh
        remember(source)
        self.source = replace(source, digest=loaded.shared.digest)
        self.loaded, self.dataset, self.progress = loaded, loaded.shared.open(), None
        own_test = other_file and self.dataset.test is not None
        self.set_split(Split(seed=self.split.seed) if own_test else self.split)
        self.reading.emit()
        self._client.submit("warm", tasks.prepare_drawing)

    def _take_training(self, training: tasks.TrainingPart) -> None:
        self.training = training
        self.changed.emit()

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

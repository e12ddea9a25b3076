"""The open data and its split."""

import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from classifiers.data.dataset import Dataset
from classifiers.data.examples import EXAMPLES, PREFIX
from classifiers.data.source import DataSource
from classifiers.evaluation.splits import Split
from reml_gui import tasks
from reml_gui.client import Client
from reml_gui.state.problems import Problems


def source_title(source: DataSource) -> str:
    example = (
        EXAMPLES.get(source.path.removeprefix(PREFIX)) if source.path.startswith(PREFIX) else None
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
        self.asked: DataSource | None = None
        self.choices: tuple[list[str], list[str]] = ([], [])
        self.progress: float | None = None  # None unless it is being read.
        self.source: DataSource | None = None
        self.loaded: tasks.Loaded | None = None
        self.dataset: Dataset | None = None
        self.split = Split()
        self.training: tasks.TrainingPart | None = None

    def open(self, source: DataSource) -> None:
        self._client.cancel("load")
        if self.asked is None or source.path != self.asked.path:
            self.choices = ([], [])
        self.asked, self.progress = source, 0.0
        self._problems.clear("data")
        self._client.submit(
            "load",
            tasks.load,
            source,
            self._scratch / str(next(self._folders)),
            done=lambda loaded: self._take(source, loaded),
            failed=self._refuse,
            progress=self._advance,
        )
        self._client.submit("choices", DataSource.choices, source, done=self._offer)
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
        other_file = self.source is None or self.source.path != source.path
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
        self.progress = None
        self._problems.report("data", error)
        self.reading.emit()

    def _refuse_split(self, error: Exception) -> None:
        self._problems.report("split", error)
        self.changed.emit()

    def _advance(self, stage: str, done: float) -> None:
        self.progress = done
        self.reading.emit()

    def _offer(self, choices: tuple[list[str], list[str]]) -> None:
        self.choices = choices
        self.reading.emit()

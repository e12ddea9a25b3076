"""The tasks that read data, and work out what the window shows of it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from classifiers.data import preview
from classifiers.data.display import interleaved_by_class, value_range
from classifiers.data.rows import Rows
from classifiers.data.shared import SharedDataset
from classifiers.evaluation.ledger import Ledger
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.regions import annotations
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.placement import place
from classifiers.storage.study_state import SplitMemory
from classifiers.study import loading
from classifiers.study.on_disk import OnDisk
from reml_gui.workers.found_regions import FoundRegions


@dataclass(frozen=True)
class Loaded:
    """This is the working copy of data that was read, with what is slow to find out about it."""

    shared: SharedDataset
    reading: loading.Reading
    on_disk: OnDisk
    description: str
    class_counts: dict[str, int]
    pixel_range: tuple[float, float]  # The values shown as black and white.


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """These are the samples that the split trains on or, with folds, those of the first."""

    rows: np.ndarray
    classes: np.ndarray  # Each row's place in `Loaded.class_counts`.
    mixed: np.ndarray  # An order in which the classes take turns.
    mean: np.ndarray | None  # The mean image.


def load(request: loading.ReadRequest, earlier: SharedDataset | None, folder: Path) -> Loaded:
    """Read data into a working copy in `folder`. `earlier` is the same file's, if that is open."""
    data, outcome = loading.read_data(request, earlier.open() if earlier else None)
    on_disk = OnDisk.of(data.files, tuple(request.source.paths()))
    return Loaded(
        shared=SharedDataset.write(data, folder),
        reading=outcome,
        on_disk=on_disk,
        description=data.describe(),
        class_counts=data.class_counts,
        pixel_range=value_range(data.X),
    )


def updated_ledger(memory: SplitMemory, shared: SharedDataset) -> Ledger | None:
    """Return the memory's ledger with the sides of its split."""
    return loading.updated_ledger(memory, shared.open())


def training_set(shared: SharedDataset, split: Split) -> TrainingSet:
    """Return the split's training set. Raise InputError if the data cannot be split so."""
    data = shared.open()
    indices = split.apply(data)[0].train
    mean = None
    if data.image_shape:
        rows = Rows.of(data.X).subset(indices)
        block_sums = [rows.take(block).sum(0, np.float64) for block in rows.blocks()]
        mean = (np.sum(block_sums, 0) / len(indices)).reshape(data.image_shape)
    classes = data.class_numbers(list(data.class_counts))[indices]
    return TrainingSet(indices, classes, interleaved_by_class(classes), mean)


def scatter(
    shared: SharedDataset, rows: np.ndarray, axes: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return some of these rows as points on two axes, and their class numbers."""
    return preview.scatter(shared.open(), rows, axes)


def read_boxes(path: str, shared: SharedDataset) -> BoxAnnotations:
    """Return the boxes that a table gives for the data's images."""
    return annotations.read_boxes(path, shared.open())


def find_regions(
    shared: SharedDataset,
    source: DataSource,
    split: Split,
    specs: tuple[str, ...],
    boxes: BoxAnnotations,
) -> FoundRegions:
    """Return where these regions lie in each image of the split's first training set."""
    from classifiers.regions.enhancer import RegionEnhancer  # It brings scikit-learn.

    data = shared.open()
    fold = split.apply(data)[0]
    (rows, y_train), _ = fold.train_and_test(data, data.all_classes())
    enhancer = RegionEnhancer(specs, boxes=boxes).fit(rows, y_train)
    assert rows.provenance and data.image_shape
    return FoundRegions(
        source=source,
        split=split,
        shape=data.image_shape,
        crops=enhancer.crops_,
        rows=fold.train,
        names=rows.provenance.names(),
        placement=place(enhancer.crops_, rows, {}),
        heat=enhancer.heat_,
    )

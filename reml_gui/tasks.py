"""What the window asks its worker processes to do. No Qt here, and slow imports only inside."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from classifiers import progress
from classifiers.data import preview
from classifiers.data.display import in_turns, value_range
from classifiers.data.rows import Rows
from classifiers.data.shared import SharedDataset
from classifiers.data.source import DataSource
from classifiers.evaluation.splits import Split
from classifiers.experiment.job import Job
from classifiers.experiment.result import Result
from classifiers.models.registry import MODELS, Form
from classifiers.regions import supplied
from classifiers.regions.placing import place
from classifiers.regions.supplied import Supplied
from reml_gui.found import Found

TRAINER_IMPORTS = ("classifiers.experiment.runner", "sklearn.model_selection", "sklearn.metrics")


@dataclass(frozen=True)
class Loaded:
    shared: SharedDataset
    description: str
    class_counts: dict[str, int]
    shades: tuple[float, float]  # The values shown as black and white.


@dataclass(frozen=True, eq=False)
class TrainingPart:
    """With folds, that of the first."""

    rows: np.ndarray
    classes: np.ndarray  # Each row's place in `Loaded.class_counts`.
    mixed: np.ndarray  # An order in which the classes take turns.
    mean: np.ndarray | None  # The mean picture.


def load(source: DataSource, folder: Path) -> Loaded:
    with progress.stage("Reading"):
        data = source.load()
    shared = SharedDataset.write(data, folder)
    return Loaded(shared, data.describe(), data.class_counts, value_range(data.X))


def training_part(shared: SharedDataset, split: Split) -> TrainingPart:
    data = shared.open()
    index, mean = split.apply(data)[0].train, None
    if data.image_shape:
        rows = Rows.of(data.X).subset(index)
        total = np.sum([rows.take(part).sum(0, np.float64) for part in rows.blocks()], 0)
        mean = (total / len(index)).reshape(data.image_shape)
    classes = data.class_numbers(list(data.class_counts))[index]
    return TrainingPart(index, classes, in_turns(classes), mean)


def scatter(shared: SharedDataset, rows: np.ndarray, axes: list[int]) -> Any:
    return preview.scatter(shared.open(), rows, axes)


def find_regions(
    shared: SharedDataset, split: Split, specs: tuple[str, ...], boxes: Supplied
) -> Found:
    from classifiers.regions.enhancer import RegionEnhancer

    data = shared.open()
    fold = split.apply(data)[0]
    (rows, truth), _ = fold.parts(data, data.all_classes())
    enhancer = RegionEnhancer(specs, boxes=boxes).fit(rows, truth)
    assert rows.provenance and data.image_shape
    placement, names = place(enhancer.cuts_, rows, {}), rows.provenance.names()
    return Found(
        split, data.image_shape, enhancer.cuts_, fold.train, names, placement, enhancer.heat_
    )


def read_boxes(path: str, shared: SharedDataset) -> Supplied:
    return supplied.read_boxes(path, shared.open())


def forms() -> dict[str, Form]:
    return {name: entry.form() for name, entry in MODELS.items()}


def expected_memory(job: Job, shared: SharedDataset) -> int:
    from classifiers.experiment import runner

    return runner.expected_memory(job, shared.open())


def train(job: Job, shared: SharedDataset, models: Path) -> Result:
    """The model is left in `models`, under the run's identity."""
    from classifiers.experiment import runner
    from classifiers.storage import archive

    fitted = runner.fit(job, shared.open())
    archive.write(models / fitted.result.identity, "model", fitted.pipeline)
    return fitted.result


def ask(
    question: str, result: Result, shared: SharedDataset, models: Path, options: dict[str, Any]
) -> Any:
    from classifiers.experiment.occlusion import occlusion
    from classifiers.experiment.runner import Fitted
    from classifiers.storage import archive

    fitted = Fitted(result, archive.read(models / result.identity, "model"), shared.open())
    return {"occlusion": occlusion}[question](fitted, **options)


def region_test(job: Job, shared: SharedDataset) -> Any:
    from classifiers.experiment.region_test import region_test

    return region_test(job, shared.open())


def reproduce(folder: str, out: str) -> Any:
    from classifiers.experiment.reproduction import SEEDS
    from classifiers.figures.paper import reproduce_into

    return reproduce_into(folder, out, SEEDS)


def render(subject: Any, name: str, size: tuple[int, int], ratio: float, *colours: str) -> Any:
    from classifiers.figures import catalogue, style

    return catalogue.render(subject, name, size, ratio, style.Colours(*colours))


def figure_png(subject: Any, name: str) -> bytes:
    from classifiers.figures import catalogue

    return catalogue.figure_bytes(subject, name, "png")


def save_figure(subject: Any, name: str, path: str) -> None:
    from classifiers.figures import catalogue

    catalogue.save_figure(subject, name, path)


def prepare_drawing() -> None:
    """Import matplotlib and find its fonts while nobody is waiting for a figure."""
    from classifiers.figures import catalogue, style  # noqa: F401

    with style.styled(style.Colours()):
        pass

"""What the window asks its worker processes to do. No Qt here, and slow imports only inside."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import classifiers
from classifiers.core.job import Job
from classifiers.core.predictions import Predictions
from classifiers.core.result import Result
from classifiers.data import preview
from classifiers.data.display import in_turns
from classifiers.data.rows import Rows
from classifiers.data.shared import SharedDataset
from classifiers.evaluation.splits import Split
from classifiers.model_selection.comparison import Comparison, Standing, attempt_all, quickest_first
from classifiers.models.registry import MODELS, Form
from classifiers.preprocessing.registry import STEPS
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.placement import place
from classifiers.storage.study import Run, Store
from classifiers.utils import progress
from classifiers.utils.errors import Notice
from classifiers.utils.parameters import Param
from reml_gui.workers.found_regions import Found

TRAINER_IMPORTS = (
    "classifiers.core.runner",
    "classifiers.core.model",
    "sklearn.model_selection",
)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """With folds, that of the first."""

    rows: np.ndarray
    classes: np.ndarray  # Each row's place in `Loaded.class_counts`.
    mixed: np.ndarray  # An order in which the classes take turns.
    mean: np.ndarray | None  # The mean image.


def call(name: str, *arguments: Any) -> tuple[Any, list[str]]:
    """One of the package's public functions, with shared data opened. Also gives its notices."""
    given = [own.open() if isinstance(own, SharedDataset) else own for own in arguments]
    return _noticing(lambda: getattr(classifiers, name)(*given))


def _noticing(work: Callable[[], Any]) -> tuple[Any, list[str]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        value = work()
    return value, list(dict.fromkeys(str(w.message) for w in caught if w.category is Notice))


def training_set(shared: SharedDataset, split: Split) -> TrainingSet:
    data = shared.open()
    index, mean = split.apply(data)[0].train, None
    if data.image_shape:
        rows = Rows.of(data.X).subset(index)
        total = np.sum([rows.take(part).sum(0, np.float64) for part in rows.blocks()], 0)
        mean = (total / len(index)).reshape(data.image_shape)
    classes = data.class_numbers(list(data.class_counts))[index]
    return TrainingSet(index, classes, in_turns(classes), mean)


def scatter(shared: SharedDataset, rows: np.ndarray, axes: list[int]) -> Any:
    return preview.scatter(shared.open(), rows, axes)


def find_regions(
    shared: SharedDataset, split: Split, specs: tuple[str, ...], boxes: BoxAnnotations
) -> Found:
    data = shared.open()
    fold = split.apply(data)[0]
    (rows, y_true), _ = fold.parts(data, data.all_classes())
    enhancer = classifiers.RegionEnhancer(specs, boxes=boxes).fit(rows, y_true)
    assert rows.provenance and data.image_shape
    placement, names = place(enhancer.crops_, rows, {}), rows.provenance.names()
    return Found(
        split, data.image_shape, enhancer.crops_, fold.train, names, placement, enhancer.heat_
    )


def forms() -> tuple[dict[str, Form], dict[str, dict[str, Param]]]:
    """Return each classifier's form, and each step's parameters."""
    classifier_forms = {name: entry.form() for name, entry in MODELS.items()}
    return classifier_forms, {name: entry.parameters() for name, entry in STEPS.items()}


def at(place: tuple[str, str], function: Callable[..., Any], *arguments: Any) -> Any:
    """`place` is a device and a scheduler."""
    with classifiers.using(*place):
        return function(*arguments)


def train(job: Job, shared: SharedDataset, store: Store, caveats: tuple[str, ...]) -> Result:
    fitted = classifiers.fit(job, shared.open())
    return _kept(fitted.result, classifiers.Model.as_tested(fitted), store, caveats)


def train_all(jobs: list[tuple[Job, tuple[str, ...]]], shared: SharedDataset, store: Store) -> None:
    """Jobs with their caveats. Publishes each one's result, or why it has none, as it ends."""
    data = shared.open()
    caveats = {job.model: texts for job, texts in jobs}
    ordered = quickest_first([job for job, _ in jobs], data)
    progress.publish([job.model for job in ordered])
    for attempt in attempt_all(ordered, data, keep_models=True):
        if attempt.result is None:
            progress.publish(attempt.failure)
        else:
            progress.publish(
                _kept(attempt.result, attempt.model, store, caveats[attempt.job.model])
            )


def _kept(result: Result, model: Any, store: Store, caveats: tuple[str, ...]) -> Result:
    result = replace(result, warnings=caveats + result.warnings)
    with progress.stage("Keeping the model", 0.0):
        store.keep(result, model)
    return result


def search(job: Job, shared: SharedDataset, budget: float) -> Any:
    from classifiers.model_selection.search import search

    return search(job, shared.open(), budget)


def reproduce(folder: str, out: str) -> Any:
    from classifiers.model_selection.paper_reproduction import SEEDS
    from classifiers.reporting.paper_reproduction import reproduce_into

    return reproduce_into(folder, out, SEEDS)


def ask(
    question: str, run: Run, store: Store, shared: SharedDataset, options: dict[str, Any]
) -> Any:
    """`question` is a public function of a `Fitted`."""
    from classifiers.core.runner import Fitted

    pipeline = store.model(run).pipeline
    pipeline = pipeline.with_boxes(run.job.boxes)
    if question == "classify_sketch":
        options = options | {"model": _final_model(run, store, shared)}
    return getattr(classifiers, question)(
        Fitted(store.result(run), pipeline, shared.open()), **options
    )


def _final_model(run: Run, store: Store, shared: SharedDataset | None) -> Any:
    """Return the model to try and to save. A run of folds needs its data for that, once."""
    if shared is not None and store.lacks_final_model(run):
        store.keep_final_model(run, classifiers.refit(run.job, shared.open(), everything=False))
    return store.final_model(run)


def describe_model(model_path: str) -> str:
    """Return what a saved model takes and gives."""
    from classifiers.storage.models import open_model

    return open_model(model_path).describe()


def classify_by_file(model_path: str, path: str, transpose: bool) -> Predictions:
    """Classify a file or folder with a saved model."""
    from classifiers.storage.models import open_model

    predictions = _classify(open_model(model_path), path, transpose)
    return replace(predictions, files=(*predictions.files, model_path))


def classify_by_run(
    run: Run, store: Store, shared: SharedDataset | None, path: str, transpose: bool
) -> Predictions:
    """Classify a file or folder with a run's model."""
    return _classify(_final_model(run, store, shared), path, transpose)


def _classify(model: Any, path: str, transpose: bool) -> Predictions:
    with progress.stage("Classifying"):
        return model.apply(model.read(path, transpose=transpose))


def save_model(
    run: Run, store: Store, shared: SharedDataset | None, everything: bool, path: str
) -> str:
    """With `everything`, it is trained again on all the data. A path in .onnx is exported."""
    if everything and shared:
        model = classifiers.refit(run.job, shared.open())
    else:
        model = _final_model(run, store, shared)
    model = replace(model, origin=run.job.data)
    if path.lower().endswith(".onnx"):
        return classifiers.export_onnx(model, path)
    classifiers.save_model(model, path)
    return ""


def comparison(runs: list[Run], store: Store, failures: dict[str, str]) -> Comparison:
    return Comparison.of([Standing.of(run.name, store.result(run)) for run in runs], failures)


def save_report(runs: list[Run], store: Store, reports: dict[str, Any], path: str) -> Any:
    return call("save_report", {run.name: store.result(run) for run in runs}, path, reports)


def render(subject: Any, name: str, size: tuple[int, int], ratio: float, *colours: str) -> Any:
    from classifiers.reporting.figures import catalogue, style

    return catalogue.render(subject, name, size, ratio, style.Colours(*colours))


def figure_png(subject: Any, name: str, look: Any) -> tuple[bytes, list[str]]:
    from classifiers.reporting.figures import catalogue

    return _noticing(lambda: catalogue.figure_bytes(subject, name, "png", look))


def prepare_drawing() -> None:
    """Import matplotlib and find its fonts while nobody is waiting for a figure."""
    from classifiers.reporting.figures import catalogue  # noqa: F401

"""The work of one fold: train a new pipeline on its training set, and score its test set."""

import warnings
from dataclasses import dataclass, field, replace
from importlib import import_module
from time import perf_counter

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from classifiers.core.diagnostics import reconstruct, what_was_learned
from classifiers.core.job import Job
from classifiers.core.pipeline import Pipeline
from classifiers.core.result import Reconstruction, Scores
from classifiers.core.unfamiliar import Bounds, Unfamiliar, find_unfamiliar
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows, sample_index
from classifiers.evaluation.metrics import measure
from classifiers.evaluation.splits import Fold
from classifiers.execution.sizes import is_small_solve
from classifiers.features import extraction
from classifiers.models.learned import Learned
from classifiers.utils import progress
from classifiers.utils.errors import Notice

_MOST_RESCORED = 100_000  # Samples of the training set that are scored.
_FIT_AND_TEST_SHARE = 0.8  # Of the progress bar, for the fit and the test set's features.
_REPORTED_WARNINGS = (ConvergenceWarning, Notice)


@dataclass(frozen=True)
class FoldResult:
    """This is what one fold found. Only the first keeps its pipeline and what that has to show."""

    probabilities: np.ndarray  # Test samples × classes.
    placement_sources: np.ndarray | None  # How the test images got their moving regions.
    warnings: tuple[str, ...]
    fit_seconds: float
    predict_seconds: float
    feature_seconds: float
    pipeline: Pipeline | None = None
    unfamiliar: Unfamiliar | None = None
    bounds: Bounds | None = None
    training: Scores | None = None
    reconstruction: Reconstruction | None = None
    learned: Learned = field(default_factory=Learned)
    projection_y_true: np.ndarray = field(default_factory=lambda: np.arange(0))


def fit_fold(data: Dataset, job: Job, number: int, fold: Fold, brief: bool) -> FoldResult:
    """Train a new pipeline on one fold's training set, and score its test set.

    `number` counts the folds from 0. If `brief`, nothing else is measured.
    """
    classes = data.all_classes()
    pipeline = Pipeline.build(job, data, number)
    (training_rows, y_train), (test_rows, _) = fold.train_and_test(data, classes)
    is_first = number == 0
    if not is_small_solve(len(training_rows), training_rows.width):
        # Large linear fits load PyTorch when they need it, which must not count as training time.
        import_module("torch")

    # Pretrained features take nearly all the time, and as long for a test image as for any other.
    test_share = 0.0
    if pipeline.pretrained:
        test_share = _FIT_AND_TEST_SHARE * len(test_rows) / (len(training_rows) + len(test_rows))
    earlier_feature_seconds = extraction.seconds_spent()
    started = _clock()
    with progress.stage(share=_FIT_AND_TEST_SHARE - test_share):
        inputs, warning_texts = _fit_and_record_warnings(pipeline, training_rows, y_train)
    trained = _clock()
    with progress.stage(share=test_share, prefix="Test set: "):
        test_inputs = pipeline.transform(test_rows)
    with progress.stage("Scoring the test set", 0.03):
        probabilities = pipeline.probabilities(test_inputs, len(classes))
    tested = _clock()

    fold_result = FoldResult(
        probabilities=probabilities,
        placement_sources=_placement_sources(pipeline, test_rows),
        warnings=warning_texts,
        fit_seconds=trained - started,
        predict_seconds=tested - trained,
        feature_seconds=extraction.seconds_spent() - earlier_feature_seconds,
        pipeline=pipeline if is_first else None,
    )
    if brief:
        return fold_result

    bounds = Bounds.fit(training_rows)
    unfamiliar = find_unfamiliar(test_rows, bounds, pipeline.encoder, data.schema)
    fold_result = replace(fold_result, unfamiliar=unfamiliar, bounds=bounds)
    if not is_first:
        return fold_result
    training_scores = _training_scores(pipeline, inputs, fold, data)
    reconstruction = reconstruct(pipeline, fold, data, classes)
    learned, projection_y_true = what_was_learned(pipeline, fold, data, classes)
    return replace(
        fold_result,
        training=training_scores,
        reconstruction=reconstruction,
        learned=learned,
        projection_y_true=projection_y_true,
    )


def _clock() -> float:
    """Return a time that stands still while pretrained features are computed.

    The first classifier on some photographs would otherwise seem far slower than the next.
    """
    return perf_counter() - extraction.seconds_spent()


def _placement_sources(pipeline: Pipeline, rows: Rows) -> np.ndarray | None:
    """Return how each image got each region that moves, or None if no region moves."""
    moves = [crop.moves for crop in pipeline.enhancer.crops_]
    return pipeline.enhancer.locate(rows).sources[:, moves] if any(moves) else None


def _fit_and_record_warnings(
    pipeline: Pipeline, rows: Rows, y: np.ndarray
) -> tuple[Rows, tuple[str, ...]]:
    """Fit the pipeline. Return the rows that its classifier took, and what it warned of."""
    with warnings.catch_warnings(record=True) as caught:
        for category in _REPORTED_WARNINGS:
            warnings.simplefilter("always", category)
        inputs = pipeline.fit(rows, y)
    reported = [warning for warning in caught if warning.category in _REPORTED_WARNINGS]
    return inputs, tuple(str(warning.message) for warning in reported)


def _training_scores(pipeline: Pipeline, inputs: Rows, fold: Fold, data: Dataset) -> Scores:
    """Return the scores of the samples that the pipeline learned from."""
    # A sample gives the training score to a fraction of a point, at a fraction of the time.
    indices = sample_index(len(inputs), _MOST_RESCORED, np.random.default_rng(0))
    with progress.stage("Scoring the training set", 0.12):
        probabilities = pipeline.probabilities(inputs.subset(indices), len(data.all_classes()))
    return score_samples("training", data, [fold.train[indices]], probabilities.astype(np.float32))


def score_samples(
    set_name: str,
    data: Dataset,
    indices_by_fold: list[np.ndarray | None],
    probabilities: np.ndarray,
) -> Scores:
    """Return the scores of these samples. Indices of None stand for the data's own test set."""
    samples = data
    sample_groups = data.split_groups
    if indices_by_fold[0] is None and data.test:
        samples = data.test
        sample_groups = data.test.groups
    by_fold = [np.arange(len(samples.y)) if rows is None else rows for rows in indices_by_fold]
    rows = np.concatenate(by_fold)
    y_true = samples.class_numbers(data.all_classes())[rows]
    groups = None if sample_groups is None else sample_groups[rows]
    return Scores(
        part=set_name,
        rows=rows,
        in_test_set=samples is not data,
        origins=rows + 1 if samples.origins is None else samples.origins[rows],
        y_true=y_true,
        predicted=probabilities.argmax(1),
        probabilities=probabilities,
        folds=np.repeat(range(len(by_fold)), [len(indices) for indices in by_fold]),
        groups=groups,
        metrics=measure(y_true, probabilities, groups=groups),
        ids=None if samples.ids is None else samples.ids[rows],
        id_column=None if samples.ids is None else samples.id_column,
    )

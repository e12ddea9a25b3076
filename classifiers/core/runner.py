"""`run`: the one way from a job to a result."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter
from typing import Any
from uuid import uuid4

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from classifiers.core.diagnostics import reconstruct, what_was_learned
from classifiers.core.job import Job
from classifiers.core.parallel import map_jobs
from classifiers.core.pipeline import Pipeline
from classifiers.core.result import Reconstruction, Result, Scores
from classifiers.core.unfamiliar import Bounds, Unfamiliar, find_unfamiliar
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows, sample_index
from classifiers.evaluation.metrics import measure
from classifiers.evaluation.splits import Fold
from classifiers.evaluation.threshold import DEFAULT_THRESHOLD, checked_threshold, predicted_classes
from classifiers.models.learned import Learned
from classifiers.regions.notices import for_new_images, placement_notes
from classifiers.regions.placement import Crop
from classifiers.utils import progress
from classifiers.utils.errors import Message, Notice

MOST_RESCORED = 100_000  # Samples of the training set that are scored.
_REPORTED_WARNINGS = (ConvergenceWarning, Notice)


@dataclass(frozen=True)
class Fitted:
    """A result with its data and its model, for further questions. With folds, the first's."""

    result: Result
    pipeline: Pipeline
    data: Dataset
    bounds: Bounds | None = None  # Of its training set, if they were measured.

    @cached_property
    def pipeline_of_all_folds(self) -> Pipeline:
        """The pipeline trained once more, on all the samples that are not sealed."""
        job = self.result.job
        return fit_pipeline(job, self.data, job.split.unsealed(self.data).train)

    def at_threshold(self, positive: str, threshold: float = DEFAULT_THRESHOLD) -> "Fitted":
        """Return the run with this threshold, which its exports and its saved model then have."""
        return replace(self, result=self.result.at_threshold(positive, threshold))

    @property
    def fold(self) -> Fold:
        return self.result.job.split.apply(self.data)[0]

    def training_set(self) -> tuple[Rows, np.ndarray]:
        return self.fold.train_and_test(self.data, list(self.result.classes))[0]

    def test_set(self) -> tuple[Rows, np.ndarray]:
        return self.fold.train_and_test(self.data, list(self.result.classes))[1]

    def predict(self, rows: Rows) -> np.ndarray:
        """Return the class numbers that the run's model and threshold give for raw rows."""
        with progress.listen(None):
            inputs = self.pipeline.transform(rows)
            probabilities = self.pipeline.probabilities(inputs, len(self.result.classes))
        return predicted_classes(probabilities, self.result.scores.threshold)

    def accuracy_on(self, rows: Rows, y_true: np.ndarray) -> float:
        """Return the share of raw rows that the run's model classifies rightly."""
        return float((self.predict(rows) == y_true).mean())


@dataclass(frozen=True)
class _FoldResult:
    """This is what one fold found. Only the first keeps its pipeline and what that has to show."""

    probabilities: np.ndarray  # Test samples × classes.
    placed: np.ndarray | None  # How the test images got their moving regions.
    warnings: tuple[str, ...]
    fit_seconds: float
    predict_seconds: float
    pipeline: Pipeline | None = None
    unfamiliar: Unfamiliar | None = None
    bounds: Bounds | None = None
    training: Scores | None = None
    reconstruction: Reconstruction | None = None
    learned: tuple[Learned, np.ndarray] = field(default_factory=lambda: (Learned(), np.arange(0)))


def with_loaded_data(job: Job, data: Dataset | None) -> tuple[Job, Dataset]:
    """Return the job with its data's hash, and that data. Without `data`, read the job's."""
    if data is None:
        with progress.stage("Reading the data", 0.0):
            data = job.data.load()
    return replace(job, data=replace(job.data, digest=data.digest)), data


def fit_pipeline(job: Job, data: Dataset, rows: np.ndarray) -> Pipeline:
    """Return the job's pipeline, trained on these rows and tested on none."""
    pipeline = Pipeline.build(job, data)
    pipeline.fit(*Fold(rows, rows[:0]).train_and_test(data, data.all_classes())[0])
    return pipeline


def run(job: Job, data: Dataset | None = None) -> Result:
    """Train on the training set only, and score the test set.

    Parameters
    ----------
    job : Job
        What to train, on which data and split.
    data : Dataset, optional
        The job's data, if it has been read already.

    Returns
    -------
    Result
        The scores, and all that the figures show.

    Examples
    --------
    >>> from classifiers import Job, run
    >>> run(Job("example:iris", "fisher")).accuracy > 0.9
    True
    """
    return fit(job, data).result


def fit(
    job: Job, data: Dataset | None = None, brief: bool = False, folds: list[Fold] | None = None
) -> Fitted:
    """Train and score as `run` does, and keep the model for further questions and for saving.

    Parameters
    ----------
    job : Job
        What to train, on which data and split.
    data : Dataset, optional
        The job's data, if it has been read already.
    brief : bool, default=False
        Whether to score the test set and do no more, as a search does.
    folds : list of Fold, optional
        They take the place of the job's split.

    Returns
    -------
    Fitted
        The `result`, with its `pipeline` and its `data`. With folds, the pipeline is the first's.

    Examples
    --------
    >>> from classifiers import Job, fit
    >>> fit(Job("example:iris", "fisher")).result.classes
    ('setosa', 'versicolor', 'virginica')
    """
    job, data = with_loaded_data(job, data)
    folds = folds or job.split.apply(data)
    # Whatever is wrong with the job is refused before any training.
    checked_threshold(data.all_classes(), job.positive, job.threshold)
    given_parameters = Pipeline.build(job, data).classifier.checked_parameters()

    fold_results = _fit_folds(job, data, folds, brief)
    result = _result(job, data, folds, fold_results, given_parameters)
    first = fold_results[0]
    assert first.pipeline is not None
    return Fitted(result.of_job(job), first.pipeline, data, first.bounds)


def _fit_folds(job: Job, data: Dataset, folds: list[Fold], brief: bool) -> list[_FoldResult]:
    """Train and test each fold: here in turn, or side by side on a cluster."""
    calls = []
    for number, fold in enumerate(folds):
        prefix = f"Fold {number + 1} of {len(folds)}: " if len(folds) > 1 else ""
        calls.append((prefix, job, number, fold, brief))
    return list(map_jobs(_fit_fold, data, calls))


def _fit_fold(data: Dataset, job: Job, number: int, fold: Fold, brief: bool) -> _FoldResult:
    """Train a new pipeline on one fold's training set, and score its test set."""
    classes = data.all_classes()
    pipeline = Pipeline.build(job, data, number)
    (training_rows, y_train), (test_rows, _) = fold.train_and_test(data, classes)
    is_first = number == 0

    started = perf_counter()
    inputs, warning_texts = _fit_and_record_warnings(pipeline, training_rows, y_train)
    trained = perf_counter()
    with progress.stage("Scoring the test set", 0.03):
        probabilities = pipeline.probabilities(pipeline.transform(test_rows), len(classes))
    tested = perf_counter()

    moves = [crop.moves for crop in pipeline.enhancer.crops_]
    fold_result = _FoldResult(
        probabilities=probabilities,
        placed=pipeline.enhancer.locate(test_rows).sources[:, moves] if any(moves) else None,
        warnings=warning_texts,
        fit_seconds=trained - started,
        predict_seconds=tested - trained,
        pipeline=pipeline if is_first else None,
    )
    if brief:
        return fold_result

    bounds = Bounds.fit(training_rows)
    unfamiliar = find_unfamiliar(test_rows, bounds, pipeline.encoder, data.schema)
    fold_result = replace(fold_result, unfamiliar=unfamiliar, bounds=bounds)
    if not is_first:
        return fold_result
    return replace(
        fold_result,
        training=_training_scores(pipeline, inputs, fold, data),
        reconstruction=reconstruct(pipeline, fold, data, classes),
        learned=what_was_learned(pipeline, fold, data, classes),
    )


def _fit_and_record_warnings(
    pipeline: Pipeline, rows: Rows, y: np.ndarray
) -> tuple[Rows, tuple[str, ...]]:
    """Fit the pipeline. Return the rows that its classifier took, and what it warned of."""
    with progress.stage(share=0.8), warnings.catch_warnings(record=True) as caught:
        for category in _REPORTED_WARNINGS:
            warnings.simplefilter("always", category)
        inputs = pipeline.fit(rows, y)
    reported = [warning for warning in caught if warning.category in _REPORTED_WARNINGS]
    return inputs, tuple(str(warning.message) for warning in reported)


def _training_scores(pipeline: Pipeline, inputs: Rows, fold: Fold, data: Dataset) -> Scores:
    """Return the scores of the samples that the pipeline learned from."""
    # A sample gives the training score to a fraction of a point, at a fraction of the time.
    indices = sample_index(len(inputs), MOST_RESCORED, np.random.default_rng(0))
    with progress.stage("Scoring the training set", 0.12):
        probabilities = pipeline.probabilities(inputs.subset(indices), len(data.all_classes()))
    return _scores("training", data, [fold.train[indices]], probabilities.astype(np.float32))


def _result(
    job: Job,
    data: Dataset,
    folds: list[Fold],
    fold_results: list[_FoldResult],
    given_parameters: dict[str, Any],
) -> Result:
    """Return the result of all folds: their test samples pooled, and the first one's model."""
    first = fold_results[0]
    pipeline = first.pipeline
    assert pipeline is not None
    classes = data.all_classes()
    parameters = pipeline.classifier.parameters_
    crops = pipeline.enhancer.crops_
    learned, projection_y_true = first.learned
    training_class_counts = np.bincount(data.class_numbers(classes)[folds[0].train])

    scores = _test_scores(job, data, folds, fold_results)
    warning_texts = (
        *job.caveats,
        *_fit_warnings(fold_results),
        *_region_notes(crops, fold_results),
    )
    unfamiliar = _pooled_unfamiliar(fold_results)
    if unfamiliar is not None:
        scores = replace(scores, unfamiliar=unfamiliar.marks)
        warning_texts += unfamiliar.notices("test sample")

    return Result(
        identity=uuid4().hex,
        job=job,
        data=data.describe(),
        split=job.split.describe(data),
        image_shape=data.image_shape,
        classes=tuple(classes),
        majority_class=int(training_class_counts.argmax()),
        regions=tuple(dict.fromkeys(crop.spec for crop in crops)),
        boxes=pipeline.enhancer.boxes_,
        heat=pipeline.enhancer.heat_,
        parameters=parameters,
        chosen=tuple(name for name in parameters if parameters[name] != given_parameters[name]),
        precision=pipeline.classifier.arithmetic_,
        n_train=len(folds[0].train),
        scores=scores,
        training=first.training,
        reconstruction=first.reconstruction,
        learned=learned,
        projection_y_true=projection_y_true,
        explained_variance=pipeline.explained_variance(),
        columns=pipeline.output_names(data.columns),
        fit_seconds=sum(fold_result.fit_seconds for fold_result in fold_results),
        predict_seconds=sum(fold_result.predict_seconds for fold_result in fold_results),
        notices=data.notices,
        inflating_notices=tuple(text for text in data.notices if Message.of(text).inflates_score),
        warnings=warning_texts,
    )


def _test_scores(
    job: Job, data: Dataset, folds: list[Fold], fold_results: list[_FoldResult]
) -> Scores:
    """Return the scores of all the folds' test samples together."""
    if len(folds) > 1:
        set_name = "cross-validated"
    elif job.split.final:
        set_name = "sealed test"
    else:
        set_name = "test"
    probabilities = np.concatenate([fold_result.probabilities for fold_result in fold_results])
    return _scores(set_name, data, [fold.test for fold in folds], probabilities)


def _fit_warnings(fold_results: list[_FoldResult]) -> list[str]:
    """Return what the folds' fits warned of, each once."""
    texts = (text for fold_result in fold_results for text in fold_result.warnings)
    return list(dict.fromkeys(texts))


def _region_notes(crops: tuple[Crop, ...], fold_results: list[_FoldResult]) -> list[str]:
    """Return how the test images got their moving regions, and how new images will."""
    moving = tuple(crop for crop in crops if crop.moves)
    if not moving:
        return for_new_images(crops)
    placed = [fold_result.placed for fold_result in fold_results if fold_result.placed is not None]
    return placement_notes(moving, np.concatenate(placed), "test") + for_new_images(crops)


def _pooled_unfamiliar(fold_results: list[_FoldResult]) -> Unfamiliar | None:
    """Return which test samples are unlike their training sets, or None for a brief run."""
    by_fold = [fold_result.unfamiliar for fold_result in fold_results if fold_result.unfamiliar]
    if not by_fold:
        return None
    marks = np.concatenate([unfamiliar.marks for unfamiliar in by_fold])
    causes = dict.fromkeys(cause for unfamiliar in by_fold for cause in unfamiliar.causes)
    return Unfamiliar(marks, list(causes))


def _scores(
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

"""`run`: the one way from a job to a result."""

import warnings
from dataclasses import dataclass, field, replace
from time import perf_counter

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from classifiers import progress
from classifiers.data.dataset import Dataset
from classifiers.errors import Notice
from classifiers.evaluation.metrics import measure
from classifiers.evaluation.splits import Fold
from classifiers.experiment.insight import reconstruct, what_was_learned
from classifiers.experiment.job import Job
from classifiers.experiment.pipeline import Pipeline
from classifiers.experiment.result import Result

_TOLD = (ConvergenceWarning, Notice)


@dataclass
class _Tally:
    """What the folds add up to."""

    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    train_hits: int = 0
    train_count: int = 0
    warnings: dict[str, None] = field(default_factory=dict)


def expected_memory(job: Job, data: Dataset) -> int:
    """Check the job against the data, and say how many bytes training will take."""
    classes = data.all_classes()
    (rows, _), _ = job.split.apply(data)[0].parts(data, classes)
    return Pipeline.build(job, data).check_memory(rows, len(classes))


def run(job: Job, data: Dataset | None = None) -> Result:
    """Fit on the training part only, and score. Without `data`, the job's own is read."""
    if data is None:
        with progress.stage("Reading the data", 0.02):
            data = job.data.load()
    job = replace(job, data=replace(job.data, digest=data.digest))
    classes, folds = data.all_classes(), job.split.apply(data)
    pipeline, tally = Pipeline.build(job, data), _Tally()
    given, scored = pipeline.classifier.checked_parameters(), []
    for number, fold in enumerate(folds):
        prefix = f"Fold {number + 1} of {len(folds)}: " * (len(folds) > 1)
        with progress.stage(share=0.98 / len(folds), prefix=prefix):
            scored.append(_fit_and_score(pipeline, fold, data, classes, tally))
            if number == 0:
                parameters, kernel = (
                    pipeline.classifier.parameters_,
                    pipeline.classifier.arithmetic_,
                )
                reconstruction = reconstruct(pipeline, fold, data, classes)
                learned, shown_truth = what_was_learned(pipeline, fold, data, classes)
                columns = data.columns and pipeline.encoder.names(data.columns)
                variance = pipeline.pca and pipeline.pca.explained_variance_ratio_
    test_rows, truth, probabilities = map(np.concatenate, zip(*scored, strict=True))
    return Result(
        job=job,
        split=job.split.describe(data),
        classes=tuple(classes),
        boxes=pipeline.enhancer.boxes_,
        parameters=parameters,
        chosen=tuple(name for name in parameters if parameters[name] != given[name]),
        kernel=kernel,
        train_accuracy=tally.train_hits / tally.train_count,
        n_train=len(folds[0].train),
        test_rows=test_rows,
        truth=truth,
        probabilities=probabilities,
        metrics=measure(truth, probabilities),
        reconstruction=reconstruction,
        learned=learned,
        shown_truth=shown_truth,
        explained_variance=variance,
        columns=None if pipeline.pca else columns or None,
        fit_seconds=tally.fit_seconds,
        predict_seconds=tally.predict_seconds,
        notices=data.notices + tuple(tally.warnings),
    )


def _fit_and_score(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str], tally: _Tally
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The test part's row numbers, class numbers and probabilities."""
    (train, train_truth), (test, test_truth) = fold.parts(data, classes)
    classifier = pipeline.classifier
    start = perf_counter()
    with progress.stage(share=0.8), warnings.catch_warnings(record=True) as caught:
        for kind in _TOLD:
            warnings.simplefilter("always", kind)
        pipeline.fit(train, train_truth)
    tally.warnings |= {str(w.message): None for w in caught if w.category in _TOLD}
    fitted = perf_counter()
    with progress.stage("Scoring the test part", 0.03):
        probabilities = np.zeros((len(test), len(classes)))  # A class that training lacks gets 0.
        probabilities[:, classifier.classes_] = classifier.predict_proba(pipeline.inputs(test))
    tally.fit_seconds += fitted - start
    tally.predict_seconds += perf_counter() - fitted
    with progress.stage("Scoring the training part", 0.12):
        tally.train_hits += int((classifier.predict(pipeline.inputs(train)) == train_truth).sum())
    tally.train_count += len(train)
    return np.arange(len(test)) if fold.test is None else fold.test, test_truth, probabilities

"""`run`: the one way from a job to a result."""

import warnings
from dataclasses import dataclass, field, replace
from time import perf_counter
from uuid import uuid4

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from classifiers import progress
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows
from classifiers.errors import Notice
from classifiers.evaluation.metrics import measure
from classifiers.evaluation.splits import Fold
from classifiers.experiment.insight import reconstruct, what_was_learned
from classifiers.experiment.job import Job
from classifiers.experiment.pipeline import Pipeline
from classifiers.experiment.result import Result
from classifiers.models.learned import Learned
from classifiers.regions.notes import for_new_pictures, placement_notes

_TOLD = (ConvergenceWarning, Notice)


@dataclass(frozen=True)
class Fitted:
    """A result with its data and its model, for further questions. With folds, the first's."""

    result: Result
    pipeline: Pipeline
    data: Dataset

    def training_part(self) -> tuple[Rows, np.ndarray]:
        return self._parts()[0]

    def test_part(self) -> tuple[Rows, np.ndarray]:
        return self._parts()[1]

    def _parts(self) -> list[tuple[Rows, np.ndarray]]:
        fold = self.result.job.split.apply(self.data)[0]
        return fold.parts(self.data, list(self.result.classes))


@dataclass
class _Tally:
    """What the folds add up to."""

    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    train_hits: int = 0
    train_count: int = 0
    placed: list[np.ndarray] = field(default_factory=list)  # How test pictures got moving regions.
    warnings: dict[str, None] = field(default_factory=dict)


def loaded(job: Job, data: Dataset | None) -> tuple[Job, Dataset]:
    """The job with its data's hash, and that data. Without `data`, the job's own is read."""
    if data is None:
        with progress.stage("Reading the data", 0.0):
            data = job.data.load()
    return replace(job, data=replace(job.data, digest=data.digest)), data


def expected_memory(job: Job, data: Dataset) -> int:
    """Check the job against the data, and say how many bytes training will take."""
    classes = data.all_classes()
    (rows, _), _ = job.split.apply(data)[0].parts(data, classes)
    return Pipeline.build(job, data).check_memory(rows, len(classes))


def run(job: Job, data: Dataset | None = None) -> Result:
    """Fit on the training part only, and score. Without `data`, the job's own is read."""
    return fit(job, data).result


def fit(job: Job, data: Dataset | None = None, brief: bool = False) -> Fitted:
    """As `run`, but the model is kept. A `brief` run scores the test part, and does no more."""
    job, data = loaded(job, data)
    classes, folds = data.all_classes(), job.split.apply(data)
    first, tally, scored = Pipeline.build(job, data), _Tally(), []
    given, reconstruction = first.classifier.checked_parameters(), None
    learned, shown_truth = Learned(), np.arange(0)
    for number, fold in enumerate(folds):
        prefix = f"Fold {number + 1} of {len(folds)}: " * (len(folds) > 1)
        with progress.stage(share=1 / len(folds), prefix=prefix):
            pipeline = Pipeline.build(job, data) if number else first
            scored.append(_fit_and_score(pipeline, fold, data, classes, tally, brief))
            if pipeline is first and not brief:
                reconstruction = reconstruct(first, fold, data, classes)
                learned, shown_truth = what_was_learned(first, fold, data, classes)
    test_rows, truth, probabilities = map(np.concatenate, zip(*scored, strict=True))
    parameters, cuts = first.classifier.parameters_, first.enhancer.cuts_
    moving = tuple(cut for cut in cuts if cut.moves)
    placed = placement_notes(moving, np.concatenate(tally.placed), "test") if moving else []
    groups = data.together if folds[0].test is not None else getattr(data.test, "groups", None)
    result = Result(
        identity=uuid4().hex,
        job=job,
        image_shape=data.image_shape,
        split=job.split.describe(data),
        classes=tuple(classes),
        regions=tuple(dict.fromkeys(cut.spec for cut in cuts)),
        boxes=first.enhancer.boxes_,
        heat=first.enhancer.heat_,
        parameters=parameters,
        chosen=tuple(name for name in parameters if parameters[name] != given[name]),
        kernel=first.classifier.arithmetic_,
        train_accuracy=tally.train_hits / tally.train_count if tally.train_count else np.nan,
        n_train=len(folds[0].train),
        test_rows=test_rows,
        truth=truth,
        folds=np.repeat(range(len(folds)), [len(rows) for rows, _, _ in scored]),
        groups=None if groups is None else groups[test_rows],
        probabilities=probabilities,
        metrics=measure(truth, probabilities),
        reconstruction=reconstruction,
        learned=learned,
        shown_truth=shown_truth,
        explained_variance=first.pca and first.pca.explained_variance_ratio_,
        columns=first.encoder.names(data.columns) if data.columns and not first.pca else None,
        fit_seconds=tally.fit_seconds,
        predict_seconds=tally.predict_seconds,
        notices=data.notices,
        warnings=(*tally.warnings, *placed, *for_new_pictures(cuts)),
    )
    return Fitted(result, first, data)


def _fit_and_score(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str], tally: _Tally, brief: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The test part's row numbers, class numbers and probabilities."""
    (train, train_truth), (test, test_truth) = fold.parts(data, classes)
    classifier = pipeline.classifier
    start = perf_counter()
    with progress.stage(share=0.8), warnings.catch_warnings(record=True) as caught:
        for kind in _TOLD:
            warnings.simplefilter("always", kind)
        inputs = pipeline.fit(train, train_truth)
    tally.warnings |= {str(w.message): None for w in caught if w.category in _TOLD}
    fitted = perf_counter()
    with progress.stage("Scoring the test part", 0.03):
        probabilities = np.zeros((len(test), len(classes)))  # A class that training lacks gets 0.
        probabilities[:, classifier.classes_] = classifier.predict_proba(pipeline.inputs(test))
    tally.fit_seconds += fitted - start
    tally.predict_seconds += perf_counter() - fitted
    if any(moving := [cut.moves for cut in pipeline.enhancer.cuts_]):
        tally.placed.append(pipeline.enhancer.locate(test).how[:, moving])
    if not brief:
        with progress.stage("Scoring the training part", 0.12):
            tally.train_hits += int((classifier.predict(inputs) == train_truth).sum())
        tally.train_count += len(train)
    return np.arange(len(test)) if fold.test is None else fold.test, test_truth, probabilities

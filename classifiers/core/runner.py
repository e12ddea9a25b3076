"""`run`: the one way from a job to a result."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter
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
from classifiers.evaluation.threshold import DEFAULT_THRESHOLD, checked_threshold, decided
from classifiers.models.learned import Learned
from classifiers.regions.notices import for_new_images, placement_notes
from classifiers.utils import progress
from classifiers.utils.errors import Message, Notice

MOST_RESCORED = 100_000  # Samples of the training set that are scored.
_TOLD = (ConvergenceWarning, Notice)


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
        return self.fold.parts(self.data, list(self.result.classes))[0]

    def test_set(self) -> tuple[Rows, np.ndarray]:
        return self.fold.parts(self.data, list(self.result.classes))[1]

    def predict(self, rows: Rows) -> np.ndarray:
        """Return the class numbers that the run's model and threshold give for raw rows."""
        with progress.listen(None):
            inputs = self.pipeline.transform(rows)
            probabilities = self.pipeline.probabilities(inputs, len(self.result.classes))
        return decided(probabilities, self.result.scores.threshold)

    def accuracy_on(self, rows: Rows, y_true: np.ndarray) -> float:
        """Return the share of raw rows that the run's model classifies rightly."""
        return float((self.predict(rows) == y_true).mean())


@dataclass(frozen=True)
class _Tested:
    """What one fold found. Only the first keeps its pipeline and what that has to show."""

    probabilities: np.ndarray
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


def loaded(job: Job, data: Dataset | None) -> tuple[Job, Dataset]:
    """The job with its data's hash, and that data. Without `data`, the job's own is read."""
    if data is None:
        with progress.stage("Reading the data", 0.0):
            data = job.data.load()
    return replace(job, data=replace(job.data, digest=data.digest)), data


def fit_pipeline(job: Job, data: Dataset, rows: np.ndarray) -> Pipeline:
    """Return the job's pipeline, trained on these rows and tested on none."""
    pipeline = Pipeline.build(job, data)
    pipeline.fit(*Fold(rows, rows[:0]).parts(data, data.all_classes())[0])
    return pipeline


def run(job: Job, data: Dataset | None = None) -> Result:
    """Fit on the training set only, and score. Without `data`, the job's own is read."""
    return fit(job, data).result


def fit(
    job: Job, data: Dataset | None = None, brief: bool = False, folds: list[Fold] | None = None
) -> Fitted:
    """As `run`, but the model is kept. A `brief` run scores the test set, and does no more.

    `folds` take the place of the job's split.
    """
    job, data = loaded(job, data)
    classes, folds = data.all_classes(), folds or job.split.apply(data)
    checked_threshold(classes, job.positive, job.threshold)  # Before any training.
    given = Pipeline.build(job, data).classifier.checked_parameters()
    calls = [
        (f"Fold {number + 1} of {len(folds)}: " * (len(folds) > 1), job, number, fold, brief)
        for number, fold in enumerate(folds)
    ]
    found: list[_Tested] = list(map_jobs(_fit_and_test, data, calls))
    first, (learned, projection_y_true) = found[0].pipeline, found[0].learned
    assert first is not None
    parameters, crops = first.classifier.parameters_, first.enhancer.crops_
    moving, hows = (
        tuple(c for c in crops if c.moves),
        [f.placed for f in found if f.placed is not None],
    )
    placed = placement_notes(moving, np.concatenate(hows), "test") if moving else []
    tested = np.concatenate([own.probabilities for own in found])
    part = "cross-validated" if len(folds) > 1 else "sealed test" if job.split.final else "test"
    scores = _scores(part, data, classes, [f.test for f in folds], tested)
    doubts: tuple[str, ...] = ()
    if unfamiliar := [outcome.unfamiliar for outcome in found if outcome.unfamiliar]:
        marks = np.concatenate([of_fold.marks for of_fold in unfamiliar])
        causes = dict.fromkeys(cause for of_fold in unfamiliar for cause in of_fold.causes)
        scores = replace(scores, unfamiliar=marks)
        doubts = Unfamiliar(marks, list(causes)).notices("test sample")
    result = Result(
        identity=uuid4().hex,
        job=job,
        data=data.describe(),
        split=job.split.describe(data),
        image_shape=data.image_shape,
        classes=tuple(classes),
        majority_class=int(np.bincount(data.class_numbers(classes)[folds[0].train]).argmax()),
        regions=tuple(dict.fromkeys(crop.spec for crop in crops)),
        boxes=first.enhancer.boxes_,
        heat=first.enhancer.heat_,
        parameters=parameters,
        chosen=tuple(name for name in parameters if parameters[name] != given[name]),
        precision=first.classifier.arithmetic_,
        n_train=len(folds[0].train),
        scores=scores,
        training=found[0].training,
        reconstruction=found[0].reconstruction,
        learned=learned,
        projection_y_true=projection_y_true,
        explained_variance=first.explained_variance(),
        columns=first.output_names(data.columns),
        fit_seconds=sum(own.fit_seconds for own in found),
        predict_seconds=sum(own.predict_seconds for own in found),
        notices=data.notices,
        inflating_notices=tuple(n for n in data.notices if Message.of(n).inflates_score),
        warnings=(
            *{text: None for own in found for text in own.warnings},
            *placed,
            *for_new_images(crops),
            *doubts,
        ),
    )
    return Fitted(result.of_job(job), first, data, found[0].bounds)


def _fit_and_test(data: Dataset, job: Job, number: int, fold: Fold, brief: bool) -> _Tested:
    classes, pipeline = data.all_classes(), Pipeline.build(job, data, number)
    (train, y_true), (test, _) = fold.parts(data, classes)
    start = perf_counter()
    with progress.stage(share=0.8), warnings.catch_warnings(record=True) as caught:
        for kind in _TOLD:
            warnings.simplefilter("always", kind)
        inputs = pipeline.fit(train, y_true)
    told, fitted = tuple(str(w.message) for w in caught if w.category in _TOLD), perf_counter()
    with progress.stage("Scoring the test set", 0.03):
        probabilities = pipeline.probabilities(pipeline.transform(test), len(classes))
    seconds, moving = (
        (fitted - start, perf_counter() - fitted),
        [c.moves for c in pipeline.enhancer.crops_],
    )
    placed = pipeline.enhancer.locate(test).how[:, moving] if any(moving) else None
    tested = _Tested(probabilities, placed, told, *seconds, None if number else pipeline)
    if brief:
        return tested
    bounds = Bounds.fit(train)
    unfamiliar = find_unfamiliar(test, bounds, pipeline.encoder, data.schema)
    tested = replace(tested, unfamiliar=unfamiliar, bounds=bounds)
    if number:
        return tested
    # A sample gives the training score to a fraction of a point, at a fraction of the time.
    index = sample_index(len(inputs), MOST_RESCORED, np.random.default_rng(0))
    with progress.stage("Scoring the training set", 0.12):
        known = pipeline.probabilities(inputs.subset(index), len(classes)).astype(np.float32)
    return replace(
        tested,
        training=_scores("training", data, classes, [fold.train[index]], known),
        reconstruction=reconstruct(pipeline, fold, data, classes),
        learned=what_was_learned(pipeline, fold, data, classes),
    )


def _scores(
    part: str,
    data: Dataset,
    classes: list[str],
    by_fold: list[np.ndarray | None],
    probabilities: np.ndarray,
) -> Scores:
    own = data.test if by_fold[0] is None and data.test else data
    indexes = [np.arange(len(own.y)) if index is None else index for index in by_fold]
    rows, together = np.concatenate(indexes), data.together if own is data else own.groups
    y_true, groups = own.class_numbers(classes)[rows], None if together is None else together[rows]
    return Scores(
        part=part,
        rows=rows,
        in_test_set=own is not data,
        origins=rows + 1 if own.origins is None else own.origins[rows],
        y_true=y_true,
        predicted=probabilities.argmax(1),
        probabilities=probabilities,
        folds=np.repeat(range(len(indexes)), list(map(len, indexes))),
        groups=groups,
        metrics=measure(y_true, probabilities, groups=groups),
        ids=None if own.ids is None else own.ids[rows],
        id_column=None if own.ids is None else own.id_column,
    )

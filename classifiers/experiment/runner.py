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
from classifiers.experiment.result import Result, Scores
from classifiers.models.learned import Learned
from classifiers.regions.notes import for_new_pictures, placement_notes

_TOLD = (ConvergenceWarning, Notice)


@dataclass(frozen=True)
class Fitted:
    """A result with its data and its model, for further questions. With folds, the first's."""

    result: Result
    pipeline: Pipeline
    data: Dataset

    @property
    def fold(self) -> Fold:
        return self.result.job.split.apply(self.data)[0]

    def training_part(self) -> tuple[Rows, np.ndarray]:
        return self.fold.parts(self.data, list(self.result.classes))[0]

    def test_part(self) -> tuple[Rows, np.ndarray]:
        return self.fold.parts(self.data, list(self.result.classes))[1]


@dataclass
class _Tally:
    """What the folds add up to."""

    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    tested: list[np.ndarray] = field(default_factory=list)  # Each fold's probabilities.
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


def fit(
    job: Job, data: Dataset | None = None, brief: bool = False, folds: list[Fold] | None = None
) -> Fitted:
    """As `run`, but the model is kept. A `brief` run scores the test part, and does no more.

    `folds` take the place of the job's split.
    """
    job, data = loaded(job, data)
    classes, folds = data.all_classes(), folds or job.split.apply(data)
    first, tally = Pipeline.build(job, data), _Tally()
    given, training, reconstruction = first.classifier.checked_parameters(), None, None
    learned, shown_truth = Learned(), np.arange(0)
    for number, fold in enumerate(folds):
        prefix = f"Fold {number + 1} of {len(folds)}: " * (len(folds) > 1)
        with progress.stage(share=1 / len(folds), prefix=prefix):
            pipeline = Pipeline.build(job, data, number) if number else first
            inputs = _fit_and_test(pipeline, fold, data, classes, tally)
            if pipeline is first and not brief:
                with progress.stage("Scoring the training part", 0.12):
                    known = first.probabilities(inputs, len(classes)).astype(np.float32)
                training = _scores("training", data, classes, [fold.train], known)
                reconstruction = reconstruct(first, fold, data, classes)
                learned, shown_truth = what_was_learned(first, fold, data, classes)
    parameters, cuts = first.classifier.parameters_, first.enhancer.cuts_
    moving = tuple(cut for cut in cuts if cut.moves)
    placed = placement_notes(moving, np.concatenate(tally.placed), "test") if moving else []
    part = "cross-validated" if len(folds) > 1 else "sealed test" if job.split.final else "test"
    result = Result(
        identity=uuid4().hex,
        job=job,
        data=data.describe(),
        split=job.split.describe(data),
        image_shape=data.image_shape,
        classes=tuple(classes),
        largest=int(np.bincount(data.class_numbers(classes)[folds[0].train]).argmax()),
        regions=tuple(dict.fromkeys(cut.spec for cut in cuts)),
        boxes=first.enhancer.boxes_,
        heat=first.enhancer.heat_,
        parameters=parameters,
        chosen=tuple(name for name in parameters if parameters[name] != given[name]),
        kernel=first.classifier.arithmetic_,
        n_train=len(folds[0].train),
        scores=_scores(part, data, classes, [f.test for f in folds], np.concatenate(tally.tested)),
        training=training,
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


def _fit_and_test(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str], tally: _Tally
) -> Rows:
    """Returns the training rows as the classifier took them."""
    (train, truth), (test, _) = fold.parts(data, classes)
    start = perf_counter()
    with progress.stage(share=0.8), warnings.catch_warnings(record=True) as caught:
        for kind in _TOLD:
            warnings.simplefilter("always", kind)
        inputs = pipeline.fit(train, truth)
    tally.warnings |= {str(w.message): None for w in caught if w.category in _TOLD}
    fitted = perf_counter()
    with progress.stage("Scoring the test part", 0.03):
        tally.tested.append(pipeline.probabilities(pipeline.inputs(test), len(classes)))
    tally.fit_seconds += fitted - start
    tally.predict_seconds += perf_counter() - fitted
    if any(moving := [cut.moves for cut in pipeline.enhancer.cuts_]):
        tally.placed.append(pipeline.enhancer.locate(test).how[:, moving])
    return inputs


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
    truth, groups = own.class_numbers(classes)[rows], None if together is None else together[rows]
    return Scores(
        part=part,
        rows=rows,
        in_test_part=own is not data,
        origins=rows + 1 if own.origins is None else own.origins[rows],
        truth=truth,
        predicted=probabilities.argmax(1),
        probabilities=probabilities,
        folds=np.repeat(range(len(indexes)), list(map(len, indexes))),
        groups=groups,
        metrics=measure(truth, probabilities, groups=groups),
    )

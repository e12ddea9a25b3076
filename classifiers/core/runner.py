"""`run` and `fit`: the one way from a job to a result."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classifiers.core.feature_choice import with_settled_features
from classifiers.core.job import Job
from classifiers.core.one_fold import FoldResult, fit_fold
from classifiers.core.parallel import map_jobs
from classifiers.core.pipeline import Pipeline
from classifiers.core.pooling import pooled_result
from classifiers.core.result import Result
from classifiers.core.unfamiliar import Bounds
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows
from classifiers.evaluation.splits import Fold
from classifiers.evaluation.threshold import DEFAULT_THRESHOLD, checked_threshold, predicted_classes
from classifiers.utils import progress


@dataclass(frozen=True)
class Fitted:
    """A fitted run holds a result with its data and its trained pipeline, for further questions.

    With cross-validation, the pipeline and the two sets are those of the first fold.
    """

    result: Result
    pipeline: Pipeline
    data: Dataset
    bounds: Bounds | None = None  # Of its training set, if they were measured.

    @cached_property
    def pipeline_of_all_folds(self) -> Pipeline:
        """Return the pipeline trained once more, on all the samples that are not sealed."""
        job = self.result.job
        return fit_pipeline(job, self.data, job.split.unsealed(self.data).train)

    def at_threshold(self, positive: str, threshold: float = DEFAULT_THRESHOLD) -> "Fitted":
        """Return the run with this threshold, which its exports and its saved model then have."""
        return replace(self, result=self.result.at_threshold(positive, threshold))

    @property
    def fold(self) -> Fold:
        """Return the fold that the pipeline was trained and tested on."""
        return self.result.job.split.apply(self.data)[0]

    def training_set(self) -> tuple[Rows, np.ndarray]:
        """Return the raw rows of the training set, and their class numbers."""
        training_set, _ = self.fold.train_and_test(self.data, list(self.result.classes))
        return training_set

    def test_set(self) -> tuple[Rows, np.ndarray]:
        """Return the raw rows of the test set, and their class numbers."""
        _, test_set = self.fold.train_and_test(self.data, list(self.result.classes))
        return test_set

    def predict(self, rows: Rows) -> np.ndarray:
        """Return the class numbers that the run's model and threshold give for raw rows."""
        with progress.listen(None):
            inputs = self.pipeline.transform(rows)
            probabilities = self.pipeline.probabilities(inputs, len(self.result.classes))
        return predicted_classes(probabilities, self.result.scores.threshold)

    def accuracy_on(self, rows: Rows, y_true: np.ndarray) -> float:
        """Return the share of raw rows that the run's model classifies rightly."""
        return float((self.predict(rows) == y_true).mean())


def with_loaded_data(job: Job, data: Dataset | None) -> tuple[Job, Dataset]:
    """Return the job with its data's hash, and that data. Without `data`, read the job's."""
    if data is None:
        with progress.stage("Reading the data", 0.0):
            data = job.data.load()
    return replace(job, data=replace(job.data, digest=data.digest)), data


def fit_pipeline(job: Job, data: Dataset, indices: np.ndarray) -> Pipeline:
    """Return the job's pipeline, trained on the samples at these indices and tested on none."""
    pipeline = Pipeline.build(job, data)
    fold = Fold(train=indices, test=indices[:0])
    (rows, y), _ = fold.train_and_test(data, data.all_classes())
    pipeline.fit(rows, y)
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
    result : Result
        The scores, and all that the figures show.

    Raises
    ------
    InputError
        If anything is wrong with the job or its data.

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
    fitted : Fitted
        It has the `result`, the trained `pipeline` and the `data`. With cross-validation, the
        pipeline is the first fold's. Give it to `save_model`, `importance` or `learning_curve`.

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
    [job] = with_settled_features([job], data)

    fold_results = _fit_folds(job, data, folds, brief)
    result = pooled_result(job, data, folds, fold_results, given_parameters)
    first = fold_results[0]
    assert first.pipeline is not None
    return Fitted(result.of_job(job), first.pipeline, data, first.bounds)


def _fit_folds(job: Job, data: Dataset, folds: list[Fold], brief: bool) -> list[FoldResult]:
    """Train and test each fold: here in turn, or side by side on a cluster."""
    calls = []
    for number, fold in enumerate(folds):
        prefix = f"Fold {number + 1} of {len(folds)}: " if len(folds) > 1 else ""
        calls.append((prefix, job, number, fold, brief))
    return list(map_jobs(fit_fold, data, calls))

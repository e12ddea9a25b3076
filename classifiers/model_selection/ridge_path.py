"""Validation scores for many ridge values, at little more than the cost of one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from classifiers.core.feature_choice import with_settled_features
from classifiers.core.job import Job
from classifiers.core.pipeline import Pipeline
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Fold
from classifiers.models.elm.readout import BaseRidgeReadout
from classifiers.utils import progress
from classifiers.utils.errors import InputError


def has_ridge_path(pipeline: Pipeline) -> bool:
    """Return whether `ridge_path` can score this pipeline's ridges."""
    model = pipeline.classifier
    return isinstance(model, BaseRidgeReadout) and model.C is None and model.class_weight is None


def ridge_path(job: Job, data: Dataset, ridges: Sequence[float], folds: list[Fold]) -> np.ndarray:
    """Return an ELM's validation accuracy at each ridge, in each fold.

    Each fold's features and Gram matrix are computed once, and serve every ridge.

    Parameters
    ----------
    job : Job
        A job for one of the ELMs, with no `C` and no class weights.
    data : Dataset
        The job's data.
    ridges : sequence of float
        The values of the parameter `ridge` to try.
    folds : list of Fold
        The training and validation sets, as `Split.apply` gives them.

    Returns
    -------
    accuracies : ndarray of shape (n_folds, n_ridges)
        The accuracies, with NaN where a ridge has no stable solution.

    Examples
    --------
    >>> from classifiers import Job, Split, load, ridge_path
    >>> wine = load("example:wine")
    >>> job = Job("example:wine", "elm", parameters={"hidden": 100})
    >>> ridge_path(job, wine, [0.01, 1.0], Split(folds=3).apply(wine)).shape
    (3, 2)
    """
    if not has_ridge_path(Pipeline.build(job, data)):
        raise InputError("Only an ELM with no C and no class weights has a ridge path.")
    [job] = with_settled_features([job], data)
    classes = data.all_classes()
    accuracies = []
    for fold in folds:
        with progress.stage(share=1 / len(folds)):
            (train, y_train), (test, y_test) = fold.train_and_test(data, classes)
            pipeline = Pipeline.build(replace(job, by_fold=()), data)
            model = cast(BaseRidgeReadout, pipeline.classifier)
            model.fit_path(pipeline.fit_steps(train, y_train), y_train, ridges)
            scores = model.path_scores(pipeline.transform(test))
            accuracies.append(_accuracies(scores, y_test, model.classes_))
    return np.array(accuracies)


def _accuracies(scores: np.ndarray, y_true: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return each ridge's accuracy, or NaN, from scores of (n_samples, n_ridges, n_classes)."""
    is_correct = classes[scores.argmax(axis=2)] == y_true[:, None]
    is_unstable = np.isnan(scores[..., 0])
    return np.where(is_unstable, np.nan, is_correct).mean(axis=0)

"""Validation scores for many ridge values, at little more than the cost of one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifiers.core.job import Job
from classifiers.core.pipeline import Pipeline
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Fold
from classifiers.models.elm.readout import Readout
from classifiers.utils import progress
from classifiers.utils.errors import InputError


def has_ridge_path(pipeline: Pipeline) -> bool:
    model = pipeline.classifier
    return isinstance(model, Readout) and model.C is None and model.class_weight is None


def ridge_path(job: Job, data: Dataset, ridges: Sequence[float], folds: list[Fold]) -> np.ndarray:
    """Accuracies as folds × ridges: NaN where there is no stable solution.

    Each fold's Gram matrix serves every ridge.
    """
    classes = data.all_classes()
    if not has_ridge_path(Pipeline.build(job, data)):
        raise InputError("Only an ELM with no C and no class weights has a ridge path.")
    accuracies = []
    for fold in folds:
        with progress.stage(share=1 / len(folds)):
            (train, y_true), (test, y_test) = fold.parts(data, classes)
            model = _readout(pipeline := Pipeline.build(replace(job, by_fold=()), data))
            model.fit_path(pipeline.fit_steps(train, y_true), y_true, ridges)
            scores = model.path_scores(pipeline.transform(test))
            accuracies.append(_hits(scores, y_test, model.classes_).mean(0))
    return np.array(accuracies)


def _readout(pipeline: Pipeline) -> Readout:
    assert isinstance(pipeline.classifier, Readout)
    return pipeline.classifier


def _hits(scores: np.ndarray, y_true: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """From samples × ridges × classes."""
    return np.where(np.isnan(scores[..., 0]), np.nan, classes[scores.argmax(2)] == y_true[:, None])

"""Pool what the folds of a run found into one `Result`. A holdout is a run of one fold."""

from dataclasses import replace
from typing import Any
from uuid import uuid4

import numpy as np

from classifiers.core.job import Job
from classifiers.core.one_fold import FoldResult, score_samples
from classifiers.core.result import Result, Scores
from classifiers.core.unfamiliar import Unfamiliar
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Fold
from classifiers.io.images.stack import without_resizing
from classifiers.regions.notices import for_new_images, placement_notes
from classifiers.regions.placement import Crop
from classifiers.utils.errors import Message


def pooled_result(
    job: Job,
    data: Dataset,
    folds: list[Fold],
    fold_results: list[FoldResult],
    given_parameters: dict[str, Any],
) -> Result:
    """Return the result of all folds: their test samples pooled, and the first one's model."""
    first = fold_results[0]
    pipeline = first.pipeline
    assert pipeline is not None
    classes = data.all_classes()
    parameters = pipeline.classifier.parameters_
    crops = pipeline.enhancer.crops_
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
        has_photographs=data.has_photographs,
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
        learned=first.learned,
        projection_y_true=first.projection_y_true,
        explained_variance=pipeline.explained_variance(),
        columns=pipeline.output_names(data.columns),
        fit_seconds=sum(fold_result.fit_seconds for fold_result in fold_results),
        predict_seconds=sum(fold_result.predict_seconds for fold_result in fold_results),
        feature_seconds=sum(fold_result.feature_seconds for fold_result in fold_results),
        notices=without_resizing(data.notices) if pipeline.pretrained else data.notices,
        inflating_notices=tuple(text for text in data.notices if Message.of(text).inflates_score),
        warnings=warning_texts,
    )


def _test_scores(
    job: Job, data: Dataset, folds: list[Fold], fold_results: list[FoldResult]
) -> Scores:
    """Return the scores of all the folds' test samples together."""
    if len(folds) > 1:
        set_name = "cross-validated"
    elif job.split.final:
        set_name = "sealed test"
    else:
        set_name = "test"
    probabilities = np.concatenate([fold_result.probabilities for fold_result in fold_results])
    return score_samples(set_name, data, [fold.test for fold in folds], probabilities)


def _fit_warnings(fold_results: list[FoldResult]) -> list[str]:
    """Return what the folds' fits warned of, each once."""
    texts = (text for fold_result in fold_results for text in fold_result.warnings)
    return list(dict.fromkeys(texts))


def _region_notes(crops: tuple[Crop, ...], fold_results: list[FoldResult]) -> list[str]:
    """Return how the test images got their moving regions, and how new images will."""
    moving = tuple(crop for crop in crops if crop.moves)
    if not moving:
        return for_new_images(crops)
    by_fold = [fold_result.placement_sources for fold_result in fold_results]
    all_sources = np.concatenate([sources for sources in by_fold if sources is not None])
    return placement_notes(moving, all_sources, "test") + for_new_images(crops)


def _pooled_unfamiliar(fold_results: list[FoldResult]) -> Unfamiliar | None:
    """Return which test samples are unlike their training sets, or None for a brief run."""
    by_fold = [fold_result.unfamiliar for fold_result in fold_results if fold_result.unfamiliar]
    if not by_fold:
        return None
    marks = np.concatenate([unfamiliar.marks for unfamiliar in by_fold])
    causes = dict.fromkeys(cause for unfamiliar in by_fold for cause in unfamiliar.causes)
    return Unfamiliar(marks, list(causes))

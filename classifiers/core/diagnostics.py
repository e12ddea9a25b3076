"""What a fitted pipeline has to show: weights, reconstructions, and the scatter of features."""

from dataclasses import replace
from typing import Any

import numpy as np

from classifiers.core.pipeline import Pipeline
from classifiers.core.result import Reconstruction
from classifiers.data.dataset import Dataset
from classifiers.data.display import interleaved_by_class
from classifiers.data.rows import BLOCK_VALUES, Rows, sample_index
from classifiers.evaluation.splits import Fold
from classifiers.models.learned import FeatureScatter, Learned
from classifiers.preprocessing.tsne import tsne
from classifiers.utils import progress

_IMAGES_SHOWN = 8
_MOST_IMAGES_MEASURED = 200
_MOST_POINTS_PROJECTED = 2000
_MOST_POINTS_SCATTERED = 600  # The time grows with their square.


def what_was_learned(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str]
) -> tuple[Learned, np.ndarray]:
    """Return what the classifier can show, and the class numbers of the samples in it."""
    _, (test, y_true) = fold.train_and_test(data, classes)
    index = interleaved_by_class(y_true)[:_MOST_POINTS_PROJECTED]
    learned = pipeline.classifier.learned(pipeline.transform(test.subset(index)))
    if pipeline.pretrained:
        learned = replace(
            learned,
            weights=None,  # Those of a network's nameless features would tell nobody anything.
            scatter=_feature_scatter(pipeline, fold, data, classes),
            would_reconstruct_pixels=_can_reconstruct(pipeline),
        )
    if learned.weights and learned.weights.by_class:
        names = tuple(classes[number] for number in pipeline.classifier.classes_)
        learned = replace(learned, weights=replace(learned.weights, names=names))
    return learned, y_true[index]


def _feature_scatter(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str]
) -> FeatureScatter:
    """Return training images as points in a plane, near each other if their features are alike.

    The training set never holds a sealed sample, not even in the sealed test.
    """
    assert pipeline.pretrained
    (train, y_train), _ = fold.train_and_test(data, classes)
    index = sample_index(len(train), _MOST_POINTS_SCATTERED, np.random.default_rng(0))
    with progress.listen(None):
        features = pipeline.pretrained.transform(pipeline.enhancer.transform(train.subset(index)))
    return FeatureScatter(tsne(features.take(slice(None))), fold.train[index], y_train[index])


def reconstruct(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str]
) -> Reconstruction | None:
    """Return test images beside what the pipeline gives back for them, if it can do that."""
    shape = data.image_shape
    # There is no way back from pretrained features to pixels.
    if shape is None or pipeline.pretrained or not _can_reconstruct(pipeline):
        return None
    (train, _), (test, y_true) = fold.train_and_test(data, classes)
    n_measured = int(np.clip(BLOCK_VALUES // test.width, _IMAGES_SHOWN, _MOST_IMAGES_MEASURED))
    index = interleaved_by_class(y_true)[:n_measured]
    sources = test.subset(index)

    def as_images(rows: np.ndarray) -> np.ndarray:
        return rows[:, : test.width].reshape(-1, *shape).astype(np.float32)

    with progress.stage("Reconstructing images", 0.05):
        by_kind = _reconstructed_rows(pipeline, train, sources)
    images = {kind: as_images(rows) for kind, rows in by_kind.items()}
    originals = as_images(sources.take(slice(None)))
    boxes = pipeline.enhancer.locate(sources).boxes
    errors = {}
    if boxes.size:
        errors = {kind: _errors(values - originals, boxes) for kind, values in images.items()}
    # The first are shown, never those that came out best.
    shown = {kind: values[:_IMAGES_SHOWN].copy() for kind, values in images.items()}
    return Reconstruction(
        labels=tuple(classes[number] for number in y_true[index[:_IMAGES_SHOWN]]),
        sources=originals[:_IMAGES_SHOWN].copy(),
        through=_bottleneck(pipeline),
        plain=shown.get("plain"),
        enhanced=shown.get("enhanced"),
        boxes=boxes[:_IMAGES_SHOWN],
        errors=errors,
    )


def _can_reconstruct(pipeline: Pipeline) -> bool:
    """Return whether the further steps can be undone or, without any, the first layer can."""
    if pipeline.further_steps:
        return all(hasattr(step, "inverse_transform") for step in pipeline.further_steps)
    return hasattr(pipeline.classifier, "reconstruct")


def _bottleneck(pipeline: Pipeline) -> str:
    """Return, in words, what the images pass through before they are reconstructed."""
    if (variance := pipeline.explained_variance()) is not None:
        return f"{len(variance)} principal components"
    return "the steps before the classifier" if pipeline.further_steps else "the first layer"


def _reconstructed_rows(pipeline: Pipeline, train: Rows, sources: Rows) -> dict[str, np.ndarray]:
    """Return the reconstructions without regions ("plain") and with them ("enhanced").

    A run with regions has the plain ones only if its classifier can learn a layer to compare with.
    """
    classifier: Any = pipeline.classifier
    inputs = pipeline.transform(sources)
    if pipeline.further_steps:
        rows = inputs.take(slice(None))
        for step in reversed(pipeline.further_steps):
            rows = step.inverse_transform(rows)
    else:
        rows = classifier.reconstruct(inputs)
    if not pipeline.enhancer.crops_:
        return {"plain": rows}
    if pipeline.further_steps or not hasattr(classifier, "reconstruct_from"):
        return {"enhanced": rows}
    plain = classifier.reconstruct_from(train, sources.take(slice(None)))
    return {"plain": plain, "enhanced": rows}


def _errors(differences: np.ndarray, boxes: np.ndarray) -> tuple[float, float]:
    """Return the root mean square of the differences inside the boxes, and outside them."""
    inside = np.zeros(differences.shape, bool)
    for mask, image_boxes in zip(inside, boxes, strict=True):
        for x, y, width, height in image_boxes:
            mask[y : y + height, x : x + width] = True
    return _root_mean_square(differences[inside]), _root_mean_square(differences[~inside])


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.sqrt(np.square(values).mean())) if values.size else np.nan

"""What a fitted pipeline has to show, on samples of the test set."""

from dataclasses import replace

import numpy as np

from classifiers.core.pipeline import Pipeline
from classifiers.core.result import Reconstruction
from classifiers.data.dataset import Dataset
from classifiers.data.display import in_turns
from classifiers.evaluation.splits import Fold
from classifiers.models.learned import Learned
from classifiers.utils import progress

_IMAGES, _MEASURED, _POINTS = 8, 200, 2000


def what_was_learned(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str]
) -> tuple[Learned, np.ndarray]:
    """With the class numbers of the samples that it is shown on."""
    _, (test, y_true) = fold.parts(data, classes)
    index = in_turns(y_true)[:_POINTS]
    learned = pipeline.classifier.learned(pipeline.inputs(test.subset(index)))
    if learned.weights and learned.weights.by_class:
        names = tuple(classes[number] for number in pipeline.classifier.classes_)
        learned = replace(learned, weights=replace(learned.weights, names=names))
    return learned, y_true[index]


def reconstruct(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str]
) -> Reconstruction | None:
    model, pca, shape = pipeline.classifier, pipeline.pca, data.image_shape
    if shape is None or not (pca or hasattr(model, "reconstruct")):
        return None
    (train, _), (test, y_true) = fold.parts(data, classes)
    index = in_turns(y_true)[: int(np.clip(2**21 // test.width, _IMAGES, _MEASURED))]
    sources, inputs = test.take(index), pipeline.inputs(test.subset(index))
    boxes = pipeline.enhancer.locate(test.subset(index)).boxes

    def images(rows: np.ndarray) -> np.ndarray:
        return rows[:, : test.width].reshape(-1, *shape).astype(np.float32)

    with progress.stage("Reconstructing images", 0.05):
        back = pca.inverse_transform(inputs.take(slice(None))) if pca else model.reconstruct(inputs)
        plain, enhanced = (None, images(back)) if pipeline.enhancer.crops_ else (images(back), None)
        if plain is None and not pca and hasattr(model, "reconstruct_from"):
            plain = images(model.reconstruct_from(train, sources))
    through = f"{pca.n_components} principal components" if pca else "the first layer"
    kinds = {"plain": plain, "enhanced": enhanced}
    errors = {
        kind: _errors(values - images(sources), boxes)
        for kind, values in kinds.items()
        if values is not None and boxes.size
    }
    shown = slice(_IMAGES)  # Never picked by how well they came out.
    labels = tuple(classes[number] for number in y_true[index][shown])
    plain, enhanced = (
        None if values is None else values[shown].copy() for values in kinds.values()
    )
    return Reconstruction(
        labels, images(sources[shown]), through, plain, enhanced, boxes[shown], errors
    )


def _errors(differences: np.ndarray, boxes: np.ndarray) -> tuple[float, float]:
    """The root mean square inside the boxes, and outside them."""
    inside = np.zeros(differences.shape, bool)
    for marks, own in zip(inside, boxes, strict=True):
        for x, y, width, height in own:
            marks[y : y + height, x : x + width] = True
    within, without = (
        float(np.sqrt(np.square(differences[marks]).mean())) if marks.any() else np.nan
        for marks in (inside, ~inside)
    )
    return within, without

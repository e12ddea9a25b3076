"""What a fitted pipeline has to show, on samples of the test part."""

from dataclasses import replace

import numpy as np

from classifiers import progress
from classifiers.data.dataset import Dataset
from classifiers.data.display import in_turns
from classifiers.evaluation.splits import Fold
from classifiers.experiment.pipeline import Pipeline
from classifiers.experiment.result import Reconstruction
from classifiers.models.learned import Learned

_PICTURES, _MEASURED, _POINTS = 8, 200, 2000


def what_was_learned(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str]
) -> tuple[Learned, np.ndarray]:
    """With the class numbers of the samples that it is shown on."""
    _, (test, truth) = fold.parts(data, classes)
    index = in_turns(truth)[:_POINTS]
    learned = pipeline.classifier.learned(pipeline.inputs(test.subset(index)))
    if learned.weights and learned.weights.by_class:
        names = tuple(classes[number] for number in pipeline.classifier.classes_)
        learned = replace(learned, weights=replace(learned.weights, names=names))
    return learned, truth[index]


def reconstruct(
    pipeline: Pipeline, fold: Fold, data: Dataset, classes: list[str]
) -> Reconstruction | None:
    model, pca, shape = pipeline.classifier, pipeline.pca, data.image_shape
    if shape is None or not (pca or hasattr(model, "reconstruct")):
        return None
    (train, _), (test, truth) = fold.parts(data, classes)
    index = in_turns(truth)[: int(np.clip(2**21 // test.width, _PICTURES, _MEASURED))]
    sources, inputs = test.take(index), pipeline.inputs(test.subset(index))
    boxes = pipeline.enhancer.locate(test.subset(index)).boxes

    def pictures(rows: np.ndarray) -> np.ndarray:
        return rows[:, : test.width].reshape(-1, *shape).astype(np.float32)

    with progress.stage("Reconstructing pictures", 0.05):
        back = pca.inverse_transform(inputs.take(slice(None))) if pca else model.reconstruct(inputs)
        plain, enhanced = (
            (None, pictures(back)) if pipeline.enhancer.cuts_ else (pictures(back), None)
        )
        if plain is None and not pca and hasattr(model, "reconstruct_from"):
            plain = pictures(model.reconstruct_from(train, sources))
    through = f"{pca.n_components} principal components" if pca else "the first layer"
    kinds = {"plain": plain, "enhanced": enhanced}
    errors = {
        kind: _errors(values - pictures(sources), boxes)
        for kind, values in kinds.items()
        if values is not None and boxes.size
    }
    shown = slice(_PICTURES)  # Never picked by how well they came out.
    labels = tuple(classes[number] for number in truth[index][shown])
    plain, enhanced = (
        None if values is None else values[shown].copy() for values in kinds.values()
    )
    return Reconstruction(
        labels, pictures(sources[shown]), through, plain, enhanced, boxes[shown], errors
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

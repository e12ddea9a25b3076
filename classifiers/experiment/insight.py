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

_PICTURES, _POINTS = 8, 2000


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
    index = in_turns(truth)[:_PICTURES]  # Never picked by how well they came out.
    sources, inputs = test.take(index), pipeline.inputs(test.subset(index))

    def pictures(rows: np.ndarray) -> np.ndarray:
        return rows[:, : test.width].reshape(-1, *shape).astype(np.float32)

    with progress.stage("Reconstructing pictures", 0.05):
        back = pca.inverse_transform(inputs.take(slice(None))) if pca else model.reconstruct(inputs)
        plain, enhanced = (
            (None, pictures(back)) if pipeline.enhancer.boxes_ else (pictures(back), None)
        )
        if plain is None and not pca and hasattr(model, "reconstruct_from"):
            plain = pictures(model.reconstruct_from(train, sources))
    through = f"{pca.n_components} principal components" if pca else "the first layer"
    labels = tuple(classes[number] for number in truth[index])
    return Reconstruction(labels, pictures(sources), through, plain, enhanced)

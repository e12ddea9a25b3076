"""The steps before a classifier, as ONNX."""

import numpy as np

from classifiers.core.model import Model
from classifiers.data.rows import Rows
from classifiers.preprocessing.scaling import Scaler
from classifiers.regions.enhancer import RegionEnhancer
from classifiers.storage.onnx.graph import Value, joined
from classifiers.utils.errors import InputError

_MOVING = {
    "face": "face detection",
    "saliency": "the saliency window",
    "boxes": "a box for each image",
}


def inputs(model: Model, x: Value) -> Value:
    """From raw rows in float64 to the rows that the classifier takes."""
    pipeline, shape = model.pipeline, model.schema.image_shape
    if shape is None:
        encoder = pipeline.encoder
        numbers = x.columns(encoder.numeric_)
        known = numbers.op("Equal", numbers)  # False for NaN.
        parts = [known.op("Where", numbers, encoder.medians_)] * bool(len(encoder.numeric_))
        if len(encoder.seen_):
            parts.append(x.columns(encoder.seen_[:, 0]).test("Equal", encoder.seen_[:, 1]))
        x = joined(parts)
    x = with_regions(pipeline.enhancer, shape, x)
    return (
        x if pipeline.pca is None else scaled(pipeline.pca.scaler_, x) @ pipeline.pca.components_.T
    )


def with_regions(enhancer: RegionEnhancer, shape: tuple[int, ...] | None, x: Value) -> Value:
    steps = [_MOVING[crop.kind] for crop in enhancer.crops_ if crop.moves]
    if steps := steps + ["cutting regions from full-size originals"] * enhancer.from_originals_:
        raise InputError(
            f"ONNX cannot hold this model's step: {steps[0]}. Train it with fixed regions, at rate "
            "1 if the images were reduced, or apply it with 'reml predict'.",
            "results",
        )
    if not enhancer.crops_ or shape is None:
        return x
    places = Rows.of(np.arange(np.prod(shape))[None], shape)
    return x.columns(enhancer.transform(places).take(slice(1))[0])


def scaled(scaler: Scaler, x: Value) -> Value:
    if scaler.kind != "picture":
        return (x - scaler.centre) * scaler.factor
    x = x - x.columns([0])
    x = x - x.reduce("Mean")
    return x / (x * x).reduce("Mean").op("Sqrt").op("Max", 1e-150)

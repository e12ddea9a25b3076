"""Strokes drawn with the mouse, as an image of the kind that a model was trained on."""

import cv2
import numpy as np

from classifiers.core.model import Model
from classifiers.core.predictions import Predictions
from classifiers.core.runner import Fitted
from classifiers.data.dataset import Dataset
from classifiers.regions.spec import Box
from classifiers.utils.errors import InputError

_FINE = 256  # It is drawn at about this size, and then reduced.


def as_image(strokes: list[np.ndarray], examples: np.ndarray, region: Box | None) -> np.ndarray:
    """With the examples' paper, ink, size and thickness. In `region`, if the model has one."""
    image = examples.mean(0)
    part = (
        np.s_[region.y : region.y + region.height, region.x : region.x + region.width]
        if region
        else np.s_[:, :]
    )
    greys = examples[:, *part].reshape(len(examples), *image[part].shape[:2], -1).mean(3)
    paper = float(np.median([*greys[:, [0, -1]].ravel(), *greys[:, :, [0, -1]].ravel()]))
    ink = max(float(greys.min()), float(greys.max()), key=lambda value: abs(value - paper))
    inked = (greys - paper) / (ink - paper or 1)
    extent = np.median([cv2.boundingRect((own > 0.3).astype(np.uint8))[2:] for own in inked], 0)
    height, width = greys.shape[1:]
    zoom, points = max(1, _FINE // max(height, width)), np.concatenate(strokes)
    span, middle = np.ptp(points, axis=0).clip(1e-6), (points.min(0) + points.max(0)) / 2
    scale = zoom * max(extent.max(), 2) / span.max()
    length = (
        sum(np.linalg.norm(np.diff(stroke, axis=0), axis=1).sum() for stroke in strokes) * scale
    )
    thickness = np.clip(
        1.15 * inked.mean(0).sum() * zoom**2 / max(length, 1), 1, zoom * extent.max() / 4 + 1
    )
    scale *= max(0.5, 1 - thickness / (scale * span.max()))
    canvas, centre = (
        np.zeros((height * zoom, width * zoom), np.uint8),
        np.array([width, height]) * zoom / 2,
    )
    lines = [
        ((np.r_[s, s[-1:]] - middle) * scale + centre).round().astype(np.int32) for s in strokes
    ]
    cv2.polylines(canvas, lines, False, (255,), round(thickness))
    drawn = cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA) / 255
    shade = (paper + (ink - paper) * drawn).reshape(height, width, *[1] * (image.ndim - 2))
    image[part] = shade
    return image.astype(np.float32)


def classify_sketch(
    fitted: Fitted, strokes: list[np.ndarray], model: Model | None = None
) -> Predictions:
    """`strokes` are lists of (x, y) points, at any scale. `model` is the run's, if at hand."""
    shape, boxes = fitted.data.image_shape, fitted.result.boxes
    if shape is None or not strokes:
        raise InputError("A sketch needs a stroke, and a model of images.", "results")
    examples = fitted.training_set()[0].sample(200, np.random.default_rng(0)).take(slice(None))
    image = as_image(strokes, examples.reshape(-1, *shape), boxes[0] if len(boxes) == 1 else None)
    return (model or Model.of(fitted)).apply(
        Dataset(image.reshape(1, -1), np.array([""]), shape, place="sketch")
    )

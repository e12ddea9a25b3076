"""Strokes drawn with the mouse, as an image of the kind that a model was trained on."""

from typing import NamedTuple

import cv2
import numpy as np

from classifiers.core.model import Model
from classifiers.core.predictions import Predictions
from classifiers.core.runner import Fitted
from classifiers.data.dataset import Dataset
from classifiers.regions.spec import Box
from classifiers.utils.errors import InputError

_N_EXAMPLES = 200  # Training images whose style a sketch takes.
_CANVAS_SIZE = 256  # A sketch is drawn at about this size, and then reduced.
_INKED = 0.3  # A pixel is part of a mark if it is further than this from paper to ink.
_THICKENING = 1.15  # Strokes are so much thicker than would use just the examples' amount of ink.


class _Handwriting(NamedTuple):
    """This is how the marks in some example images look."""

    paper: float  # The shade of the background.
    ink: float  # The shade that is furthest from it.
    size: float  # The typical mark's width or height in pixels, whichever is larger.
    ink_area: float  # The mean amount of ink in an image, in pixels.


def classify_sketch(
    fitted: Fitted, strokes: list[np.ndarray], model: Model | None = None
) -> Predictions:
    """Classify a drawing, after giving it the shades, size and thickness of the training images.

    Parameters
    ----------
    fitted : Fitted
        A run on images, as `fit` returns it. If it has one fixed region, the drawing goes there.
    strokes : list of ndarray of shape (n_points, 2)
        The (x, y) points of each stroke, at any scale. As on a screen, y grows downwards.
    model : Model, optional
        The run's model, if it is at hand. By default, it is made from `fitted`.

    Returns
    -------
    Predictions
        The predicted class and the probabilities, for one sample.

    Examples
    --------
    >>> import numpy as np
    >>> from classifiers import Job, classify_sketch, fit
    >>> fitted = fit(Job("example:digits", "fisher"))
    >>> angles = np.linspace(0, 2 * np.pi, 40)
    >>> oval = np.column_stack([0.6 * np.cos(angles), np.sin(angles)])
    >>> print(classify_sketch(fitted, [oval]).predicted[0])
    0
    """
    shape = fitted.data.image_shape
    if shape is None or not strokes:
        raise InputError("A sketch needs a stroke, and a model of images.", "results")
    if not fitted.result.takes_sketches:
        raise InputError(
            "This run learned from full-size photographs, which a sketch is nothing like. Train "
            "on pixels to try one.",
            "results",
        )
    train, _ = fitted.training_set()
    examples = train.sample(_N_EXAMPLES, np.random.default_rng(0)).take(slice(None))
    boxes = fitted.result.boxes
    region = boxes[0] if len(boxes) == 1 else None
    image = sketch_as_image(strokes, examples.reshape(-1, *shape), region)
    unlabelled = Dataset(image.reshape(1, -1), np.array([""]), shape, place="sketch")
    if model is None:
        model = Model.of(fitted)
    return model.apply(unlabelled)


def sketch_as_image(
    strokes: list[np.ndarray], examples: np.ndarray, region: Box | None
) -> np.ndarray:
    """Return the strokes as an image like the `examples`, which are (n_images, *image_shape).

    With a region, they are drawn inside it, and the rest is the examples' mean.
    """
    image = examples.mean(axis=0)
    if region is None:
        y_span = x_span = slice(None)
    else:
        y_span = slice(region.y, region.y + region.height)
        x_span = slice(region.x, region.x + region.width)
    crops = examples[:, y_span, x_span]
    n_images, height, width = crops.shape[:3]
    greys = crops.reshape(n_images, height, width, -1).mean(axis=3)
    handwriting = _measure_handwriting(greys)
    coverage = _ink_coverage(strokes, handwriting, height, width)
    shades = handwriting.paper + (handwriting.ink - handwriting.paper) * coverage
    has_channels = image.ndim == 3
    image[y_span, x_span] = shades[:, :, np.newaxis] if has_channels else shades
    return image.astype(np.float32)


def _measure_handwriting(greys: np.ndarray) -> _Handwriting:
    """Return how the marks look in grey images. The images' edges are taken to be paper."""
    top_and_bottom = greys[:, [0, -1], :].ravel()
    left_and_right = greys[:, :, [0, -1]].ravel()
    paper = float(np.median(np.concatenate([top_and_bottom, left_and_right])))
    ink = max(float(greys.min()), float(greys.max()), key=lambda shade: abs(shade - paper))
    contrast = ink - paper if ink != paper else 1
    coverage = (greys - paper) / contrast
    marks = (coverage > _INKED).astype(np.uint8)
    widths_and_heights = [cv2.boundingRect(mark)[2:] for mark in marks]
    size = np.median(widths_and_heights, axis=0).max()
    return _Handwriting(paper, ink, size, ink_area=coverage.mean(axis=0).sum())


def _ink_coverage(
    strokes: list[np.ndarray], handwriting: _Handwriting, height: int, width: int
) -> np.ndarray:
    """Return how much of each pixel the strokes cover, from 0 to 1.

    They are centred, and given the handwriting's size and about its amount of ink.
    """
    zoom = max(1, _CANVAS_SIZE // max(height, width))
    points = np.concatenate(strokes)
    sketch_size = np.ptp(points, axis=0).clip(min=1e-6).max()
    sketch_centre = (points.min(axis=0) + points.max(axis=0)) / 2
    scale = zoom * max(handwriting.size, 2) / sketch_size

    length = scale * sum(_stroke_length(stroke) for stroke in strokes)
    thickness = _THICKENING * handwriting.ink_area * zoom**2 / max(length, 1)
    thickness = np.clip(thickness, 1, zoom * handwriting.size / 4 + 1)
    scale *= max(0.5, 1 - thickness / (scale * sketch_size))  # A thick line reaches further out.

    canvas = np.zeros((height * zoom, width * zoom), np.uint8)
    canvas_centre = np.array([width, height]) * zoom / 2
    lines = []
    for stroke in strokes:
        line = np.concatenate([stroke, stroke[-1:]])  # So that a single point draws a dot.
        line = (line - sketch_centre) * scale + canvas_centre
        lines.append(line.round().astype(np.int32))
    cv2.polylines(canvas, lines, isClosed=False, color=(255,), thickness=round(thickness))
    return cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA) / 255


def _stroke_length(stroke: np.ndarray) -> float:
    return np.linalg.norm(np.diff(stroke, axis=0), axis=1).sum()

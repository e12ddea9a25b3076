"""Where a trained model looks: what it loses when each part of an image is hidden."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.data.rows import Rows
from classifiers.utils import progress
from classifiers.utils.errors import InputError, listing

if TYPE_CHECKING:
    from classifiers.core.runner import Fitted

_PATCHES = 6  # Side by side across an image. Each also lies halfway between.
_CLASSES, _EACH, _ALL = 10, 30, 100  # The most maps, images for one map, and images in all.


@dataclass(frozen=True, eq=False)
class Occlusion:
    job: Job
    classes: tuple[str, ...]
    sample: int | None
    images: np.ndarray  # The sample, or the mean of the class's samples.
    maps: np.ndarray  # The fall in the log-odds of the true class, for each pixel.

    @property
    def figures(self) -> list[str]:
        return ["occlusion"]


def occlusion(
    fitted: "Fitted", classes: Sequence[str] = (), sample: int | None = None
) -> Occlusion:
    """For each of `classes` (by default, the first ten), or for one test sample, from 0.

    A patch is replaced by the mean training image's. Regions stay where they were.
    """
    shape, names = fitted.data.image_shape, fitted.result.classes
    if shape is None:
        raise InputError("An occlusion map needs images, and this data is a table.", "results")
    test, y_true = fitted.test_set()
    known = [names[c] for c in np.intersect1d(y_true, fitted.pipeline.classifier.classes_)]
    if sample is not None and not 0 <= sample < len(y_true):
        raise InputError(
            f"Give the number of a test sample among the {len(y_true):,} that there are.", "results"
        )
    wanted = [names[y_true[sample]]] if sample is not None else list(classes) or known[:_CLASSES]
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(
            f"Class {listing(unknown)} is not both trained and tested. Give {listing(known)}.",
            "results",
        )
    each = min(_EACH, max(1, _ALL // len(wanted)))
    chosen = [np.flatnonzero(y_true == names.index(name))[:each] for name in wanted]
    index = np.concatenate(chosen) if sample is None else np.array([sample])
    rows = test.subset(index)
    falls, images = _falls(fitted, rows, y_true[index]), rows.take(slice(None)).reshape(-1, *shape)
    owners = [y_true[index] == names.index(name) for name in wanted]
    means = (np.stack([values[own].mean(0) for own in owners]) for values in (images, falls))
    return Occlusion(fitted.result.job, tuple(wanted), sample, *means)


def _falls(fitted: "Fitted", rows: Rows, y_true: np.ndarray) -> np.ndarray:
    pipeline, shape = fitted.pipeline, rows.layout[0].shape
    enhancer, model = pipeline.enhancer, pipeline.classifier
    boxes, columns = enhancer.locate(rows).boxes, np.searchsorted(model.classes_, y_true)
    whole = enhancer.crop(rows, boxes, enhancer.from_originals_)
    x = whole.take(slice(None)).astype(np.float32)

    def with_regions(image: np.ndarray) -> np.ndarray:
        copies = np.broadcast_to(image.ravel(), (len(rows), rows.width))
        return enhancer.crop(Rows.of(copies, shape), boxes, False).take(slice(None))

    def log_odds(values: np.ndarray) -> np.ndarray:
        inputs = replace(whole, take=values.__getitem__)
        for step in pipeline.further_steps:
            inputs = step.transform(inputs)
        with progress.listen(None):
            scores = model.class_scores(inputs) / model.temperature_
        own = np.arange(scores.shape[1]) == columns[:, None]
        return scores[own] - np.logaddexp.reduce(np.where(own, -np.inf, scores), 1)

    training = fitted.training_set()[0].sample(
        max(20, 2**23 // rows.width), np.random.default_rng(0)
    )
    filling, before = with_regions(training.take(slice(None)).mean(0, np.float32)), log_odds(x)
    falls, covers = np.zeros((len(rows), *shape[:2])), np.zeros(shape[:2])
    spans = [_spans(side) for side in shape[:2]]
    with progress.stage("Hiding each part"):
        for down, across in progress.track([(d, a) for d in spans[0] for a in spans[1]]):
            hidden = np.zeros(shape, bool)
            hidden[down, across] = True
            fall = before - log_odds(np.where(with_regions(hidden), filling, x))
            falls[:, down, across] += fall[:, None, None]
            covers[down, across] += 1
    return falls / covers


def _spans(side: int) -> list[slice]:
    size = -(-side // _PATCHES)
    starts = np.unique(np.linspace(0, side - size, 2 * _PATCHES - 1).round().astype(int))
    return [slice(start, start + size) for start in starts]

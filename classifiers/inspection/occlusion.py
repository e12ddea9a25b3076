"""Where a trained model looks: what it loses when each patch of an image is hidden."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.data.display import interleaved_by_class
from classifiers.data.rows import Rows
from classifiers.inspection.evidence import Evidence, evidence
from classifiers.inspection.log_odds import log_odds
from classifiers.utils import progress
from classifiers.utils.errors import InputError, listing

if TYPE_CHECKING:  # It imports scikit-learn, which the window must not load.
    from classifiers.core.runner import Fitted

_PATCHES_ACROSS = 6  # Side by side across an image. Another lies halfway between each two.
_DEFAULT_N_MAPS = 10
_MOST_IMAGES_PER_MAP = 30
_MOST_IMAGES = 100
_FEWEST_PHOTOGRAPHS = 4  # In a figure of evidence, if the classes have so many.
_PIXELS_AVERAGED = 2**23  # The mean training image is taken over images with so many in all,
_FEWEST_IMAGES_AVERAGED = 20  # but over no fewer than these.


@dataclass(frozen=True, eq=False)
class Occlusion:
    """These are occlusion maps: one for each of some classes, or one for a test sample.

    Attributes
    ----------
    job : Job
        The job of the run.
    classes : tuple of str
        Each map's class.
    sample : int or None
        The number of the test sample, if the map is of just one.
    images : ndarray of shape (n_maps, *image_shape)
        The sample, or the mean of the class's samples.
    maps : ndarray of shape (n_maps, height, width)
        The fall in the log-odds of the true class when each pixel is hidden.
    """

    job: Job
    classes: tuple[str, ...]
    sample: int | None
    images: np.ndarray
    maps: np.ndarray

    @property
    def figures(self) -> list[str]:
        """The names of its figures."""
        return ["occlusion"]


def occlusion(
    fitted: "Fitted", classes: Sequence[str] = (), sample: int | None = None
) -> Occlusion | Evidence:
    """Map how much the true class's score falls when each patch of a test image is hidden.

    This is the occlusion sensitivity of Zeiler and Fergus (2014). A patch is replaced by the same
    patch of the mean training image. Regions stay where they were.

    On pretrained features, the falls are estimated from the network's gradient, and are those of
    the predicted class. Each map is then of one image, and a class gets a few, not their mean.

    Parameters
    ----------
    fitted : Fitted
        A run on images, as `fit` returns it.
    classes : sequence of str, optional
        The classes to map, each as a mean over up to 30 test images. By default, the first ten.
    sample : int, optional
        The number of one test sample, from 0, to map instead.

    Returns
    -------
    Occlusion or Evidence
        The `maps`, of the shape (n_maps, height, width), with their `classes` and `images`. On
        pretrained features they are (n_maps, 16, 16), and `predicted` has their class numbers.
        `save_figure` draws either as "occlusion".

    Examples
    --------
    >>> from classifiers import Job, fit, occlusion
    >>> fitted = fit(Job("example:digits", "fisher"))
    >>> occlusion(fitted, classes=["3", "8"]).maps.shape
    (2, 8, 8)
    """
    shape = fitted.data.image_shape
    if shape is None:
        raise InputError("An occlusion map needs images, and this data is a table.", "results")
    test, y_test = fitted.test_set()
    names = _classes_to_map(fitted, y_test, classes, sample)
    class_numbers = [fitted.result.classes.index(name) for name in names]
    if fitted.pipeline.pretrained:
        return evidence(fitted, _a_few_of(class_numbers, y_test) if sample is None else [sample])
    if sample is None:
        n_per_map = min(_MOST_IMAGES_PER_MAP, max(1, _MOST_IMAGES // len(names)))
        by_class = [np.flatnonzero(y_test == number)[:n_per_map] for number in class_numbers]
        indices = np.concatenate(by_class)
    else:
        indices = np.array([sample])

    rows = test.subset(indices)
    y_true = y_test[indices]
    falls = _falls_in_log_odds(fitted, rows, y_true)
    images = rows.take(slice(None)).reshape(-1, *shape)
    return Occlusion(
        job=fitted.result.job,
        classes=tuple(names),
        sample=sample,
        images=np.stack([images[y_true == number].mean(axis=0) for number in class_numbers]),
        maps=np.stack([falls[y_true == number].mean(axis=0) for number in class_numbers]),
    )


def _a_few_of(class_numbers: list[int], y_test: np.ndarray) -> list[int]:
    """Return the first test samples of these classes: one of each, or more if they are few."""
    in_turn = interleaved_by_class(y_test)
    wanted = in_turn[np.isin(y_test[in_turn], class_numbers)]
    return wanted[: max(_FEWEST_PHOTOGRAPHS, len(class_numbers))].tolist()


def _classes_to_map(
    fitted: "Fitted", y_test: np.ndarray, classes: Sequence[str], sample: int | None
) -> list[str]:
    """Return the class of each map. Raise InputError for a class or sample that can have none."""
    class_names = fitted.result.classes
    trained_and_tested = np.intersect1d(y_test, fitted.pipeline.classifier.classes_)
    possible = [class_names[number] for number in trained_and_tested]
    if sample is None:
        wanted = list(classes) or possible[:_DEFAULT_N_MAPS]
    elif 0 <= sample < len(y_test):
        wanted = [class_names[y_test[sample]]]
    else:
        raise InputError(
            f"Give the number of a test sample among the {len(y_test):,} that there are.", "results"
        )
    impossible = [name for name in wanted if name not in possible]
    if impossible:
        raise InputError(
            f"Class {listing(impossible)} is not both trained and tested. "
            f"Give {listing(possible)}.",
            "results",
        )
    return wanted


def _falls_in_log_odds(fitted: "Fitted", images: Rows, y_true: np.ndarray) -> np.ndarray:
    """Return the mean fall over the patches that hide each pixel, as (n_images, height, width).

    The classifier sees each image followed by the crops of its regions, so a patch is hidden in
    those too.
    """
    shape = images.layout[0].shape
    height, width = shape[:2]
    enhancer = fitted.pipeline.enhancer
    boxes = enhancer.locate(images).boxes
    enhanced = enhancer.crop(images, boxes, enhancer.from_originals_)
    X = enhanced.take(slice(None)).astype(np.float32)

    def with_crops(image: np.ndarray) -> np.ndarray:
        """Return one image in the form of X: once for each row, with that row's regions."""
        copies = np.broadcast_to(image.ravel(), (len(images), images.width))
        return enhancer.crop(Rows.of(copies, shape), boxes, from_originals=False).take(slice(None))

    def odds_of(features: np.ndarray) -> np.ndarray:
        rows = replace(enhanced, take=lambda indices: features[indices])
        return log_odds(fitted.pipeline, rows, y_true)

    filling = with_crops(_mean_training_image(fitted))
    unhidden_log_odds = odds_of(X)
    total_falls = np.zeros((len(images), height, width))
    times_hidden = np.zeros((height, width))
    patches = list(product(_patch_spans(height), _patch_spans(width)))
    with progress.stage("Hiding each patch"):
        for y_span, x_span in progress.track(patches):
            is_hidden = np.zeros(shape, bool)
            is_hidden[y_span, x_span] = True
            falls = unhidden_log_odds - odds_of(np.where(with_crops(is_hidden), filling, X))
            total_falls[:, y_span, x_span] += falls[:, np.newaxis, np.newaxis]
            times_hidden[y_span, x_span] += 1
    return total_falls / times_hidden


def _mean_training_image(fitted: "Fitted") -> np.ndarray:
    """Return the mean of a sample of the training images, as one row of pixels."""
    train, _ = fitted.training_set()
    n_images = max(_FEWEST_IMAGES_AVERAGED, _PIXELS_AVERAGED // train.width)
    images = train.sample(n_images, np.random.default_rng(0)).take(slice(None))
    return images.mean(axis=0, dtype=np.float32)


def _patch_spans(length: int) -> list[slice]:
    """Return the spans of the patches along one side of an image. They overlap by half."""
    patch_length = ceil(length / _PATCHES_ACROSS)
    starts = np.linspace(0, length - patch_length, 2 * _PATCHES_ACROSS - 1).round().astype(int)
    return [slice(start, start + patch_length) for start in np.unique(starts)]

"""Test images with maps of the evidence in them, for a run on pretrained features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifiers.core.job import Job
from classifiers.data.rows import Rows
from classifiers.utils import progress

if TYPE_CHECKING:  # These import scikit-learn, which the window must not load.
    from classifiers.core.pipeline import Pipeline
    from classifiers.core.runner import Fitted

_LONGEST_SIDE = 1024  # Pixels. No photograph is kept larger to be drawn.


@dataclass(frozen=True, eq=False)
class Evidence:
    """These are some test images, each with a map of the evidence for its predicted class.

    Attributes
    ----------
    job : Job
        The job of the run.
    classes : tuple of str
        The run's classes. A class number is an index into these.
    samples : tuple of int
        Each image's number in the test set, from 0.
    files : tuple of str
        Each image's file name, or "" if it is no file.
    y_true, predicted : ndarray of shape (n_maps,)
        Each image's class number, and that of the class that its map is of.
    probabilities : ndarray of shape (n_maps,)
        The probability of the predicted class.
    images : tuple of ndarray
        The images as uint8, each in the proportions of its original.
    maps : ndarray of shape (n_maps, 16, 16)
        The estimated fall in the predicted class's log-odds without the neighbourhood of each
        cell. The cells cover the whole image, whatever its proportions.
    """

    job: Job
    classes: tuple[str, ...]
    samples: tuple[int, ...]
    files: tuple[str, ...]
    y_true: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    images: tuple[np.ndarray, ...]
    maps: np.ndarray
    figures = ("occlusion",)


def evidence(fitted: "Fitted", samples: Sequence[int]) -> Evidence:
    """Return the evidence for the predicted class in these test samples, numbered from 0."""
    from classifiers.inspection.token_evidence import evidence_map  # It brings PyTorch.

    indices = np.array(samples)
    test, y_test = fitted.test_set()
    rows = test.subset(indices)
    scores = fitted.result.scores  # The first fold's samples come first.
    predicted = scores.predicted[indices]
    maps = []
    images = []
    with progress.stage("Finding the evidence"):
        for row in progress.track(range(len(rows))):
            one_row = rows.subset(np.array([row]))
            maps.append(evidence_map(fitted.pipeline, one_row, predicted[row]))
            images.append(_photograph(fitted.pipeline, one_row))
    has_files = fitted.data.place == "file"
    return Evidence(
        job=fitted.result.job,
        classes=fitted.result.classes,
        samples=tuple(indices.tolist()),
        files=tuple(str(name) if has_files else "" for name in scores.origins[indices]),
        y_true=y_test[indices],
        predicted=predicted,
        probabilities=scores.probabilities[indices, predicted],
        images=tuple(images),
        maps=np.stack(maps),
    )


def _photograph(pipeline: "Pipeline", row: Rows) -> np.ndarray:
    """Return one raw row's whole image as uint8, as sharp as is worth drawing."""
    from classifiers.features.images import Patch
    from classifiers.io.images.originals import WHOLE

    assert pipeline.pretrained
    images = pipeline.pretrained.images(row)
    provenance = images.rows.provenance
    size = np.array(row.layout[0].shape[:2])
    if provenance is not None and provenance.image_files is not None:
        assert provenance.sizes is not None
        size = provenance.sizes[provenance.index[0]]
    height, width = np.ceil(size * min(1, _LONGEST_SIDE / size.max())).astype(int).tolist()
    return images.read(Patch(0, WHOLE), (height, width))

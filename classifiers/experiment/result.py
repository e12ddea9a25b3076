"""What a run found: arrays and plain values, never a live estimator."""

from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np

from classifiers.evaluation.metrics import Metrics
from classifiers.experiment.job import Job
from classifiers.models.learned import Learned
from classifiers.regions.spec import Box


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """Some test pictures, and what the first layer, or PCA, gives back for them."""

    labels: tuple[str, ...]
    sources: np.ndarray
    through: str
    plain: np.ndarray | None  # Without regions. A run with some has it only if it can compare.
    enhanced: np.ndarray | None  # With the regions, if the run had any.
    boxes: np.ndarray  # Each picture's regions: x, y, width and height.
    errors: dict[
        str, tuple[float, float]
    ]  # RMS in the regions and outside, of "plain" and "enhanced".


@dataclass(frozen=True, eq=False)
class Result:
    """With folds, test samples are pooled, times are summed, and chosen values and
    reconstructions are those of the first fold."""

    identity: str  # Of this run, among all others.
    job: Job
    image_shape: tuple[int, ...] | None
    split: str  # In words.
    classes: tuple[str, ...]
    regions: tuple[str, ...]  # As specs, with every choice settled.
    boxes: tuple[Box, ...]  # Those that lie at the same place in every picture.
    heat: np.ndarray | None  # What the region "auto" was chosen by.
    parameters: dict[str, Any]  # As used, with every "auto" settled.
    chosen: tuple[str, ...]  # The parameters that the program settled.
    kernel: str
    train_accuracy: float
    n_train: int
    test_rows: np.ndarray  # Row numbers in the data, or in its own test part.
    truth: np.ndarray  # Class numbers of those rows.
    folds: np.ndarray  # The fold that tested each,
    groups: np.ndarray | None  # and its group.
    probabilities: np.ndarray
    metrics: Metrics
    reconstruction: Reconstruction | None
    learned: Learned
    shown_truth: np.ndarray  # Class numbers of the samples in `learned.projection`.
    explained_variance: np.ndarray | None  # Each principal component's share.
    fit_seconds: float
    predict_seconds: float
    columns: tuple[str, ...] | None  # The names of the classifier's inputs, if they have any.
    notices: tuple[str, ...]  # Of the data.
    warnings: tuple[str, ...]  # Of this run.

    @property
    def accuracy(self) -> float:
        return self.metrics.accuracy

    @property
    def hits(self) -> np.ndarray:
        return self.probabilities.argmax(1) == self.truth

    @property
    def confusion(self) -> np.ndarray:
        return self.metrics.confusion

    @property
    def figures(self) -> list[str]:
        """The names of the figures that this run has."""
        further = {
            "reconstruction": self.reconstruction,
            "heat": self.heat,
            "weights": self.learned.weights,
            "projection": self.learned.projection,
            "training": self.learned.history or None,
            "variance": self.explained_variance,
        }
        present = (name for name, content in further.items() if content is not None)
        return ["confusion", "confusion-percent", "roc", *present]

    def summary(self) -> dict[str, Any]:
        """For JSON. An undefined value is None."""
        by_class = {
            name: [None if isnan(v) else v for v in getattr(self.metrics, name).tolist()]
            for name in ("precision", "recall", "f1", "auc")
        }
        errors = self.reconstruction.errors if self.reconstruction else {}
        return {
            "model": self.job.model,
            "accuracy": self.accuracy,
            "train_accuracy": self.train_accuracy,
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            **by_class,
            "parameters": self.parameters,
            "regions": list(self.regions),
            "reconstruction_error": {
                kind: {"inside": inside, "outside": None if isnan(outside) else outside}
                for kind, (inside, outside) in errors.items()
            },
            "pca": self.job.pca,
            "split": self.split,
            "kernel": self.kernel,
            "fit_seconds": self.fit_seconds,
            "predict_seconds": self.predict_seconds,
            "notices": [*self.notices, *self.warnings],
        }

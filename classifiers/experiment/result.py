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


@dataclass(frozen=True, eq=False)
class Result:
    """With folds, test samples are pooled, times are summed, and chosen values and
    reconstructions are those of the first fold."""

    job: Job
    split: str  # In words.
    classes: tuple[str, ...]
    boxes: tuple[Box, ...]
    parameters: dict[str, Any]  # As used, with every "auto" settled.
    chosen: tuple[str, ...]  # The parameters that the program settled.
    kernel: str
    train_accuracy: float
    n_train: int
    test_rows: np.ndarray  # Row numbers in the data, or in its own test part.
    truth: np.ndarray  # Class numbers of those rows.
    probabilities: np.ndarray
    metrics: Metrics
    reconstruction: Reconstruction | None
    learned: Learned
    shown_truth: np.ndarray  # Class numbers of the samples in `learned.projection`.
    explained_variance: np.ndarray | None  # Each principal component's share.
    fit_seconds: float
    predict_seconds: float
    columns: tuple[str, ...] | None  # The names of the classifier's inputs, if they have any.
    notices: tuple[str, ...]

    @property
    def accuracy(self) -> float:
        return self.metrics.accuracy

    @property
    def confusion(self) -> np.ndarray:
        return self.metrics.confusion

    @property
    def figures(self) -> list[str]:
        """The names of the figures that this run has."""
        further = {
            "reconstruction": self.reconstruction,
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
        return {
            "model": self.job.model,
            "accuracy": self.accuracy,
            "train_accuracy": self.train_accuracy,
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            **by_class,
            "parameters": self.parameters,
            "regions": [box.spec for box in self.boxes],
            "pca": self.job.pca,
            "split": self.split,
            "kernel": self.kernel,
            "fit_seconds": self.fit_seconds,
            "predict_seconds": self.predict_seconds,
            "notices": list(self.notices),
        }

"""What a run found: arrays and plain values, never a live estimator."""

from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np

from classifiers.core.job import Job
from classifiers.evaluation.metrics import Metrics, macro_average
from classifiers.evaluation.threshold import (
    DEFAULT_THRESHOLD,
    Threshold,
    checked_threshold,
    predicted_classes,
)
from classifiers.models.learned import Learned
from classifiers.regions.spec import Box

BY_CLASS = ("precision", "recall", "f1", "auc")


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """Some test images, and what the first layer, or PCA, gives back for them."""

    labels: tuple[str, ...]
    sources: np.ndarray
    through: str
    plain: np.ndarray | None  # Without regions. A run with some has it only if it can compare.
    enhanced: np.ndarray | None  # With the regions, if the run had any.
    boxes: np.ndarray  # Each image's regions: x, y, width and height.
    errors: dict[str, tuple[float, float]]  # RMS inside them and outside, by "plain" or "enhanced".


@dataclass(frozen=True, eq=False)
class Scores:
    """What a model said of some samples."""

    part: str  # "test", "training", "cross-validated" or "sealed test"
    rows: np.ndarray  # In the data or, if `in_test_part`, in its own test set.
    in_test_set: bool
    origins: np.ndarray  # Each one's line, row or file.
    y_true: np.ndarray  # Class numbers.
    predicted: np.ndarray
    probabilities: np.ndarray
    folds: np.ndarray
    groups: np.ndarray | None
    metrics: Metrics
    threshold: Threshold | None = None
    ids: np.ndarray | None = None  # Each one's value in the user's column of IDs,
    id_column: str | None = None  # and that column's name.
    unfamiliar: np.ndarray | None = None  # Whether each is unlike its model's training samples.

    def at_threshold(self, threshold: Threshold | None) -> "Scores":
        """Return the scores of the classes that the probabilities give under this rule."""
        if threshold == self.threshold:
            return self
        predicted = predicted_classes(self.probabilities, threshold)
        metrics = self.metrics.with_predictions(self.y_true, predicted, self.groups)
        return replace(self, predicted=predicted, metrics=metrics, threshold=threshold)

    @property
    def hits(self) -> np.ndarray:
        return self.predicted == self.y_true

    def most_confident(self, cell: tuple[int, int] | None = None) -> np.ndarray:
        """The places of the mistakes, or of one cell of the confusion matrix, surest first."""
        marks = (
            ~self.hits if cell is None else (self.y_true == cell[0]) & (self.predicted == cell[1])
        )
        places = np.flatnonzero(marks)
        return places[(-self.probabilities[places, self.predicted[places]]).argsort(kind="stable")]


@dataclass(frozen=True, eq=False)
class Result:
    """With folds, test samples are pooled and times are summed; the training scores, chosen
    values and reconstructions are those of the first fold."""

    identity: str  # Of this run, among all others.
    job: Job
    data: str  # In words,
    split: str  # and this too.
    image_shape: tuple[int, ...] | None
    classes: tuple[str, ...]
    majority_class: int  # The class with the most training samples.
    regions: tuple[str, ...]  # As specs, with every choice settled.
    boxes: tuple[Box, ...]  # Those that lie at the same place in every image.
    heat: np.ndarray | None  # What the region "auto" was chosen by.
    parameters: dict[str, Any]  # As used, with every "auto" settled.
    chosen: tuple[str, ...]  # The parameters that the program settled.
    precision: str
    n_train: int
    scores: Scores  # Held out, unless this is another view of the run.
    training: Scores | None
    reconstruction: Reconstruction | None
    learned: Learned
    projection_y_true: np.ndarray  # Class numbers of the samples in `learned.projection`.
    explained_variance: np.ndarray | None  # Each principal component's share.
    fit_seconds: float
    predict_seconds: float
    columns: tuple[str, ...] | None  # The names of the classifier's inputs, if they have any.
    notices: tuple[str, ...]  # Of the data.
    inflating_notices: tuple[str, ...]  # Those of them that say why its score is too good.
    warnings: tuple[str, ...]  # Of this run.

    @property
    def metrics(self) -> Metrics:
        return self.scores.metrics

    @property
    def y_true(self) -> np.ndarray:
        return self.scores.y_true

    @property
    def probabilities(self) -> np.ndarray:
        return self.scores.probabilities

    @property
    def accuracy(self) -> float:
        return self.metrics.accuracy

    @property
    def confusion(self) -> np.ndarray:
        return self.metrics.confusion

    @property
    def train_accuracy(self) -> float:
        return self.training.metrics.accuracy if self.training else np.nan

    @property
    def positive_class(self) -> int | None:
        """Return the number of the class that two-class scores are of, or None with more."""
        if len(self.classes) != 2:
            return None
        rule = self.scores.threshold or checked_threshold(self.classes, None, DEFAULT_THRESHOLD)
        assert rule
        return rule[0]

    @property
    def caveats(self) -> tuple[str, ...]:
        """Its warnings, and those of the data's notices which say that its score is too good."""
        return (*self.inflating_notices, *self.warnings)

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
        return [
            "confusion",
            "confusion-percent",
            "roc",
            "precision-recall",
            "calibration",
            *present,
        ]

    def on_training_part(self) -> "Result":
        """The same run, with its numbers and figures for the samples that it learned from."""
        assert self.training
        return replace(self, scores=self.training)

    def at_threshold(self, positive: str, threshold: float = DEFAULT_THRESHOLD) -> "Result":
        """Of two classes, `positive` is predicted where its probability exceeds `threshold`."""
        return self.of_job(replace(self.job, positive=positive, threshold=threshold))

    def of_job(self, job: Job) -> "Result":
        """Return it as the result of a job that differs only in its threshold, or in its paths."""
        rule = checked_threshold(self.classes, job.positive, job.threshold)
        training = self.training and self.training.at_threshold(rule)
        return replace(self, job=job, scores=self.scores.at_threshold(rule), training=training)

    def summary(self) -> dict[str, Any]:
        """For JSON. An undefined value is None."""
        metrics, errors = self.metrics, self.reconstruction.errors if self.reconstruction else {}
        rule = self.scores.threshold
        by_class = {name: getattr(metrics, name) for name in BY_CLASS}
        return {
            "model": self.job.model,
            "part": self.scores.part,
            "accuracy": self.accuracy,
            "accuracy_interval": metrics.interval,
            "balanced_accuracy": metrics.balanced_accuracy,
            "largest_class_accuracy": metrics.of_always_predicting(self.majority_class).accuracy,
            "train_accuracy": _defined(self.train_accuracy),
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            **{name: list(map(_defined, values.tolist())) for name, values in by_class.items()},
            "macro": {name: _defined(macro_average(values)) for name, values in by_class.items()},
            "positive": rule and self.classes[rule[0]],
            "threshold": rule and rule[1],
            "parameters": self.parameters,
            "regions": list(self.regions),
            "reconstruction_error": {
                kind: {"inside": inside, "outside": _defined(outside)}
                for kind, (inside, outside) in errors.items()
            },
            **self.job.step_keywords(),
            "split": self.split,
            "kernel": self.precision,
            "fit_seconds": self.fit_seconds,
            "predict_seconds": self.predict_seconds,
            "notices": [*self.notices, *self.warnings],
        }


def _defined(value: float) -> float | None:
    return None if isnan(value) else value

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

BY_CLASS = ("precision", "recall", "f1", "auc")  # The metrics that have a value for each class.


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """A reconstruction holds test images, and what the first layer or PCA gives back for them."""

    labels: tuple[str, ...]
    sources: np.ndarray  # The images themselves.
    through: str  # What they passed through, in words.
    plain: np.ndarray | None  # Without regions. A run with some has it only if it can compare.
    enhanced: np.ndarray | None  # With the regions, if the run had any.
    boxes: np.ndarray  # Each image's regions: x, y, width and height.
    errors: dict[str, tuple[float, float]]  # RMS inside them and outside, by "plain" or "enhanced".


@dataclass(frozen=True, eq=False)
class Scores:
    """Scores hold what a model said of one set of samples. Each array has a row for a sample."""

    part: str  # The set: "test", "training", "cross-validated" or "sealed test"
    rows: np.ndarray  # Indices into the data or, if `in_test_set`, into its own test set.
    in_test_set: bool
    origins: np.ndarray  # Each one's line, row or file.
    y_true: np.ndarray  # Class numbers.
    predicted: np.ndarray  # Class numbers.
    probabilities: np.ndarray  # Samples × classes.
    folds: np.ndarray  # The number of the fold that tested each one.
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
        """Return whether each sample was classified rightly."""
        return self.predicted == self.y_true

    def most_confident(self, cell: tuple[int, int] | None = None) -> np.ndarray:
        """Return the indices of the mistakes, those with the highest probability first.

        With `cell`, a true and a predicted class, return that cell of the confusion matrix instead.
        """
        if cell is None:
            mask = ~self.hits
        else:
            true_class, predicted_class = cell
            mask = (self.y_true == true_class) & (self.predicted == predicted_class)
        indices = np.flatnonzero(mask)
        confidence = self.probabilities[indices, self.predicted[indices]]
        return indices[np.argsort(-confidence, kind="stable")]


@dataclass(frozen=True, eq=False)
class Result:
    """A result holds what one run found, as arrays and plain values. `run` returns it.

    With cross-validation, the folds' test samples are pooled and their times are summed. The
    training scores, the chosen values and the reconstructions are those of the first fold.

    Parameters
    ----------
    identity : str
        A name that no other run has.
    job : Job
        What was run, with the hash of its data.
    data : str
        The data, in words.
    split : str
        The split, in words.
    image_shape : tuple of int or None
        The shape of an image, or None for a table.
    has_photographs : bool
        Whether the images are large enough to count as photographs.
    classes : tuple of str
        The classes. A class number is an index into these.
    majority_class : int
        The number of the class with the most training samples.
    regions : tuple of str
        The regions as specs, with every choice settled.
    boxes : tuple of Box
        The regions that lie at the same place in every image.
    heat : ndarray or None
        The map that the region "auto" was chosen by.
    parameters : dict
        The classifier's parameters as used, with every "auto" settled.
    chosen : tuple of str
        The names of the parameters that the program settled.
    precision : str
        The arithmetic that the classifier was trained in.
    n_train : int
        The number of training samples.
    scores : Scores
        The predictions for the held-out samples, unless this is another view of the run.
    training : Scores or None
        The predictions for the training set. A brief run has none.
    reconstruction : Reconstruction or None
        Some test images, and what the first layer or PCA gives back for them.
    learned : Learned
        The classifier's weights, projection and training history, where it has them.
    projection_y_true : ndarray
        The class numbers of the samples in `learned.projection`.
    explained_variance : ndarray or None
        Each principal component's share of the variance.
    fit_seconds : float
        The time that training took.
    predict_seconds : float
        The time that classifying the test set took.
    feature_seconds : float
        The time, besides those, for pretrained features that were not in the cache.
    columns : tuple of str or None
        The names of the classifier's inputs, if they have any.
    notices : tuple of str
        What the user should know of the data.
    inflating_notices : tuple of str
        Those of the notices that say why the score is too good.
    warnings : tuple of str
        What the user should know of this run.

    Attributes
    ----------
    accuracy : float
        The share of the scored samples that were classified rightly.
    train_accuracy : float
        The same for the training set, or NaN if that was not scored.
    confusion : ndarray of shape (n_classes, n_classes)
        Counts of samples, with a row for each true class and a column for each predicted one.
    y_true : ndarray of shape (n_samples,)
        The scored samples' class numbers.
    probabilities : ndarray of shape (n_samples, n_classes)
        The probability of each class.
    metrics : Metrics
        Further measures, such as `balanced_accuracy`, `precision`, `recall`, `f1` and `auc`.
    features : str or None
        What the classifier was given of the images: "pixels" or "pretrained". None for a table.
    figures : list of str
        The names that `save_figure` takes for this run.

    Examples
    --------
    >>> from classifiers import Job, run
    >>> result = run(Job("example:iris", "fisher"))
    >>> result.accuracy > 0.9
    True
    >>> result.confusion.shape
    (3, 3)
    """

    identity: str
    job: Job
    data: str
    split: str
    image_shape: tuple[int, ...] | None
    has_photographs: bool
    classes: tuple[str, ...]
    majority_class: int
    regions: tuple[str, ...]
    boxes: tuple[Box, ...]
    heat: np.ndarray | None
    parameters: dict[str, Any]
    chosen: tuple[str, ...]
    precision: str
    n_train: int
    scores: Scores
    training: Scores | None
    reconstruction: Reconstruction | None
    learned: Learned
    projection_y_true: np.ndarray
    explained_variance: np.ndarray | None
    fit_seconds: float
    predict_seconds: float
    feature_seconds: float
    columns: tuple[str, ...] | None
    notices: tuple[str, ...]
    inflating_notices: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def metrics(self) -> Metrics:
        """Return the measures of the scored samples."""
        return self.scores.metrics

    @property
    def y_true(self) -> np.ndarray:
        """Return the scored samples' class numbers."""
        return self.scores.y_true

    @property
    def probabilities(self) -> np.ndarray:
        """Return the probabilities, of shape (n_samples, n_classes)."""
        return self.scores.probabilities

    @property
    def accuracy(self) -> float:
        """Return the share of the scored samples that were classified rightly."""
        return self.metrics.accuracy

    @property
    def confusion(self) -> np.ndarray:
        """Return the confusion matrix, with a row for each true class."""
        return self.metrics.confusion

    @property
    def train_accuracy(self) -> float:
        """Return the accuracy on the training set, or NaN if that was not scored."""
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
    def features(self) -> str | None:
        """Return what the classifier was given of images, "pixels" or "pretrained"."""
        return self.job.features if self.image_shape else None

    @property
    def takes_sketches(self) -> bool:
        """Return whether its model saw images as a sketch is made: at the size of their rows."""
        saw_originals = self.features == "pretrained" and self.has_photographs
        return self.image_shape is not None and not saw_originals

    @property
    def caveats(self) -> tuple[str, ...]:
        """Return its warnings, and the data's notices which say that its score is too good."""
        return (*self.inflating_notices, *self.warnings)

    @property
    def figures(self) -> list[str]:
        """Return the names of the figures that this run has."""
        always = ["confusion", "confusion-percent", "roc", "precision-recall", "calibration"]
        content_by_figure = {
            "reconstruction": self.reconstruction,
            "heat": self.heat,
            "weights": self.learned.weights,
            "projection": self.learned.projection,
            "feature-scatter": self.learned.scatter,
            "training": self.learned.history or None,
            "variance": self.explained_variance,
        }
        return always + [name for name, content in content_by_figure.items() if content is not None]

    def on_training_part(self) -> "Result":
        """Return the same run, with its numbers and figures for the training set.

        Returns
        -------
        result : Result
            A copy whose `scores` are those of the samples that the model learned from.

        Examples
        --------
        >>> from classifiers import Job, run
        >>> result = run(Job("example:iris", "fisher"))
        >>> result.on_training_part().accuracy == result.train_accuracy
        True
        """
        assert self.training
        return replace(self, scores=self.training)

    def at_threshold(self, positive: str, threshold: float = DEFAULT_THRESHOLD) -> "Result":
        """Return a run of two classes as it would be with another threshold, without training.

        Parameters
        ----------
        positive : str
            The class that is predicted where its probability exceeds the threshold.
        threshold : float, default=0.5
            A probability, from 0 to 1.

        Returns
        -------
        result : Result
            A copy with the new predictions and measures.

        Examples
        --------
        >>> from classifiers import Job, run
        >>> result = run(Job("example:xor", "fisher"))
        >>> result.at_threshold(result.classes[1], 0.2).summary()["threshold"]
        0.2
        """
        return self.of_job(replace(self.job, positive=positive, threshold=threshold))

    def of_job(self, job: Job) -> "Result":
        """Return it as the result of a job that differs only in its threshold, or in its paths."""
        rule = checked_threshold(self.classes, job.positive, job.threshold)
        training = self.training.at_threshold(rule) if self.training else None
        return replace(self, job=job, scores=self.scores.at_threshold(rule), training=training)

    def summary(self) -> dict[str, Any]:
        """Return the run's numbers as plain values, as `reml train --json` prints them.

        Returns
        -------
        summary : dict
            The measures, parameters and notices, by name. An undefined measure is None.

        Examples
        --------
        >>> from classifiers import Job, run
        >>> run(Job("example:iris", "fisher")).summary()["classes"]
        ['setosa', 'versicolor', 'virginica']
        """
        metrics = self.metrics
        errors = self.reconstruction.errors if self.reconstruction else {}
        positive, cutoff = self.scores.threshold or (None, None)
        by_class = {name: getattr(metrics, name) for name in BY_CLASS}
        return {
            "model": self.job.model,
            "part": self.scores.part,
            "accuracy": self.accuracy,
            "accuracy_interval": metrics.interval,
            "balanced_accuracy": metrics.balanced_accuracy,
            "largest_class_accuracy": metrics.of_always_predicting(self.majority_class).accuracy,
            "train_accuracy": _none_if_nan(self.train_accuracy),
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            **{name: list(map(_none_if_nan, values.tolist())) for name, values in by_class.items()},
            "macro": {
                name: _none_if_nan(macro_average(values)) for name, values in by_class.items()
            },
            "positive": None if positive is None else self.classes[positive],
            "threshold": cutoff,
            "parameters": self.parameters,
            "features": self.features,
            "regions": list(self.regions),
            "reconstruction_error": {
                kind: {"inside": inside, "outside": _none_if_nan(outside)}
                for kind, (inside, outside) in errors.items()
            },
            **self.job.step_keywords(),
            "split": self.split,
            "kernel": self.precision,
            "fit_seconds": self.fit_seconds,
            "predict_seconds": self.predict_seconds,
            "feature_seconds": self.feature_seconds,
            "notices": [*self.notices, *self.warnings],
        }


def _none_if_nan(value: float) -> float | None:
    return None if isnan(value) else value

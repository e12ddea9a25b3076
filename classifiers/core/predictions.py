"""What a model says of new samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from classifiers.data.display import ImageSet, value_range
from classifiers.evaluation.threshold import Threshold, predicted_classes
from classifiers.utils.errors import Message, counted
from classifiers.utils.formatting import TextTable, percent

_MOST_LISTED = 50  # Rows of the printed table.


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions hold a class, and the probability of every class, for each new sample.

    Attributes
    ----------
    classes : tuple of str
        The model's classes, in the order of the columns of `probabilities`.
    place : str
        What the `origins` are: "line", "file" and so on.
    origins : ndarray of shape (n_samples,)
        Where each sample came from.
    labels : ndarray of shape (n_samples,)
        The labels in the data, which are empty where it has none.
    probabilities : ndarray of shape (n_samples, n_classes)
        The probability of each class.
    unfamiliar : ndarray of shape (n_samples,)
        Whether each sample has an unknown category, or is far outside the training range.
    notices : tuple of str
        What the user should know of these samples.
    images : ndarray or None
        The first few images, as the model saw them.
    threshold : tuple or None
        The positive class's number and its threshold, or None if the likeliest class is predicted.
    ids : ndarray of shape (n_samples,) or None
        Each sample's value in the user's column of IDs.
    id_column : str or None
        That column's name.
    files : tuple of str
        The files that the samples were read from.
    image_files, sizes, fit : optional
        As in `Dataset`: where the original images are, their sizes, and how they were resized.
    """

    classes: tuple[str, ...]
    place: str
    origins: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    unfamiliar: np.ndarray
    notices: tuple[str, ...] = ()
    images: np.ndarray | None = None
    threshold: Threshold | None = None
    ids: np.ndarray | None = None
    id_column: str | None = None
    files: tuple[str, ...] = ()
    image_files: np.ndarray | None = None
    sizes: np.ndarray | None = None
    fit: str = "pad"

    @cached_property
    def image_set(self) -> ImageSet | None:
        """Return the samples as images to show, or None if they are a table's."""
        if self.images is None:
            return None
        file_names = self.origins if self.place == "file" else None
        return ImageSet(
            self.images,
            value_range(self.images),
            self.image_files,
            self.sizes,
            self.fit,
            file_names,
        )

    @property
    def figures(self) -> list[str]:
        """Return the names of its figures. It has none."""
        return []

    @cached_property
    def _class_numbers(self) -> np.ndarray:
        return predicted_classes(self.probabilities, self.threshold)

    @cached_property
    def predicted(self) -> np.ndarray:
        """Return each sample's predicted class."""
        return np.array(self.classes)[self._class_numbers]

    @property
    def _has_known_label(self) -> np.ndarray:
        return np.isin(self.labels, self.classes)

    @property
    def accuracy(self) -> float | None:
        """Return the accuracy on the samples labelled with one of the model's classes, if any."""
        is_known = self._has_known_label
        if not is_known.any():
            return None
        is_correct = self.predicted == self.labels
        return float(is_correct[is_known].mean())

    def headline(self) -> str:
        """Return how many samples were classified and, if they have labels, how accurately."""
        text = f"Classified {counted(len(self.origins), 'sample')}"
        if self.threshold is not None:
            positive, cutoff = self.threshold
            text += f", as '{self.classes[positive]}' above {cutoff:g}"
        if self.accuracy is None:
            return f"{text}."
        n_known = self._has_known_label.sum()
        accuracy = percent(self.accuracy)
        return f"{text}. Of the {n_known:,} labelled with a known class, {accuracy} are right."

    def titles(self) -> tuple[str, ...]:
        """Return the titles of the cells that `row` gives."""
        titles = (self.id_column or self.place.title(), "Predicted", "Probability")
        return (*titles, "Note") if self._has_notes else titles

    def row(self, number: int) -> tuple[str, ...]:
        """Return one sample's name, its class, that class's probability, and any flag."""
        name = self.origins[number] if self.ids is None else self.ids[number]
        probability = self.probabilities[number, self._class_numbers[number]]
        cells = (str(name), str(self.predicted[number]), percent(probability))
        if not self._has_notes:
            return cells
        return (*cells, "unfamiliar" if self.unfamiliar[number] else "")

    @cached_property
    def _has_notes(self) -> bool:
        return bool(self.unfamiliar.any())

    def table(self, most: int | None = _MOST_LISTED) -> TextTable:
        """Return the titles and the first `most` rows. With None, return every row."""
        n_samples = len(self.origins)
        n_rows = n_samples if most is None else min(most, n_samples)
        return self.titles(), [self.row(number) for number in range(n_rows)]

    def notes(self) -> list[str]:
        """Return the notices, and how many samples `table` leaves out by default."""
        notes = list(self.notices)
        if len(self.origins) > _MOST_LISTED:
            text = (
                f"The first {_MOST_LISTED} of {len(self.origins):,} samples are listed. "
                "To see them all, save the predictions to a file."
            )
            notes.append(Message(text, option="out", usage="--out FILE"))
        return notes

    def summary(self) -> dict[str, Any]:
        """Return the predictions as plain values, for JSON."""
        positive, cutoff = self.threshold or (None, None)
        return {
            "predictions": self.predicted.tolist(),
            "samples": self.origins.tolist(),
            "ids": None if self.ids is None else self.ids.tolist(),
            "id_column": self.id_column,
            "unfamiliar": self.unfamiliar.tolist(),
            "classes": list(self.classes),
            "probabilities": self.probabilities.tolist(),
            "positive": None if positive is None else self.classes[positive],
            "threshold": cutoff,
            "accuracy": self.accuracy,
            "notices": list(self.notices),
        }

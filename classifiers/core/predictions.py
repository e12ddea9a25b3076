"""What a model says of new samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from classifiers.evaluation.threshold import Threshold, predicted_classes
from classifiers.utils.errors import counted
from classifiers.utils.formatting import TextTable, percent

_LISTED = 50


@dataclass(frozen=True, eq=False)
class Predictions:
    """A class and its probabilities for each new sample.

    Attributes:
        place: What the `origins` are: "line", "file" and so on.
        labels: As the data has them; empty where it has none.
        unfamiliar: Whether each has an unknown level, or is far outside the training range.
        images: The first few, as the model saw them.
        ids: Each one's value in the user's column of IDs, whose name is `id_column`.
        files: The files that they were made from.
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

    @property
    def figures(self) -> list[str]:
        return []

    @cached_property
    def _class_numbers(self) -> np.ndarray:
        return predicted_classes(self.probabilities, self.threshold)

    @cached_property
    def predicted(self) -> np.ndarray:
        """Each sample's predicted class."""
        return np.array(self.classes)[self._class_numbers]

    @property
    def accuracy(self) -> float | None:
        """Among the samples whose label is one of the model's classes."""
        known = np.isin(self.labels, self.classes)
        return float((self.predicted == self.labels)[known].mean()) if known.any() else None

    def headline(self) -> str:
        text = f"Classified {counted(len(self.origins), 'sample')}"
        if self.threshold is not None:
            text += f", as '{self.classes[self.threshold[0]]}' above {self.threshold[1]:g}"
        if self.accuracy is None:
            return f"{text}."
        known, right = np.isin(self.labels, self.classes).sum(), percent(self.accuracy)
        return f"{text}. Of the {known:,} labelled with a known class, {right} are right."

    def titles(self) -> tuple[str, ...]:
        """Return the titles of the cells that `row` gives."""
        titles = [self.id_column or self.place.title(), "Predicted", "Probability"]
        return (*titles, "Note") if self.unfamiliar.any() else tuple(titles)

    def row(self, number: int) -> tuple[str, ...]:
        """Return one sample's name, its class, that class's probability, and any flag."""
        name = self.origins[number] if self.ids is None else self.ids[number]
        probability = self.probabilities[number, self._class_numbers[number]]
        note = "unfamiliar" if self.unfamiliar[number] else ""
        cells = (str(name), str(self.predicted[number]), percent(probability), note)
        return cells[: self._n_cells]

    @cached_property
    def _n_cells(self) -> int:
        return len(self.titles())

    def table(self, most: int | None = _LISTED) -> TextTable:
        return self.titles(), list(map(self.row, range(len(self.origins))[:most]))

    def notes(self) -> list[str]:
        if (n_more := len(self.origins) - _LISTED) > 0:
            return [*self.notices, f"{n_more:,} more are not listed. --out FILE has all."]
        return list(self.notices)

    def summary(self) -> dict[str, Any]:
        return {
            "predictions": self.predicted.tolist(),
            "samples": self.origins.tolist(),
            "ids": None if self.ids is None else self.ids.tolist(),
            "id_column": self.id_column,
            "unfamiliar": self.unfamiliar.tolist(),
            "classes": list(self.classes),
            "probabilities": self.probabilities.tolist(),
            "positive": self.threshold and self.classes[self.threshold[0]],
            "threshold": self.threshold and self.threshold[1],
            "accuracy": self.accuracy,
            "notices": list(self.notices),
        }

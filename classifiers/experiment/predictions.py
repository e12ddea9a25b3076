"""What a model says of new samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classifiers.errors import counted
from classifiers.experiment.report import TextTable
from classifiers.experiment.tables import percent

_LISTED = 50


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: tuple[str, ...]
    place: str  # What the origins are: "line", "file" and so on.
    origins: np.ndarray
    labels: np.ndarray  # As the data has them; empty where it has none.
    probabilities: np.ndarray
    notices: tuple[str, ...] = ()
    pictures: np.ndarray | None = None  # The first few, as the model saw them.

    @property
    def figures(self) -> list[str]:
        return []

    @property
    def predicted(self) -> np.ndarray:
        return np.array(self.classes)[self.probabilities.argmax(1)]

    @property
    def accuracy(self) -> float | None:
        """Among the samples whose label is one of the model's classes."""
        known = np.isin(self.labels, self.classes)
        return float((self.predicted == self.labels)[known].mean()) if known.any() else None

    def headline(self) -> str:
        text = f"Classified {counted(len(self.origins), 'sample')}."
        if self.accuracy is None:
            return text
        known, right = np.isin(self.labels, self.classes).sum(), percent(self.accuracy)
        return f"{text} Of the {known:,} labelled with a known class, {right} are right."

    def table(self) -> TextTable:
        rows = zip(self.origins[:_LISTED], self.predicted, self.probabilities.max(1), strict=False)
        columns = (self.place.title(), "Predicted", "Probability")
        return columns, [(str(origin), str(name), percent(p)) for origin, name, p in rows]

    def notes(self) -> list[str]:
        more = len(self.origins) - _LISTED
        return [*self.notices, *[f"{more:,} more are not listed. --out FILE has all."] * (more > 0)]

    def summary(self) -> dict[str, Any]:
        return {
            "predictions": self.predicted.tolist(),
            "samples": self.origins.tolist(),
            "classes": list(self.classes),
            "probabilities": self.probabilities.tolist(),
            "accuracy": self.accuracy,
            "notices": list(self.notices),
        }

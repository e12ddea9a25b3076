"""All that a new classifier takes: one class, and one registration."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from classifiers.models.presets import Preset
from classifiers.models.registry import MODELS, Entry
from classifiers.models.scaled import BaseScaledClassifier
from classifiers.utils.parameters import Param


@dataclass(eq=False, repr=False, kw_only=True)
class ToyClassifier(BaseScaledClassifier):
    """The nearest class mean."""

    fitted_state: ClassVar[tuple[str, ...]] = ("means_", "priors_", "variance_")
    presets: ClassVar = {"default": Preset("As it is.", {}), "fast": Preset("The same.", {})}

    pull: Annotated[
        float,
        Param(
            "Pull", "How far means are drawn to the middle.", bounds=(0.0, 0.9), search=(0.0, 0.9)
        ),
    ] = 0.0

    def _fit(self, rows, y_true, rng):
        x = self._fit_scaler(rows, y_true, "float64", rng).take(slice(None))
        counts = np.bincount(y_true)
        means = np.array([x[y_true == number].mean(0) for number in range(len(counts))])
        self.means_, self.priors_ = (1 - self.pull) * means, np.log(counts)
        self.variance_ = np.square(x - means[y_true]).mean() + 1e-9
        # Without itself, a sample is further from its own class's mean.
        further = np.where(y_true[:, None] == range(len(counts)), counts / (counts - 1).clip(1), 1)
        return self.priors_ - self._distances(x) * further**2, y_true

    def _scores(self, rows):
        return self.priors_ - self._distances(self._scaled(rows).take(slice(None)))

    def _distances(self, x):
        squares = (
            np.square(x).sum(1)[:, None] - 2 * x @ self.means_.T + np.square(self.means_).sum(1)
        )
        return squares / 2 / self.variance_


MODELS["toy"] = Entry("Toy", "Linear", "toy:ToyClassifier", "The nearest class mean.")

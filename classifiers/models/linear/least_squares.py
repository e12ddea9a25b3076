"""The least-squares classifier: ridge regression on one 0-or-1 column a class."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from classifiers.linalg.ridge import RidgeFit
from classifiers.models.elm.readout import Ridge
from classifiers.models.linear.base import BaseLinearClassifier
from classifiers.models.registry import Preset


@dataclass(eq=False, repr=False, kw_only=True)
class LeastSquaresClassifier(BaseLinearClassifier):
    presets: ClassVar = {
        "default": Preset("Scaling and ridge follow the data.", {}),
        "fast": Preset("A fixed, small ridge.", {"ridge": 1e-2, "scaling": "overall"}),
    }

    ridge: Ridge = "auto"

    def _given_ridge(self) -> float | None:
        return None if self.ridge == "auto" else float(self.ridge)

    def _record_ridge(self, ridge: float) -> None:
        self.parameters_["ridge"] = ridge

    def _mapping(self, fit: RidgeFit, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.eye(len(counts)), np.zeros(len(counts))

"""The least-squares classifier: ridge regression on one 0-or-1 column a class."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from classifiers.linalg.ridge import RidgeFit
from classifiers.models.base import Ridge
from classifiers.models.linear.base import BaseLinearClassifier
from classifiers.models.presets import Preset
from classifiers.utils.docstrings import document_parameters


@document_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class LeastSquaresClassifier(BaseLinearClassifier):
    """The least-squares classifier is a ridge regression on one 0-or-1 column for each class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    coef_ : ndarray of shape (n_features, n_classes)
        The weights of the scaled features. Under one-against-one, there is a column for each pair.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each column's score.

    Examples
    --------
    >>> from classifiers import LeastSquaresClassifier, load
    >>> wine = load("example:wine")
    >>> model = LeastSquaresClassifier()
    >>> model = model.fit(wine.X[::2], wine.y[::2])
    >>> model.score(wine.X[1::2], wine.y[1::2]) > 0.9
    True
    """

    presets: ClassVar = {
        "default": Preset("The scaling and the ridge are chosen from the data.", {}),
        "fast": Preset("A fixed, small ridge.", {"ridge": 1e-2, "scaling": "overall"}),
    }

    ridge: Ridge = "auto"

    def _given_ridge(self) -> float | None:
        return None if self.ridge == "auto" else float(self.ridge)

    def _record_ridge(self, ridge: float) -> None:
        self.parameters_["ridge"] = ridge

    def _score_map(self, fit: RidgeFit, class_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n_classes = len(class_counts)
        return np.eye(n_classes), np.zeros(n_classes)  # The outputs are the scores.

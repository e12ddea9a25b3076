"""What every classifier of the toolbox shares."""

from typing import Annotated, Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from classifiers.data.rows import Rows
from classifiers.data.validation import as_rows
from classifiers.errors import InputError
from classifiers.memory import require_memory
from classifiers.models.calibration import fit_temperature
from classifiers.models.registry import Preset
from classifiers.parameters import Param, declarations

Seed = Annotated[
    int | None,
    Param(
        "Seed",
        "Sets the random weights. The same seed gives the same model on the same machine.",
        words=("none",),
        bounds=(0, 2**32 - 1),
        advanced=True,
    ),
]


class Classifier(ClassifierMixin, BaseEstimator):
    """A subclass learns and scores `Rows`; labels, checks and probabilities are handled here.

    After `fit`, `parameters_` holds every declared parameter, with "auto" replaced by the
    value that was chosen.
    """

    presets: ClassVar[dict[str, Preset]]
    kernel_: str  # The arithmetic that the fit used.

    def _fit(
        self, rows: Rows, truth: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Learn from class numbers. Return some out-of-fold scores, and their class numbers."""
        raise NotImplementedError

    def _scores(self, rows: Rows) -> np.ndarray:
        """One column a class."""
        raise NotImplementedError

    def expected_memory(self, count: int, width: int, n_classes: int) -> int:
        """About how many bytes a fit takes, beyond the data itself."""
        raise NotImplementedError

    def checked_parameters(self) -> dict[str, Any]:
        declared = declarations(type(self))
        return {name: param.check(getattr(self, name)) for name, param in declared.items()}

    def check_memory(self, count: int, width: int, n_classes: int) -> int:
        """`expected_memory`, or an error if that much is not free."""
        size = self.expected_memory(count, width, n_classes)
        subject = f"Training this network on {count:,} samples of {width:,} values"
        require_memory(size, subject, "Use fewer hidden units.", "parameters")
        return size

    def fit(self, X: Any, y: Any) -> Self:
        self.parameters_ = self.checked_parameters()
        rows = as_rows(self, X, reset=True)
        if y is None:
            raise InputError("This classifier requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        check_consistent_length(range(len(rows)), y)
        check_classification_targets(y)
        self.classes_, truth = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(
                f"The training data has only one class, '{self.classes_[0]}'. "
                "Add samples of at least one more."
            )
        rng = np.random.default_rng(self.parameters_["random_state"])
        self.temperature_ = fit_temperature(*self._fit(rows, truth, rng))
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "temperature_")

    def _class_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._scores(as_rows(self, X, reset=False))

    def decision_function(self, X: Any) -> np.ndarray:
        """One column a class or, for two classes, the second's lead over the first."""
        scores = self._class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self._class_scores(X) / self.temperature_, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        best = self._class_scores(X).argmax(1)
        return self.classes_[best]

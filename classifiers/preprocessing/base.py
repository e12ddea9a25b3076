"""What every step before the classifier shares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from classifiers.data.rows import Rows
from classifiers.data.validation import as_rows
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import declarations

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value


class Step(TransformerMixin, BaseEstimator):
    """A step is a scikit-learn transformer that also takes lazy `Rows`.

    A subclass writes `_fit` and `_transform`, and lists in `fitted_state` the attributes that its
    fit adds; just those are saved. The other methods have defaults that suit a cheap step.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ()

    def _fit(self, rows: Rows, y: Any) -> None:
        """Learn from the training rows and, if the step needs them, their labels."""
        raise NotImplementedError

    def _transform(self, rows: Rows) -> Rows:
        """Return the transformed rows. `Rows.map` does that without a copy."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the step to the training samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or Rows
            The training samples.
        y : array-like of shape (n_samples,), optional
            Their labels, for a step that learns from them.

        Returns
        -------
        self : Step
            The fitted step.
        """
        for name, param in declarations(type(self)).items():
            param.check(getattr(self, name))
        self._fit(as_rows(self, X, reset=True), y)
        return self

    def transform(self, X: Any) -> Any:
        """Apply the fitted step to samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or Rows
            The samples.

        Returns
        -------
        X_new : ndarray or Rows
            An array for an array, and lazy `Rows` for `Rows`.
        """
        check_is_fitted(self)
        rows = self._transform(as_rows(self, X, reset=False))
        return rows if isinstance(X, Rows) else rows.take(slice(None))

    def planned(self, rows: Rows) -> Rows:
        """Return rows of the layout that `transform` will give, to estimate costs before a fit."""
        return rows

    def expected_seconds(self, rows: Rows) -> float:
        """Return about how long a fit on these rows takes."""
        return 0.0

    def check_memory(self, rows: Rows) -> int:
        """Return about how many bytes a fit takes, or raise InputError if they are not free."""
        return 0

    def output_names(self, input_names: Sequence[str]) -> tuple[str, ...] | None:
        """Return the names of the columns that the fitted step gives, or None if they have none."""
        return None

    def explained_variance(self) -> np.ndarray | None:
        """Return each output's share of the training variance, if the step finds components."""
        return None

    def to_onnx(self, x: "Value", image_shape: tuple[int, ...] | None) -> "Value":
        """Return `transform` as ONNX. `image_shape` is that of the pipeline's input."""
        raise InputError(f"ONNX cannot hold a {type(self).__name__}. Save it as .reml.", "results")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

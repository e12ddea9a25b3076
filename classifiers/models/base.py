"""What every classifier of the toolbox shares."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from classifiers.data.rows import Rows, slices
from classifiers.data.validation import as_rows
from classifiers.execution import costs
from classifiers.execution.device import gpu_for, on_gpu, run_on
from classifiers.models.calibration import fit_temperature
from classifiers.models.learned import Learned
from classifiers.models.presets import Preset
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory
from classifiers.utils.parameters import Param, declarations

if TYPE_CHECKING:
    from classifiers.regions.enhancer import RegionEnhancer
    from classifiers.utils.onnx_graph import Value

MOST_UNITS = 1_000_000
_SOFTMAX_ROWS = 2**14  # Converted at a time, so that no second copy of many scores is made.
OutOfFold = tuple[np.ndarray, np.ndarray]  # Scores of rows by fits without them; their classes.
Outcome = TypeVar("Outcome")

Ridge = Annotated[
    float | str,
    Param(
        "Ridge",
        "How strongly large weights are penalised, which guards against overfitting. Larger gives "
        "smoother boundaries. It is relative to the features' mean variance. 'auto' chooses by "
        "leave-one-out error on the training set.",
        words=("auto",),
        bounds=(1e-14, 1e6),
        search=(1e-6, 100.0),
    ),
]


@dataclass(eq=False, repr=False)
class Classifier(ClassifierMixin, BaseEstimator):
    """This is the base of every classifier. It handles labels, checks and probabilities.

    A subclass writes `_fit` and `_scores`, which take lazy `Rows`. It is a dataclass whose
    annotated fields are its parameters. After `fit`, `parameters_` holds them with each "auto"
    replaced by the value chosen, and `arithmetic_` names the precision used. Each class lists in
    `fitted_state` the attributes that its fit adds, and just those are saved.
    """

    fitted_state: ClassVar[tuple[str, ...]] = (
        "classes_",
        "parameters_",
        "arithmetic_",
        "temperature_",
        "offsets_",
    )
    presets: ClassVar[dict[str, Preset]]
    to_shrink: ClassVar[str] = "Use fewer hidden units."  # The remedy when memory is short.
    takes_gpu: ClassVar[bool] = False

    _: KW_ONLY
    class_weight: Annotated[
        str | dict[Any, float] | None,
        Param(
            "Class weights",
            "'balanced' makes a rare class count as much as a common one, by weighting each "
            "class's probability before the prediction is made. In Python, a dict can give each "
            "class its weight.",
            words=("none", "balanced"),
            by_class=True,
            advanced=True,
        ),
    ] = None
    random_state: Annotated[
        int | None,
        Param(
            "Seed",
            "Sets every random choice. The same seed gives the same model on the same machine.",
            words=("none",),
            bounds=(0, 2**32 - 1),
            advanced=True,
        ),
    ] = 0

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        """Learn from rows and their class numbers, and return scores to calibrate on."""
        raise NotImplementedError

    def _scores(self, rows: Rows) -> np.ndarray:
        """Return scores of shape (n_samples, n_classes). The largest in a row wins."""
        raise NotImplementedError

    def scores_to_onnx(self, x: "Value") -> "Value":
        """Return `_scores` as ONNX. Both the rows `x` and the scores are float64."""
        raise InputError(f"ONNX cannot hold a {type(self).__name__}. Save it as .reml.", "results")

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """Return about how many bytes a fit takes, beyond the data itself."""
        return costs.simple_fit_memory(len(rows), rows.width, n_classes)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long a fit takes on the processor that `execution.costs` describes."""
        return costs.simple_fit_seconds(len(rows), rows.width)

    def check_memory(self, rows: Rows, n_classes: int) -> int:
        """Return `expected_memory`, or raise InputError if that much is not free."""
        n_bytes = self.expected_memory(rows, n_classes)
        subject = f"Training this model on {len(rows):,} samples of {rows.width:,} features"
        require_memory(n_bytes, subject, self.to_shrink, "parameters")
        return n_bytes

    def gpu(self, rows: Rows, n_classes: int) -> str | None:
        """Return the name of the GPU that would train on these rows, or None for the processor."""
        can_use_gpu = self.takes_gpu and getattr(self, "precision", None) != "int8"

        def is_worth_a_gpu() -> bool:
            return can_use_gpu and self.expected_seconds(rows, n_classes) > costs.GPU_FIT_SECONDS

        # It is asked in any case, so that a GPU which is demanded but absent is always an error.
        name = gpu_for(is_worth_a_gpu)
        return name if can_use_gpu else None

    def learned(self, shown: Rows) -> Learned:
        """Return what the fitted model can show of itself, given some samples to show it on."""
        return Learned()

    def split_off_regions(self) -> tuple["RegionEnhancer | None", "Classifier"]:
        """Return the fitted region step inside this classifier, if any, and the rest of it."""
        return None, self

    def checked_parameters(self) -> dict[str, Any]:
        """Return each parameter in its plain form, or raise InputError if one is not legal."""
        declared = declarations(type(self))
        return {name: param.check(getattr(self, name)) for name, param in declared.items()}

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Train the classifier, and calibrate its probabilities on samples that it left out.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training samples. An image is one row of pixels.
        y : array-like of shape (n_samples,)
            Their labels.
        groups : array-like of shape (n_samples,), optional
            Samples of one group stay on one side of every inner validation. It must be given by
            name, since elsewhere in scikit-learn a third argument is sample weights.

        Returns
        -------
        self : Classifier
            The fitted classifier.
        """
        class_weight = self.checked_parameters()["class_weight"]
        rows, y_true = self._training_set(X, y, groups)
        labels = self.classes_[y_true]
        class_weights = compute_class_weight(class_weight, classes=self.classes_, y=labels)
        held_scores, y_held = self._run_fit(self._fit, rows, y_true)
        self.temperature_ = fit_temperature(held_scores, y_held)
        # Added to the scores, these multiply each class's probability by its weight.
        self.offsets_ = self.temperature_ * np.log(np.maximum(class_weights, 1e-300))
        return self

    def _training_set(self, X: Any, y: Any, groups: Any) -> tuple[Rows, np.ndarray]:
        """Check what `fit` was given, set `classes_`, and return the rows and class numbers."""
        rows = as_rows(self, X, reset=True)
        if y is None:
            raise InputError("This classifier requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        check_consistent_length(range(len(rows)), y, groups)
        if groups is not None:
            rows = replace(rows, groups=column_or_1d(groups))
        check_classification_targets(y)
        self.classes_, y_true = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(
                f"The training data has only one class, '{self.classes_[0]}'. "
                "Add samples of at least one more."
            )
        return rows, y_true

    def _run_fit(
        self,
        learn: Callable[[Rows, np.ndarray, np.random.Generator], Outcome],
        rows: Rows,
        y_true: np.ndarray,
    ) -> Outcome:
        """Return `learn(rows, y_true, rng)`, run on the right device if the memory is free."""
        self.check_memory(rows, len(self.classes_))
        gpu = self.gpu(rows, len(self.classes_))

        def attempt() -> Outcome:
            # If the GPU runs out of memory the processor starts afresh, so all is reset here.
            self.parameters_ = self.checked_parameters()
            self.arithmetic_ = "float64"
            outcome = learn(rows, y_true, np.random.default_rng(self.parameters_["random_state"]))
            if on_gpu():
                self.arithmetic_ += f" on {gpu}"
            return outcome

        return run_on(gpu, attempt)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "offsets_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def class_scores(self, X: Any) -> np.ndarray:
        """Return a score for each class, even if there are only two.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes)
            The scores, in the order of `classes_`. The largest in a row is the prediction.
        """
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        is_large = len(rows) * rows.width > costs.GPU_PREDICT_VALUES
        gpu = gpu_for(lambda: is_large) if self.takes_gpu else None
        scores = run_on(gpu, lambda: self._scores(rows))
        scores += self.offsets_
        return scores

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the class scores in scikit-learn's form.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes), or (n_samples,)
            A score for each class or, for two classes, the second's lead over the first.
        """
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the calibrated probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The probabilities, in the order of `classes_`.
        """
        scores = self.class_scores(X)
        for block in slices(len(scores), _SOFTMAX_ROWS):
            scores[block] = softmax(scores[block] / self.temperature_, axis=1)
        return scores

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        y_pred : ndarray of shape (n_samples,)
            The predicted labels.
        """
        best = self.class_scores(X).argmax(1)
        return self.classes_[best]


def signed_targets(y_true: np.ndarray) -> np.ndarray:
    """Return targets of shape (n_samples, n_classes): +1 for a sample's class, −1 for the rest."""
    n_classes = y_true.max() + 1
    return (2 * np.eye(n_classes, dtype=np.int8) - 1)[y_true]

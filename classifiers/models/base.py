"""What every classifier of the toolbox shares."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from classifiers.data.rows import Rows, slices
from classifiers.data.validation import as_rows
from classifiers.execution.device import gpu_for, on_gpu, run_on
from classifiers.linalg.costs import EACH_VALUE
from classifiers.models.calibration import fit_temperature
from classifiers.models.learned import Learned
from classifiers.models.registry import Preset
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory
from classifiers.utils.parameters import Param, declarations

if TYPE_CHECKING:
    from classifiers.regions.enhancer import RegionEnhancer

MOST_UNITS = 1_000_000
# Starting CUDA takes a second or two, so shorter work stays on the processor.
_GPU_SECONDS, _GPU_VALUES = 2.0, 2**22
OutOfFold = tuple[np.ndarray, np.ndarray]  # Scores of rows by fits without them; their classes.


@dataclass(eq=False, repr=False)
class Classifier(ClassifierMixin, BaseEstimator):
    """A subclass learns and scores `Rows`; labels, checks and probabilities are handled here.

    It is a dataclass whose annotated fields are its parameters. After `fit`, `parameters_` holds
    them with each "auto" replaced by the value chosen, and `arithmetic_` names the kernel used.
    Each class lists in `fitted_state` the attributes that its fit adds, and just those are saved.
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
            "'balanced' makes a rare class count as much as a common one: each class's "
            "probability is weighted before the prediction is made. Python also takes a dict.",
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
        """Learn from class numbers."""
        raise NotImplementedError

    def _scores(self, rows: Rows) -> np.ndarray:
        """One column a class."""
        raise NotImplementedError

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """About how many bytes a fit takes, beyond the data itself."""
        return 8 * n_classes * (len(rows) + rows.width) + 2**25

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """About how long a fit takes on the processor that `linalg.costs` describes."""
        return 3 * EACH_VALUE * len(rows) * rows.width

    def gpu(self, rows: Rows, n_classes: int) -> str | None:
        """The name of the GPU that would train on these rows, or None for the processor."""
        able = self.takes_gpu and getattr(self, "precision", "") != "int8"
        name = gpu_for(lambda: able and self.expected_seconds(rows, n_classes) > _GPU_SECONDS)
        return name if able else None

    def learned(self, shown: Rows) -> Learned:
        """What the fitted model can show, with some samples to show it on."""
        return Learned()

    def split_off_regions(self) -> tuple["RegionEnhancer | None", "Classifier"]:
        """Return the fitted region step inside this classifier, if any, and the rest of it."""
        return None, self

    def checked_parameters(self) -> dict[str, Any]:
        declared = declarations(type(self))
        return {name: param.check(getattr(self, name)) for name, param in declared.items()}

    def check_memory(self, rows: Rows, n_classes: int) -> int:
        """`expected_memory`, or an error if that much is not free."""
        size = self.expected_memory(rows, n_classes)
        subject = f"Training this model on {len(rows):,} samples of {rows.width:,} values"
        require_memory(size, subject, self.to_shrink, "parameters")
        return size

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Samples with the same value in `groups` stay on one side of every inner validation.

        It must be named, since elsewhere in scikit-learn a third argument is sample weights.
        """
        given = self.checked_parameters()
        rows = as_rows(self, X, reset=True)
        if y is None:
            raise InputError("This classifier requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        check_consistent_length(range(len(rows)), y, groups)
        rows = rows if groups is None else replace(rows, groups=column_or_1d(groups))
        check_classification_targets(y)
        self.classes_, y_true = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(
                f"The training data has only one class, '{self.classes_[0]}'. "
                "Add samples of at least one more."
            )
        weights = compute_class_weight(given["class_weight"], classes=self.classes_, y=y)
        self.check_memory(rows, len(self.classes_))
        gpu = self.gpu(rows, len(self.classes_))

        def learn() -> OutOfFold:
            self.parameters_, self.arithmetic_ = self.checked_parameters(), "float64"
            scores = self._fit(
                rows, y_true, np.random.default_rng(self.parameters_["random_state"])
            )
            self.arithmetic_ += f" on {gpu}" * on_gpu()
            return scores

        self.temperature_ = fit_temperature(*run_on(gpu, learn))
        self.offsets_ = self.temperature_ * np.log(np.maximum(weights, 1e-300))
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "offsets_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def class_scores(self, X: Any) -> np.ndarray:
        """One column a class, even for two."""
        check_is_fitted(self)
        rows = as_rows(self, X, reset=False)
        gpu = gpu_for(lambda: len(rows) * rows.width > _GPU_VALUES) if self.takes_gpu else None
        scores = run_on(gpu, lambda: self._scores(rows))
        scores += self.offsets_
        return scores

    def decision_function(self, X: Any) -> np.ndarray:
        """One column a class or, for two classes, the second's lead over the first."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = self.class_scores(X)
        for part in slices(len(scores), 2**14):
            scores[part] = softmax(scores[part] / self.temperature_, axis=1)
        return scores

    def predict(self, X: Any) -> np.ndarray:
        best = self.class_scores(X).argmax(1)
        return self.classes_[best]


def signed_targets(y_true: np.ndarray) -> np.ndarray:
    """A column a class: +1 for a sample's own, −1 for the others."""
    return (2 * np.eye(y_true.max() + 1, dtype=np.int8) - 1)[y_true]

"""The base of the classifiers that build features, and then solve for output weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.execution.device import array, tensor
from classifiers.linalg.features import Features
from classifiers.linalg.many_ridges import fit_path, path_scores
from classifiers.linalg.ridge import fit_ridge
from classifiers.models.base import OutOfFold, Ridge, signed_targets
from classifiers.models.inner_splits import group_folds
from classifiers.models.scaled import BaseScaledClassifier
from classifiers.utils import progress
from classifiers.utils.parameters import Param


@dataclass(frozen=True)
class TrainingFeatures:
    """These are the features H of the training set, with what the solve needs to know of them."""

    features: Features  # H, of shape (n_rows, n_units), which is computed on demand.
    y_true: np.ndarray  # The class of each row of H, which may include copies of images.
    groups: np.ndarray | None  # The group of each row of H, if the samples have groups.
    precision: str
    rng: np.random.Generator  # The stream that the solve draws from.
    loo_rows: np.ndarray | None = None  # The rows that may be left out in turn. None means any.


@dataclass(eq=False, repr=False, kw_only=True)
class BaseRidgeReadout(BaseScaledClassifier):
    """This is the base of the ELMs, whose scores are H @ `coef_` + `intercept_`.

    A subclass says what H is: `_build_features` learns it from the training set, and `_features`
    computes it for new rows. `_solve` then finds the output weights, a step called the readout.
    H is (n_samples, n_units), and `coef_` is (n_units, n_classes).
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("coef_", "intercept_")
    takes_gpu: ClassVar = True

    ridge: Ridge = "auto"
    C: Annotated[
        float | None,
        Param(
            "C",
            "The constant of the published ELM equation, β = (HᵀH + I/C)⁻¹HᵀT. Larger fits the "
            "training set more closely. If it is given, that equation is solved as it stands, with "
            "no centring and no intercept, and the ridge is not used.",
            words=("none",),
            bounds=(1e-12, 1e14),
            advanced=True,
        ),
    ] = None
    precision: Annotated[
        str,
        Param(
            "Precision",
            "How many digits the large matrix products keep. Fewer are quicker. 'auto' takes "
            "float64 for small problems, and otherwise int8 where the processor is fast at it, or "
            "float32.",
            words=("auto", "int8", "float32", "float64"),
            advanced=True,
        ),
    ] = "auto"

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        """Fit everything before the output weights, and return the training set's H."""
        raise NotImplementedError

    def _features(self, rows: Rows) -> Features:
        """Return H for raw rows."""
        raise NotImplementedError

    def _least_ridge(self, features: Features, precision: str) -> float:
        """Return the smallest ridge that the automatic search may choose."""
        return 0.0

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        """Build H, solve for the output weights, and return scores to calibrate on."""
        return self._solve(self._build_features(rows, y_true, rng))

    def _solve(self, training: TrainingFeatures) -> OutOfFold:
        """Fit the output weights, and return the scores and classes of the rows left out.

        The weights are those of ridge regression, β = (HᵀH + λI)⁻¹HᵀT, where T has +1 for a row's
        class and −1 for the others. H and T are centred, and λ is relative to the mean diagonal
        of HᵀH. If C is given, nothing is centred and λ = 1/C, as in Huang et al. (2012).
        """
        ridge = self.parameters_["ridge"]
        with progress.stage(share=0.8):
            fit = fit_ridge(
                training.features,
                signed_targets(training.y_true),
                ridge=None if ridge == "auto" else ridge,
                C=self.parameters_["C"],
                min_ridge=self._least_ridge(training.features, training.precision),
                precision=training.precision,
                rng=training.rng,
                loo_rows=training.loo_rows,
                folds=group_folds(training.y_true, training.groups, training.rng),
            )
        self.coef_ = fit.weights
        self.intercept_ = fit.intercept
        self.arithmetic_ = fit.precision
        self.parameters_ |= {"ridge": fit.ridge, "precision": training.precision}
        return fit.loo_scores, training.y_true[fit.loo_rows]

    def fit_path(self, rows: Rows, y: np.ndarray, ridges: Sequence[float]) -> None:
        """Build the features once, and solve for the output weights at each relative ridge.

        One Gram matrix serves them all. The result is for `path_scores`; it cannot `predict`.
        `path_` holds the weights and the intercepts, with a column for each ridge and class.
        """

        def build_and_solve(rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> None:
            training = self._build_features(rows, y_true, rng)
            targets = signed_targets(training.y_true)
            self.path_ = fit_path(
                training.features, targets, ridges, training.precision, training.rng
            )

        self._run_fit(build_and_solve, *self._training_set(rows, y, groups=None))

    def path_scores(self, rows: Rows) -> np.ndarray:
        """Return the scores after `fit_path`, with the shape (n_samples, n_ridges, n_classes)."""
        _, intercepts = self.path_
        n_ridges = len(intercepts) // len(self.classes_)
        return path_scores(self._features(rows), self.path_, n_ridges)

    def _scores(self, rows: Rows) -> np.ndarray:
        """Return H @ `coef_` + `intercept_` for raw rows, of shape (n_samples, n_classes)."""
        features = self._features(rows)
        weights = tensor(self.coef_)
        scores = np.empty((len(rows), len(self.intercept_)))
        for block in progress.track(features.blocks()):
            scores[block] = array(features.times(weights, block)) + self.intercept_
        return scores

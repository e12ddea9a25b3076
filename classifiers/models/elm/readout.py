"""Classifiers that end in the ridge solve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.execution.device import array, tensor
from classifiers.linalg.features import Features
from classifiers.linalg.ridge import fit_ridge
from classifiers.linalg.ridge_path import fit_path, path_scores
from classifiers.models.base import OutOfFold, signed_targets
from classifiers.models.inner_splits import group_folds
from classifiers.models.scaled import Scaled
from classifiers.utils import progress
from classifiers.utils.parameters import Param

Ridge = Annotated[
    float | str,
    Param(
        "Ridge",
        "How strongly the output weights are held down, relative to the mean diagonal of HᵀH. "
        "Larger is smoother. 'auto' chooses by leave-one-out error on the training set.",
        words=("auto",),
        bounds=(1e-14, 1e6),
        search=(1e-6, 100.0),
    ),
]


@dataclass(eq=False, repr=False, kw_only=True)
class Readout(Scaled):
    """Scores are H @ `coef_` + `intercept_`, where a subclass says what H is."""

    fitted_state: ClassVar[tuple[str, ...]] = ("coef_", "intercept_")
    takes_gpu: ClassVar = True

    ridge: Ridge = "auto"
    C: Annotated[
        float | None,
        Param(
            "C",
            "Solves the published β = (HᵀH + I/C)⁻¹HᵀT as it stands, with no centring and no "
            "intercept, in place of the ridge above.",
            words=("none",),
            bounds=(1e-12, 1e14),
            advanced=True,
        ),
    ] = None
    precision: Annotated[
        str,
        Param(
            "Precision",
            "The arithmetic of the large products. 'auto' takes float64 for small problems, and "
            "otherwise int8 where the processor is fast at it, or float32.",
            words=("auto", "int8", "float32", "float64"),
            advanced=True,
        ),
    ] = "auto"

    def _features(self, rows: Rows) -> Features:
        """H, for raw rows."""
        raise NotImplementedError

    def _least_ridge(self, features: Features, precision: str) -> float:
        """That 'auto' may choose."""
        return 0.0

    def fit_path(self, rows: Rows, y: np.ndarray, ridges: Sequence[float]) -> None:
        """Fit for `path_scores` alone: one Gram matrix serves every ridge."""

        def solve(features: Features, targets: np.ndarray, *how: Any) -> None:
            self.path_ = fit_path(features, targets, ridges, *how), len(ridges)

        self._fit_with(solve, rows, y)

    def path_scores(self, rows: Rows) -> np.ndarray:
        """Rows × ridges × classes."""
        return path_scores(self._features(rows), *self.path_)

    def _fit_with(self, solve: Callable[..., None], rows: Rows, y: np.ndarray) -> None:
        self._instead = solve
        try:
            self.fit(rows, y)
        finally:
            del self._instead

    def _solve(
        self,
        features: Features,
        y_true: np.ndarray,
        groups: np.ndarray | None,
        precision: str,
        rng: np.random.Generator,
        loo_rows: np.ndarray | None = None,
    ) -> OutOfFold:
        chosen = self.parameters_
        if instead := vars(self).get("_instead"):
            instead(features, signed_targets(y_true), precision, rng)
            return np.eye(y_true.max() + 1), np.arange(y_true.max() + 1)
        with progress.stage(share=0.8):
            fit = fit_ridge(
                features,
                signed_targets(y_true),
                ridge=None if chosen["ridge"] == "auto" else chosen["ridge"],
                C=chosen["C"],
                least=self._least_ridge(features, precision),
                precision=precision,
                rng=rng,
                loo_rows=loo_rows,
                folds=group_folds(y_true, groups, rng),
            )
        self.coef_, self.intercept_, self.arithmetic_ = fit.weights, fit.intercept, fit.precision
        chosen |= {"ridge": fit.ridge, "precision": precision}
        return fit.loo_scores, y_true[fit.loo_rows]

    def _scores(self, rows: Rows) -> np.ndarray:
        features, weights = self._features(rows), tensor(self.coef_)
        scores = np.empty((len(rows), len(self.intercept_)))
        for part in progress.track(features.blocks()):
            scores[part] = array(features.times(weights, part)) + self.intercept_
        return scores

"""Classifiers that end in the ridge solve."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from classifiers import progress
from classifiers.data.rows import Rows
from classifiers.linalg.features import Features
from classifiers.linalg.ridge import fit_ridge
from classifiers.models.base import OutOfFold, signed_targets
from classifiers.models.inner_splits import group_folds
from classifiers.models.layers import tensor
from classifiers.models.scaled import Scaled
from classifiers.parameters import Param

Ridge = Annotated[
    float | str,
    Param(
        "Ridge",
        "How strongly the output weights are held down, relative to the mean diagonal of HᵀH. "
        "Larger is smoother. 'auto' chooses by leave-one-out error on the training part.",
        words=("auto",),
        bounds=(1e-14, 1e6),
    ),
]


@dataclass(eq=False, repr=False, kw_only=True)
class Readout(Scaled):
    """Scores are H @ `coef_` + `intercept_`, where a subclass says what H is."""

    ridge: Ridge = "auto"
    C: Annotated[
        float | None,
        Param(
            "Literal C",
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

    def _solve(
        self,
        features: Features,
        truth: np.ndarray,
        groups: np.ndarray | None,
        kernel: str,
        rng: np.random.Generator,
        probe_rows: np.ndarray | None = None,
    ) -> OutOfFold:
        chosen = self.parameters_
        with progress.stage(share=0.8):
            fit = fit_ridge(
                features,
                signed_targets(truth),
                ridge=None if chosen["ridge"] == "auto" else chosen["ridge"],
                C=chosen["C"],
                kernel=kernel,
                rng=rng,
                probe_rows=probe_rows,
                folds=group_folds(truth, groups, rng),
            )
        self.coef_, self.intercept_, self.arithmetic_ = fit.weights, fit.intercept, fit.kernel
        chosen |= {"ridge": fit.ridge, "precision": kernel}
        return fit.probe_scores, truth[fit.probe_rows]

    def _scores(self, rows: Rows) -> np.ndarray:
        features, weights = self._features(rows), tensor(self.coef_)
        parts = [features.times(weights, part) for part in progress.track(features.blocks())]
        return np.concatenate(parts) + self.intercept_

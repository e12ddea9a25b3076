"""Fisher's linear discriminant (Fisher, 1936), with shrinkage.

With Y the 0-or-1 class columns, N their sums, and B the ridge regression of Y on X, the
discriminant's weights (Sw + λI)⁻¹Mᵀ equal B(N − YᵀXB)⁻¹. So it costs one ridge solve.
"""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.linalg.ridge import RidgeFit
from classifiers.models.learned import Learned
from classifiers.models.linear.base import BaseLinearClassifier
from classifiers.models.registry import Preset
from classifiers.utils.parameters import Param


@dataclass(eq=False, repr=False, kw_only=True)
class FisherClassifier(BaseLinearClassifier):
    """Fisher's linear discriminant. Fitted: `axes_` and `axes_offset_`, its two best axes."""

    fitted_state: ClassVar[tuple[str, ...]] = ("axes_", "axes_offset_")
    presets: ClassVar = {
        "default": Preset("Scaling and shrinkage follow the data.", {}),
        "fast": Preset("A fixed, small shrinkage.", {"shrinkage": 1e-2, "scaling": "overall"}),
    }

    shrinkage: Annotated[
        float | str,
        Param(
            "Shrinkage",
            "How far the within-class covariance is drawn towards a sphere of the data's mean "
            "variance. It is needed with few samples for the number of values. 'auto' chooses by "
            "leave-one-out error.",
            words=("auto",),
            bounds=(0.0, 0.9999),
            search=(1e-4, 0.99),
        ),
    ] = "auto"

    def learned(self, shown: Rows) -> Learned:
        if self.strategy != "joint":
            return super().learned(shown)
        x = self.scaler_.transform(shown.take(slice(None)))
        return replace(super().learned(shown), projection=x @ self.axes_ + self.axes_offset_)

    def _given_ridge(self) -> float | None:
        if self.shrinkage == "auto":
            return None
        return max(float(self.shrinkage) / (1 - float(self.shrinkage)), 1e-10)

    def _record_ridge(self, ridge: float) -> None:
        if self.shrinkage == "auto":
            self.parameters_["shrinkage"] = ridge / (1 + ridge)

    def _mapping(self, fit: RidgeFit, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        total, priors, root = counts.sum(), counts / counts.sum(), np.sqrt(counts)
        # Squared canonical correlations: each axis's share of variance between the classes.
        shares, axes = np.linalg.eigh(fit.explained / np.outer(root, root))
        shares, axes = shares.clip(0, 1 - 1e-12)[::-1], axes[:, ::-1] / root[:, None]
        scale = total * (1 + fit.ridge)  # From (Sw + λI)⁻¹ to the shrunk covariance's inverse.
        M = scale * (axes / (1 - shares)) @ axes.T
        distances = scale * axes**2 @ (shares / (1 - shares))
        # The two best axes, in units of the spread within a class.
        top = slice(min(2, len(counts) - 1))
        best = axes[:, top] * np.sqrt(scale / (shares * (1 - shares)).clip(1e-300))[top]
        self.axes_, self.axes_offset_ = fit.weights @ best, (fit.intercept - priors) @ best
        return M, np.log(priors) - distances / 2 - priors @ M

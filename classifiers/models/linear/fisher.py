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
from classifiers.models.presets import Preset
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.parameters import Param

_LEAST_RIDGE = 1e-10  # Even a shrinkage of 0 must leave the equations solvable.


@document_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class FisherClassifier(BaseLinearClassifier):
    """Fisher's linear discriminant draws the flat boundaries that best separate the classes.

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
    axes_ : ndarray of shape (n_features, 2)
        The two directions that separate the classes best, after a joint fit. Two classes have one.

    References
    ----------
    Fisher (1936), "The use of multiple measurements in taxonomic problems".

    Examples
    --------
    >>> from classifiers import FisherClassifier, load
    >>> wine = load("example:wine")
    >>> model = FisherClassifier()
    >>> model = model.fit(wine.X[::2], wine.y[::2])
    >>> model.score(wine.X[1::2], wine.y[1::2]) > 0.9
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("axes_", "axes_offset_")
    presets: ClassVar = {
        "default": Preset("The scaling and the shrinkage are chosen from the data.", {}),
        "fast": Preset("A fixed, small shrinkage.", {"shrinkage": 1e-2, "scaling": "overall"}),
    }

    shrinkage: Annotated[
        float | str,
        Param(
            "Shrinkage",
            "Steadies the fit when there are few samples for the number of features. At 0 the "
            "features' covariance within the classes is used as measured; towards 1 they are "
            "treated as unrelated and equally spread. 'auto' chooses by leave-one-out error.",
            words=("auto",),
            bounds=(0.0, 0.9999),
            search=(1e-4, 0.99),
        ),
    ] = "auto"

    def learned(self, shown: Rows) -> Learned:
        """Return the weights and, for a joint fit, the samples on the two best axes."""
        if self.strategy != "joint":
            return super().learned(shown)
        x = self.scaler_.transform(shown.take(slice(None)))
        return replace(super().learned(shown), projection=x @ self.axes_ + self.axes_offset_)

    def _given_ridge(self) -> float | None:
        if self.shrinkage == "auto":
            return None
        shrinkage = float(self.shrinkage)
        return max(shrinkage / (1 - shrinkage), _LEAST_RIDGE)

    def _record_ridge(self, ridge: float) -> None:
        if self.shrinkage == "auto":
            self.parameters_["shrinkage"] = ridge / (1 + ridge)

    def _score_map(self, fit: RidgeFit, class_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the map from the regression's outputs to the discriminant's; also set `axes_`.

        See Hastie, Tibshirani and Buja (1994), "Flexible discriminant analysis by optimal scoring".
        """
        n_samples = class_counts.sum()
        priors = class_counts / n_samples
        root_counts = np.sqrt(class_counts)
        # Squared canonical correlations: each axis's share of variance between the classes.
        shares, axes = np.linalg.eigh(fit.explained / np.outer(root_counts, root_counts))
        shares = shares.clip(0, 1 - 1e-12)[::-1]  # The best axis first.
        axes = axes[:, ::-1] / root_counts[:, None]
        scale = n_samples * (1 + fit.ridge)  # From (Sw + λI)⁻¹ to the shrunk covariance's inverse.

        # The two best axes, in units of the spread within a class.
        n_axes = min(2, len(class_counts) - 1)
        axis_scales = np.sqrt(scale / (shares * (1 - shares)).clip(1e-300))
        best_axes = axes[:, :n_axes] * axis_scales[:n_axes]
        self.axes_ = fit.weights @ best_axes
        self.axes_offset_ = (fit.intercept - priors) @ best_axes

        matrix = scale * (axes / (1 - shares)) @ axes.T
        # Each class mean's squared Mahalanobis distance from the mean of all samples.
        distances = scale * axes**2 @ (shares / (1 - shares))
        return matrix, np.log(priors) - distances / 2 - priors @ matrix

"""The region-enhanced multi-layer extreme learning machine (Jia et al., 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.models.elm.ml_elm import MLELMClassifier
from classifiers.models.elm.readout import TrainingFeatures
from classifiers.models.presets import Preset
from classifiers.regions.enhancer import RegionEnhancer
from classifiers.utils.docstrings import document_parameters

_ML_ELM_PRESETS = MLELMClassifier.presets


@document_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class REMLELMClassifier(MLELMClassifier):
    """The region-enhanced ML-ELM is an ML-ELM that is shown each image's regions a second time.

    The pixels of each region are appended to the image's own, so that they weigh more in what the
    auto-encoders learn.

    Parameters
    ----------
    regions : str or sequence of str, default='centre'
        A region, such as "centre" or "rect:7,7,14,14@2", or several.
    image_shape : tuple of int, optional
        The shape of each image, (H, W) or (H, W, C). Without it there are no regions, and this
        equals `MLELMClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    parameters_ : dict
        The parameters, with each 'auto' replaced by the value that was chosen.
    enhancer_ : RegionEnhancer
        The fitted step that appends the regions to each image.
    layers_ : list of Layer
        The hidden layers, each with its `weights`, `bias` and `activation`.
    encoder_ : AutoEncoder
        The first layer's auto-encoder, which `reconstruct` uses.
    coef_ : ndarray of shape (n_units, n_classes)
        The output weights.
    intercept_ : ndarray of shape (n_classes,)
        What is added to each class's score.

    References
    ----------
    Jia et al. (2019), "Region-enhanced multi-layer extreme learning machine".

    Examples
    --------
    >>> from classifiers import REMLELMClassifier, load
    >>> digits = load("example:digits")
    >>> model = REMLELMClassifier(hidden=(50, 300), image_shape=(8, 8))
    >>> model = model.fit(digits.X[:500], digits.y[:500])
    >>> model.score(digits.X[500:], digits.y[500:]) > 0.85
    True
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("enhancer_",)
    presets: ClassVar = _ML_ELM_PRESETS | {
        "paper": Preset(
            "The authors' sizes and constants for MNIST. The region is the two central pixel rows.",
            _ML_ELM_PRESETS["paper"].parameters
            | {"encoder_C": (0.1, 1e4), "input_gain": (0.8, 0.9), "output_gain": (0.7, 1.0)},
            regions=("centre:2x100%",),
        ),
        "textbook": replace(
            _ML_ELM_PRESETS["textbook"],
            parameters=_ML_ELM_PRESETS["textbook"].parameters | {"encoder_C": (0.1, 1e4)},
        ),
    }

    regions: str | Sequence[str] | None = "centre"
    image_shape: tuple[int, ...] | None = None

    def split_off_regions(self) -> tuple[RegionEnhancer | None, MLELMClassifier]:
        """Return the fitted region step, if any, and the ML-ELM that follows it."""
        # That ML-ELM has all of this model's parameters and fitted state, but for the regions'.
        state = dict(vars(self))
        enhancer = state.pop("enhancer_", None)
        del state["regions"], state["image_shape"]
        ml_elm = MLELMClassifier()
        for name, value in state.items():
            setattr(ml_elm, name, value)
        return enhancer, ml_elm

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        """Return about how many bytes an ML-ELM takes on rows widened by the regions."""
        widened = RegionEnhancer(self.regions).planned(rows)
        return super().expected_memory(widened, n_classes)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        """Return about how long an ML-ELM takes on rows widened by the regions."""
        widened = RegionEnhancer(self.regions).planned(rows)
        return super().expected_seconds(widened, n_classes)

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        """Fit the regions, then the ML-ELM's layers, and return the training set's H."""
        self.enhancer_ = RegionEnhancer(self.regions).fit(rows, y_true)
        return super()._build_features(rows, y_true, rng)

    def _inputs(self, rows: Rows) -> Rows:
        """Return the rows, each with the pixels of its regions appended."""
        return self.enhancer_.transform(rows)

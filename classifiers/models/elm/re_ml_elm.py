"""The region-enhanced multi-layer extreme learning machine (Jia et al., 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.models.elm.ml_elm import MLELMClassifier
from classifiers.models.elm.readout import TrainingFeatures
from classifiers.models.registry import Preset
from classifiers.regions.enhancer import RegionEnhancer
from classifiers.utils.docstrings import document_parameters

_PLAIN = MLELMClassifier.presets


@document_parameters
@dataclass(eq=False, repr=False, kw_only=True)
class REMLELMClassifier(MLELMClassifier):
    """The region-enhanced ML-ELM is an ML-ELM that is shown each image's regions a second time.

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
    presets: ClassVar = _PLAIN | {
        "paper": Preset(
            "The authors' sizes and constants for MNIST. The region is the two central pixel rows.",
            _PLAIN["paper"].parameters
            | {"encoder_C": (0.1, 1e4), "input_gain": (0.8, 0.9), "output_gain": (0.7, 1.0)},
            regions=("centre:2x100%",),
        ),
        "textbook": replace(
            _PLAIN["textbook"], parameters=_PLAIN["textbook"].parameters | {"encoder_C": (0.1, 1e4)}
        ),
    }

    regions: str | Sequence[str] | None = "centre"
    image_shape: tuple[int, ...] | None = None

    def split_off_regions(self) -> tuple[RegionEnhancer | None, MLELMClassifier]:
        """Return the fitted region step, if any, and the ML-ELM that follows it."""
        state = dict(vars(self))
        enhancer = state.pop("enhancer_", None)
        del state["regions"], state["image_shape"]
        network = MLELMClassifier()
        for name, value in state.items():
            setattr(network, name, value)
        return enhancer, network

    def expected_memory(self, rows: Rows, n_classes: int) -> int:
        return super().expected_memory(RegionEnhancer(self.regions).planned(rows), n_classes)

    def expected_seconds(self, rows: Rows, n_classes: int) -> float:
        return super().expected_seconds(RegionEnhancer(self.regions).planned(rows), n_classes)

    def _build_features(
        self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator
    ) -> TrainingFeatures:
        self.enhancer_ = RegionEnhancer(self.regions).fit(rows, y_true)
        return super()._build_features(rows, y_true, rng)

    def _inputs(self, rows: Rows) -> Rows:
        return self.enhancer_.transform(rows)

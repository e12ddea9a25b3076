"""The region-enhanced multi-layer extreme learning machine (Jia et al., 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.models.base import OutOfFold
from classifiers.models.elm.ml_elm import MLELMClassifier
from classifiers.models.registry import Preset
from classifiers.regions.enhancer import RegionEnhancer

_PLAIN = MLELMClassifier.presets


@dataclass(eq=False, repr=False, kw_only=True)
class REMLELMClassifier(MLELMClassifier):
    """An ML-ELM that is shown each image's regions a second time.

    `regions` is a spec such as "centre" or "rect:7,7,14,14@2", or several. Without an
    `image_shape` there are no regions, and it equals `MLELMClassifier`.
    """

    fitted_state: ClassVar[tuple[str, ...]] = ("enhancer_",)
    presets: ClassVar = _PLAIN | {
        "paper": Preset(
            "The authors' sizes and constants for MNIST, with two central rows as the region.",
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

    def _fit(self, rows: Rows, y_true: np.ndarray, rng: np.random.Generator) -> OutOfFold:
        self.enhancer_ = RegionEnhancer(self.regions).fit(rows, y_true)
        return super()._fit(rows, y_true, rng)

    def _inputs(self, rows: Rows) -> Rows:
        return self.enhancer_.transform(rows)

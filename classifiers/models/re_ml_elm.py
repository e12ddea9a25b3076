"""The region-enhanced multi-layer extreme learning machine (Jia et al., 2019)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from classifiers.data.rows import Rows
from classifiers.models.base import Seed
from classifiers.models.ml_elm import (
    Encoder,
    EncoderC,
    Hidden,
    InputGain,
    MLELMClassifier,
    OutputGain,
)
from classifiers.models.network import LiteralC, Precision, Ridge, Scaling
from classifiers.models.registry import Preset
from classifiers.regions.enhancer import RegionEnhancer

_PLAIN = MLELMClassifier.presets


class REMLELMClassifier(MLELMClassifier):
    """An ML-ELM that is shown each picture's regions a second time.

    `regions` is a spec such as "centre" or "rect:7,7,14,14@2", or several. Without an
    `image_shape` there are no regions, and it equals `MLELMClassifier`.
    """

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

    def __init__(
        self,
        hidden: Hidden = "auto",
        *,
        regions: str | Sequence[str] | None = "centre",
        image_shape: tuple[int, ...] | None = None,
        scaling: Scaling = "auto",
        ridge: Ridge = "auto",
        C: LiteralC = None,
        encoder: Encoder = "centred",
        encoder_C: EncoderC = "auto",
        input_gain: InputGain = "auto",
        output_gain: OutputGain = "auto",
        precision: Precision = "auto",
        random_state: Seed = 0,
    ) -> None:
        super().__init__(
            hidden,
            scaling=scaling,
            ridge=ridge,
            C=C,
            encoder=encoder,
            encoder_C=encoder_C,
            input_gain=input_gain,
            output_gain=output_gain,
            precision=precision,
            random_state=random_state,
        )
        self.regions = regions
        self.image_shape = image_shape

    def _fit(
        self, rows: Rows, truth: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        self.enhancer_ = RegionEnhancer(self.regions).fit(rows)
        return super()._fit(rows, truth, rng)

    def _inputs(self, rows: Rows) -> Rows:
        return self.enhancer_.transform(rows)

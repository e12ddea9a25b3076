"""A request for the pretrained network's weights, which the window puts to the user."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class WeightsRequest:
    """A request is work that waits until the user has said where the weights come from."""

    resume: Callable[[], object]  # It starts the work again.
    can_use_pixels: bool = False  # Whether the work can go on without the weights.

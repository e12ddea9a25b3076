"""Random numbers that are drawn once and used many times, since drawing them is slow."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_SPARE_VALUES = 2**16  # So that even a small request has many places to start from.


class RandomPool:
    """A pool draws many random numbers at once, and hands out runs of them from random places.

    Drawing would otherwise be the slowest part of a step of training. `draw(n)` must return a
    tensor of n random numbers.
    """

    def __init__(self, draw: Callable[[int], Tensor]) -> None:
        self._draw = draw
        self._values = torch.empty(0)

    def take_like(self, x: Tensor) -> Tensor:
        """Return random numbers in the shape of `x`, as a view that must not be written to."""
        n_values = x.numel()
        if len(self._values) < 4 * n_values:  # Runs from so small a pool would overlap too often.
            self._values = self._draw(8 * n_values + _SPARE_VALUES).to(x.dtype)
        start = int(torch.randint(len(self._values) - n_values, size=(), device="cpu"))
        return self._values[start : start + n_values].view_as(x)


class PredrawnDropout(nn.Dropout):
    """This dropout takes its masks from a `RandomPool`: the fast path of the DBN's fine-tuning.

    See "Named fast paths" in docs/speed.md for what it gains.
    """

    def __init__(self, p: float) -> None:
        super().__init__(p)

        def draw_factors(n_values: int) -> Tensor:
            is_kept = torch.rand(n_values) >= p
            return is_kept / (1 - p)  # What is kept is enlarged, so that the mean stays the same.

        self._factors = RandomPool(draw_factors)

    def forward(self, x: Tensor) -> Tensor:
        """Return `x`, with a random share `p` of it set to zero during training."""
        # A meta tensor has no values: it only serves to measure the network.
        if not self.training or self.p == 0 or x.is_meta:
            return x
        return x * self._factors.take_like(x)

"""How long a network trains, in what batches, and at what learning rate."""

from dataclasses import dataclass
from typing import Any

_USUAL_SAMPLES = 60_000  # The size of training set for which each network states its settings.
_WARM_UP_SHARE = 0.15  # Of the training, in which the learning rate rises.
_FEWEST_EPOCHS = 2
_MOST_EPOCHS = 60
_SMALLEST_BATCH = 16
_BATCH_MULTIPLE = 64  # A batch that is enlarged is rounded to a multiple of this,
_MOST_BATCH_GROWTH = 4  # and is at most so many times the usual one.


@dataclass(frozen=True)
class Schedule:
    """A schedule holds the settings of one training, named as the classifiers' parameters are."""

    optimiser: str
    rate: float
    momentum: float
    epochs: int
    batch: int
    patience: int | None

    def rate_at(self, share_done: float) -> float:
        """Return the learning rate, which rises in a line to `rate` and then falls to zero."""
        rising = share_done / _WARM_UP_SHARE
        falling = (1 - share_done) / (1 - _WARM_UP_SHARE)
        return self.rate * min(rising, falling)


def automatic_schedule(
    n_samples: int,
    *,
    epochs: int,
    batch: int,
    rate: float,
    fewest_batches: int = 20,
    fewest_steps: int = 600,
) -> dict[str, Any]:
    """Return the "epochs", "batch" and "rate" for `n_samples`, given those that suit 60,000.

    Few samples get smaller batches and more epochs, within limits, so that they still make about
    `fewest_batches` batches in an epoch and `fewest_steps` steps in all.
    """
    growth = (n_samples / _USUAL_SAMPLES) ** 0.5
    if growth > 1.2:  # Many more samples need fewer passes, in larger steps.
        epochs = max(_FEWEST_EPOCHS, round(epochs / growth))
        grown_batch = _BATCH_MULTIPLE * round(batch * growth / _BATCH_MULTIPLE)
        batch = min(grown_batch, _MOST_BATCH_GROWTH * batch)

    largest_batch = max(n_samples // fewest_batches, _SMALLEST_BATCH)
    batch = min(batch, largest_batch)
    epochs_for_steps = round(fewest_steps * batch / n_samples)
    epochs = min(max(epochs, epochs_for_steps), _MOST_EPOCHS)
    return {"epochs": epochs, "batch": batch, "rate": rate}

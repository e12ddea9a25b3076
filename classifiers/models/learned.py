"""What a fitted classifier can show of itself, as plain arrays."""

from dataclasses import dataclass

import numpy as np

MOST_TILES = 40  # The most weight images that are kept to be shown.


@dataclass(frozen=True, eq=False)
class Weights:
    """Weights hold an image for each unit, filter or class or, for a table, a row for each."""

    title: str
    values: np.ndarray
    by_class: bool = False
    names: tuple[str, ...] = ()  # Of those classes.

    @classmethod
    def of(
        cls, title: str, rows: np.ndarray, shape: tuple[int, ...], *, by_class: bool = False
    ) -> "Weights":
        """Return the first rows in the given shape, without any weights of regions after that."""
        values = rows[:MOST_TILES, : np.prod(shape)].reshape(-1, *shape)
        return cls(title, values.astype(np.float32), by_class)


@dataclass(frozen=True)
class Epoch:
    """An epoch holds a network's scores after one pass over the training set."""

    loss: float
    accuracy: float
    validation_loss: float
    validation_accuracy: float


@dataclass(frozen=True, eq=False)
class Learned:
    """This is all that a fitted classifier can show of itself. Each kind fills what it has."""

    weights: Weights | None = None
    projection: np.ndarray | None = None  # The samples shown, on one or two axes.
    history: tuple[Epoch, ...] = ()

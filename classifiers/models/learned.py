"""What a fitted step can show of itself, as plain arrays."""

from dataclasses import dataclass

import numpy as np

MOST_TILES = 40


@dataclass(frozen=True, eq=False)
class Weights:
    """One image a unit, filter or class; for a table, one row of weights each."""

    title: str
    values: np.ndarray
    by_class: bool = False
    names: tuple[str, ...] = ()  # Of those classes.

    @classmethod
    def of(
        cls, title: str, rows: np.ndarray, shape: tuple[int, ...], by_class: bool = False
    ) -> "Weights":
        """`rows` may go on past the image of `shape`, into its regions."""
        values = rows[:MOST_TILES, : np.prod(shape)].reshape(-1, *shape)
        return cls(title, values.astype(np.float32), by_class)


@dataclass(frozen=True)
class Epoch:
    loss: float
    accuracy: float
    validation_loss: float
    validation_accuracy: float


@dataclass(frozen=True, eq=False)
class Learned:
    weights: Weights | None = None
    projection: np.ndarray | None = None  # The samples shown, on one or two axes.
    history: tuple[Epoch, ...] = ()

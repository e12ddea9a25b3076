"""What a fitted classifier can show of itself, as plain arrays."""

from dataclasses import dataclass

import numpy as np

MOST_TILES = 40  # The most weight images that are kept to be shown.
_MARGIN = 0.04  # Around a scatter's points, as a share of their range.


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
class FeatureScatter:
    """This holds training images as points, placed by t-SNE of their pretrained features."""

    points: np.ndarray  # (n_points, 2)
    rows: np.ndarray  # Indices into the data.
    y_true: np.ndarray  # Class numbers.

    @property
    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the plot's lower left and upper right corner, which the window must know too."""
        low = self.points.min(axis=0)
        high = self.points.max(axis=0)
        margin = np.where(high > low, _MARGIN * (high - low), 1)
        return low - margin, high + margin


@dataclass(frozen=True, eq=False)
class Learned:
    """This is all that a fitted classifier can show of itself. Each kind fills what it has."""

    weights: Weights | None = None
    projection: np.ndarray | None = None  # The samples shown, on one or two axes.
    history: tuple[Epoch, ...] = ()
    # These two are for runs on pretrained features.
    scatter: FeatureScatter | None = None
    would_reconstruct_pixels: bool = False  # Whether the same run on pixels has a reconstruction.

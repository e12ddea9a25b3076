"""Bring raw features to a size that a classifier can work with."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from classifiers.data.rows import Rows

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

SCALINGS = ("overall", "column", "picture", "range", "raw")


@dataclass(frozen=True)
class Scaler:
    """A scaler computes (x − centre) × factor, with a centre and a factor for each feature.

    Its `kind` is one of these:

    - "overall" centres each feature and divides all by one spread, so their sizes stay comparable.
    - "column" centres each feature and divides it by its standard deviation.
    - "picture" instead standardises each row over its own pixels.
    - "range" maps the smallest value of all to 0, and the largest to 1.
    - "raw" changes nothing.
    """

    kind: str
    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def fit(cls, kind: str, rows: Rows) -> "Scaler":
        """Return the scaler of this kind for the training rows."""
        if kind in ("picture", "raw"):
            return cls(kind, np.zeros(rows.width), np.ones(rows.width))
        if kind == "range":
            extremes = [(block.min(), block.max()) for block in map(rows.take, rows.blocks())]
            low = np.full(rows.width, float(np.min(extremes)))
            high = np.full(rows.width, float(np.max(extremes)))
            return cls(kind, low, _inverse(high - low))
        mean, variance = _mean_and_variance(rows)
        if kind == "overall":
            variance[:] = variance.mean()
        # Nothing can be learned where there is no spread, so new values there must not count.
        return cls(kind, mean, _inverse(np.sqrt(variance)))

    def transform(self, X: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        """Return a scaled copy of X, of shape (n_samples, n_features), in the given type."""
        # Features are centred before their type is narrowed, or a large offset would swamp them.
        out = np.array(X, np.result_type(X.dtype, dtype), order="C")
        if self.kind == "picture":
            out -= out[:, :1].copy()  # Leaves a flat image exactly zero.
            out -= out.mean(1, keepdims=True)
            row_variances = np.einsum("ij,ij->i", out, out) / out.shape[1]
            out *= _inverse(np.sqrt(row_variances))[:, None]
        else:
            out -= self.centre.astype(out.dtype)
            out *= self.factor.astype(out.dtype)
        return out.astype(dtype, copy=False)

    def inverse(self, scaled: np.ndarray, raw: np.ndarray) -> np.ndarray:
        """Return scaled rows in raw units. "picture" takes its brightness back from `raw`."""
        if self.kind == "picture":
            return scaled * raw.std(1, keepdims=True) + raw.mean(1, keepdims=True)
        return scaled * _inverse(self.factor) + self.centre

    def to_onnx(self, x: "Value") -> "Value":
        """Return `transform` as ONNX."""
        if self.kind != "picture":
            return (x - self.centre) * self.factor
        x = x - x.columns([0])
        x = x - x.reduce("Mean")
        return x / (x * x).reduce("Mean").op("Sqrt").op("Max", 1e-150)


def _mean_and_variance(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's mean and variance, from one pass over the rows."""
    # Measured from the first row, a large offset cannot swamp a small variance.
    first_row = rows.take(slice(1))[0].astype(np.float64)
    sums = np.zeros(rows.width)
    squares = np.zeros(rows.width)
    for block in rows.blocks():
        offsets = rows.take(block) - first_row
        sums += offsets.sum(0)
        squares += np.einsum("ij,ij->j", offsets, offsets)
    mean_offset = sums / len(rows)
    variance = np.maximum(squares / len(rows) - mean_offset**2, 0)
    return first_row + mean_offset, variance


def _inverse(values: np.ndarray) -> np.ndarray:
    """Return 1 / values, with 0 in place of a division by zero."""
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)

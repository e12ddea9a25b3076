"""Bring raw values to a size that a network's units can work with."""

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
    """(x − centre) × factor or, for "picture", each row standardised over its own values.

    "overall" centres each column and divides all by one spread, so their sizes stay comparable.
    """

    kind: str
    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def fit(cls, kind: str, rows: Rows) -> "Scaler":
        if kind in ("picture", "raw"):
            return cls(kind, np.zeros(rows.width), np.ones(rows.width))
        if kind == "range":
            ends = [(block.min(), block.max()) for block in map(rows.take, rows.blocks())]
            low, high = (np.full(rows.width, float(end(ends))) for end in (np.min, np.max))
            return cls(kind, low, _inverse(high - low))
        # Measured from the first row, a large offset cannot swamp a small variance.
        first = rows.take(slice(1))[0].astype(np.float64)
        sums, squares = np.zeros((2, rows.width))
        for part in rows.blocks():
            block = rows.take(part) - first
            sums += block.sum(0)
            squares += np.einsum("ij,ij->j", block, block)
        mean = sums / len(rows)
        variance = np.maximum(squares / len(rows) - mean**2, 0)
        if kind == "overall":
            variance[:] = variance.mean()
        # Nothing can be learned where there is no spread, so new values there must not count.
        return cls(kind, first + mean, _inverse(np.sqrt(variance)))

    def transform(self, X: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        # Wide values are centred before they are narrowed, for the same reason.
        out = np.array(X, np.result_type(X.dtype, dtype), order="C")
        if self.kind == "picture":
            out -= out[:, :1].copy()  # Leaves a flat image exactly zero.
            out -= out.mean(1, keepdims=True)
            out *= _inverse(np.sqrt(np.einsum("ij,ij->i", out, out) / out.shape[1]))[:, None]
        else:
            out -= self.centre.astype(out.dtype)
            out *= self.factor.astype(out.dtype)
        return out.astype(dtype, copy=False)

    def inverse(self, scaled: np.ndarray, like: np.ndarray) -> np.ndarray:
        """Back to raw units. `like` are the raw rows, whose brightness "picture" removed."""
        if self.kind == "picture":
            return scaled * like.std(1, keepdims=True) + like.mean(1, keepdims=True)
        return scaled * _inverse(self.factor) + self.centre

    def to_onnx(self, x: "Value") -> "Value":
        """Return `transform` as ONNX."""
        if self.kind != "picture":
            return (x - self.centre) * self.factor
        x = x - x.columns([0])
        x = x - x.reduce("Mean")
        return x / (x * x).reduce("Mean").op("Sqrt").op("Max", 1e-150)


def _inverse(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)

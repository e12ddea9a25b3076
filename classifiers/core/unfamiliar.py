"""Which samples are unlike any that a model learned from, so that its answer is a guess."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from classifiers.data.rows import Rows
from classifiers.data.schema import Schema
from classifiers.preprocessing.encoding import TableEncoder
from classifiers.utils.errors import counted, listing

_FALSE_ALARMS = 1e-3  # The share of normally distributed samples that may be flagged.
_MOST_IMAGES = 2000
_IMAGE_MEASURES = ("brightness", "contrast")


@dataclass(frozen=True, eq=False)
class Bounds:
    """The values past which a column, or an image's brightness or contrast, is unfamiliar.

    Each lies half the training range beyond its end, or further where few samples or many columns
    would let chance alone reach that far.
    """

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def fit(cls, rows: Rows) -> "Bounds":
        """Return the bounds of these training samples."""
        if rows.layout[0].is_image:
            rows = rows.sample(_MOST_IMAGES, np.random.default_rng(0))
        first = _measures(rows, slice(1))[0]
        origin = np.nan_to_num(first)  # Measured from here, an offset cannot swamp the variance.
        lowest, highest = first.copy(), first.copy()
        counts, sums, squares = np.zeros((3, len(first)))
        for part in rows.blocks():
            block = _measures(rows, part)
            lowest = np.fmin(lowest, np.fmin.reduce(block))
            highest = np.fmax(highest, np.fmax.reduce(block))
            block -= origin
            gaps = np.isnan(block)
            block[gaps] = 0
            counts += len(block) - gaps.sum(0)
            sums += block.sum(0)
            squares += np.einsum("ij,ij->j", block, block)
        counts = counts.clip(2)
        mean = origin + sums / counts
        variance = (squares - sums**2 / counts).clip(0) / (counts - 1)
        # A prediction interval, with the false alarms shared out among the columns.
        quantile = stdtrit(counts - 1, 1 - _FALSE_ALARMS / 2 / len(first))
        reach = quantile * np.sqrt(variance * (1 + 1 / counts))
        # A column that never varied has only its own size to go by, and one of zeros has none.
        constant = np.where(highest == 0, np.inf, np.abs(highest))
        margin = np.where(highest > lowest, highest - lowest, constant) / 2
        return cls(np.fmin(lowest - margin, mean - reach), np.fmax(highest + margin, mean + reach))


@dataclass(frozen=True, eq=False)
class Unfamiliar:
    """A mark for each sample, and the names of the columns that earned any."""

    marks: np.ndarray
    causes: list[str]

    def notices(self, noun: str = "sample") -> tuple[str, ...]:
        """Return a sentence that counts them, if there are any."""
        if not (n_marked := int(self.marks.sum())):
            return ()
        return (
            f"{n_marked:,} of {counted(len(self.marks), noun)} {'is' if n_marked == 1 else 'are'} "
            f"unfamiliar: unlike the training samples in {listing(self.causes, 4)}. The model may "
            "be wrong there, however sure it is.",
        )


def find_unfamiliar(
    rows: Rows, bounds: Bounds | None, encoder: TableEncoder, schema: Schema
) -> Unfamiliar:
    """Mark the samples that are out of `bounds`, have an unknown level, or are empty."""
    is_image = rows.layout[0].is_image
    n_measures = len(_IMAGE_MEASURES) if is_image else rows.width
    marks, by_measure = np.zeros(len(rows), bool), np.zeros(n_measures, bool)
    seen = {c: encoder.seen_[encoder.seen_[:, 0] == c, 1] for c in encoder.categories or ()}
    for part in rows.blocks():
        block = _measures(rows, part)
        outside = np.zeros(block.shape, bool)
        if bounds is not None:
            outside = (block < bounds.low) | (block > bounds.high)
        for column, codes in seen.items():
            outside[:, column] = ~np.isin(block[:, column], codes) & ~np.isnan(block[:, column])
        outside |= np.isnan(block).all(1, keepdims=True)
        marks[part] = outside.any(1)
        by_measure |= outside.any(0)
    names = _IMAGE_MEASURES if is_image else schema.feature_names
    places = np.flatnonzero(by_measure).tolist()
    return Unfamiliar(marks, [names[p] if names else f"column {p + 1}" for p in places])


def _measures(rows: Rows, part: slice) -> np.ndarray:
    """Return a table's own values, or each image's mean and the logarithm of its spread."""
    if not rows.layout[0].is_image:
        return rows.take(part).astype(np.float64)
    block = rows.take(part).astype(np.float32)
    mean = block.mean(1)
    block -= mean[:, None]
    variance = np.einsum("ij,ij->i", block, block) / block.shape[1]
    contrast = np.log(variance, out=np.full(len(block), np.nan), where=variance > 0) / 2
    return np.column_stack([mean, contrast])

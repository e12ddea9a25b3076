"""Which samples are unlike any that a model learned from, so that its answer is a guess."""

from dataclasses import dataclass
from typing import NamedTuple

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
    """Bounds are the values past which a feature, or an image's brightness or contrast, is unusual.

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
        lowest, highest, n_values, mean, variance = _statistics(rows)

        # The prediction interval for one more normal value, mean ± t s √(1 + 1/n), with the false
        # alarms shared out among the columns (Bonferroni).
        t_quantile = stdtrit(n_values - 1, 1 - _FALSE_ALARMS / 2 / len(mean))
        half_interval = t_quantile * np.sqrt(variance * (1 + 1 / n_values))

        # A column that never varied has only its own size to go by, and one of zeros has none.
        range_if_constant = np.where(highest == 0, np.inf, np.abs(highest))
        margin = np.where(highest > lowest, highest - lowest, range_if_constant) / 2
        return cls(
            low=np.fmin(lowest - margin, mean - half_interval),
            high=np.fmax(highest + margin, mean + half_interval),
        )


class _Statistics(NamedTuple):
    """These describe each measure over the training samples, leaving out missing values."""

    lowest: np.ndarray
    highest: np.ndarray
    n_values: np.ndarray  # At least 2, so that there is a variance.
    mean: np.ndarray
    variance: np.ndarray


def _statistics(rows: Rows) -> _Statistics:
    """Return the statistics of each measure, from one pass over the rows."""
    first = _measures(rows, slice(1))[0]
    origin = np.nan_to_num(first)  # Measured from here, an offset cannot swamp the variance.
    lowest = first.copy()
    highest = first.copy()
    n_values = np.zeros(len(first))
    sums = np.zeros(len(first))
    sums_of_squares = np.zeros(len(first))
    for block_slice in rows.blocks():
        block = _measures(rows, block_slice)
        lowest = np.fmin(lowest, np.fmin.reduce(block))
        highest = np.fmax(highest, np.fmax.reduce(block))
        block -= origin
        is_missing = np.isnan(block)
        block[is_missing] = 0
        n_values += len(block) - is_missing.sum(axis=0)
        sums += block.sum(axis=0)
        sums_of_squares += np.einsum("ij,ij->j", block, block)
    n_values = n_values.clip(min=2)
    mean = origin + sums / n_values
    variance = (sums_of_squares - sums**2 / n_values).clip(min=0) / (n_values - 1)
    return _Statistics(lowest, highest, n_values, mean, variance)


@dataclass(frozen=True, eq=False)
class Unfamiliar:
    """This says which samples are unfamiliar, and in which columns."""

    marks: np.ndarray  # A boolean for each sample.
    causes: list[str]  # The names of the columns, or "brightness" and "contrast".

    def notices(self, noun: str = "sample") -> tuple[str, ...]:
        """Return a sentence that counts them, if there are any."""
        n_marked = int(self.marks.sum())
        if not n_marked:
            return ()
        verb = "is" if n_marked == 1 else "are"
        return (
            f"{n_marked:,} of {counted(len(self.marks), noun)} {verb} "
            f"unfamiliar: unlike the training samples in {listing(self.causes, 4)}. The model may "
            "be wrong there, however sure it is.",
        )


def find_unfamiliar(
    rows: Rows, bounds: Bounds | None, encoder: TableEncoder, schema: Schema
) -> Unfamiliar:
    """Mark the samples that are out of `bounds`, have an unknown category, or are empty."""
    is_image = rows.layout[0].is_image
    n_measures = len(_IMAGE_MEASURES) if is_image else rows.width
    marks = np.zeros(len(rows), bool)
    is_cause = np.zeros(n_measures, bool)
    known_codes = _known_codes(encoder)
    for block_slice in rows.blocks():
        block = _measures(rows, block_slice)
        is_outside = np.zeros(block.shape, bool)
        if bounds is not None:
            is_outside = (block < bounds.low) | (block > bounds.high)
        for column, codes in known_codes.items():
            is_outside[:, column] = ~np.isin(block[:, column], codes) & ~np.isnan(block[:, column])
        is_empty = np.isnan(block).all(axis=1, keepdims=True)
        is_outside |= is_empty
        marks[block_slice] = is_outside.any(axis=1)
        is_cause |= is_outside.any(axis=0)
    names = _IMAGE_MEASURES if is_image else schema.feature_names
    columns = np.flatnonzero(is_cause).tolist()
    causes = [names[column] if names else f"column {column + 1}" for column in columns]
    return Unfamiliar(marks, causes)


def _known_codes(encoder: TableEncoder) -> dict[int, np.ndarray]:
    """Return, for each column of categories, the codes that occurred in training."""
    seen = encoder.seen_  # Each row is a column's number and a code.
    return {column: seen[seen[:, 0] == column, 1] for column in encoder.categories or ()}


def _measures(rows: Rows, block_slice: slice) -> np.ndarray:
    """Return a table's features, or each image's mean and the log of its standard deviation."""
    if not rows.layout[0].is_image:
        return rows.take(block_slice).astype(np.float64)
    block = rows.take(block_slice).astype(np.float32)
    mean = block.mean(axis=1)
    block -= mean[:, None]
    variance = np.einsum("ij,ij->i", block, block) / block.shape[1]
    contrast = np.log(variance, out=np.full(len(block), np.nan), where=variance > 0) / 2
    return np.column_stack([mean, contrast])

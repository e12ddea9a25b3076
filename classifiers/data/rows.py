"""Rows that are read and transformed a block at a time, with the meaning of their columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

Index = slice | np.ndarray
BLOCK_VALUES = 2**21  # A block of this many values stays in the processor's cache.


@dataclass(frozen=True)
class View:
    """A named run of columns: an image of shape (H, W) or (H, W, C), or a table of (d,)."""

    name: str
    shape: tuple[int, ...]

    @property
    def is_image(self) -> bool:
        return len(self.shape) > 1


@dataclass(frozen=True)
class Provenance:
    """Which samples of which data some rows are, for steps that need more than their values."""

    index: np.ndarray
    origins: np.ndarray | None  # These two are as the `Dataset` has them.
    read_original: Callable[[int], np.ndarray] | None
    prefix: str = ""  # Sets the names of a test set's samples apart.

    def names(self) -> list[str]:
        origins = self.index + 1 if self.origins is None else self.origins[self.index]
        return [f"{self.prefix}{origin}" for origin in origins.tolist()]


@dataclass(frozen=True)
class Rows:
    """A lazy matrix. Steps wrap it instead of copying it, so only a block is ever in memory."""

    count: int
    layout: tuple[View, ...]
    take: Callable[[Index], np.ndarray]
    groups: np.ndarray | None = None  # Rows of one group are never parted by a validation.
    provenance: Provenance | None = None

    @classmethod
    def of(cls, array: Any, image_shape: tuple[int, ...] | None = None) -> "Rows":
        view = View("image", image_shape) if image_shape else View("table", (array.shape[1],))
        if hasattr(array, "toarray"):  # Sparse, and made dense a block at a time.
            return cls(array.shape[0], (view,), lambda part: array[part].toarray())
        return cls(len(array), (view,), array.__getitem__)

    def __len__(self) -> int:
        return self.count

    @property
    def width(self) -> int:
        return sum(prod(view.shape) for view in self.layout)

    def subset(self, index: np.ndarray) -> "Rows":
        groups = None if self.groups is None else self.groups[index]
        known = self.provenance and replace(self.provenance, index=self.provenance.index[index])
        return Rows(len(index), self.layout, lambda part: self.take(index[part]), groups, known)

    def sample(self, most: int, rng: "np.random.Generator") -> "Rows":
        return self if self.count <= most else self.subset(sample_index(self.count, most, rng))

    def map(
        self, step: Callable[[np.ndarray], np.ndarray], layout: tuple[View, ...] | None = None
    ) -> "Rows":
        return replace(self, layout=layout or self.layout, take=lambda part: step(self.take(part)))

    def kept(self) -> "Rows":
        """Computed once and held, for rows that are narrow and read many times."""
        return replace(self, take=np.concatenate(list(map(self.take, self.blocks()))).__getitem__)

    def blocks(self) -> list[slice]:
        return slices(self.count, max(1, BLOCK_VALUES // self.width))


def slices(count: int, most: int) -> list[slice]:
    """Cover `range(count)` with slices of at most `most`."""
    return [slice(start, min(start + most, count)) for start in range(0, count, most)]


def sample_index(count: int, most: int, rng: "np.random.Generator") -> np.ndarray:
    """At most `most` random row numbers, sorted so that a memory map is read forwards."""
    return np.arange(count) if count <= most else np.sort(rng.choice(count, most, replace=False))

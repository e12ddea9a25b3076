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
    """A view is a named run of columns, which hold one image or one table's features.

    Its shape is (height, width) or (height, width, channels) for an image, and (n_features,) for a
    table.
    """

    name: str
    shape: tuple[int, ...]
    is_pretrained: bool = False  # Whether it holds a pretrained network's features of an image.

    @property
    def is_image(self) -> bool:
        return len(self.shape) > 1


@dataclass(frozen=True)
class Provenance:
    """This says which samples some rows are, for steps that need more than their features."""

    index: np.ndarray  # Each row's index in its `Dataset`.
    origins: np.ndarray | None  # This and the next four are as the `Dataset` has them.
    sizes: np.ndarray | None
    fit: str
    image_files: np.ndarray | None
    read_original: Callable[[int], np.ndarray] | None
    prefix: str = ""  # Sets the names of a test set's samples apart.

    def names(self) -> list[str]:
        """Return each row's file name, line number or sample number, as text."""
        origins = self.index + 1 if self.origins is None else self.origins[self.index]
        return [f"{self.prefix}{origin}" for origin in origins.tolist()]


@dataclass(frozen=True)
class Rows:
    """This is a lazy matrix of shape (n_samples, n_features).

    Steps wrap it instead of copying it, so only a block of it is ever in memory.

    Attributes
    ----------
    count : int
        The number of rows.
    layout : tuple of View
        What its columns are, from left to right.
    take : callable
        Computes the rows at a slice or an array of indices, and returns them as an array.
    groups : ndarray of shape (n_samples,) or None
        Each row's group. No validation split parts a group.
    provenance : Provenance or None
        Which samples the rows are, if they come from a `Dataset`.
    regions : ndarray of shape (n_samples, n_regions, 5) or None
        The x, y, width, height and weight of each region that follows the image in `layout`.
    """

    count: int
    layout: tuple[View, ...]
    take: Callable[[Index], np.ndarray]
    groups: np.ndarray | None = None
    provenance: Provenance | None = None
    regions: np.ndarray | None = None

    @classmethod
    def of(cls, array: Any, image_shape: tuple[int, ...] | None = None) -> "Rows":
        """Return the rows of a dense or sparse matrix, without copying it."""
        view = View("image", image_shape) if image_shape else View("table", (array.shape[1],))
        if hasattr(array, "toarray"):  # Sparse, and made dense a block at a time.
            return cls(array.shape[0], (view,), lambda index: array[index].toarray())
        return cls(len(array), (view,), array.__getitem__)

    def __len__(self) -> int:
        return self.count

    @property
    def width(self) -> int:
        """The number of features."""
        return sum(prod(view.shape) for view in self.layout)

    def subset(self, index: np.ndarray) -> "Rows":
        """Return the rows at these indices, with all that is known of them."""

        def take(within_subset: Index) -> np.ndarray:
            return self.take(index[within_subset])

        groups = None if self.groups is None else self.groups[index]
        provenance = None
        if self.provenance is not None:
            provenance = replace(self.provenance, index=self.provenance.index[index])
        regions = None if self.regions is None else self.regions[index]
        return Rows(len(index), self.layout, take, groups, provenance, regions)

    def sample(self, max_samples: int, rng: "np.random.Generator") -> "Rows":
        """Return at most `max_samples` of the rows, drawn at random and kept in order."""
        if self.count <= max_samples:
            return self
        return self.subset(sample_index(self.count, max_samples, rng))

    def map(
        self, step: Callable[[np.ndarray], np.ndarray], layout: tuple[View, ...] | None = None
    ) -> "Rows":
        """Return rows that apply `step` to each block as it is read.

        `layout` describes the step's output, if that has other columns than its input.
        """
        return replace(
            self, layout=layout or self.layout, take=lambda index: step(self.take(index))
        )

    def cached(self) -> "Rows":
        """Return the same rows, computed now and held in memory.

        That pays for rows that are narrow and are read many times.
        """
        array = np.concatenate([self.take(block) for block in self.blocks()])
        return replace(self, take=array.__getitem__)

    def blocks(self) -> list[slice]:
        """Return slices that cover the rows, each of about `BLOCK_VALUES` values."""
        return slices(self.count, max(1, BLOCK_VALUES // self.width))


def slices(n_items: int, max_length: int) -> list[slice]:
    """Return consecutive slices of at most `max_length` that cover `range(n_items)`."""
    starts = range(0, n_items, max_length)
    return [slice(start, min(start + max_length, n_items)) for start in starts]


def sample_index(n_samples: int, max_samples: int, rng: "np.random.Generator") -> np.ndarray:
    """Return at most `max_samples` random indices, sorted so that a memory map is read forwards."""
    if n_samples <= max_samples:
        return np.arange(n_samples)
    return np.sort(rng.choice(n_samples, max_samples, replace=False))

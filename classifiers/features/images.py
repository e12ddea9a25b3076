"""What the network is shown: each image and each of its regions, as sharp as they can be had."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log2
from typing import NamedTuple

import numpy as np
from PIL import Image

from classifiers.data.display import displayable
from classifiers.data.rows import Rows
from classifiers.features import weights
from classifiers.features.network import SIDE
from classifiers.io.images.decoding import Part, Size, stretched
from classifiers.io.images.originals import WHOLE, part_of_original, read_part

_EIGHT_BITS = (0.0, 255.0)
_SIXTEEN_BITS = (0.0, 65535.0)
_RECIPE = 2  # Raise it with any change to the features, so that no cached ones are used.


class Patch(NamedTuple):
    """A patch is a part of one row's image, which may be all of it."""

    row: int
    part: Part


@dataclass(frozen=True, eq=False)
class Images:
    """This gives the images of some rows, from their files where they have any.

    `dtype` is the type of the training images' pixels, and `value_range` their black and white.
    """

    rows: Rows
    dtype: str
    value_range: tuple[float, float]

    @property
    def _shape(self) -> tuple[int, ...]:
        return self.rows.layout[0].shape

    def patches(self) -> list[Patch]:
        """Return each row's whole image and then its regions, row after row."""
        patches = []
        for row in range(len(self.rows)):
            patches.append(Patch(row, WHOLE))
            if self.rows.regions is not None:
                patches += [Patch(row, self._part(row, box)) for box in self.rows.regions[row]]
        return patches

    def has_only_reduced_pixels(self) -> bool:
        """Return whether any row has neither a file, nor a dataset that it came from."""
        provenance = self.rows.provenance
        if provenance is None:
            return True
        return provenance.image_files is not None and b"" in provenance.image_files["digest"]

    def key(self, patch: Patch) -> bytes:
        """Return a hash of all that a patch's features depend on. No file is read for it."""
        record = self._file(patch.row)
        if record is None:
            pixels = self._array(patch.row)
            content = repr((pixels.shape, pixels.dtype.str)).encode() + pixels.tobytes()
        else:
            content = record["digest"]
        recipe = (_RECIPE, weights.NAME, patch.part, self.dtype, self.value_range, self._shape[2:])
        return hashlib.sha256(repr(recipe).encode() + content).digest()

    def read(self, patch: Patch, size: Size = (SIDE, SIDE)) -> np.ndarray:
        """Return a patch as uint8 of shape (*size, 3), by default as the network takes it."""
        record = self._file(patch.row)
        if record is None:
            pixels = displayable(self._array(patch.row), *self.value_range)
            pixels = stretched(Image.fromarray(pixels), patch.part, size)
        else:
            pixels = read_part(record, patch.part, size, grey=len(self._shape) == 2)
            if pixels.dtype != np.uint8:
                pixels = displayable(pixels, *self._range_of_deep_file(pixels))
        return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)

    def at_full_size(self, row: int) -> np.ndarray:
        """Return a row's whole image at the size of its original, as uint8 RGB."""
        size = self._file_size(row) or self._array(row).shape
        return self.read(Patch(row, WHOLE), (size[0], size[1]))

    def _file_size(self, row: int) -> Size | None:
        """Return the height and width of a row's file, or None if the row is all that there is."""
        provenance = self.rows.provenance
        if provenance is None or provenance.sizes is None or self._file(row) is None:
            return None
        height, width = provenance.sizes[provenance.index[row]].tolist()
        return height, width

    def _file(self, row: int) -> np.void | None:
        """Return the record of a row's file, or None if it has none."""
        provenance = self.rows.provenance
        if provenance is None or provenance.image_files is None:
            return None
        record = provenance.image_files[provenance.index[row]]
        return record if record["digest"] else None

    def _part(self, row: int, box: np.ndarray) -> Part:
        """Return the part of a row's image that a region covers."""
        size = self._file_size(row) or (self._shape[0], self._shape[1])
        fit = self.rows.provenance.fit if self.rows.provenance else "pad"
        return part_of_original(box[:4], size, self._shape, fit)

    def _array(self, row: int) -> np.ndarray:
        """Return the image of a row that has no file, as (H, W) or (H, W, 3)."""
        shape = self._arrays.layout[0].shape
        pixels = self._arrays.take(slice(row, row + 1))[0, : np.prod(shape)]
        return pixels.reshape(shape if shape[2:] == (3,) else shape[:2])

    @cached_property
    def _arrays(self) -> Rows:
        """The rows themselves or, if they are arrays that were reduced, those read again larger."""
        provenance = self.rows.provenance
        if provenance is None or provenance.read_original is None or provenance.sizes is None:
            return self.rows
        height, width, *channels = self._shape
        factor = ceil(min(SIDE, provenance.sizes.max()) / max(height, width))
        if factor == 1:
            return self.rows
        shape = (height * factor, width * factor, *channels)
        return Rows.of(provenance.read_original(factor), shape).subset(provenance.index)

    def _range_of_deep_file(self, pixels: np.ndarray) -> tuple[float, float]:
        """Return black and white for a file of over 8 bits. It may differ from the training set."""
        if pixels.dtype == self.dtype:
            return self.value_range
        if pixels.dtype == np.uint16:
            return _SIXTEEN_BITS
        return _rounded_range(float(pixels.min()), float(pixels.max()))


def black_and_white(rows: Rows) -> tuple[float, float]:
    """Return the values to take for black and white in these training images.

    Each is rounded outwards to a power of two, so that a 12-bit camera's images in 16-bit files are
    not dark, and every fold gets the same range and so the same features.
    """
    n_pixels = int(np.prod(rows.layout[0].shape))
    has_files = rows.provenance is not None and rows.provenance.image_files is not None
    if has_files and rows.take(slice(1)).dtype == np.uint8:
        return _EIGHT_BITS
    blocks = (rows.take(block)[:, :n_pixels] for block in rows.blocks())
    extremes = [(float(block.min()), float(block.max())) for block in blocks]
    return _rounded_range(float(np.min(extremes)), float(np.max(extremes)))


def _rounded_range(lowest: float, highest: float) -> tuple[float, float]:
    """Return a range from 0, or a negative power of two, up to a positive one."""
    black = -_power_of_two_from(-lowest) if lowest < 0 else 0.0
    white = _power_of_two_from(highest) if highest > 0 else 1.0
    if white >= 2**8:  # Whole numbers of so many bits end one short of it.
        white -= 1
    return black, white


def _power_of_two_from(value: float) -> float:
    """Return the smallest power of two that is at least this positive value."""
    return 2.0 ** ceil(log2(value))

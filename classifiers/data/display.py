"""Samples as they are shown: in what order, and as 8-bit grey or colour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifiers.data.dataset import LARGEST_SMALL_IMAGE, Dataset
from classifiers.data.rows import slices

_FULL_RANGE = (0.0, 255.0)  # Of 8-bit pixels.
_VALUES_PER_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class ImageSet:
    """An image set is what it takes to show samples: their pixels, and where the originals are.

    The copies are the images as a classifier gets them. Regions are measured in their pixels.
    """

    copies: np.ndarray  # (n_images, H, W) or (n_images, H, W, C). It may have only the first few.
    pixel_range: tuple[float, float]  # The copies' values for black and white.
    # These three are as in `Dataset`.
    image_files: np.ndarray | None = None
    sizes: np.ndarray | None = None
    fit: str = "pad"
    file_names: np.ndarray | None = None  # As they are shown, if the images came from files.

    @classmethod
    def of(cls, data: Dataset, pixel_range: tuple[float, float]) -> "ImageSet":
        """Return the images of a dataset, without copying them."""
        assert data.image_shape is not None
        copies = data.X.reshape(-1, *data.image_shape)
        file_names = data.origins if data.place == "file" else None
        return cls(copies, pixel_range, data.image_files, data.sizes, data.fit, file_names)

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of the copies."""
        return self.copies.shape[1], self.copies.shape[2]

    @property
    def in_colour(self) -> bool:
        """Whether the images are shown in colour."""
        return _is_colour(self.copies.shape[1:])

    @cached_property
    def are_large(self) -> bool:
        """Whether the images can be shown in more detail than small ones have, as a rule."""
        if self.image_files is None or self.sizes is None:
            return max(self.shape) > LARGEST_SMALL_IMAGE
        return bool(np.median(self.sizes, axis=0).max() > LARGEST_SMALL_IMAGE)

    def file_name(self, row: int) -> str:
        """Return an image's path within the data, or "" if it is no file of its own."""
        return "" if self.file_names is None else str(self.file_names[row])

    def reduction(self, row: int) -> float:
        """Return how many times larger an image's file is than its copy, or 1 if it has no file."""
        if self.image_files is None or self.sizes is None:
            return 1.0
        return float((self.sizes[row] / self.shape).max())

    def has(self, row: int) -> bool:
        """Return whether there is anything to show of an image: its copy, or a larger file."""
        return row < len(self.copies) or self.reduction(row) > 1

    def copy(self, row: int) -> np.ndarray:
        """Return an image's copy as `displayable` does, or plain grey if that was not kept."""
        if row >= len(self.copies):
            return displayable(np.full(self.copies.shape[1:], 0.5), 0, 1)
        return self.shown(self.copies[row])

    def shown(self, pixels: np.ndarray) -> np.ndarray:
        """Return a copy or an original as `displayable` does, both in the same shades."""
        return displayable(pixels, *self._range_for(pixels))

    def _range_for(self, pixels: np.ndarray) -> tuple[float, float]:
        """Return the values for black and white. An original may differ from its copy in depth."""
        dtype = self.copies.dtype
        low, high = self.pixel_range
        if self.in_colour and self.sizes is not None and dtype == np.uint8:
            # Photographs keep their colours. Their highlights also exceed the copies' range.
            low, high = _FULL_RANGE
        if pixels.dtype == dtype:
            return low, high
        if pixels.dtype.kind == "u" and dtype.kind == "u":
            scale = np.iinfo(pixels.dtype).max / np.iinfo(dtype).max
            return low * scale, high * scale
        return value_range(pixels)


def value_range(pixels: np.ndarray) -> tuple[float, float]:
    """Return the two values to show as black and white. They differ, and NaN is ignored."""
    low = float(np.fmin.reduce(pixels, axis=None))
    high = float(np.fmax.reduce(pixels, axis=None))
    return (low, high) if high > low else (low, low + 1)


def displayable(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Return the image as uint8 of shape (H, W) or (H, W, 3), with `low` black and `high` white.

    Of channels that are not colours, such as a stereo pair, the first is shown.
    """
    if image.ndim == 3:
        image = image[..., :3] if _is_colour(image.shape) else image[..., 0]
    if image.dtype == np.uint8 and (low, high) == _FULL_RANGE:
        return np.ascontiguousarray(image)
    shown = np.empty(image.shape, np.uint8)
    # In float64, the whole of a 12-megapixel photograph would take 288 MB.
    for lines in slices(len(image), max(1, _VALUES_PER_BLOCK // image[0].size)):
        shades = (image[lines].astype(np.float64) - low) * (255 / (high - low))
        shown[lines] = shades.round().clip(0, 255)
    return shown


def _is_colour(image_shape: tuple[int, ...]) -> bool:
    return image_shape[2:] in ((3,), (4,))


def interleaved_by_class(classes: np.ndarray) -> np.ndarray:
    """Return an order of the samples: the first of each class, then the second, and so on."""
    by_class = classes.argsort(kind="stable")
    class_counts = np.bincount(classes)
    class_starts = class_counts.cumsum() - class_counts
    rank_in_class = np.arange(len(classes)) - class_starts.repeat(class_counts)
    return by_class[rank_in_class.argsort(kind="stable")]

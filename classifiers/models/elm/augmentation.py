"""The shifted and mirrored copies of images that the convolutional ELM can also train on."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor
from torch.nn import functional

from classifiers.data.rows import sample_index

# As (down, across): first the four straight shifts, then the diagonal ones.
_SHIFTS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1))
_IMAGES_PER_LOO_ROW = 5
_MOST_LOO_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class Variant:
    """A variant of an image is read up to one pixel off, and perhaps mirrored left to right."""

    down: int = 0
    across: int = 0
    is_mirrored: bool = False

    def apply(self, images: Tensor) -> Tensor:
        """Return this variant of images of shape (n_samples, n_channels, height, width).

        The pixels of the edge are repeated to fill the gap that a shift leaves.
        """
        if self == ORIGINAL:
            return images
        height, width = images.shape[2:]
        if self.is_mirrored:
            images = images.flip(3)
        padded = functional.pad(images, (1, 1, 1, 1), mode="replicate")
        top = 1 + self.down
        left = 1 + self.across
        return padded[..., top : top + height, left : left + width]


ORIGINAL = Variant()


def list_variants(n_shifts: int, *, mirror: bool) -> list[Variant]:
    """Return `ORIGINAL` and its first `n_shifts` shifts and then, with `mirror`, each mirrored."""
    shifts = [(0, 0), *_SHIFTS[:n_shifts]]
    variants = [Variant(down=down, across=across) for down, across in shifts]
    if mirror:
        variants += [Variant(down=down, across=across, is_mirrored=True) for down, across in shifts]
    return variants


@dataclass(frozen=True)
class AugmentedRows:
    """These say what each row of a training set with copies is. Rows are in order of variant."""

    image_indices: np.ndarray  # (n_rows,): which image the row shows.
    variant_indices: np.ndarray  # (n_rows,): which variant of it, where 0 is the original.
    loo_rows: np.ndarray | None  # The originals that have no copies, or None if no image has any.


def augment(n_images: int, n_variants: int, rng: np.random.Generator) -> AugmentedRows:
    """Return the rows to train on: every image, and then each further variant of most of them.

    A leave-one-out score is honest only for an image whose copies are not trained on either. So a
    fifth of the images, but at most 1,000, get no copies, and only those are left out in turn.
    """
    all_images = np.arange(n_images)
    if n_variants == 1:
        return AugmentedRows(all_images, np.zeros(n_images, dtype=int), loo_rows=None)
    n_loo_rows = min(_MOST_LOO_ROWS, n_images // _IMAGES_PER_LOO_ROW + 1)
    loo_rows = sample_index(n_images, n_loo_rows, rng)
    copied_images = np.setdiff1d(all_images, loo_rows)
    images_by_variant = [all_images] + [copied_images] * (n_variants - 1)
    variant_indices = np.repeat(range(n_variants), [len(images) for images in images_by_variant])
    return AugmentedRows(np.concatenate(images_by_variant), variant_indices, loo_rows)

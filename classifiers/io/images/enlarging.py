"""Read an image's original so that it lies exactly over its reduced copy, to be shown."""

import numpy as np

from classifiers.data.display import ImageSet
from classifiers.io.images.decoding import scaled_size
from classifiers.io.images.originals import part_of_original, read_part


def read_enlarged(images: ImageSet, row: int, factor: int) -> np.ndarray:
    """Return what an image's copy shows, at `factor` times its size, read from its file.

    It is uint8, and is cropped, stretched or padded as the copy is. Raise InputError if the file
    is gone, or is no longer what it was.
    """
    assert images.image_files is not None and images.sizes is not None
    height, width = images.shape
    original_size = tuple(images.sizes[row].tolist())
    part = part_of_original(
        np.array([0, 0, width, height]), original_size, images.shape, images.fit
    )
    # This much of the copy is not padding.
    filled = np.minimum(scaled_size(original_size, images.shape, images.fit), images.shape)
    size = tuple((factor * filled).tolist())
    copy = images.copy(row)
    pixels = images.shown(read_part(images.image_files[row], part, size, grey=not images.in_colour))

    # The padding is centred in whole pixels of the copy, so its last pixel is padding if any is.
    enlarged = np.empty((factor * height, factor * width, *copy.shape[2:]), np.uint8)
    enlarged[:] = np.repeat(copy[-1, -1:], factor * width, axis=0)
    top, left = factor * ((images.shape - filled) // 2)
    target = np.atleast_3d(enlarged)[top : top + size[0], left : left + size[1]]
    target[:] = np.atleast_3d(pixels)  # A grey file among colour ones fills all three channels.
    return enlarged

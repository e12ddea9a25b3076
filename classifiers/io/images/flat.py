"""Rows of pixels as images: their shape, the order of their pixels, their size and scale."""

import re
from dataclasses import replace
from math import isqrt, prod

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.memmap import as_matrix, blocks, rows_with
from classifiers.data.pixels import (
    by_column_to_by_row,
    image_format,
    looks_transposed,
    on_training_scale,
)
from classifiers.data.schema import ImageFormat
from classifiers.data.shapes import checked_shape, parsed_shape, shape_text
from classifiers.io.request import Request
from classifiers.utils import progress
from classifiers.utils.errors import InputError, Message
from classifiers.utils.memory import require_memory

_PIXEL_NAME = re.compile(r"(pixel|pix|px)[ _]?\d+(_\d+)?|\d+x\d+", re.IGNORECASE)
_FEWEST_PIXELS = 12 * 12  # Fewer features are taken for an image only if they are named as pixels.
_SHORTEST_LINE = 8
_N_ROWS_TO_GUESS_FROM = 100
_NEIGHBOUR_RATIO = 0.7  # Neighbours differ by less than this share of what pixels further off do.


def infer_images(data: Dataset, request: Request) -> tuple[Dataset, ImageFormat | None]:
    """Return training samples as upright images, with their format. A table has none."""
    options = request.options
    if data.layout == "files":  # These were brought to one size as they were decoded.
        assert data.image_shape is not None
        return data, replace(image_format(data.X, data.image_shape), fit=data.fit, layout="files")
    if data.image_shape is None and not data.categories:
        request.offer("image_shape")

    shape = _stated_shape(data, request)
    if shape is None and options.image_shape is None:
        shape = _guessed_shape(data, options.transpose)
        if shape is not None:
            data = data.with_notices(
                f"Took each sample for an image of {shape_text(shape)}. If it is not, set the "
                "image size to none."
            )
    if shape is None:
        return data, None

    request.offer("transpose")
    request.offer("size")
    size = _requested_size(request)
    if size is not None:
        request.offer("fit")
    fit = options.fit or "pad"
    data = _as_images(data, shape, size, fit, transpose=options.transpose)
    assert data.image_shape is not None
    return data, replace(
        image_format(data.X, data.image_shape),
        stored_shape=None if size is None else shape,
        fit=fit,
        layout=data.layout,
        transposed=options.transpose,
    )


def apply_images(data: Dataset, image: ImageFormat, request: Request) -> Dataset:
    """Return test or new samples as images of the training format.

    Samples of another size are not rescaled; the caller refuses them.
    """
    from_files = data.layout == "files"
    if not from_files:
        data = _shaped_as_in_training(data, image, request)
    if data.image_shape != image.shape:
        return data

    # An image file states its depth, so a dark one is not on another scale.
    same_depth = from_files and data.X.dtype == image.dtype and image.dtype != "float32"
    trained_on_0_to_1 = image.value_range is not None and image.value_range[1] <= 1
    if same_depth and not trained_on_0_to_1:
        return data
    X, notices = on_training_scale(data.X, image)
    data = replace(data, X=X).with_notices(*notices)
    if not from_files and looks_transposed(X, image):
        text = (
            "These images seem to lie on their side, compared with the training images. If they "
            "do, transpose them."
        )
        return data.with_notices(Message(text, option="transpose"))
    return data


def _stated_shape(data: Dataset, request: Request) -> tuple[int, ...] | None:
    """Return the image shape that the user gave, or else the file's, or None if neither has one."""
    if request.options.image_shape in (None, "none"):
        return data.image_shape
    return checked_shape(request.options.image_shape, data.X.shape[1])


def _requested_size(request: Request) -> tuple[int, ...] | None:
    """Return the size that the user asked to resize to, if any."""
    if request.options.size in (None, "original"):
        return None
    return parsed_shape(request.options.size)


def _shaped_as_in_training(data: Dataset, image: ImageFormat, request: Request) -> Dataset:
    """Return rows as images that are shaped, turned and resized as the training images were."""
    options = request.options
    shape = _stated_shape(data, request) or _training_shape(image, data.X.shape[1])
    if shape is None:
        return data
    size = _requested_size(request)
    if size is None and image.stored_shape:
        size = image.shape
    fit = options.fit or image.fit

    # Lying on their side is a trait of one kind of file, and not of the model.
    inherits_transpose = image.transposed and image.layout in (None, data.layout)
    if options.transpose or not inherits_transpose:
        return _as_images(data, shape, size, fit, transpose=options.transpose)
    transposed = _as_images(data, shape, size, fit, transpose=True)
    if transposed.image_shape == image.shape:
        X_scaled, _ = on_training_scale(transposed.X, image)
        if looks_transposed(X_scaled, image):
            notice = "Unlike the training images, these stand upright, and were not transposed."
            return _as_images(data, shape, size, fit, transpose=False).with_notices(notice)
    return transposed


def _training_shape(image: ImageFormat, n_features: int) -> tuple[int, ...] | None:
    """Return the training images' shape, before or after resizing, that has so many features."""
    for shape in (image.stored_shape, image.shape):
        if shape and prod(shape) == n_features:
            return shape
    return None


def _is_by_column(data: Dataset, transpose: bool) -> bool:
    """Return whether the images were flattened by column. MATLAB's are, and no others.

    `transpose` says that this file is the other way round.
    """
    is_matlab = data.layout == "matlab rows"
    return not is_matlab if transpose else is_matlab


def _has_missing_values(X: np.ndarray) -> bool:
    return len(rows_with(np.isnan, X)) > 0


def _as_images(
    data: Dataset,
    shape: tuple[int, ...],
    size: tuple[int, ...] | None,
    fit: str,
    *,
    transpose: bool,
) -> Dataset:
    """Return the rows as upright images of `shape` in C order, resized if a `size` is given."""
    if data.categories or _has_missing_values(data.X):
        raise InputError(
            "Images cannot have categories or missing values, and this data has some. Fill them "
            "in, or choose only the pixels as inputs."
        )
    X = _as_uint8_if_exact(data.X)
    was_flat_in_file = data.image_shape is None
    if was_flat_in_file and _is_by_column(data, transpose):
        images = by_column_to_by_row(X, shape)
    elif not was_flat_in_file and transpose:
        images = X.reshape(-1, *shape).swapaxes(1, 2)
    else:
        images = X.reshape(-1, *shape)
    if size is not None:
        data = replace(data, sizes=np.tile(images.shape[1:3], (len(images), 1)), fit=fit)
        images = _resized(images, size, fit)
    return replace(data, X=as_matrix(images, images.dtype), image_shape=images.shape[1:])


def _as_uint8_if_exact(X: np.ndarray) -> np.ndarray:
    """Return X as uint8 if it holds only whole numbers from 0 to 255, and otherwise as it is."""
    if X.dtype == np.uint8 or X.min() < 0 or X.max() > 255:
        return X
    is_whole = all(np.array_equal(block.astype(np.uint8), block) for block in blocks(X))
    return as_matrix(X, np.uint8) if is_whole else X


def _guessed_shape(data: Dataset, transpose: bool) -> tuple[int, int] | None:
    """Return the height and width of the images that the rows seem to hold, or None."""
    n_samples, n_features = data.X.shape
    named_as_pixels = data.columns and all(_PIXEL_NAME.fullmatch(name) for name in data.columns)
    if data.categories or (n_features < _FEWEST_PIXELS and not named_as_pixels):
        return None
    sample = data.X[:: max(1, n_samples // _N_ROWS_TO_GUESS_FROM)].astype(np.float64)
    # The sample is looked at first, since that is quicker.
    if np.isnan(sample).any() or _has_missing_values(data.X):
        return None

    line_length = _line_length(sample)
    if line_length is None:
        side = isqrt(n_features)
        is_square = side > 1 and side * side == n_features
        return (side, side) if named_as_pixels and is_square else None
    n_lines = n_features // line_length
    return (line_length, n_lines) if _is_by_column(data, transpose) else (n_lines, line_length)


def _line_length(X: np.ndarray) -> int | None:
    """Return the number of pixels in a line of these flattened images, or None if they are none.

    In a flattened image, values one line apart are neighbours, and so are more alike than values
    that are a little nearer or further. So are values next to each other.
    """
    n_features = X.shape[1]
    centred = X - X.mean(axis=0)

    def distance(lag: int) -> float:
        """Return the mean squared difference of values `lag` apart. It is never quite 0."""
        return float(np.square(centred[:, lag:] - centred[:, :-lag]).mean()) or 1e-300

    # Only shapes with neither side more than twice the other are tried.
    ratio_by_length = {
        length: distance(length) / min(distance(length - 3), distance(length + 3))
        for length in range(_SHORTEST_LINE, isqrt(2 * n_features) + 1)
        if n_features % length == 0 and n_features // length <= 2 * length
    }
    if not ratio_by_length:
        return None
    best = min(ratio_by_length, key=ratio_by_length.__getitem__)
    if ratio_by_length[best] < _NEIGHBOUR_RATIO and distance(1) < _NEIGHBOUR_RATIO * distance(4):
        return best
    return None


def _resized(images: np.ndarray, size: tuple[int, ...], fit: str) -> np.ndarray:
    """Return images (n_samples, H, W) or (n_samples, H, W, C) at `size`, as uint8 or float32."""
    from PIL import Image  # Slow to import, and most arrays are not resized.

    from classifiers.io.images.decoding import fitted

    dtype = np.dtype(np.uint8 if images.dtype == np.uint8 else np.float32)
    height, width = size[:2]
    shape = (len(images), height, width, *images.shape[3:])
    subject = f"{len(images):,} images of {shape_text(shape[1:])}"
    require_memory(np.prod(shape, dtype=float) * dtype.itemsize, subject, "Give a smaller size.")
    resized = np.empty(shape, dtype)
    for index in progress.track(range(len(images))):
        source = np.atleast_3d(images[index])
        target = np.atleast_3d(resized[index])  # A view, with a channel axis even if grey.
        for channel in range(source.shape[2]):
            plane = Image.fromarray(source[..., channel].astype(dtype))
            target[..., channel] = fitted(plane, (height, width), fit)
    return resized

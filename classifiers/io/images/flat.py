"""Rows of pixels as images: their shape, the order of their pixels, their size and scale."""

import re
from dataclasses import replace
from math import isqrt, prod

import numpy as np

from classifiers.data.dataset import Dataset, checked_shape, parsed_shape, shape_text
from classifiers.data.memmap import as_matrix, blocks, rows_with
from classifiers.data.pixels import (
    by_column_to_by_row,
    image_format,
    looks_transposed,
    on_training_scale,
)
from classifiers.data.schema import ImageFormat
from classifiers.io.request import Request
from classifiers.utils import progress
from classifiers.utils.errors import InputError, Message
from classifiers.utils.memory import require_memory

_PIXEL_NAME = re.compile(r"(pixel|pix|px)[ _]?\d+(_\d+)?|\d+x\d+", re.IGNORECASE)
_SHORTEST_GUESSED = 12


def infer_images(data: Dataset, request: Request) -> tuple[Dataset, ImageFormat | None]:
    """Return training samples as upright images, with their format. A table has none."""
    options = request.options
    if data.layout == "files":
        assert data.image_shape is not None
        return data, replace(image_format(data.X, data.image_shape), fit=data.fit, layout="files")
    if data.image_shape is None and not data.categories:
        request.offer("image_shape")
    shape = data.image_shape
    if options.image_shape not in (None, "none"):
        shape = checked_shape(options.image_shape, data.X.shape[1])
    elif shape is None and options.image_shape is None and (line := _line_length(data)):
        n_lines = data.X.shape[1] // line
        shape = (line, n_lines) if _is_by_column(data, options.transpose) else (n_lines, line)
        data = data.noting(
            f"Took each sample for an image of {shape_text(shape)}. If it is not, set the image "
            "size to none."
        )
    if shape is None:
        return data, None
    request.offer("transpose")
    request.offer("size")
    size = None if options.size in (None, "original") else parsed_shape(options.size)
    if size:
        request.offer("fit")
    fit = options.fit or "pad"
    data = _upright(data, shape, options.transpose, size, fit)
    assert data.image_shape is not None
    return data, replace(
        image_format(data.X, data.image_shape),
        stored_shape=shape if size else None,
        fit=fit,
        layout=data.layout,
        transposed=options.transpose,
    )


def apply_images(data: Dataset, image: ImageFormat, request: Request) -> Dataset:
    """Return further samples as images of the training format, if they are of its size."""
    if data.layout != "files":
        data = _like_training(data, image, request)
    if data.image_shape != image.shape:
        return data
    # An image file states its depth, so a dark one is not on another scale.
    same_depth = data.layout == "files" and data.X.dtype == image.dtype != "float32"
    knows_only_0_and_1 = image.value_range is not None and image.value_range[1] <= 1
    if same_depth and not knows_only_0_and_1:
        return data
    X, notices = on_training_scale(data.X, image)
    data = replace(data, X=X).noting(*notices)
    if data.layout != "files" and looks_transposed(X, image):
        return data.noting(
            Message(
                "These images seem to lie on their side, compared with the training images. If "
                "they do, transpose them.",
                option="transpose",
            )
        )
    return data


def _like_training(data: Dataset, image: ImageFormat, request: Request) -> Dataset:
    options, width = request.options, data.X.shape[1]
    shape = data.image_shape
    if options.image_shape not in (None, "none"):
        shape = checked_shape(options.image_shape, width)
    for known in (image.stored_shape, image.shape):
        if shape is None and known and prod(known) == width:
            shape = known
    if shape is None:
        return data
    size = image.shape if image.stored_shape else None
    if options.size not in (None, "original"):
        size = parsed_shape(options.size)
    fit = options.fit or image.fit
    # Lying on their side is a trait of one kind of file, and not of the model.
    inherited = image.transposed and image.layout in (None, data.layout) and not options.transpose
    upright = _upright(data, shape, options.transpose or inherited, size, fit)
    if not inherited or upright.image_shape != image.shape:
        return upright
    if looks_transposed(on_training_scale(upright.X, image)[0], image):
        notice = "Unlike the training images, these stand upright, and were not transposed."
        return _upright(data, shape, False, size, fit).noting(notice)
    return upright


def _is_by_column(data: Dataset, transpose: bool) -> bool:
    return (data.layout == "matlab rows") != transpose


def _upright(
    data: Dataset, shape: tuple[int, ...], transpose: bool, size: tuple[int, ...] | None, fit: str
) -> Dataset:
    """Return the rows as images of `shape` in C order, resized if a `size` is given."""
    if data.categories or len(rows_with(np.isnan, data.X)):
        raise InputError(
            "Images cannot have categories or missing values, and this data has some. Fill them "
            "in, or choose only the pixels as inputs."
        )
    X = _narrow(data.X)
    if data.image_shape is None and _is_by_column(data, transpose):
        images = by_column_to_by_row(X, shape)
    elif data.image_shape is not None and transpose:
        images = X.reshape(-1, *shape).swapaxes(1, 2)
    else:
        images = X.reshape(-1, *shape)
    if size is not None:
        data = replace(data, sizes=np.tile(images.shape[1:3], (len(images), 1)), fit=fit)
        images = _resized(images, size, fit)
    return replace(data, X=as_matrix(images, images.dtype), image_shape=images.shape[1:])


def _narrow(X: np.ndarray) -> np.ndarray:
    """8-bit images that a file holds as wider numbers are 8-bit again."""
    if X.dtype == np.uint8 or X.min() < 0 or X.max() > 255:
        return X
    whole = all(np.array_equal(block.astype(np.uint8), block) for block in blocks(X))
    return as_matrix(X, np.uint8) if whole else X


def _line_length(data: Dataset) -> int | None:
    """In a flattened image, values one line apart are neighbours, and so are alike."""
    width = data.X.shape[1]
    named = data.columns and all(map(_PIXEL_NAME.fullmatch, data.columns))
    if data.categories or (width < _SHORTEST_GUESSED**2 and not named):
        return None
    x = data.X[:: max(1, len(data.X) // 100)].astype(np.float64)
    if np.isnan(x).any() or len(rows_with(np.isnan, data.X)):
        return None
    x = x - x.mean(0)

    def distance(lag: int) -> float:
        return float(np.square(x[:, lag:] - x[:, :-lag]).mean()) or 1e-300

    lines = [n for n in range(8, isqrt(2 * width) + 1) if width % n == 0 and 2 * n * n >= width]
    dips = {n: distance(n) / min(distance(n - 3), distance(n + 3)) for n in lines}
    best = min(dips, key=dips.__getitem__, default=None)
    if best and dips[best] < 0.7 and distance(1) < 0.7 * distance(4):
        return best
    return isqrt(width) if named and isqrt(width) ** 2 == width > 1 else None


def _resized(images: np.ndarray, size: tuple[int, ...], fit: str) -> np.ndarray:
    from PIL import Image

    from classifiers.io.images.decoding import fitted

    kind = np.uint8 if images.dtype == np.uint8 else np.float32
    shape = (len(images), size[0], size[1], *images.shape[3:])
    subject = f"{len(images):,} images of {shape_text(shape[1:])}"
    require_memory(np.prod(shape, dtype=float) * kind().nbytes, subject, "Give a smaller size.")
    resized = np.empty(shape, kind)
    for number in progress.track(range(len(images))):
        source, target = np.atleast_3d(images[number], resized[number])
        for channel in range(source.shape[2]):
            image = Image.fromarray(source[..., channel].astype(kind))
            target[..., channel] = fitted(image, (size[0], size[1]), fit)
    return resized

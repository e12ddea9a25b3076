"""Rows of pixels as pictures: their shape, the order of their pixels, and their size."""

import re
from dataclasses import replace
from math import isqrt

import numpy as np

from classifiers import progress
from classifiers.data.dataset import Dataset, checked_shape, parsed_shape, shape_text
from classifiers.data.mapping import as_matrix, blocks, rows_with
from classifiers.data.request import Request
from classifiers.errors import InputError
from classifiers.memory import require_memory

_PIXEL_NAME = re.compile(r"(pixel|pix|px)[ _]?\d+(_\d+)?|\d+x\d+", re.IGNORECASE)
_SHORTEST_GUESSED = 12


def as_pictures(data: Dataset, request: Request) -> Dataset:
    """Rows that are no pictures pass unchanged."""
    source, like, width = request.source, request.like, data.X.shape[1]
    by_column, shape = data.by_column != source.transpose, data.image_shape
    if data.place == "file":
        return data
    if data.image_shape is None and not data.categories:
        request.offer("image_shape")
    if source.image_shape not in (None, "none"):
        shape = checked_shape(source.image_shape, width)
    elif like is not None and shape is None:
        shape = like.stored_shape if np.prod(like.stored_shape or 0) == width else None
    elif shape is None and source.image_shape is None and (line := _line_length(data)):
        shape = (line, width // line) if by_column else (width // line, line)
        data = data.noting(
            f"Took each sample for a picture of {shape_text(shape)}. If it is not, set the picture "
            "size to none."
        )
    if shape is None:
        return data
    if data.categories or len(rows_with(np.isnan, data.X)):
        raise InputError(
            "Pictures cannot have categories or missing values, and this data has some. Fill them "
            "in, or choose only the pixels as inputs."
        )
    request.offer("transpose")
    request.offer("size")
    if data.image_shape is None and by_column:
        pictures = _narrow(data.X).reshape(-1, *shape[::-1]).T
        pictures = np.moveaxis(pictures, -1, 0)
    else:
        pictures = _narrow(data.X).reshape(-1, *shape)
        pictures = pictures.swapaxes(1, 2) if data.image_shape and source.transpose else pictures
    if source.size not in (None, "original"):
        request.offer("fit")
        sizes = np.tile(pictures.shape[1:3], (len(pictures), 1))
        data = replace(data, sizes=sizes, fit=source.fit or "pad")
        pictures = _resized(pictures, parsed_shape(source.size), data.fit)
    data = replace(
        data,
        X=as_matrix(pictures, pictures.dtype),
        image_shape=pictures.shape[1:],
        stored_shape=shape,
    )
    return replace(data, test=data.test and as_pictures(data.test, Request(source, data)))


def _narrow(X: np.ndarray) -> np.ndarray:
    """8-bit pictures that a file holds as wider numbers are 8-bit again."""
    if X.dtype == np.uint8 or X.min() < 0 or X.max() > 255:
        return X
    whole = all(np.array_equal(block.astype(np.uint8), block) for block in blocks(X))
    return as_matrix(X, np.uint8) if whole else X


def _line_length(data: Dataset) -> int | None:
    """In a flattened picture, values one line apart are neighbours, and so are alike."""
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


def _resized(pictures: np.ndarray, size: tuple[int, ...], fit: str) -> np.ndarray:
    from PIL import Image

    from classifiers.data.pictures.decoding import fitted

    kind = np.uint8 if pictures.dtype == np.uint8 else np.float32
    shape = (len(pictures), size[0], size[1], *pictures.shape[3:])
    subject = f"{len(pictures):,} pictures of {shape_text(shape[1:])}"
    require_memory(np.prod(shape, dtype=float) * kind().nbytes, subject, "Give a smaller size.")
    resized = np.empty(shape, kind)
    for number in progress.track(range(len(pictures))):
        source, target = np.atleast_3d(pictures[number], resized[number])
        for channel in range(source.shape[2]):
            image = Image.fromarray(source[..., channel].astype(kind))
            target[..., channel] = fitted(image, (size[0], size[1]), fit)
    return resized

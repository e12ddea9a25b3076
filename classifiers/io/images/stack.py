"""Many image files, to one array: of one size, one depth and one number of channels."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PIL import Image

from classifiers.data.dataset import parsed_shape, shape_text
from classifiers.data.rows import slices
from classifiers.io.images.decoding import Decoded, Size, decode, upright_size
from classifiers.io.images.tree import Tree
from classifiers.io.request import Request
from classifiers.utils import progress
from classifiers.utils.errors import InputError, counted, listing
from classifiers.utils.memory import require_memory
from classifiers.utils.paths import printable

LARGEST_KEPT, REDUCED = 128, 64  # Longer sides, in pixels.
_FITTED = {"pad": "padding", "crop": "cropping", "stretch": "stretching"}
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, Image.DecompressionBombError)


class Stack(NamedTuple):
    images: np.ndarray
    read: np.ndarray  # Which of the files could be.
    sizes: np.ndarray | None  # Their own, if any was resized.
    fit: str
    thumbnails: np.ndarray | None  # New samples have none, since no copies are sought in them.
    notices: list[str]


def read_stack(tree: Tree, names: list[str], request: Request) -> Stack:
    options = request.options
    trained_on = request.schema and request.schema.image
    request.offer("size")
    request.offer("fit")
    request.offer("grey")
    shape = trained_on.shape if trained_on else None
    size = _size(tree, names, request)
    fit = options.fit or (trained_on.fit if trained_on else "pad")
    grey = len(shape) == 2 if shape else options.grey
    subject = f"Reading {len(names):,} images at {shape_text(size)}"
    require_memory(
        6 * len(names) * size[0] * size[1], subject, "Give a smaller size.", option="size"
    )

    def read(name: str) -> Decoded | str:
        try:
            return decode(tree.read(name), size, fit, grey, with_thumbnail=request.labelled)
        except InputError:
            raise
        except _DAMAGE as error:
            return "not an image" if "identify" in str(error) else str(error).rstrip(".")

    results = dict(enumerate(_in_threads(read, names)))
    good = {n: result for n, result in results.items() if isinstance(result, Decoded)}
    failed = [f"{printable(names[n])} ({result})" for n, result in results.items() if n not in good]
    if not good:
        raise InputError(f"No image can be read: {listing(failed, 3)}. Replace them.")
    notices = [f"Skipped {counted(len(failed), 'unreadable image')}: {listing(failed)}."][
        : len(failed)
    ]
    if resized := sum(image.original != size for image in good.values()):
        notices.append(
            f"Resized {counted(resized, 'image')} to {shape_text(size)}, by {_FITTED[fit]}."
        )
    if paged := [printable(names[n]) for n, image in good.items() if image.pages > 1]:
        notices.append(
            f"Read only the first page of {counted(len(paged), 'file')}: {listing(paged)}."
        )
    images = _one_depth({names[n]: p.pixels for n, p in good.items()}, request, notices)
    greys = sum(image.ndim == 2 for image in images)
    if greys and (greys < len(images) or (shape and len(shape) == 3)):
        images = [p if p.ndim == 3 else np.dstack([p] * 3) for p in images]
        notices.append(f"Read {counted(greys, 'grey image')} as colour, like the others.")
    sizes = np.array([image.original for image in good.values()]) if resized else None
    thumbnails = np.array([p.thumbnail for p in good.values()]) if request.labelled else None
    return Stack(np.stack(images), np.array(list(good)), sizes, fit, thumbnails, notices)


def _in_threads(read: Callable[[str], Decoded | str], names: list[str]) -> Iterator[Decoded | str]:
    """Pillow decodes and resizes without the lock."""
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        batches = [pool.submit(list, map(read, names[part])) for part in slices(len(names), 16)]
        for batch in progress.track(batches):
            yield from batch.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _size(tree: Tree, names: list[str], request: Request) -> Size:
    """As asked or, from a sample of the files, their usual size, reduced if it is large."""
    asked = request.options.size or request.options.image_shape
    if request.schema and (shape := request.schema.image_shape):
        return shape[0], shape[1]
    if asked not in (None, "none", "original"):
        height, width = parsed_shape(asked)[:2]
        return height, width
    sizes = []
    for name in names[:: max(1, len(names) // 60)]:
        with suppress(*_DAMAGE):
            sizes.append(upright_size(tree.read(name)))
    usual = np.sort(sizes or [(1, 1)], 0)[len(sizes) // 2]
    if usual.max() > LARGEST_KEPT and asked != "original":
        usual = (usual * REDUCED / usual.max()).round().clip(1)
    return int(usual[0]), int(usual[1])


def _one_depth(
    images: dict[str, np.ndarray], request: Request, notices: list[str]
) -> list[np.ndarray]:
    kinds = {image.dtype.name: name for name, image in images.items()}
    trained_on = request.schema and request.schema.image
    if trained_on and trained_on.dtype in ("uint8", "uint16") and kinds.keys() != {"float32"}:
        wanted = trained_on.dtype
    else:
        wanted = "uint8" if "uint8" in kinds else next(iter(kinds))
    if kinds.keys() == {wanted}:
        return list(images.values())
    if "float32" in kinds:
        raise InputError(
            f"'{kinds['float32']}' has 32 bits a pixel, and other images have fewer. Save all "
            "at one bit depth."
        )
    others = sum(image.dtype != wanted for image in images.values())
    bits, factor = (8, 1 / 257) if wanted == "uint8" else (16, 257.0)
    notices.append(f"Read {counted(others, 'image')} at {bits} bits, like the others.")
    return [
        p if p.dtype == wanted else (p * factor).round().astype(wanted) for p in images.values()
    ]

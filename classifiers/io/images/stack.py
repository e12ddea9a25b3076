"""Read many image files into one array: of one size, one depth and one number of channels."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from classifiers.data.dataset import LARGEST_SMALL_IMAGE, are_photographs
from classifiers.data.rows import slices
from classifiers.data.schema import ImageFormat
from classifiers.data.shapes import parsed_shape, shape_text
from classifiers.io.images.decoding import (
    DAMAGE,
    LEVELS_16_PER_8,
    Decoded,
    Size,
    decode,
    upright_size,
)
from classifiers.io.images.originals import file_records
from classifiers.io.images.tree import Tree
from classifiers.io.request import Request
from classifiers.utils import progress
from classifiers.utils.errors import InputError, counted, listing
from classifiers.utils.memory import require_memory
from classifiers.utils.paths import printable

REDUCED = 64  # By default, a large photograph's longer side is reduced to this many pixels.
_N_FILES_MEASURED = 60  # About so many files show the usual size.
_FILES_PER_TASK = 16
_BYTES_PER_PIXEL = 6  # Three channels, held twice while the images are stacked.
_FIT_NOUNS = {"pad": "padding", "crop": "cropping", "stretch": "stretching"}
_ORIGINALS_ARE_USED = " Pretrained features use the originals."
_RESIZING_NOTICE = re.compile(r"(Test set: )?Resized [\d,]+ images? to \d+×\d+, by \w+\..*")


class Stack(NamedTuple):
    """A stack holds the images that could be read, and what is known of their files."""

    images: np.ndarray  # (n_images, H, W) or (n_images, H, W, 3).
    indices: np.ndarray  # Each image's index among the files that were asked for.
    sizes: np.ndarray | None  # Their original heights and widths, if any was resized.
    fit: str
    image_files: np.ndarray  # A record of each one's file, to read it again by.
    thumbnails: np.ndarray | None  # New samples have none, since no copies are sought in them.
    notices: list[str]


def read_stack(tree: Tree, names: list[str], request: Request) -> Stack:
    """Return the named images, in the training images' format if the request has a schema."""
    options = request.options
    training_format = None if request.schema is None else request.schema.image
    for option in ("size", "fit", "grey"):
        request.offer(option)
    if training_format is None:
        size = _chosen_size(tree, names, request)
        fit = options.fit or "pad"
        grey = options.grey
    else:
        size = (training_format.shape[0], training_format.shape[1])
        fit = options.fit or training_format.fit
        grey = len(training_format.shape) == 2
    subject = f"Reading {len(names):,} images at {shape_text(size)}"
    n_bytes = _BYTES_PER_PIXEL * len(names) * size[0] * size[1]
    require_memory(n_bytes, subject, "Give a smaller size.", option="size")

    def read(name: str) -> Decoded:
        return decode(tree.read(name), size, fit, grey=grey, with_thumbnail=request.labelled)

    decoded_by_index, notices = _read_all(read, names)
    decoded = list(decoded_by_index.values())
    read_names = [names[index] for index in decoded_by_index]

    sizes = None
    n_resized = sum(image.original_size != size for image in decoded)
    if n_resized > 0:
        sizes = np.array([image.original_size for image in decoded])
        images_resized = counted(n_resized, "image")
        notice = f"Resized {images_resized} to {shape_text(size)}, by {_FIT_NOUNS[fit]}."
        if training_format is None and are_photographs(sizes):
            notice += _ORIGINALS_ARE_USED
        notices.append(notice)
    notices += _page_notices(decoded, read_names)

    images = [image.pixels for image in decoded]
    images, depth_notices = _at_one_depth(images, read_names, training_format)
    images, colour_notices = _all_grey_or_all_colour(images, training_format)
    return Stack(
        images=np.stack(images),
        indices=np.array(list(decoded_by_index)),
        sizes=sizes,
        fit=fit,
        image_files=file_records(tree, read_names, [image.digest for image in decoded]),
        thumbnails=np.array([image.thumbnail for image in decoded]) if request.labelled else None,
        notices=notices + depth_notices + colour_notices,
    )


def without_resizing(notices: Iterable[str]) -> tuple[str, ...]:
    """Return notices without those of resizing, for work that reads the files at full size."""
    return tuple(notice for notice in notices if not _RESIZING_NOTICE.fullmatch(notice))


def _chosen_size(tree: Tree, names: list[str], request: Request) -> Size:
    """Return the size that the user asked for, or else the files' median size, reduced if large."""
    requested = request.options.size or request.options.image_shape
    if requested not in (None, "none", "original"):
        height, width = parsed_shape(requested)[:2]
        return height, width
    sizes = []
    for name in names[:: max(1, len(names) // _N_FILES_MEASURED)]:
        with suppress(*DAMAGE):
            sizes.append(upright_size(tree.read(name)))
    if not sizes:  # Reading them in full will say what is wrong.
        return 1, 1
    median = np.sort(sizes, axis=0)[len(sizes) // 2]
    if requested != "original":
        longer_side = int(median.max())
        median = (median * _reduced_side(longer_side) / longer_side).round().clip(min=1)
    return int(median[0]), int(median[1])


def _reduced_side(longer_side: int) -> int:
    """Return the length that a longer side gets by default.

    A small image keeps its own. Beyond that, each further pixel takes one off, down to `REDUCED`,
    so that files of nearly one size are never read at very different sizes.
    """
    if longer_side <= LARGEST_SMALL_IMAGE:
        return longer_side
    excess = longer_side - LARGEST_SMALL_IMAGE
    return max(LARGEST_SMALL_IMAGE - excess, REDUCED)


def _read_all(
    read: Callable[[str], Decoded], names: list[str]
) -> tuple[dict[int, Decoded], list[str]]:
    """Return the images that can be read, by their index in `names`, and a notice of the others.

    Raise InputError if none can be read.
    """

    def image_or_cause(name: str) -> Decoded | str:
        """Return the decoded image, or the reason why it cannot be decoded."""
        try:
            return read(name)
        except InputError:  # The archive is damaged, and not just this image.
            raise
        except DAMAGE as error:
            return "not an image" if "identify" in str(error) else str(error).rstrip(".")

    decoded = {}
    failures = []
    for index, outcome in enumerate(_map_in_threads(image_or_cause, names)):
        if isinstance(outcome, Decoded):
            decoded[index] = outcome
        else:
            failures.append(f"{printable(names[index])} ({outcome})")
    if not decoded:
        raise InputError(f"No image can be read: {listing(failures, 3)}. Replace them.")
    if not failures:
        return decoded, []
    return decoded, [f"Skipped {counted(len(failures), 'unreadable image')}: {listing(failures)}."]


def _map_in_threads(
    read: Callable[[str], Decoded | str], names: list[str]
) -> Iterator[Decoded | str]:
    """Yield `read` of each name, in order. Threads pay, since Pillow works without the GIL."""

    def read_batch(batch: slice) -> list[Decoded | str]:
        return [read(name) for name in names[batch]]

    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        futures = [pool.submit(read_batch, batch) for batch in slices(len(names), _FILES_PER_TASK)]
        for future in progress.track(futures):
            yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _page_notices(decoded: list[Decoded], names: list[str]) -> list[str]:
    """Return a notice of the files that have several pages, if there are any."""
    paged = [
        printable(name) for name, image in zip(names, decoded, strict=True) if image.n_pages > 1
    ]
    if not paged:
        return []
    return [f"Read only the first page of {counted(len(paged), 'file')}: {listing(paged)}."]


def _at_one_depth(
    images: list[np.ndarray], names: list[str], training_format: ImageFormat | None
) -> tuple[list[np.ndarray], list[str]]:
    """Return the images all at the training images' bit depth, or else the lowest, and notices.

    Raise InputError if only some have 32 bits, since those have no fixed white to convert by.
    """
    name_by_dtype = {image.dtype.name: name for name, image in zip(names, images, strict=True)}
    dtypes = set(name_by_dtype)
    if dtypes == {"float32"}:
        return images, []
    if "float32" in dtypes:
        raise InputError(
            f"'{name_by_dtype['float32']}' has 32 bits a pixel, and other images have fewer. Save "
            "all at one bit depth."
        )
    if training_format is not None and training_format.dtype in ("uint8", "uint16"):
        wanted = training_format.dtype
    else:
        wanted = "uint8" if "uint8" in dtypes else "uint16"
    if dtypes == {wanted}:
        return images, []

    n_converted = sum(image.dtype != wanted for image in images)
    n_bits = 8 if wanted == "uint8" else 16
    factor = 1 / LEVELS_16_PER_8 if wanted == "uint8" else float(LEVELS_16_PER_8)
    converted = [
        image if image.dtype == wanted else (image * factor).round().astype(wanted)
        for image in images
    ]
    return converted, [f"Read {counted(n_converted, 'image')} at {n_bits} bits, like the others."]


def _all_grey_or_all_colour(
    images: list[np.ndarray], training_format: ImageFormat | None
) -> tuple[list[np.ndarray], list[str]]:
    """Return the images all in colour if any is, or if the training images are, and notices."""
    n_grey = sum(image.ndim == 2 for image in images)
    trained_on_colour = training_format is not None and len(training_format.shape) == 3
    needs_colour = n_grey < len(images) or trained_on_colour
    if n_grey == 0 or not needs_colour:
        return images, []
    in_colour = [image if image.ndim == 3 else np.dstack([image] * 3) for image in images]
    return in_colour, [f"Read {counted(n_grey, 'grey image')} as colour, like the others."]

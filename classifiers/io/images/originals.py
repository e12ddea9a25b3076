"""Read one image file again, when it is wanted, for a part of it at a size.

A `Dataset` holds only reduced images, and a record of each one's file in `image_files`. Nothing
holds all the originals.
"""

import os
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from classifiers.io.images.decoding import (
    DAMAGE,
    Part,
    Size,
    content_digest,
    decode_part,
    scaled_size,
)
from classifiers.io.images.tree import Tree
from classifiers.utils.errors import InputError
from classifiers.utils.paths import printable

WHOLE: Part = (0.0, 0.0, 1.0, 1.0)


def file_records(tree: Tree, names: list[str], digests: list[str]) -> np.ndarray:
    """Return a record for each file: the `tree` that it is in, its `name` there, and its `digest`.

    All three are bytes, which take a quarter of the room of NumPy's text.
    """
    fields = {
        "tree": np.full(len(names), os.fsencode(tree.path.absolute())),
        "name": np.array([name.encode(errors="surrogatepass") for name in names]),
        "digest": np.array(digests, "S"),
    }
    records = np.empty(len(names), [(field, values.dtype) for field, values in fields.items()])
    for field, values in fields.items():
        records[field] = values
    return records


def read_part(record: np.void, part: Part, size: Size, *, grey: bool) -> np.ndarray:
    """Return a part of a recorded file's image, upright and stretched to `size`.

    Raise InputError if the file is gone, or is no longer what it was.
    """
    tree_path = Path(os.fsdecode(record["tree"]))
    name = record["name"].decode(errors="surrogatepass")
    try:
        content = _open_tree(tree_path, tree_path.stat().st_mtime_ns).read(name)
    except (*DAMAGE, KeyError, BadZipFile):
        content = b""
    if content_digest(content).encode() != record["digest"]:
        raise InputError(
            f"'{printable(name)}' has changed or moved since '{printable(tree_path.name)}' was "
            "opened, and its original is needed. Open the data again."
        )
    return decode_part(content, part, size, grey=grey)


def part_of_original(box: np.ndarray, original: Size, shape: tuple[int, ...], fit: str) -> Part:
    """Return the part of an original that a box covers in its copy, which was resized to `shape`.

    The box is x, y, width and height, in the copy's pixels. What lies in the padding is left out,
    but at least one pixel of the original remains.
    """
    frame = np.array([shape[1], shape[0]])
    placed = np.array(scaled_size(original, (shape[0], shape[1]), fit)[::-1])
    corner = box[:2] - (frame - placed) / 2
    one_pixel = 1 / np.array(original[::-1])
    start = np.clip(corner / placed, 0, 1 - one_pixel)
    end = np.clip((corner + box[2:]) / placed, start + one_pixel, 1)
    left, top = start.tolist()
    right, bottom = end.tolist()
    return left, top, right, bottom


@lru_cache(maxsize=2)
def _open_tree(path: Path, modified: int) -> Tree:
    """Return a folder or archive, kept open. The time `modified` has a changed one opened anew."""
    return Tree(path)

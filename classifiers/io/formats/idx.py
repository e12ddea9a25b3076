"""IDX files, as MNIST comes in, and NORB's, which differ only in the header. Plain or gzipped."""

import re
import struct
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.request import Request
from classifiers.io.streams import damaged, open_bytes, reading
from classifiers.utils.errors import InputError, listing

_NAME = re.compile(
    r"(?P<part>[^.].*?)[-_.]((?P<idx>images|labels)[-_.]idx\d.*|(?P<norb>dat|cat)\.mat(\.gz)?)"
)
_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_NORB_TYPES = {0x51: "<f4", 0x53: "<f8", 0x54: "<i4", 0x55: "u1", 0x56: "<i2"}
_NORB_MARK = b"\x4c\x3d\x1e"
_NORB_CLASSES = np.array(["animal", "human", "plane", "truck", "car"])
_MOST_PACKING = 1100  # Deflate cannot shrink anything further.


def starts_as_one(start: bytes) -> bool:
    is_idx = start[:2] == b"\0\0" and len(start) > 3 and start[2] in _IDX_TYPES
    return start[1:4] == _NORB_MARK or (is_idx and 1 <= start[3] <= 4)


def is_named_as_one(path: Path) -> bool:
    """A MATLAB file may well be called 'my-cat.mat', so that name needs NORB's mark too."""
    match = _NAME.fullmatch(path.name.lower())
    if match is None or match["idx"]:
        return match is not None
    with reading(path, "NORB"), open_bytes(path) as file:
        return file.read(4)[1:] == _NORB_MARK


def open_idx(path: Path, alone: bool, request: Request) -> Variables:
    """Unless it is wanted `alone`, with the other files of its set, which lie beside it."""
    if alone or not is_named_as_one(path):
        return Variables(path.name, {path.name: _variable(path.name, path)})
    parts: dict[str, dict[str, Path]] = {}
    # Where a file is there both plain and gzipped, the plain one sorts first and is used.
    for file in sorted(file for file in path.parent.iterdir() if file.is_file()):
        if (match := _NAME.fullmatch(file.name.lower())) and is_named_as_one(file):
            role = "images" if (match["idx"] or match["norb"]) in ("images", "dat") else "labels"
            parts.setdefault(match["part"], {}).setdefault(role, file)
    tests = [part for part in parts if re.search("t10k|test", part) and len(parts) > 1]
    trains = [part for part in parts if part not in tests]
    if len(trains) != 1 or len(tests) > 1:
        raise InputError(
            f"'{path.parent.name}' holds the sets {listing(parts)}. Keep one training set and at "
            "most one test set in a folder."
        )
    found = {}
    for side, part in zip(("train", "test"), trains + tests, strict=False):
        for role, other in (("images", "labels"), ("labels", "images")):
            if role not in parts[part]:
                raise InputError(
                    f"'{parts[part][other].name}' has no {role} file. Put it in the same folder."
                )
            request.reads(parts[part][role])
            found[f"{side} {role}"] = _variable(f"{side} {role}", parts[part][role])
    return Variables(path.parent.name, found, inputs="train images", targets="train labels")


def _variable(name: str, path: Path) -> Variable:
    with reading(path, "IDX or NORB"), open_bytes(path) as file:
        dtype, shape = _header(file, path)
        packed, held = hasattr(file, "mtime"), path.stat().st_size - file.tell()
    size = prod(shape) * dtype.itemsize
    if not size or (size > _MOST_PACKING * path.stat().st_size if packed else size != held):
        raise _broken_promise(path, size, "less" if packed else f"{held:,}")
    return Variable(name, shape, "numbers", partial(_read, path), dtype.itemsize)


def _header(file: Any, path: Path) -> tuple[np.dtype, tuple[int, ...]]:
    start = file.read(4)
    try:
        if start[1:] == _NORB_MARK and start[0] in _NORB_TYPES:
            (rank,) = struct.unpack("<I", file.read(4))
            if 1 <= rank <= 4:
                sizes = struct.unpack(f"<{max(3, rank)}I", file.read(4 * max(3, rank)))
                return np.dtype(_NORB_TYPES[start[0]]), sizes[:rank]
        elif start[:2] == b"\0\0" and starts_as_one(start):
            shape = struct.unpack(f">{start[3]}I", file.read(4 * start[3]))
            return np.dtype(_IDX_TYPES[start[2]]), shape
    except struct.error:
        raise damaged(path, "IDX or NORB", "it ends inside its header") from None
    raise damaged(path, "IDX or NORB", "it does not start as one")


def _read(path: Path) -> np.ndarray:
    with reading(path, "IDX or NORB"), open_bytes(path) as file:
        dtype, shape = _header(file, path)
        size = prod(shape) * dtype.itemsize
        body = file.read(size + 1)
    if len(body) != size:
        raise _broken_promise(path, size, "more" if len(body) > size else f"{len(body):,}")
    values = np.frombuffer(body, dtype).reshape(shape)
    toys = re.search(r"norb.*-cat\.mat", path.name.lower()) and np.isin(values, range(5)).all()
    return _NORB_CLASSES[values.astype(int)] if toys else values


def _broken_promise(path: Path, size: int, held: str) -> InputError:
    cause = f"its header promises {size:,} bytes of values, and it holds {held}"
    return damaged(path, "IDX or NORB", cause)

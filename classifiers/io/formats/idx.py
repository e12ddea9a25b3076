"""Read IDX files, as MNIST comes in, and NORB's, which differ only in the header.

Either may be gzipped. A header starts with four bytes:

- IDX: 0, 0, the type, and the number of axes. A big-endian 32-bit length follows for each axis.
- NORB: the type, and `_NORB_MARK`. The number of axes and at least three lengths follow, all
  little-endian and 32-bit.
"""

import gzip
import re
import struct
from functools import partial
from math import prod
from pathlib import Path
from typing import IO

import numpy as np

from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.request import Request
from classifiers.io.streams import damaged, open_bytes, reporting_damage
from classifiers.utils.errors import InputError, listing

_FORMAT = "IDX or NORB"
_FILE_NAME = re.compile(
    r"(?P<set>[^.].*?)[-_.]"  # The set's name, which does not start as a hidden file's does.
    r"((?P<idx>images|labels)[-_.]idx\d.*"  # train-images-idx3-ubyte.gz
    r"|(?P<norb>dat|cat)\.mat(\.gz)?)"  # smallnorb-…-training-dat.mat; "cat" is the categories.
)
_TEST_SET = re.compile("t10k|test")  # MNIST calls its test set t10k.
_NORB_LABELS_FILE = re.compile(r"norb.*-cat\.mat")
_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_NORB_TYPES = {0x51: "<f4", 0x53: "<f8", 0x54: "<i4", 0x55: "u1", 0x56: "<i2"}
_NORB_MARK = b"\x4c\x3d\x1e"
_NORB_CLASSES = np.array(["animal", "human", "plane", "truck", "car"])
_MOST_AXES = 4
_BEST_COMPRESSION = 1100  # Deflate cannot shrink anything further.


def starts_as_idx_or_norb(start: bytes) -> bool:
    """Return whether these are the first bytes of an IDX or NORB file."""
    return _starts_as_idx(start) or _starts_as_norb(start)


def is_named_as_idx_or_norb(path: Path) -> bool:
    """Return whether a file is named as one of an IDX or NORB data set.

    A MATLAB file may well be called "my-cat.mat", so a name like that needs NORB's mark too.
    """
    match = _FILE_NAME.fullmatch(path.name.lower())
    if match is None:
        return False
    if match["idx"]:
        return True
    with reporting_damage(path, "NORB"), open_bytes(path) as file:
        return _starts_as_norb(file.read(4))


def open_idx(path: Path, alone: bool, request: Request) -> Variables:
    """Return the images and labels of the data set that a file is part of, with its test set.

    The other files lie beside it. If it is wanted `alone`, it is the only variable.
    """
    if alone or not is_named_as_idx_or_norb(path):
        return Variables(path.name, {path.name: _variable(path.name, path)})

    by_name = {}
    for set_name, files in _training_and_test_files(path.parent).items():
        for role, other_role in (("images", "labels"), ("labels", "images")):
            if role not in files:
                raise InputError(
                    f"'{files[other_role].name}' has no {role} file. Put it in the same folder."
                )
            request.reads(files[role])
            name = f"{set_name} {role}"
            by_name[name] = _variable(name, files[role])
    return Variables(path.parent.name, by_name, inputs="train images", targets="train labels")


def _training_and_test_files(folder: Path) -> dict[str, dict[str, Path]]:
    """Return a folder's files by set ("train", perhaps "test") and role ("images", "labels")."""
    sets: dict[str, dict[str, Path]] = {}
    # Where a file is there both plain and gzipped, the plain one sorts first and is used.
    for path in sorted(folder.iterdir()):
        match = _FILE_NAME.fullmatch(path.name.lower())
        if match and path.is_file() and is_named_as_idx_or_norb(path):
            holds_images = match["idx"] == "images" or match["norb"] == "dat"
            files = sets.setdefault(match["set"], {})
            files.setdefault("images" if holds_images else "labels", path)

    # A set that is alone is the training set, whatever its name.
    test_sets = [name for name in sets if _TEST_SET.search(name)] if len(sets) > 1 else []
    training_sets = [name for name in sets if name not in test_sets]
    if len(training_sets) != 1 or len(test_sets) > 1:
        raise InputError(
            f"'{folder.name}' holds the sets {listing(sets)}. Keep one training set and at "
            "most one test set in a folder."
        )
    chosen = {"train": sets[training_sets[0]]}
    if test_sets:
        chosen["test"] = sets[test_sets[0]]
    return chosen


def _starts_as_idx(start: bytes) -> bool:
    if len(start) < 4 or start[:2] != b"\0\0":
        return False
    return start[2] in _IDX_TYPES and 1 <= start[3] <= _MOST_AXES


def _starts_as_norb(start: bytes) -> bool:
    return start[1:4] == _NORB_MARK


def _variable(name: str, path: Path) -> Variable:
    """Return a file's variable, unread. Raise InputError if the file cannot be of that size."""
    file_size = path.stat().st_size
    with reporting_damage(path, _FORMAT), open_bytes(path) as file:
        dtype, shape = _read_header(file, path)
        is_gzipped = isinstance(file, gzip.GzipFile)
        header_size = file.tell()
    n_promised = prod(shape) * dtype.itemsize
    if is_gzipped:  # Its true size shows only once it is unpacked.
        if not 0 < n_promised <= _BEST_COMPRESSION * file_size:
            raise _wrong_size(path, n_promised, "less")
    elif n_promised == 0 or n_promised != file_size - header_size:
        raise _wrong_size(path, n_promised, f"{file_size - header_size:,}")
    return Variable(name, shape, "numbers", partial(_read_values, path), dtype.itemsize)


def _read_header(file: IO[bytes] | gzip.GzipFile, path: Path) -> tuple[np.dtype, tuple[int, ...]]:
    """Return the type and the shape of the values, and leave the file at the first of them."""

    def read_integers(byte_order: str, n_integers: int) -> tuple[int, ...]:
        """Return the next unsigned 32-bit integers of the file."""
        try:
            return struct.unpack(f"{byte_order}{n_integers}I", file.read(4 * n_integers))
        except struct.error:
            raise damaged(path, _FORMAT, "it ends inside its header") from None

    start = file.read(4)
    if _starts_as_idx(start):
        _, _, type_code, n_axes = start
        return np.dtype(_IDX_TYPES[type_code]), read_integers(">", n_axes)
    if _starts_as_norb(start) and start[0] in _NORB_TYPES:
        (n_axes,) = read_integers("<", 1)
        if 1 <= n_axes <= _MOST_AXES:
            lengths = read_integers("<", max(3, n_axes))
            return np.dtype(_NORB_TYPES[start[0]]), lengths[:n_axes]
    raise damaged(path, _FORMAT, "it does not start as one")


def _read_values(path: Path) -> np.ndarray:
    """Return a file's array. NORB's five class numbers are given as their names."""
    with reporting_damage(path, _FORMAT), open_bytes(path) as file:
        dtype, shape = _read_header(file, path)
        n_promised = prod(shape) * dtype.itemsize
        body = file.read(n_promised + 1)  # The extra byte shows whether there are too many.
    if len(body) != n_promised:
        raise _wrong_size(path, n_promised, "more" if len(body) > n_promised else f"{len(body):,}")
    values = np.frombuffer(body, dtype).reshape(shape)
    holds_norb_labels = _NORB_LABELS_FILE.search(path.name.lower()) is not None
    if holds_norb_labels and np.isin(values, range(len(_NORB_CLASSES))).all():
        return _NORB_CLASSES[values.astype(int)]
    return values


def _wrong_size(path: Path, n_promised: int, held: str) -> InputError:
    cause = f"its header promises {n_promised:,} bytes of values, and it holds {held}"
    return damaged(path, _FORMAT, cause)

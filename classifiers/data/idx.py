"""A folder of IDX files, plain or gzipped, as MNIST comes in."""

import gzip
import re
import struct
import zlib
from dataclasses import replace
from math import prod
from pathlib import Path

import numpy as np

from classifiers import progress
from classifiers.data.arrays import from_arrays
from classifiers.data.dataset import Dataset
from classifiers.errors import InputError, listing
from classifiers.memory import require_memory

_NAME = re.compile(r"(?P<part>[^.].*?)[-_.](?P<role>images|labels)[-_.]idx\d.*", re.IGNORECASE)
_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def is_idx(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name)) and path.is_file()


def read_idx_folder(folder: Path) -> Dataset:
    """Files named `PART-images-idx…` and `PART-labels-idx…`. "t10k" or "test" is the test part."""
    parts: dict[str, dict[str, Path]] = {}
    # Where a file is there both plain and gzipped, the plain one sorts first and is used.
    for path in sorted(filter(is_idx, folder.iterdir())):
        if match := _NAME.fullmatch(path.name.lower()):
            parts.setdefault(match["part"], {}).setdefault(match["role"], path)
    tests = [part for part in parts if re.search("t10k|test", part) and len(parts) > 1]
    trains = [part for part in parts if part not in tests]
    if len(trains) != 1 or len(tests) > 1:
        raise InputError(
            f"'{folder.name}' holds the IDX sets {listing(parts)}. Keep one training set and at "
            "most one test set in a folder."
        )
    data, *test = (_read_part(parts[part]) for part in progress.track(trains + tests))
    return replace(data, test=test[0]) if test else data


def _read_part(files: dict[str, Path]) -> Dataset:
    for role, other in (("images", "labels"), ("labels", "images")):
        if role not in files:
            raise InputError(
                f"'{files[other].name}' has no {role} file. Put it in the same folder."
            )
    images, labels = files["images"], files["labels"]
    return from_arrays(read_idx(images), read_idx(labels), (images.name, labels.name))


def read_idx(path: Path) -> np.ndarray:
    def damaged(cause: object) -> InputError:
        return InputError(f"'{path.name}' is not a whole IDX file: {cause}. Fetch it again.")

    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            zero, code, rank = struct.unpack(">HBB", file.read(4))
            if zero or code not in _TYPES or not 1 <= rank <= 4:
                raise damaged("it does not start as one")
            shape = struct.unpack(f">{rank}I", file.read(4 * rank))
            size = prod(shape) * np.dtype(_TYPES[code]).itemsize
            require_memory(size, f"By its header, '{path.name}'", "Check that it is an IDX file.")
            body = file.read(size + 1)
    except struct.error:
        raise damaged("it ends inside its header") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise damaged(error) from error
    if len(body) != size or not size:
        held = "more" if len(body) > size else f"{len(body):,}"
        raise damaged(f"its header promises {size:,} bytes of values, and it holds {held}")
    return np.frombuffer(body, _TYPES[code]).reshape(shape)

"""Know the rows of reduced photographs again, when a program hands them back as a bare array.

`model.predict(data.X)` must agree with the run that scored those samples, and a model on pretrained
features needs the originals for that. So the files behind the rows that were read last are noted.
"""

import hashlib
import os
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from classifiers.data.dataset import Dataset
from classifiers.data.rows import Provenance, Rows
from classifiers.io.images.decoding import DAMAGE, decode
from classifiers.io.images.originals import file_records
from classifiers.io.images.tree import Tree
from classifiers.utils.errors import InputError

_SETS_KEPT = 16
_STAND_IN_SIZE = (16, 16)  # Of the row that stands for a file which was named.


class _ReadSet(NamedTuple):
    """This holds what is noted of one set of images. None of their pixels is kept."""

    shape: tuple[int, ...]
    index_by_hash: dict[bytes, int]
    provenance: Provenance


_read_sets: deque[_ReadSet] = deque(maxlen=_SETS_KEPT)


def note_files(data: Dataset) -> None:
    """Note which file each row of these reduced images came from."""
    assert data.image_shape is not None
    index_by_hash = {_hash(row): index for index, row in enumerate(data.X)}
    _read_sets.appendleft(_ReadSet(data.image_shape, index_by_hash, data.provenance()))


def with_known_files(rows: Rows) -> Rows:
    """Return bare rows with the files that are known for them. The others get an empty record."""
    shape = rows.layout[0].shape
    read_sets = [read_set for read_set in _read_sets if read_set.shape == shape]
    if rows.provenance is not None or not read_sets:
        return rows
    n_pixels = int(np.prod(shape))
    hashes = [_hash(row[:n_pixels]) for block in rows.blocks() for row in rows.take(block)]
    record_type = np.result_type(*(read_set.provenance.image_files for read_set in read_sets))
    image_files = np.zeros(len(rows), record_type)
    sizes = np.tile(shape[:2], (len(rows), 1))
    fit = "pad"
    for read_set in reversed(read_sets):  # The newest comes last, and prevails.
        known = read_set.provenance
        assert known.image_files is not None and known.sizes is not None
        for row, row_hash in enumerate(hashes):
            if (index := read_set.index_by_hash.get(row_hash)) is not None:
                image_files[row] = known.image_files[index]
                sizes[row] = known.sizes[index]
                fit = known.fit
    return replace(rows, provenance=_provenance(image_files, sizes, fit))


def rows_of_files(paths: list[str | os.PathLike[str]]) -> Rows:
    """Return small colour rows that stand for these image files, and have their records."""
    records = []
    images = []
    for path in map(Path, paths):
        try:
            decoded = decode(
                path.read_bytes(), _STAND_IN_SIZE, "stretch", grey=False, with_thumbnail=False
            )
        except DAMAGE as error:
            raise InputError(f"Cannot read the image '{path}' ({error}). Replace it.") from error
        records.append(file_records(Tree(path.parent), [path.name], [decoded.digest]))
        images.append(np.broadcast_to(np.atleast_3d(decoded.pixels), (*_STAND_IN_SIZE, 3)))
    rows = Rows.of(np.reshape(images, (len(images), -1)), (*_STAND_IN_SIZE, 3))
    return replace(rows, provenance=_provenance(np.concatenate(records), None, "stretch"))


def _provenance(image_files: np.ndarray, sizes: np.ndarray | None, fit: str) -> Provenance:
    """Return the provenance of rows that belong to no dataset, but have files."""
    index = np.arange(len(image_files))
    return Provenance(index, None, sizes, fit, image_files, read_original=None)


def _hash(row: np.ndarray) -> bytes:
    """Return a hash of a row's values, whatever type they have been given since."""
    return hashlib.sha256(row.astype(np.float32).tobytes()).digest()

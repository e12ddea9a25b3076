"""Against a server on loopback."""

import gzip
import hashlib
import struct
from dataclasses import replace

import numpy as np
import pytest

from classifiers import InputError, load
from classifiers.io import downloads, examples
from classifiers.utils import progress

IMAGES = np.random.default_rng(0).integers(256, size=(6, 200, 200), dtype=np.uint8)


@pytest.fixture
def served(mirror, monkeypatch):
    """MNIST's files, with small contents and their checksums."""
    sums = {}
    (mirror.folder / "mnist").mkdir()
    for name in downloads.MNIST.sums:
        array = IMAGES if "images" in name else np.arange(6, dtype=np.uint8) % 2
        header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
        (mirror.folder / "mnist" / name).write_bytes(
            content := gzip.compress(header + array.tobytes())
        )
        sums[name] = hashlib.sha256(content).hexdigest()
    small = replace(examples.EXAMPLES["mnist"], origin=replace(downloads.MNIST, sums=sums))
    monkeypatch.setitem(examples.EXAMPLES, "mnist", small)
    return mirror


def test_a_set_is_fetched_once_with_progress_and_credit(served):
    load("example:iris")
    assert not served.requests
    reports = []
    with progress.listen(lambda *report: reports.append(report)):
        data = load("example:mnist")
    assert np.array_equal(data.test.X, IMAGES.reshape(6, -1)) and "LeCun" in data.notices[0]
    assert len({done for stage, done in reports if "train-images" in stage}) > 3
    assert load("example:mnist").digest == data.digest and len(served.requests) == 4

    damaged = next((served.cache / "mnist").iterdir())
    damaged.write_bytes(b"x")
    assert load("example:mnist").digest == data.digest and len(served.requests) == 5


def test_a_wrong_or_absent_file_is_refused_and_not_kept(served):
    first = served.folder / "mnist" / next(iter(downloads.MNIST.sums))
    first.write_bytes(first.read_bytes()[:-1])
    with pytest.raises(InputError, match="wrong checksum"):
        load("example:mnist")
    assert not list((served.cache / "mnist").iterdir())
    with pytest.raises(InputError, match=r"Could not download.*att_faces\.zip.*yourself"):
        load("example:orl")

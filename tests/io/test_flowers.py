"""Against a server on loopback, with small images in the layout of TensorFlow's archive."""

import hashlib
import io
import os
import tarfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from classifiers import InputError, load
from classifiers.io import downloads, examples
from classifiers.utils import progress

CLASSES = ["daisy", "dandelion", "roses", "sunflowers", "tulips"]
NAMES = [f"{number}_5a1e_n.jpg" for number in range(900, 1025)]
FIRST_NAMES = NAMES[100:] + NAMES[:95]  # By name, 1000 comes before 900.
LICENCE = b"All images in this archive are licensed under the Creative Commons By-Attribution\n"


@pytest.fixture(scope="module")
def files():
    """The archive's files by name. Like the real ones, they are in no order."""
    rng = np.random.default_rng(0)
    contents = {"flower_photos/LICENSE.txt": LICENCE}
    for name in (f"flower_photos/{kind}/{name}" for kind in CLASSES for name in NAMES):
        jpeg = io.BytesIO()
        Image.fromarray(rng.integers(256, size=(9, 12, 3), dtype=np.uint8)).save(jpeg, "JPEG")
        contents[name] = jpeg.getvalue()
    return {name: contents[name] for name in rng.permutation(list(contents)).tolist()}


@pytest.fixture
def serve(mirror, monkeypatch):
    """Serves an archive of these files and further members, and gives the example's folder."""

    def serve(files, *members):
        path = mirror.folder / "flowers" / "flower_photos.tgz"
        path.parent.mkdir()
        with tarfile.open(path, "w:gz") as archive:
            for name in ("flower_photos", *(f"flower_photos/{kind}" for kind in CLASSES)):
                archive.add(path.parent, name, recursive=False)
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
            for member in members:
                archive.addfile(member)
        sums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest()}
        small = replace(examples.EXAMPLES["flowers"], origin=replace(downloads.FLOWERS, sums=sums))
        monkeypatch.setitem(examples.EXAMPLES, "flowers", small)
        return mirror.cache / "flowers" / "example"

    return serve


def test_the_first_of_each_class_are_unpacked_once_with_progress_and_credit(serve, files, mirror):
    folder = serve(files)
    reports = []
    with progress.listen(lambda *report: reports.append(report)):
        data = load("example:flowers")
    assert data.class_counts == dict.fromkeys(CLASSES, 120)
    assert set(data.origins) == {f"{kind}/{name}" for kind in CLASSES for name in FIRST_NAMES}
    assert len(data.notices) == 1 and "CC BY 2.0" in data.notices[0]
    assert (folder / "LICENSE.txt").read_bytes() == LICENCE
    assert all(
        path.read_bytes() == files[path.relative_to(folder).as_posix()]
        for path in folder.rglob("*.jpg")
    )
    assert len({done for stage, done in reports if "Unpacking" in stage}) > 100
    assert np.diff([done for _, done in reports]).min() > -1e-9

    (folder.parent / "flower_photos.tgz").unlink()
    assert load("example:flowers").digest == data.digest and len(mirror.requests) == 1


def test_an_interrupted_unpacking_leaves_no_example(serve, files):
    folder = serve(files)

    def interrupt(stage, done):
        if "Unpacking" in stage and any(folder.parent.rglob("*.jpg")):
            assert not folder.exists()  # So a process that is killed here leaves none either.
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.listen(interrupt):
        load("example:flowers")
    assert list(folder.parent.iterdir()) == [folder.parent / "flower_photos.tgz"]

    abandoned = folder.parent / "unpacking-killed"
    (abandoned / "example").mkdir(parents=True)
    os.utime(abandoned, (0, 0))
    assert len(load("example:flowers").y) == 600 and not abandoned.exists()


def test_an_example_that_lost_files_is_unpacked_again(serve, files, mirror):
    folder = serve(files)
    digest = load("example:flowers").digest
    next(folder.rglob("*.jpg")).unlink()
    assert load("example:flowers").digest == digest and len(mirror.requests) == 1


def test_links_and_paths_that_lead_outside_are_not_unpacked(serve, files, mirror):
    link = tarfile.TarInfo("flower_photos/daisy/0.jpg")
    link.type = tarfile.SYMTYPE
    link.linkname = "../LICENSE.txt"
    serve(files | {"flower_photos/daisy/../../../../0.jpg": b"outside"}, link)
    assert len(load("example:flowers").y) == 600
    assert not list(mirror.cache.rglob("0.jpg"))


def test_an_archive_with_too_few_photographs_is_refused(serve, files):
    folder = serve({name: content for name, content in files.items() if "roses" not in name})
    with pytest.raises(InputError, match="only 481 of the example's 601 files"):
        load("example:flowers")
    assert not folder.exists()


def test_a_full_disk_is_named_and_leaves_no_example(serve, files, monkeypatch):
    folder = serve(files)

    def refuse(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(InputError, match=r"Could not unpack.*No space left.*REML_CACHE"):
        load("example:flowers")
    assert list(folder.parent.iterdir()) == [folder.parent / "flower_photos.tgz"]

"""The flowers example: a fixed 600 of TensorFlow's 3,670 photographs, unpacked into the cache.

The archive holds `flower_photos/LICENSE.txt`, which names each photographer, and
`flower_photos/CLASS/NAME.jpg`.
"""

import os
import re
import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time

from classifiers.io.downloads import ABANDONED_AFTER_SECONDS, Download, fetch
from classifiers.utils import progress
from classifiers.utils.cache import cache_folder
from classifiers.utils.errors import InputError

CLASSES = ("daisy", "dandelion", "roses", "sunflowers", "tulips")
N_PER_CLASS = 120
_ROOT = "flower_photos"
_LICENCE = f"{_ROOT}/LICENSE.txt"
_DRAFT_PREFIX = "unpacking-"
_PROGRESS_SHARE = 0.025  # Of loading, for each of the two passes through the archive.


def flower_folder(download: Download) -> Path:
    """Return the folder of the example's classes, after downloading and unpacking it if need be."""
    folder = cache_folder() / download.folder / "example"
    if not _is_whole(folder):
        archive = fetch(download)
        try:
            _unpack(archive, folder)
        except OSError as error:
            raise InputError(
                f"Could not unpack '{archive.name}' into '{folder}': {error.strerror or error}. "
                "Make room there, or set REML_CACHE to another folder."
            ) from error
    return folder / _ROOT


def _is_whole(folder: Path) -> bool:
    """Return whether the example is all there. A program that cleans caches may take a part."""
    counts = [len(list((folder / _ROOT / name).glob("*.jpg"))) for name in CLASSES]
    return min(counts) >= N_PER_CLASS and (folder / "LICENSE.txt").is_file()


def _unpack(archive_path: Path, folder: Path) -> None:
    """Write the example into a draft, which becomes `folder` once it is wholly on the disk."""
    for abandoned in folder.parent.glob(f"{_DRAFT_PREFIX}*"):  # Its process was killed.
        if abandoned.stat().st_mtime < time() - ABANDONED_AFTER_SECONDS:
            shutil.rmtree(abandoned, ignore_errors=True)

    with (
        tarfile.open(archive_path) as archive,
        TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=folder.parent) as scratch,
    ):
        draft = Path(scratch, folder.name)
        with progress.stage(f"Unpacking {archive_path.name}", _PROGRESS_SHARE):
            members = _chosen_members(archive, archive_path.stat().st_size)
        with progress.stage(f"Unpacking {archive_path.name}", _PROGRESS_SHARE):
            for member in progress.track(members):
                # The licence lies beside the photographs, or reading them would report it skipped.
                name = "LICENSE.txt" if member.name == _LICENCE else member.name
                _write_member(archive, member, draft / name)
        if not _is_whole(folder):  # Another process may have finished first.
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)


def _chosen_members(archive: tarfile.TarFile, n_bytes: int) -> list[tarfile.TarInfo]:
    """Return the licence and each class's first photographs by name, in the archive's order.

    Only plain files with plain names are chosen, so none can be written outside the draft.
    """
    files = {}
    for member in archive:
        progress.report(min(member.offset / n_bytes, 1))  # JPEG files hardly compress.
        if member.isfile():
            files[member.name] = member

    chosen = {_LICENCE}
    for class_name in CLASSES:
        pattern = re.compile(rf"{_ROOT}/{class_name}/[\w-]+\.jpg")
        chosen.update(sorted(filter(pattern.fullmatch, files))[:N_PER_CLASS])
    members = [member for name, member in files.items() if name in chosen]
    n_wanted = len(CLASSES) * N_PER_CLASS + 1
    if len(members) < n_wanted:
        raise InputError(
            f"The archive of flowers has only {len(members)} of the example's {n_wanted} files. "
            "Update the toolbox."
        )
    return members


def _write_member(archive: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    """Write one file of the archive through to the disk, so that a power cut cannot empty it."""
    content = archive.extractfile(member)
    assert content is not None
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content.read())
        file.flush()
        os.fsync(file.fileno())

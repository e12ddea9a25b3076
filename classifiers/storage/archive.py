"""The container of every saved file: a zip of `manifest.json` and `.npy` arrays."""

import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from classifiers.storage import version1
from classifiers.storage.codec import decode, encode
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory
from classifiers.utils.writing import replacing

VERSION = 2
_MANIFEST = "manifest.json"
_JSON_GROWTH = 30  # JSON takes up to this many times its size in memory, once it is parsed.


@contextmanager
def writing(path: str | os.PathLike[str], kind: str, content: Any) -> Iterator[zipfile.ZipFile]:
    """Write `content`, and then whatever further members the caller adds."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        # An array that is used twice is stored once. Holding it keeps its id from being reused.
        stored: dict[int, tuple[str, np.ndarray]] = {}

        def keep(array: np.ndarray) -> str:
            if id(array) not in stored:
                name = f"arrays/{len(stored)}.npy"
                stored[id(array)] = (name, array)
                with archive.open(name, "w", force_zip64=True) as member:
                    npy.write_array(member, array, allow_pickle=False)
            name, _ = stored[id(array)]
            return name

        manifest = {"format": f"reml-{kind}", "version": VERSION, "content": encode(content, keep)}
        archive.writestr(_MANIFEST, json.dumps(manifest), zipfile.ZIP_DEFLATED, compresslevel=1)
        yield archive


def write(path: str | os.PathLike[str], kind: str, content: Any) -> None:
    """Write `content` as a file of a `kind`, such as "model" or "study"."""
    with writing(path, kind, content):
        pass


def read(path: str | os.PathLike[str], kind: str, file: IO[bytes] | None = None) -> Any:
    """Return the content of a saved file, migrated if it is of an older version.

    If `file` is given, it is an open member of the file at `path`, and is read instead.
    """
    name = Path(path).name
    with opened(path, kind, file) as archive:
        manifest = _manifest(archive, name)
        if manifest["format"] != f"reml-{kind}":
            raise InputError(
                f"'{name}' is not a saved {kind}, but a file of the kind '{manifest['format']}'. "
                "Open it as what it is."
            )
        if manifest["version"] > VERSION:
            raise InputError(
                f"'{name}' has format version {manifest['version']}, and this toolbox reads up to "
                f"{VERSION}. Update the toolbox."
            )

        def fetch(member: str) -> np.ndarray:
            _require_room(archive.getinfo(member).file_size, name)
            with archive.open(member) as values:
                array = npy.read_array(values, allow_pickle=False)
                values.read()  # The checksum is checked at the end.
                return array

        content = manifest["content"]
        if manifest["version"] == 1:
            content = version1.migrated(content, fetch, partial(_run_content, archive, Path(path)))
        return decode(content, fetch)


def _manifest(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    """Return the parsed manifest of the file called `name`."""
    _require_room(_JSON_GROWTH * archive.getinfo(_MANIFEST).file_size, name)
    return json.loads(archive.read(_MANIFEST))


def _run_content(study: zipfile.ZipFile, path: Path, name: str) -> Any:
    """Return the undecoded content of a run's file: in a study, or beside a recovery file."""
    member = f"runs/{Path(name).name}"
    inside = member in study.NameToInfo
    with (
        study.open(member) if inside else (path.parent / member).open("rb") as file,
        zipfile.ZipFile(file) as run,
    ):
        return _manifest(run, name)["content"]


@contextmanager
def opened(
    path: str | os.PathLike[str], kind: str, file: IO[bytes] | None = None
) -> Iterator[zipfile.ZipFile]:
    """Open a saved file. Whatever goes wrong inside becomes an InputError that calls it damaged."""
    try:
        with zipfile.ZipFile(file or path) as archive:
            if archive.infolist()[0].header_offset:  # Only a zip inside it was found.
                raise ValueError("its end is missing")
            yield archive
    except InputError:
        raise
    except Exception as error:  # Damage surfaces as errors of zipfile, json and NumPy alike.
        if isinstance(error, OSError) and error.filename is not None:
            raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error
        raise InputError(
            f"'{Path(path).name}' is damaged, or is no {kind} saved by this toolbox ({error}). "
            "Open another copy of it."
        ) from error


def _require_room(size: int, name: str) -> None:
    require_memory(size, f"'{name}'", "Free some memory.")

"""What all readers share: the endings of files, their bytes, and the error for a damaged one."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from classifiers.utils.errors import InputError

EXAMPLE = "example:"  # A path that starts so names an example.
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".xlsx", ".arff")
SUFFIXES = (*TABLE_SUFFIXES, ".mat", ".npy", ".npz", ".h5", ".hdf5", ".zip", ".gz")


def open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if packed else path.open("rb")


@contextmanager
def reading(path: Path | str, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Report a library's `errors`, and those of unpacking, as damage to the file."""
    errors += (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile)
    try:
        yield
    except (InputError, PermissionError, FileNotFoundError, MemoryError):
        raise
    except errors as error:
        raise damaged(path, kind, str(error).rstrip(".") or type(error).__name__) from error


def damaged(path: Path | str, kind: str, cause: str) -> InputError:
    return InputError(
        f"'{Path(path).name}' is damaged, or is no whole {kind} file: {cause}. "
        "Save or fetch it again."
    )

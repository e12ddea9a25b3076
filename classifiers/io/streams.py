"""What all readers share: the endings of files, their bytes, and the error for a damaged one."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from classifiers.utils.errors import InputError

EXAMPLE_PREFIX = "example:"  # A path that starts so names an example.
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".xlsx", ".arff")
SUFFIXES = (*TABLE_SUFFIXES, ".mat", ".npy", ".npz", ".h5", ".hdf5", ".zip", ".gz")
_GZIP_SIGNATURE = b"\x1f\x8b"


def open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    """Open a file to read its bytes, which are unpacked if it is a gzip file."""
    with path.open("rb") as file:
        is_gzip = file.read(2) == _GZIP_SIGNATURE
    return gzip.open(path) if is_gzip else path.open("rb")


@contextmanager
def reporting_damage(path: Path | str, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Report a library's `errors`, and those of unpacking, as damage to a file of this kind."""
    errors += (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile)
    try:
        yield
    except (InputError, PermissionError, FileNotFoundError, MemoryError):
        raise  # These are no damage, even if `errors` covers them.
    except errors as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise damaged(path, kind, cause) from error


def damaged(path: Path | str, kind: str, cause: str) -> InputError:
    """Return the error for a file that cannot be read as its `kind`, such as "zip"."""
    return InputError(
        f"'{Path(path).name}' is damaged, or is no whole {kind} file: {cause}. "
        "Save or fetch it again."
    )

"""Write a file so that a crash or a full disk leaves the earlier one whole."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path
from typing import IO
from uuid import uuid4

from classifiers.utils.errors import InputError
from classifiers.utils.paths import expanded, printable


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Yield a draft beside the file, which takes its place once it is wholly on the disk.

    Raise InputError if it cannot be written.
    """
    target = Path(os.path.realpath(path))  # Through a link, not over it.
    stem = f".{target.name[:40]}."  # A letter can take four of the 255 bytes that a name has.
    draft = target.with_name(f"{stem}{os.getpid()}.{uuid4().hex[:8]}.part")
    try:
        if target.exists():
            target.open("ab").close()  # Renaming would replace even a file that is read-only.
        _remove_abandoned_drafts(target.parent, stem)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror or error}. Choose another place.", "results"
        ) from error


def _remove_abandoned_drafts(folder: Path, stem: str) -> None:
    """Remove the drafts of one file whose writers were killed. A draft's name has their ID."""
    import psutil  # It is slow to import, and the window must open first.

    for draft in folder.glob(f"{escape(stem)}*.*.part"):
        with suppress(ValueError, OSError):
            if not psutil.pid_exists(int(draft.name.split(".")[-3])):
                draft.unlink()


def require_not_an_input(
    path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]]
) -> None:
    """Raise InputError if `path` is one of the `inputs`, under any spelling or through any link."""
    try:
        target = Path(os.path.realpath(path)).stat()  # As `replacing` finds it.
    except (OSError, ValueError):
        return
    for name in inputs:
        try:
            same = os.path.samestat(target, expanded(name).stat())
        except (OSError, ValueError):
            continue
        if same:
            raise InputError(
                f"Writing '{printable(os.fspath(path))}' would replace "
                f"'{printable(Path(name).name)}', which is an input of this work. Choose another "
                "name.",
                "results",
            )


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a file wholly or not at all."""
    with replacing(path) as file:
        file.write(content)


def make_folder(folder: Path) -> None:
    """Make a folder and its parents if they are missing, or raise InputError."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder '{folder}': {error.strerror}. Choose another place.", "results"
        ) from error

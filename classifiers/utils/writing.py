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
    """A draft beside the file, which takes its place once it is wholly on the disk."""
    import psutil  # Not before the window has opened.

    target = Path(os.path.realpath(path))  # Through a link, not over it.
    stem = f".{target.name[:40]}."  # A letter can take four of the 255 bytes that a name has.
    draft = target.with_name(f"{stem}{os.getpid()}.{uuid4().hex[:8]}.part")
    try:
        if target.exists():
            target.open("ab").close()  # Renaming would replace even a file that is read-only.
        for old in target.parent.glob(f"{escape(stem)}*.*.part"):
            with suppress(ValueError, OSError):
                if not psutil.pid_exists(int(old.name.split(".")[-3])):
                    old.unlink()  # Its writer was killed.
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
    with replacing(path) as file:
        file.write(content)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder '{folder}': {error.strerror}. Choose another place.", "results"
        ) from error

"""The pretrained network's weights: where they are, and how they come to this computer."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from classifiers.io.downloads import Download, failure_cause, fetch
from classifiers.utils.cache import cache_folder
from classifiers.utils.errors import InputError
from classifiers.utils.paths import expanded
from classifiers.utils.writing import make_folder, write_whole

TITLE = "DINOv2-small"
CREDIT = "Oquab et al., 2023"
LICENCE = "Apache-2.0"
FILE_NAME = "model.safetensors"
_REPOSITORY = "facebook/dinov2-small"
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
NAME = f"{_REPOSITORY} (SHA-256 {_SHA256})"  # By which a model names its weights.
DOWNLOAD = Download(
    "dinov2-small",
    88,
    f"https://huggingface.co/{_REPOSITORY}/resolve/{_REVISION}/",
    {FILE_NAME: _SHA256},
)
_may_download = ContextVar("may_download", default=True)


class NoWeights(InputError):
    """The weights are not on this computer, and could not be downloaded."""


def has_weights() -> bool:
    """Return whether the weights are on this computer."""
    return _local_file().is_file()


def fetch_weights(folder: str | os.PathLike[str] | None = None) -> Path:
    """Put the pretrained network's weights into the cache, after checking their hash.

    Training does this by itself when it first needs them. Call it to prepare for work offline.

    Parameters
    ----------
    folder : str or path, optional
        A folder that holds the file model.safetensors of facebook/dinov2-small, or that file. By
        default, it is downloaded from the model hub (88 MB, Apache-2.0).

    Returns
    -------
    path : Path
        The file in the cache.

    Raises
    ------
    InputError
        If the file cannot be had, or holds other weights.

    Examples
    --------
    >>> from classifiers import InputError, fetch_weights
    >>> try:
    ...     fetch_weights("my folder")
    ... except InputError as error:
    ...     print(error)
    Cannot read the weights in 'my folder'...
    """
    if folder is None:
        try:
            return fetch(DOWNLOAD)
        except InputError as error:
            cause = failure_cause(error.__cause__)
            raise _no_weights(f"could not be downloaded ({cause})") from error
    given = expanded(folder)
    return keep_weights(_checked_content(given / FILE_NAME if given.is_dir() else given))


def keep_weights(content: bytes) -> Path:
    """Write the content of a file of weights into the cache, and return that file."""
    make_folder(_cached_file().parent)
    write_whole(_cached_file(), content)
    return _cached_file()


def require_weights() -> Path:
    """Return the file of weights, downloaded first if need be. Raise NoWeights if that fails."""
    if has_weights():
        return _local_file()
    if not _may_download.get():
        raise _no_weights("has not been downloaded")
    return fetch_weights()


def read_weights() -> bytes:
    """Return the content of the file of weights, or raise InputError."""
    return _checked_content(require_weights())


@contextmanager
def without_downloads() -> Iterator[None]:
    """Have only `fetch_weights` download inside, as the window does, which asks the user first."""
    token = _may_download.set(False)
    try:
        yield
    finally:
        _may_download.reset(token)


def _cached_file() -> Path:
    return cache_folder() / DOWNLOAD.folder / FILE_NAME


def _local_file() -> Path:
    """Return the file in the folder that REML_WEIGHTS names, if it has one, or the cache's."""
    folder = os.environ.get("REML_WEIGHTS")
    if folder and (expanded(folder) / FILE_NAME).is_file():
        return expanded(folder) / FILE_NAME
    return _cached_file()


def _checked_content(path: Path) -> bytes:
    """Return a file's content. Raise InputError unless it is exactly the network's weights."""
    remedy = f"Get the file from {DOWNLOAD.address}{FILE_NAME}."
    try:
        with path.open("rb") as file:
            # The wrong file may be of any size, and this is enough to tell.
            content = file.read(2 * DOWNLOAD.megabytes * 10**6)
    except OSError as error:
        raise InputError(
            f"Cannot read the weights in '{path}': {error.strerror}. {remedy}", "train"
        ) from error
    if hashlib.sha256(content).hexdigest() != _SHA256:
        raise InputError(
            f"'{path}' is damaged, or holds other weights than those of {TITLE}: its SHA-256 is "
            f"not {_SHA256[:12]}…. {remedy}",
            "train",
        )
    return content


def _no_weights(what_happened: str) -> NoWeights:
    """Return the error that says what to fetch."""
    return NoWeights(
        f"Pretrained features need the network {TITLE}, which {what_happened}. Download it when "
        f"you are online, or bring {DOWNLOAD.address}{FILE_NAME} ({DOWNLOAD.megabytes} MB) from "
        "another computer, and name its folder.",
        "train",
        option="weights",
        usage="reml weights [FOLDER]",
    )

"""Public data sets, fetched when they are first asked for and then kept in a cache."""

import os
from dataclasses import dataclass
from pathlib import Path
from time import time

from classifiers.utils import progress
from classifiers.utils.cache import cache_folder
from classifiers.utils.errors import InputError

_NORB = "smallnorb-5x{}x9x18x6x2x96x96-{}-{}.mat.gz"
_TRAIN_IMAGES = "train-images-idx3-ubyte.gz"
_TRAIN_LABELS = "train-labels-idx1-ubyte.gz"
_TEST_IMAGES = "t10k-images-idx3-ubyte.gz"
_TEST_LABELS = "t10k-labels-idx1-ubyte.gz"
ABANDONED_AFTER_SECONDS = 3600
_PROGRESS_SHARE = 0.9  # Of loading. The rest is for reading the files.


@dataclass(frozen=True)
class Download:
    """A download is the files of one public data set."""

    folder: str  # Its name in the cache, and on a mirror.
    megabytes: int
    address: str  # The URL of the folder that holds the files.
    sums: dict[str, str]  # Each file's SHA-256, by its name.


MNIST = Download(
    "mnist",
    12,
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
    {
        _TRAIN_IMAGES: "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
        _TRAIN_LABELS: "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
        _TEST_IMAGES: "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
        _TEST_LABELS: "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
    },
)
FASHION = Download(
    "fashion-mnist",
    31,
    "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
    {
        _TRAIN_IMAGES: "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
        _TRAIN_LABELS: "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
        _TEST_IMAGES: "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
        _TEST_LABELS: "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
    },
)
NORB = Download(
    "small-norb",
    260,
    "https://cs.nyu.edu/~ylclab/data/norb-v1.0-small/",
    {
        _NORB.format("46789", "training", "dat"): (
            "5ffd6272a07d32695ee1082a26a41a93a37aab8c28da047f8c34ed348d214873"
        ),
        _NORB.format("46789", "training", "cat"): (
            "2784e542c1922060691090952b6cd6278879a216c90f81476f0f00256d42cdaa"
        ),
        _NORB.format("01235", "testing", "dat"): (
            "cf7104eed3e51174d2f65b66d1e5878b9da233b886f161b0d88f4510ba2c7474"
        ),
        _NORB.format("01235", "testing", "cat"): (
            "ecaf6d5bb8c3bc5eab9cf0258f6d2198dd474e016e374836fc097f2e5ff509ff"
        ),
    },
)
ORL = Download(
    "orl",
    4,
    "https://www.cl.cam.ac.uk/research/dtg/attarchive/pub/data/",
    {"att_faces.zip": "509d763bd2276aa054d260d7f1000e8be212738134f2f83d8ff13bc2adf1c8ec"},
)
FLOWERS = Download(
    "flowers",
    229,
    "https://storage.googleapis.com/download.tensorflow.org/example_images/",
    {"flower_photos.tgz": "4c54ace7911aaffe13a365c34f650e71dd5bf1be0a58b464e5a7183e3e595d9c"},
)


def fetch(download: Download) -> Path:
    """Download the files that the cache lacks, and return their folder, or the file if it is one.

    The environment variable `REML_MIRROR` can name another server.
    """
    folder = cache_folder() / download.folder
    mirror = os.environ.get("REML_MIRROR")
    address = f"{mirror.rstrip('/')}/{download.folder}/" if mirror else download.address
    for draft in folder.glob("tmp*"):  # Left by a download that was cancelled.
        if draft.stat().st_mtime < time() - ABANDONED_AFTER_SECONDS:
            draft.unlink(missing_ok=True)
    for name, checksum in download.sums.items():
        with progress.stage(f"Downloading {name}", _PROGRESS_SHARE / len(download.sums)):
            _fetch_file(address, name, checksum, folder)
    if len(download.sums) == 1:
        (name,) = download.sums
        return folder / name
    return folder


def _fetch_file(address: str, name: str, checksum: str, folder: Path) -> None:
    """Download one file into the folder, unless it is there already with this checksum."""
    import pooch  # Slow to import, and the window needs only the sizes.

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=_ProgressBar(), chunk_size=2**16, timeout=30)
    try:
        pooch.retrieve(address + name, checksum, name, folder, downloader=downloader)
    except (OSError, ValueError) as error:
        cause = failure_cause(error)
        raise InputError(
            f"Could not download {address}{name} ({cause}). Check the connection and try "
            f"again, or put the file into '{folder}' yourself."
        ) from error


def failure_cause(error: BaseException | None) -> str:
    """Return in a few words why a download raised this error."""
    return "what came has the wrong checksum" if "SHA256" in str(error) else type(error).__name__


class _ProgressBar:
    """This passes a download's progress on. It has the methods that pooch expects of a bar."""

    total = 0  # Bytes. pooch sets it, if the server says.
    received = 0

    def update(self, n_bytes: int) -> None:
        """Report that this many more bytes have arrived."""
        self.received += n_bytes
        progress.report(min(self.received / self.total, 1) if self.total else 0)

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        progress.report(1)

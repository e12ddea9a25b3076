"""Public data sets, fetched when they are first asked for and then kept in a cache."""

import os
from dataclasses import dataclass
from pathlib import Path
from time import time

from classifiers.utils import progress
from classifiers.utils.cache import cache_folder
from classifiers.utils.errors import InputError

_NORB = "smallnorb-5x{}x9x18x6x2x96x96-{}-{}.mat.gz"
_IDX = [f"{p}-{r}-ubyte.gz" for p in ("train", "t10k") for r in ("images-idx3", "labels-idx1")]


@dataclass(frozen=True)
class Download:
    folder: str
    megabytes: int
    address: str
    sums: dict[str, str]  # Each file's SHA-256.


MNIST = Download(
    "mnist",
    12,
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
    {
        _IDX[0]: "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
        _IDX[1]: "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
        _IDX[2]: "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
        _IDX[3]: "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
    },
)
FASHION = Download(
    "fashion-mnist",
    31,
    "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
    {
        _IDX[0]: "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
        _IDX[1]: "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
        _IDX[2]: "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
        _IDX[3]: "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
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


def fetch(download: Download) -> Path:
    """The folder, or the one file. `REML_MIRROR` names another server."""
    import pooch

    folder, mirror = cache_folder() / download.folder, os.environ.get("REML_MIRROR")
    address = f"{mirror.rstrip('/')}/{download.folder}/" if mirror else download.address
    for draft in folder.glob("tmp*"):  # Left by a download that was cancelled.
        if draft.stat().st_mtime < time() - 3600:
            draft.unlink(missing_ok=True)
    pooch.get_logger().setLevel("WARNING")
    for name, checksum in download.sums.items():
        downloader = pooch.HTTPDownloader(progressbar=_Bar(), chunk_size=2**16, timeout=30)
        with progress.stage(f"Downloading {name}", 0.9 / len(download.sums)):
            try:
                pooch.retrieve(address + name, checksum, name, folder, downloader=downloader)
            except (OSError, ValueError) as error:
                wrong = "SHA256" in str(error)
                cause = "what came has the wrong checksum" if wrong else type(error).__name__
                raise InputError(
                    f"Could not download {address}{name} ({cause}). Check the connection and try "
                    f"again, or put the file into '{folder}' yourself."
                ) from error
    return folder / name if len(download.sums) == 1 else folder


class _Bar:
    """What pooch expects of a progress bar."""

    total = done = 0

    def update(self, size: int) -> None:
        self.done += size
        progress.report(min(self.done / self.total, 1) if self.total else 0)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        progress.report(1)

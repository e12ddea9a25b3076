"""The commands for what the toolbox keeps on this computer: the network's weights and the cache.

Imports are inside the functions, so that `reml --help` is instant.
"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from classifiers.cli.options import option
from classifiers.utils.errors import InputError

_FOLDER = typer.Argument(
    metavar="[FOLDER]", help="Take them from here: a folder with model.safetensors, or that file."
)


def weights(folder: Annotated[Path | None, _FOLDER] = None) -> None:
    """Download the pretrained network's weights, or take them from FOLDER."""
    from classifiers.cli import printing
    from classifiers.features import weights as network

    with printing.progress_bar():
        path = _checked_weights() if folder is None else network.fetch_weights(folder)
    print(f"Network: {network.TITLE} ({network.CREDIT})")
    print(f"Weights: {network.NAME}")
    print(f"Size: {network.DOWNLOAD.megabytes} MB")
    print(f"Licence: {network.LICENCE}")
    print(f"Place: {path}")


def _checked_weights() -> Path:
    """Return this computer's file of weights. It is downloaded if it is missing or damaged."""
    from classifiers.cli import printing
    from classifiers.features import weights as network

    if network.has_weights():
        with suppress(InputError):
            network.read_weights()
            return network.require_weights()
    printing.announce_download()
    path = network.fetch_weights()
    network.read_weights()  # A damaged file in REML_WEIGHTS would still be the one in use.
    return path


def cache(clear: Annotated[bool, option("Empty it.", None, "--clear")] = False) -> None:
    """Show the size, limit and place of the cache of images' features."""
    from classifiers.utils import computed
    from classifiers.utils.cache import cache_folder

    limit = computed.size_limit()
    if clear:
        computed.clear()
        print("Cleared the cache. The network's weights and the examples stay.")
    print(f"Size: {computed.size() / 2**20:,.1f} MiB")
    print(f"Limit: {limit // 2**20:,} MiB (REML_CACHE_LIMIT sets it, in MiB)")
    print(f"Place: {cache_folder()}")

"""The files that reading a source would open, for when the data itself is not at hand."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from classifiers.io.images.folders import listing_table
from classifiers.io.images.tree import Tree
from classifiers.io.source import DataSource
from classifiers.utils.errors import InputError
from classifiers.utils.paths import expanded

_ARRAY_ENDINGS = (".npy", ".gz", ".mat", "-ubyte")


def input_files(*sources: DataSource | None) -> Iterator[str]:
    """Yield the files that the sources name, and the data files in the folders that they name."""
    paths = [path for source in sources if source is not None for path in source.paths()]
    for path in dict.fromkeys(paths):  # Each once, in order.
        yield path
        with suppress(OSError, InputError):  # Reading the data will report that.
            if expanded(path).is_dir():
                yield from _data_files(expanded(path))


def _data_files(folder: Path) -> list[str]:
    """Return the paths of a folder's images and their table of labels, or else of its arrays."""
    tree = Tree(folder)
    if not tree.images:
        return tree.paths([name for name in tree.names if name.endswith(_ARRAY_ENDINGS)])
    table = listing_table(tree)
    return tree.paths(tree.images if table is None else [*tree.images, table])

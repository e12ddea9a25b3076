"""The files that reading a source would open, for when the data itself is not at hand."""

from collections.abc import Iterator
from contextlib import suppress

from classifiers.errors import InputError
from classifiers.io.pictures.folders import listing_table
from classifiers.io.pictures.tree import Tree
from classifiers.io.source import DataSource
from classifiers.paths import expanded

_ARRAY_FILES = (".npy", ".gz", ".mat", "-ubyte")


def input_files(*sources: DataSource | None) -> Iterator[str]:
    """Yield the files that the sources name, and the data files in the folders that they name."""
    for name in dict.fromkeys(path for source in sources if source for path in source.paths()):
        yield name
        with suppress(OSError, InputError):
            if (folder := expanded(name)).is_dir():
                tree = Tree(folder)
                arrays = [n for n in tree.names if n.endswith(_ARRAY_FILES) and not tree.pictures]
                yield from tree.paths(
                    [*tree.pictures, *arrays, *filter(None, [listing_table(tree)])]
                )

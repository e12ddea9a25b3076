"""The files that reading a source would open, for when the data itself is not at hand."""

from collections.abc import Iterator
from contextlib import suppress

from classifiers.io.images.folders import listing_table
from classifiers.io.images.tree import Tree
from classifiers.io.source import DataSource
from classifiers.utils.errors import InputError
from classifiers.utils.paths import expanded

_ARRAY_FILES = (".npy", ".gz", ".mat", "-ubyte")


def input_files(*sources: DataSource | None) -> Iterator[str]:
    """Yield the files that the sources name, and the data files in the folders that they name."""
    for name in dict.fromkeys(path for source in sources if source for path in source.paths()):
        yield name
        with suppress(OSError, InputError):
            if (folder := expanded(name)).is_dir():
                tree = Tree(folder)
                arrays = [n for n in tree.names if n.endswith(_ARRAY_FILES) and not tree.images]
                yield from tree.paths([*tree.images, *arrays, *filter(None, [listing_table(tree)])])

"""Find a file by the name that a table gives it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from posixpath import splitext

from classifiers.io.spelling import cleaned
from classifiers.utils.errors import InputError, listing


def finder(names: Iterable[str]) -> Callable[[str], str | None]:
    """Return a function that gives the one of these file names that a table's cell means, or None.

    It matches the end of the path, as much of it as it can, in any letter case, and with or without
    the file's ending. It raises InputError if several files match equally well.
    """
    names_by_tail = defaultdict(list)
    for name in names:
        for tail in _tails(name):
            without_ending = splitext(tail)[0]
            for key in {tail, without_ending}:
                names_by_tail[key].append(name)

    def find(cell: str) -> str | None:
        """Return the file that shares the longest end of its path with the cell."""
        for tail in _tails(cell):
            matches = names_by_tail.get(tail, [])
            if len(matches) > 1:
                raise InputError(
                    f"'{cell}' could be {listing(matches)}. Give its folder in the table."
                )
            if matches:
                return matches[0]
        return None

    return find


def _tails(path: str) -> list[str]:
    """Return the ends of a path in lower case, longest first: 'a/b/c', 'b/c' and 'c'."""
    segments = cleaned(path).casefold().replace("\\", "/").split("/")
    return ["/".join(segments[start:]) for start in range(len(segments))]

"""Find a file by the name that a table gives it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from posixpath import splitext

from classifiers.io.spelling import cleaned
from classifiers.utils.errors import InputError, listing


def finder(names: Iterable[str]) -> Callable[[str], str | None]:
    """It matches the last parts of a path, in any letter case, with or without the ending."""
    endings = defaultdict(list)
    for name in names:
        for tail in _tails(name):
            for key in {tail, splitext(tail)[0]}:
                endings[key].append(name)

    def find(cell: str) -> str | None:
        matches = next((endings[tail] for tail in _tails(cell) if tail in endings), [])
        if len(matches) > 1:
            raise InputError(f"'{cell}' could be {listing(matches)}. Give its folder in the table.")
        return matches[0] if matches else None

    return find


def _tails(path: str) -> list[str]:
    parts = cleaned(path).casefold().replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]

"""Names that differ only in letter case: slips of the hand, or different things?"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

_RARE = 5  # A slip is at least this many times rarer than the usual spelling.


class Variant(NamedTuple):
    name: str
    usual: str
    verdict: Literal["merge", "keep", "unclear"]


def cleaned(name: str) -> str:
    """Without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\u200b", "").split())


def variants(counts: Mapping[str, int]) -> Iterator[Variant]:
    """Each spelling that is not the commonest of its kind."""
    alike = defaultdict(list)
    for name in counts:
        alike[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(name)
    pairs = sum(len(names) > 1 for names in alike.values())
    for plain, names in alike.items():
        usual = max(names, key=counts.__getitem__)
        for name in (name for name in names if name != usual):
            rare = _RARE * counts[name] <= counts[usual] or counts[name] <= 1 < counts[usual]
            if len(plain) > 2:
                yield Variant(name, usual, "merge" if rare else "unclear")
            else:  # Letters and genotypes: among many such pairs, even a rare one is real.
                yield Variant(name, usual, "unclear" if rare and pairs < 5 else "keep")

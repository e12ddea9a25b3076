"""Names that are spelled almost alike: slips of the hand, or different things?"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

_RARE = 5  # A slip is at least this many times rarer than the usual spelling.
_WHOLE = re.compile(r"(-?(0|[1-9]\d{0,14}))([.,]0*)?")
_SCIENTIFIC = re.compile(r"-?\d\.\d{6,}e[-+]\d\d")  # As MATLAB and NumPy save whole numbers too.
_DECIMAL = re.compile(r"[-+]?\d{1,15}([.,]\d*)?")
TRUTH_VALUES = {"true": 1.0, "false": 0.0}


class Variant(NamedTuple):
    name: str
    usual: str
    verdict: Literal["merge", "keep", "unclear"]


def cleaned(name: str) -> str:
    """Without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\u200b", "").split())


def whole_number(name: str) -> str:
    """Return '7' for '7' and '7.0', and '' for what is no plain whole number, as '007' is not."""
    if _SCIENTIFIC.fullmatch(name):
        name = f"{float(name):.15g}"
    whole = _WHOLE.fullmatch(name)
    return whole[1].replace("-0", "0") if whole else ""


def matcher(known: Iterable[str]) -> Callable[[str], str | None]:
    """Return a function that gives the known name which a text stands for, or None.

    The text may differ in letter case, or be another spelling of a number, as 1, 1.0 and True are.
    Where two known names differ only so, nothing but the exact spelling matches either.
    """
    keys: list[Callable[[str], object]] = [str, _folded, whole_number, _value]
    by_key: list[dict[object, list[str]]] = [defaultdict(list) for _ in keys]
    for name in known:
        for key, names in zip(keys, by_key, strict=True):
            names[key(name)].append(name)

    def match(text: str) -> str | None:
        for key, names in zip(keys, by_key, strict=True):
            if key(text) != "" and len(found := names.get(key(text), [])) == 1:
                return found[0]
        return None

    return match


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _value(name: str) -> float | str:
    """Return the number that a name spells, or '' if it spells none."""
    name = whole_number(name) or name
    if _DECIMAL.fullmatch(name):
        return float(name.replace(",", "."))
    return TRUTH_VALUES.get(name.casefold(), "")


def variants(counts: Mapping[str, int]) -> Iterator[Variant]:
    """Each spelling that is not the commonest of its kind."""
    alike = defaultdict(list)
    for name in counts:
        alike[_folded(name)].append(name)
    pairs = sum(len(names) > 1 for names in alike.values())
    for plain, names in alike.items():
        usual = max(names, key=counts.__getitem__)
        for name in (name for name in names if name != usual):
            rare = _RARE * counts[name] <= counts[usual] or counts[name] <= 1 < counts[usual]
            if len(plain) > 2:
                yield Variant(name, usual, "merge" if rare else "unclear")
            else:  # Letters and genotypes: among many such pairs, even a rare one is real.
                yield Variant(name, usual, "unclear" if rare and pairs < 5 else "keep")

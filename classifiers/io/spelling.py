"""Tell whether names that are spelled almost alike are typing slips or different things."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

_RARE = 5  # A slip is at least this many times rarer than the usual spelling.
_LONGEST_CODE = 2  # In a name this short, such as a letter or a genotype, case often has a meaning.
_MANY_CODES = 5  # If this many names have several spellings, case has a meaning in all codes.
_ZERO_WIDTH_SPACE = "\u200b"
_WHOLE = re.compile(r"(-?(0|[1-9]\d{0,14}))([.,]0*)?")
_SCIENTIFIC = re.compile(r"-?\d\.\d{6,}e[-+]\d\d")  # As MATLAB and NumPy save whole numbers too.
_DECIMAL = re.compile(r"[-+]?\d{1,15}([.,]\d*)?")
TRUTH_VALUES = {"true": 1.0, "false": 0.0}

Verdict = Literal["merge", "keep", "unclear"]


class Variant(NamedTuple):
    """A variant is a name that differs from a commoner one only in letter case or the like."""

    name: str
    usual: str  # The commoner name.
    verdict: Verdict  # Whether to take the two for one.


def cleaned(name: str) -> str:
    """Return the name without the differences that nobody can see, in spaces or Unicode form."""
    visible = unicodedata.normalize("NFC", name).replace(_ZERO_WIDTH_SPACE, "")
    return " ".join(visible.split())


def whole_number(name: str) -> str:
    """Return '7' for '7' and '7.0', and '' for what is no plain whole number, as '007' is not."""
    if _SCIENTIFIC.fullmatch(name):
        name = f"{float(name):.15g}"
    whole = _WHOLE.fullmatch(name)
    return whole[1].replace("-0", "0") if whole else ""


def matcher(known_names: Iterable[str]) -> Callable[[str], str | None]:
    """Return a function that gives the known name which a text stands for, or None.

    The text may differ in letter case, or be another spelling of a number, as 1, 1.0 and True are.
    Where two known names differ only so, nothing but the exact spelling matches either.
    """
    # Ways to compare, from the strictest. Each gives '' for a text that it does not apply to.
    key_functions: list[Callable[[str], object]] = [str, _folded, whole_number, _numeric_value]
    lookups: list[dict[object, list[str]]] = [defaultdict(list) for _ in key_functions]
    for name in known_names:
        for key_of, names_by_key in zip(key_functions, lookups, strict=True):
            names_by_key[key_of(name)].append(name)

    def match(text: str) -> str | None:
        """Return the only known name that equals the text in the strictest way possible."""
        for key_of, names_by_key in zip(key_functions, lookups, strict=True):
            key = key_of(text)
            candidates = names_by_key.get(key, [])
            if key != "" and len(candidates) == 1:
                return candidates[0]
        return None

    return match


def _folded(name: str) -> str:
    """Return the name in lower case and plain Unicode form, without a final full stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _numeric_value(name: str) -> float | str:
    """Return the number that a name spells, or '' if it spells none."""
    name = whole_number(name) or name
    if _DECIMAL.fullmatch(name):
        return float(name.replace(",", "."))
    return TRUTH_VALUES.get(name.casefold(), "")


def variants(counts: Mapping[str, int]) -> Iterator[Variant]:
    """Yield each spelling that is not the commonest of its kind, given how often each occurs."""
    spellings_by_folded = defaultdict(list)
    for name in counts:
        spellings_by_folded[_folded(name)].append(name)
    n_with_variants = sum(len(spellings) > 1 for spellings in spellings_by_folded.values())
    for folded, spellings in spellings_by_folded.items():
        usual = max(spellings, key=counts.__getitem__)
        for name in spellings:
            if name == usual:
                continue
            is_rare = _is_rare(counts[name], counts[usual])
            verdict: Verdict
            if len(folded) > _LONGEST_CODE:
                verdict = "merge" if is_rare else "unclear"
            else:
                verdict = "unclear" if is_rare and n_with_variants < _MANY_CODES else "keep"
            yield Variant(name, usual, verdict)


def _is_rare(n_variant: int, n_usual: int) -> bool:
    """Return whether a spelling is much rarer than the usual one, or is a single exception."""
    return _RARE * n_variant <= n_usual or n_variant <= 1 < n_usual

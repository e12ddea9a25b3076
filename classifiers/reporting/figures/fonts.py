"""Fonts for the letters that matplotlib's own lacks."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from matplotlib import font_manager

OWN = "DejaVu Sans"


def fonts_for(texts: Iterable[str]) -> tuple[list[str], str]:
    """The families to use, in turn, and the letters that no installed font has."""
    letters = {letter for text in texts for letter in text if letter.isprintable()}
    lacking = frozenset(
        c for c in letters if not c.isascii() and ord(c) not in _letters(font_manager.findfont(OWN))
    )
    families, left = _covering(lacking)
    return [OWN, *families], left


@cache
def _covering(letters: frozenset[str]) -> tuple[list[str], str]:
    families, left = [], set(letters)
    fonts = font_manager.fontManager.ttflist if letters else []
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name)):
        # One of matplotlib's fonts has a placeholder for every letter there is.
        usable = left and font.style == "normal" and "Last Resort" not in font.name
        if usable and (found := {c for c in left if ord(c) in _letters(font.fname)}):
            families.append(font.name)
            left -= found
    return families, "".join(sorted(left))


@cache
def _letters(path: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # A font that was removed, or has only bitmaps.
        return frozenset(font_manager.get_font(path).get_charmap())
    return frozenset()

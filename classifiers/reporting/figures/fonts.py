"""Fonts for the letters that matplotlib's default font lacks."""

import sys
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager

DEFAULT_FAMILY = "DejaVu Sans"


def fonts_for(texts: Iterable[str]) -> tuple[list[str], str]:
    """Return the font families to try in turn for these texts, and the letters that none has."""
    letters = {letter for text in texts for letter in text}
    unusual = {letter for letter in letters if letter.isprintable() and not letter.isascii()}
    if unusual:
        unusual -= _letters_in(font_manager.findfont(DEFAULT_FAMILY))
    if not unusual:
        return [DEFAULT_FAMILY], ""
    families, lacking = _families_with(frozenset(unusual))
    return [DEFAULT_FAMILY, *families], lacking


@cache
def _families_with(letters: frozenset[str]) -> tuple[list[str], str]:
    """Return installed families that have these letters between them, and the letters left over."""
    sans_serif_first = sorted(
        font_manager.fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)
    )
    families = []
    lacking = set(letters)
    for font in sans_serif_first:
        if not lacking:
            break
        # Matplotlib's "Last Resort" font has a placeholder for every letter there is.
        if font.style != "normal" or "Last Resort" in font.name:
            continue
        covered = lacking & _letters_in(font.fname)
        if covered:
            families.append(font.name)
            lacking -= covered
    return families, "".join(sorted(lacking))


@cache
def _letters_in(font_path: str) -> frozenset[str]:
    """Return the letters that a font file can draw."""
    try:
        code_points = font_manager.get_font(font_path).get_charmap()
    except (OSError, RuntimeError):  # A font that was removed, or has only bitmaps.
        return frozenset()
    return frozenset(chr(code) for code in code_points if code <= sys.maxunicode)

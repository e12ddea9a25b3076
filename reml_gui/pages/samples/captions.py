"""Captions that wrap, so that a class is named in full. They break after spaces or underscores."""

from heapq import nlargest

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QTextLayout, QTextOption

_ZERO_WIDTH_SPACE = "\u200b"
_LINE_SEPARATOR = "\u2028"  # A text layout does not break at a newline.
_LONGEST_NAME = 600  # Screen pixels, or some 90 letters. Only its tooltip gives a longer one whole.
_N_CAPTIONS_MEASURED = 30


def wrapped(caption: str, font: QFont, width: int) -> QTextLayout:
    """Return a caption laid out in centred lines of at most `width` pixels."""
    metrics = QFontMetrics(font)
    names = [
        metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME)
        for name in caption.split("\n")
    ]
    layout = QTextLayout(_LINE_SEPARATOR.join(names).replace("_", "_" + _ZERO_WIDTH_SPACE), font)
    option = QTextOption(Qt.AlignmentFlag.AlignHCenter)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, line.lineNumber() * metrics.height()))
    layout.endLayout()
    return layout


def longest(captions: list[str], font: QFont) -> list[str]:
    """Return the widest captions, widest first. With many classes, only those are laid out."""
    return nlargest(_N_CAPTIONS_MEASURED, captions, key=QFontMetrics(font).horizontalAdvance)


def most_lines(captions: list[str], font: QFont, width: int) -> int:
    """Return the most lines that any of these captions takes."""
    return max(wrapped(caption, font, width).lineCount() for caption in captions)

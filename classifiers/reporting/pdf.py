"""Headings, paragraphs, tables and figures, laid out as a PDF."""

import io
import textwrap
from typing import Any

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from classifiers.reporting.figures.catalogue import build, on_paper, texts_of
from classifiers.reporting.figures.style import drawable
from classifiers.utils import progress
from classifiers.utils.formatting import TextTable

Block = tuple[str, Any]  # "h1", "h2" or "p" with text, "table", or "figure" with subject and name.
_WIDTH, _HEIGHT, _MARGIN = 8.27, 11.69, 0.8  # A4, in inches.
_SIZES = {"h1": 16, "h2": 12, "p": 9}
_SHRINK = 0.75  # Of figures, so that three fit a page.
_LETTERS = 96  # On a line, at 9 points.


def pdf(blocks: list[Block]) -> bytes:
    texts = [content for kind, content in blocks if kind in _SIZES]
    texts += [text for kind, content in blocks if kind == "figure" for text in texts_of(content[0])]
    file = io.BytesIO()
    with on_paper(texts), PdfPages(file) as pages:
        writer = _Writer(pages)
        for kind, content in progress.track(blocks):
            if kind == "figure":
                writer.figure(build(content[0], content[1], dpi=150))
            elif kind == "table":
                writer.table(content)
            else:
                writer.paragraph(content, _SIZES[kind])
        writer.turn_page()
    return file.getvalue()


class _Writer:
    def __init__(self, pages: PdfPages) -> None:
        self._pages, self._page, self._top = pages, Figure((_WIDTH, _HEIGHT)), _MARGIN

    def turn_page(self) -> None:
        if self._page.texts or self._page.axes:
            self._pages.savefig(self._page)
        self._page, self._top = Figure((_WIDTH, _HEIGHT)), _MARGIN

    def paragraph(self, text: str, size: int) -> None:
        self._top += 0.06 if size == 9 else 0.16
        for line in textwrap.wrap(text, _LETTERS * 9 // size):
            self._line([(_MARGIN, "left", line)], size, size > 9)

    def figure(self, figure: Figure) -> None:
        """As pixels, and no larger than the page allows."""
        figure.savefig(file := io.BytesIO(), format="png", dpi="figure", bbox_inches="tight")
        pixels = np.asarray(Image.open(file).convert("RGB"))
        size = np.array(pixels.shape[1::-1]) / figure.dpi
        room = np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN
        width, height = size * min(_SHRINK, *(room / size))
        if self._top + height > _HEIGHT - _MARGIN:
            self.turn_page()
        self._top += height + 0.2
        place = _MARGIN / _WIDTH, 1 - self._top / _HEIGHT, width / _WIDTH, height / _HEIGHT
        axes = self._page.add_axes(place)
        axes.imshow(pixels, interpolation="none")
        axes.set_axis_off()

    def table(self, table: TextTable) -> None:
        rows = [table[0], *table[1]]
        widths = [0.072 * max(map(len, column)) + 0.16 for column in zip(*rows, strict=True)]
        room = max(1.0, min(widths[0], _WIDTH - 2 * _MARGIN - sum(widths[1:])))
        rights = [_MARGIN + room + sum(widths[1 : n + 1]) for n in range(1, len(widths))]
        self._top += 0.1
        for number, row in enumerate(rows):
            first, *rest = textwrap.wrap(row[0], int(room / 0.072)) or [""]
            cells = [(right, "right", cell) for right, cell in zip(rights, row[1:], strict=True)]
            self._line([(_MARGIN, "left", first), *cells], 8, number == 0)
            for line in rest:
                self._line([(_MARGIN, "left", line)], 8, False)

    def _line(self, cells: list[tuple[float, str, str]], size: int, bold: bool) -> None:
        if self._top > _HEIGHT - _MARGIN:
            self.turn_page()
        self._top += 1.45 * size / 72
        for x, side, text in cells:
            weight = "bold" if bold else "normal"
            self._page.text(
                x / _WIDTH,
                1 - self._top / _HEIGHT,
                drawable(text),
                size=size,
                ha=side,
                weight=weight,
            )

"""Headings, paragraphs, tables and figures, laid out as a PDF. Lengths are in inches."""

import io
import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from classifiers.reporting.figures.catalogue import build, on_paper, user_texts
from classifiers.reporting.figures.style import drawable, longest
from classifiers.utils import progress
from classifiers.utils.formatting import TextTable

# A piece of a report is its kind and its content: "h1", "h2" or "p" with a text, "table" with a
# `TextTable`, or "figure" with a subject and the figure's name.
Block = tuple[str, Any]

_PAGE_WIDTH = 8.27  # A4.
_PAGE_HEIGHT = 11.69
_MARGIN = 0.8
_TEXT_WIDTH = _PAGE_WIDTH - 2 * _MARGIN
_TEXT_HEIGHT = _PAGE_HEIGHT - 2 * _MARGIN

_POINTS_PER_INCH = 72
_LINE_SPACING = 1.45
_BODY_FONT = 9
_FONTS = {"h1": 16, "h2": 12, "p": _BODY_FONT}
_LETTERS_PER_LINE = 96  # In the body's font.
_TABLE_FONT = 8
_TABLE_LETTER_WIDTH = 0.072
_COLUMN_GAP = 0.16
_FIGURE_DPI = 150
_FIGURE_SCALE = 0.75  # So that three fit a page.


def pdf(blocks: list[Block]) -> bytes:
    """Return the content of a PDF file with these blocks, one below the other."""
    texts = []
    for kind, content in blocks:
        if kind == "figure":
            subject, _ = content
            texts += user_texts(subject)
        elif kind != "table":
            texts.append(content)
    file = io.BytesIO()
    with on_paper(texts), PdfPages(file) as pages:
        writer = _PageWriter(pages)
        for kind, content in progress.track(blocks):
            if kind == "figure":
                subject, name = content
                writer.add_figure(build(subject, name, dpi=_FIGURE_DPI))
            elif kind == "table":
                writer.add_table(content)
            else:
                writer.add_paragraph(content, _FONTS[kind])
        writer.turn_page()
    return file.getvalue()


class _Cell(NamedTuple):
    """This is a text on a line, with its left or its right end at `x`."""

    text: str
    x: float = _MARGIN
    alignment: str = "left"


class _PageWriter:
    """This fills pages from the top, and starts a new one when one is full."""

    def __init__(self, pages: PdfPages) -> None:
        self._pages = pages
        self._start_page()

    def _start_page(self) -> None:
        self._page = Figure((_PAGE_WIDTH, _PAGE_HEIGHT))
        self._y = _MARGIN  # How far down the page is filled.

    def turn_page(self) -> None:
        """Write the page, unless it is empty, and start a new one."""
        if self._page.texts or self._page.axes:
            self._pages.savefig(self._page)
        self._start_page()

    def add_paragraph(self, text: str, font: int) -> None:
        """Add wrapped text. In a font larger than the body's, it is a heading."""
        is_heading = font > _BODY_FONT
        self._y += 0.16 if is_heading else 0.06
        for line in textwrap.wrap(text, _LETTERS_PER_LINE * _BODY_FONT // font):
            self._add_line([_Cell(line)], font, bold=is_heading)

    def add_figure(self, figure: Figure) -> None:
        """Add a figure as pixels, no larger than the page allows."""
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi="figure", bbox_inches="tight")
        image = Image.open(png).convert("RGB")
        full_width = image.width / figure.dpi
        full_height = image.height / figure.dpi
        scale = min(_FIGURE_SCALE, _TEXT_WIDTH / full_width, _TEXT_HEIGHT / full_height)
        width = scale * full_width
        height = scale * full_height
        if self._y + height > _PAGE_HEIGHT - _MARGIN:
            self.turn_page()
        self._y += height + 0.2
        left = _MARGIN / _PAGE_WIDTH
        bottom = 1 - self._y / _PAGE_HEIGHT
        axes = self._page.add_axes((left, bottom, width / _PAGE_WIDTH, height / _PAGE_HEIGHT))
        axes.imshow(np.asarray(image), interpolation="none")
        axes.set_axis_off()

    def add_table(self, table: TextTable) -> None:
        """Add a table. Its first column wraps if need be, and the others are aligned right."""
        titles, body = table
        rows = [titles, *body]
        first_width, *other_widths = [
            _TABLE_LETTER_WIDTH * longest(column) + _COLUMN_GAP
            for column in zip(*rows, strict=True)
        ]
        first_width = max(1.0, min(first_width, _TEXT_WIDTH - sum(other_widths)))
        right_edges = _MARGIN + first_width + np.cumsum(other_widths)
        self._y += 0.1
        for number, (name, *texts) in enumerate(rows):
            name_lines = textwrap.wrap(name, int(first_width / _TABLE_LETTER_WIDTH)) or [""]
            cells = [_Cell(text, x, "right") for text, x in zip(texts, right_edges, strict=True)]
            self._add_line([_Cell(name_lines[0]), *cells], _TABLE_FONT, bold=number == 0)
            for line in name_lines[1:]:
                self._add_line([_Cell(line)], _TABLE_FONT, bold=False)

    def _add_line(self, cells: list[_Cell], font: int, *, bold: bool) -> None:
        """Write one line of text, on a new page if this one is full."""
        if self._y > _PAGE_HEIGHT - _MARGIN:
            self.turn_page()
        self._y += _LINE_SPACING * font / _POINTS_PER_INCH
        for cell in cells:
            self._page.text(
                cell.x / _PAGE_WIDTH,
                1 - self._y / _PAGE_HEIGHT,
                drawable(cell.text),
                size=font,
                ha=cell.alignment,
                weight="bold" if bold else "normal",
            )

"""CSV and other delimited text."""

import codecs
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from classifiers.io.formats.arff import open_arff
from classifiers.io.formats.cells import Content, Text
from classifiers.io.formats.layout import SEPARATORS, Layout, find_layout
from classifiers.io.formats.parsing import parse
from classifiers.io.request import Request
from classifiers.io.streams import damaged
from classifiers.io.tables.columns import looks_numeric
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError

_UNICODE = ["utf_8", "utf_16", "utf_16_le"]
_CODE_PAGE = "cp1252"  # Others are too easily mistaken for it, and must be named.
_HEAD = 2**16  # Bytes, or 25 lines if that is more.


def open_text(
    name: str, content: Content, request: Request, as_labels: bool, path: Path | None = None
) -> Table:
    request.offer("encoding")
    encoding = _encoding(content, request)
    if encoding != "utf_8":
        content, path = bytes(content).decode(encoding or "latin_1", "replace").encode(), None
    if re.search(b"\r[^\n]", content[:_HEAD]):
        content, path = bytes(content).replace(b"\r\n", b"\n").replace(b"\r", b"\n"), None
    head = _text(content[: _line_end(content, _HEAD, 25)])
    if not head.strip():
        raise InputError(f"'{name}' is empty. Save it again.")
    if encoding is None or "\0" in head:
        raise InputError(
            f"'{name}' holds no table: it has bytes that are no text. Save it as CSV or .xlsx or, "
            "if it is text, name its encoding.",
            option="encoding",
        )
    if re.match(r"(\s*%.*\n)*+\s*@relation", head, re.IGNORECASE):
        return open_arff(name, _text(bytes(content)))
    layout = find_layout(head, SEPARATORS, request.fewest_columns(as_labels), request.known_columns)
    if layout is None:
        raise InputError(
            f"'{name}' holds no table. It needs a sample on each line, with cells separated by "
            "commas, semicolons or tabs."
        )
    _refuse_cut_off(name, _text(content[content.rfind(b"\n") + 1 :]), layout)
    table = parse(Text(name, content, layout, path), request)
    if encoding == _CODE_PAGE and request.setting("encoding") is None:
        notice = "Read the text as Western European. If letters look wrong, give its encoding."
        return replace(table, notices=(*table.notices, notice))
    return table


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _line_end(content: Content, start: int, lines: int) -> int:
    for _ in range(lines):
        start = content.find(b"\n", start) + 1 or len(content)
    return start


def _encoding(content: Content, request: Request) -> str | None:
    """Judged on the first lines that are not plain ASCII, since those could be in any."""
    named = request.setting("encoding") or _CODE_PAGE
    try:
        candidates = [codecs.lookup(named).name] + ([] if request.options.encoding else _UNICODE)
    except LookupError:
        raise InputError(f"There is no encoding '{named}'. Give one such as cp1250.") from None
    values, starts = np.frombuffer(content, np.uint8), range(0, len(content), 16 * _HEAD)
    odd = next((start for start in starts if values[start : start + 16 * _HEAD].max() > 127), 0)
    sample = content[content.rfind(b"\n", 0, odd) + 1 : _line_end(content, odd + 16 * _HEAD, 1)]
    if b"\0" in sample:  # Two bytes a letter, which cannot be cut at any line feed.
        sample = bytes(content)
    elif sample.isascii():
        return "utf_8"
    readings = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False, threshold=2)
    # Bytes are hardly ever valid UTF-8 by chance, however odd the text then looks.
    return max((reading.encoding for reading in readings), key="utf_8".__eq__, default=None)


def _refuse_cut_off(name: str, line: str, layout: Layout) -> None:
    """Or the rest of its last sample would be filled in as missing."""
    spaces = layout.separator == " "
    cells = line.split(None if spaces else layout.separator)
    if (
        '"' not in line
        and len(cells) < len(layout.names) - spaces
        and any(map(looks_numeric, cells))
    ):
        cause = f"its last line stops after {len(cells)} of {len(layout.names)} cells"
        raise damaged(name, "text", cause)

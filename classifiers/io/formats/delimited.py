"""Read CSV and other delimited text."""

import codecs
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from classifiers.io.formats.arff import open_arff
from classifiers.io.formats.cells import Buffer, DelimitedText
from classifiers.io.formats.layout import SEPARATORS, TextLayout, find_layout
from classifiers.io.formats.parsing import parse
from classifiers.io.request import Request
from classifiers.io.streams import damaged
from classifiers.io.tables.notation import looks_numeric
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError

_UNICODE = ["utf_8", "utf_16", "utf_16_le"]
_CODE_PAGE = "cp1252"  # Others are too easily mistaken for it, and must be named.
# The layout is found from this many bytes, and this many lines after them.
_HEAD_BYTES = 2**16
_HEAD_LINES = 25
_BLOCK_BYTES = 2**20  # The encoding is judged on one block.
_LAST_ASCII = 127
_LONE_CARRIAGE_RETURN = re.compile(b"\r[^\n]")  # Old Macs end a line so.
_ARFF_START = re.compile(r"(\s*%.*\n)*+\s*@relation", re.IGNORECASE)  # Comments may come first.


def open_text(
    name: str, content: Buffer, request: Request, as_labels: bool, path: Path | None = None
) -> Table:
    """Return the table in a text file, which may be ARFF.

    `as_labels` says that the file holds only labels, so that one column is enough. `path` is a
    file that holds just `content`, if there is one.
    """
    request.offer("encoding")
    encoding = _find_encoding(content, request)
    if encoding != "utf_8":
        content = bytes(content).decode(encoding or "latin_1", "replace").encode()
        path = None
    if _LONE_CARRIAGE_RETURN.search(content[:_HEAD_BYTES]):
        content = bytes(content).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        path = None

    head = _decode(content[: _end_of_lines(content, _HEAD_BYTES, _HEAD_LINES)])
    if not head.strip():
        raise InputError(f"'{name}' is empty. Save it again.")
    if encoding is None or "\0" in head:
        raise InputError(
            f"'{name}' holds no table: it has bytes that are not text. Save it as CSV or .xlsx. "
            "If it is text, name its encoding.",
            option="encoding",
        )
    if _ARFF_START.match(head):
        return open_arff(name, _decode(bytes(content)))

    layout = find_layout(head, SEPARATORS, request.fewest_columns(as_labels), request.known_columns)
    if layout is None:
        raise InputError(
            f"'{name}' holds no table. It needs a sample on each line, with cells separated by "
            "commas, semicolons or tabs."
        )
    _refuse_truncated(name, content, layout)
    table = parse(DelimitedText(name, content, layout, path), request)
    if encoding == _CODE_PAGE and request.setting("encoding") is None:
        notice = "Read the text as Western European. If letters look wrong, give its encoding."
        return replace(table, notices=(*table.notices, notice))
    return table


def _decode(content: bytes) -> str:
    """Return UTF-8 as text, without a byte order mark or Windows' line ends."""
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _end_of_lines(content: Buffer, start: int, n_lines: int) -> int:
    """Return the position after `n_lines` line feeds from `start` on, or the content's length."""
    position = start
    for _ in range(n_lines):
        line_feed = content.find(b"\n", position)
        if line_feed < 0:
            return len(content)
        position = line_feed + 1
    return position


def _find_encoding(content: Buffer, request: Request) -> str | None:
    """Return the name of the content's encoding, or None if none of those allowed fits."""
    named = request.setting("encoding") or _CODE_PAGE
    try:
        candidates = [codecs.lookup(named).name]
    except LookupError:
        raise InputError(f"There is no encoding '{named}'. Give one such as cp1250.") from None
    if not request.options.encoding:
        candidates += _UNICODE

    sample = _first_non_ascii_block(content)
    if b"\0" in sample:  # It has two bytes a letter, and cannot be cut at any line feed.
        sample = bytes(content)
    elif sample.isascii():
        return "utf_8"
    # No text scores above this threshold of oddness, so each encoding that can decode it is kept.
    readings = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False, threshold=2)
    best_first = [reporting_damage.encoding for reporting_damage in readings]
    if "utf_8" in best_first:  # Bytes are hardly ever valid UTF-8 by chance, however odd they look.
        return "utf_8"
    return best_first[0] if best_first else None


def _first_non_ascii_block(content: Buffer) -> bytes:
    """Return the whole lines of the first block that is not plain ASCII, or else of the first.

    Plain ASCII could be in any encoding.
    """
    values = np.frombuffer(content, np.uint8)
    start = 0
    for block_start in range(0, len(content), _BLOCK_BYTES):
        if values[block_start : block_start + _BLOCK_BYTES].max() > _LAST_ASCII:
            start = block_start
            break
    line_start = content.rfind(b"\n", 0, start) + 1
    return content[line_start : _end_of_lines(content, start + _BLOCK_BYTES, n_lines=1)]


def _refuse_truncated(name: str, content: Buffer, layout: TextLayout) -> None:
    """Raise InputError if the file stops in mid-sample. The rest would be read as missing cells."""
    unfinished_line = _decode(content[content.rfind(b"\n") + 1 :])
    if '"' in unfinished_line:  # Its cells cannot be counted by splitting it.
        return
    n_columns = len(layout.names)
    if layout.separator == " ":
        cells = unfinished_line.split()
        fewest_cells = n_columns - 1  # A space at the end of the lines makes an empty column.
    else:
        cells = unfinished_line.split(layout.separator)
        fewest_cells = n_columns
    if len(cells) < fewest_cells and any(map(looks_numeric, cells)):
        raise damaged(name, "text", f"its last line stops after {len(cells)} of {n_columns} cells")

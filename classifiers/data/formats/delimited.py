"""CSV and other delimited text."""

import codecs
import csv
import io
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import pandas as pd
from charset_normalizer import from_bytes

from classifiers import progress
from classifiers.data.files import damaged
from classifiers.data.formats.layout import SEPARATORS, Layout, find_layout
from classifiers.data.request import Request
from classifiers.data.tables.columns import MISSING, looks_numeric
from classifiers.data.tables.table import Table
from classifiers.errors import InputError, counted

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]  # Other code pages are too easily mistaken.
_PIECE = 2**22  # Letters that one thread parses at a time, for each 200 columns.


def open_text(name: str, content: bytes, request: Request, as_labels: bool) -> Table:
    request.offer("encoding")
    readings = from_bytes(
        content, cp_isolation=_encodings(request), preemptive_behaviour=False, threshold=2
    )
    # Bytes are hardly ever valid UTF-8 by chance, however odd the text then looks.
    best = max(readings, key=lambda reading: reading.encoding == "utf_8", default=None)
    text = str(best or "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if re.match(r"(\s*%.*\n)*+\s*@relation", text, re.IGNORECASE):
        from classifiers.data.formats.arff import open_arff

        return open_arff(name, text)
    layout = find_layout(text, SEPARATORS, 1 if as_labels else 2)
    if layout is None:
        raise InputError(
            f"'{name}' holds no table that can be read. It needs a sample on each line, with cells "
            "separated by commas, semicolons or tabs. If it has, name its encoding (--encoding)."
        )
    _refuse_cut_off(name, text, layout)
    table = parse(name, text, layout, request)
    if best and best.encoding == "cp1252" and request.source.encoding is None:
        notice = "Read the text as Western European. If letters look wrong, give its encoding."
        return replace(table, notices=(*table.notices, notice))
    return table


def _encodings(request: Request) -> list[str]:
    try:
        return [codecs.lookup(given).name] if (given := request.source.encoding) else _ENCODINGS
    except LookupError:
        raise InputError(f"There is no encoding '{given}'. Give one such as cp1250.") from None


def parse(name: str, text: str, layout: Layout, request: Request | None = None) -> Table:
    """Without empty rows and columns, or repeats of the header."""
    if request is not None:
        source = request.source
        decimal = {"dot": ".", "comma": ",", None: layout.decimal}[source.decimal]
        asked = set(layout.names).intersection([source.targets, source.groups, *source.categories])
        layout = replace(layout, decimal=decimal, spelled=layout.spelled | asked)
        request.offer("decimal")
    frame = _cells(name, text, layout, None)
    known = set(layout.spelled)

    def spelled(column: str) -> pd.Series:
        fresh = frame if column in known else _cells(name, text, layout, [column])
        return fresh[column]

    # A column with a word in it may have come out as numbers in some pieces, and text in others.
    if mixed := [
        c for c, kind in frame.dtypes.items() if kind.kind not in "iuf" and c not in known
    ]:
        frame[mixed] = _cells(name, text, layout, mixed)
        known.update(mixed)
    frame, notices = _tidied(frame, layout)
    return Table(name, frame, spelled, layout.decimal, layout.header is not None, tuple(notices))


def _cells(name: str, text: str, layout: Layout, only: list[str] | None) -> pd.DataFrame:
    """Indexed by line. With `only`, those columns as text."""
    spelled = set(only or layout.spelled)
    # pandas takes its width from the first row, and would cut longer rows short without a word.
    ruler = layout.separator.join("0" * len(layout.names)) + "\n"

    def read(span: tuple[int, int]) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO((ruler + text[slice(*span)]).encode()),
            sep=layout.separator,
            decimal=layout.decimal or ".",
            header=None,
            names=layout.names,
            index_col=False,
            usecols=only,
            dtype=dict.fromkeys(spelled, object),
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values={column: [""] if column in spelled else MISSING for column in layout.names},
            low_memory=False,
        )[1:]

    spans, pieces = _spans(text, layout), []
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:  # pandas parses without the lock.
            futures = [pool.submit(read, span) for span in spans]
            for future in progress.track(futures):
                pieces.append(future.result())
    except pd.errors.ParserError as error:
        before = layout.skip + sum(map(len, pieces)) - 1
        cause = re.sub(
            r"(line|row) (\d+)",
            lambda found: f"line {int(found[2]) + before + (found[1] == 'row')}",
            str(error).split(": ")[-1].strip(),
        )
        raise InputError(
            f"'{name}' is not a regular table ({cause}). Give every line the same number of "
            "cells, and quote cells that hold the separator."
        ) from error
    frame = pd.concat(pieces, ignore_index=True)
    frame.index += layout.skip + 1
    return frame


def _spans(text: str, layout: Layout) -> list[tuple[int, int]]:
    """Whole lines from the first sample on, never cut inside quotes."""
    cuts, step = [0], _PIECE * (1 + len(layout.names) // 200)
    for _ in range(layout.skip):
        cuts[0] = text.find("\n", cuts[0]) + 1 or len(text)
    quoted = '"' in text
    for place in range(cuts[0] + step, len(text) - step // 2, step):
        cut = text.find("\n", place) + 1
        if cut > cuts[-1] and not (quoted and text.count('"', cuts[-1], cut) % 2):
            cuts.append(cut)
    return list(pairwise([*cuts, len(text)]))


def _tidied(frame: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, list[str]]:
    notices = [f"Skipped {counted(layout.titles, 'line')} above the table."] * bool(layout.titles)
    repeats = frame.index[:0]
    if layout.header is None:
        notices.append("The table has no header, so its columns are named by number.")
    else:
        named = [pair for pair in zip(layout.names, layout.header, strict=True) if pair[1]]
        words = [(column, cell) for column, cell in named if not looks_numeric(cell)]
        if words and all(frame[column].dtype.kind == "O" for column, _ in words):
            repeats = frame.index
            for column, cell in words:
                repeats = repeats[frame.loc[repeats, column].str.strip() == cell]
    if len(repeats):
        notices.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")
        frame = frame.drop(repeats)
    gaps = frame.isna().to_numpy()
    if not gaps.any():
        return frame, notices
    return frame.loc[~gaps.all(1), ~gaps.all(0) | (layout.header is not None)], notices


def _refuse_cut_off(name: str, text: str, layout: Layout) -> None:
    """Or the rest of its last sample would be filled in as missing."""
    line = text[text.rfind("\n") + 1 :]
    if '"' in line or len(line) > csv.field_size_limit():
        return
    cells = line.split(None if layout.separator == " " else layout.separator)
    if len(cells) < len(layout.names) - (layout.separator == " ") and any(
        map(looks_numeric, cells)
    ):
        raise damaged(
            name, "text", f"its last line stops after {len(cells)} of {len(layout.names)} cells"
        )

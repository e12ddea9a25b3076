"""Weka's ARFF, dense or sparse. SciPy's reader takes no strings and no sparse rows."""

import re
from dataclasses import replace

from classifiers.io.formats.cells import Text
from classifiers.io.formats.layout import Layout
from classifiers.io.formats.parsing import parse
from classifiers.io.streams import damaged
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"%.*|{_QUOTED}|[{{}}]|[^\s,{{}}%]+")
_SPECIAL = re.compile(r"""['"{%?\s]""")
_ESCAPES = {"n": " ", "r": " ", "t": " "}


def open_arff(name: str, text: str) -> Table:
    lines = [line.strip() for line in text.split("\n")]
    start = next((n + 1 for n, line in enumerate(lines) if line.lower().startswith("@data")), None)
    if start is None:
        raise damaged(name, "ARFF", "it has no @data line")
    kinds = dict(
        _attribute(name, number, line)
        for number, line in enumerate(lines[:start], 1)
        if line.lower().startswith("@attribute")
    )
    if len(kinds) < 2:
        raise damaged(name, "ARFF", "it declares fewer than two attributes")
    require_memory(24 * len(kinds) * len(lines), f"'{name}'", "Save fewer attributes in it.")
    # A sparse row leaves out zeros, and the first value of a nominal attribute.
    defaults = [_cell(kind[1]) if kind[0] == "{" else "0" for kind in kinds.values()]
    rows, weighted = [], 0
    for number, line in enumerate(lines[start:], start + 1):
        cells = _tokens(line) if _SPECIAL.search(line) else None
        if cells and len(cells) > 3 and cells[-3::2] == ["{", "}"]:
            cells, weighted = cells[:-3], weighted + 1
        if cells and cells[0] == "{":
            cells = _expanded(name, number, cells, defaults)
        elif cells:
            cells = list(map(_cell, cells))
        count = len(cells) if cells is not None else line.count(",") + bool(line)
        if count not in (0, len(kinds)):
            raise damaged(name, "ARFF", f"line {number} has {count} of {len(kinds)} values")
        rows.append(line if cells is None else ",".join(cells))
    nominal = [column for column, kind in kinds.items() if kind[0] == "{"]
    layout = Layout(",", ".", list(kinds), list(kinds), start, 0)
    table = parse(Text(name, ("\n" * start + "\n".join(rows)).encode(), layout))
    notices = table.notices + (f"Ignored the weights of {weighted:,} rows.",) * bool(weighted)
    last = list(kinds)[-1]
    target = last if last in nominal else None
    return replace(table, notices=notices, categories=frozenset(nominal), target=target)


def _attribute(name: str, number: int, line: str) -> tuple[str, list[str]]:
    """Its name, and the words of its type."""
    match = _ATTRIBUTE.fullmatch(line)
    kind = _tokens(match[2]) if match else []
    if not match or not kind or kind == ["{"]:
        raise damaged(name, "ARFF", f"line {number} declares no attribute")
    if kind[0].lower() == "relational":
        raise InputError(f"'{name}' holds bags of samples. Flatten them to a sample a row first.")
    return _plain(match[1]), kind


def _expanded(name: str, number: int, tokens: list[str], defaults: list[str]) -> list[str]:
    cells, places, values = defaults.copy(), tokens[1:-1:2], tokens[2:-1:2]
    known = all(p.isdecimal() and len(p) < 10 and int(p) < len(cells) for p in places)
    if tokens[-1] != "}" or len(places) != len(values) or not known:
        raise damaged(name, "ARFF", f"line {number} is no whole sparse row")
    for place, value in zip(places, values, strict=True):
        cells[int(place)] = _cell(value)
    return cells


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _plain(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _cell(token: str) -> str:
    """As CSV."""
    return "" if token == "?" else '"' + _plain(token).replace('"', '""') + '"'

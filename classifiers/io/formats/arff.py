"""Read Weka's ARFF, dense or sparse, by rewriting its rows as CSV.

SciPy's reader takes no strings and no sparse rows.
"""

import re
from dataclasses import replace

from classifiers.io.formats.cells import DelimitedText
from classifiers.io.formats.layout import TextLayout
from classifiers.io.formats.parsing import parse
from classifiers.io.streams import damaged
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError
from classifiers.utils.memory import require_memory

# Text in single or double quotes, in which a backslash escapes the next character.
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# "@attribute", a name that may be quoted, and then its type.
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?P<type>\S.*)", re.IGNORECASE
)
# A comment, quoted text, a brace, or a bare word. Commas and spaces only separate these.
_TOKEN = re.compile(rf"%.*|{_QUOTED}|[{{}}]|[^\s,{{}}%]+")
# A line without quotes, braces, comments, missing values and spaces is CSV as it stands.
_NOT_PLAIN_CSV = re.compile(r"""['"{%?\s]""")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED_SPACES = {"n": " ", "r": " ", "t": " "}  # A cell must stay on one line.
_BYTES_PER_CELL = 24  # An estimate of the memory that reading takes.
_MOST_INDEX_DIGITS = 9  # Longer indices are out of range, and int() refuses very long ones.


def open_arff(name: str, text: str) -> Table:
    """Return the table in an ARFF text. A last attribute that is nominal is taken as the labels."""
    lines = [line.strip() for line in text.split("\n")]
    n_header_lines = _count_header_lines(name, lines)
    types = _attribute_types(name, lines[:n_header_lines])
    n_bytes = _BYTES_PER_CELL * len(types) * len(lines)
    require_memory(n_bytes, f"'{name}'", "Save fewer attributes in it.")

    nominal = [column for column, tokens in types.items() if tokens[0] == "{"]
    # A sparse row leaves out zeros, and the first value of a nominal attribute.
    defaults = [_as_csv_cell(tokens[1]) if tokens[0] == "{" else "0" for tokens in types.values()]
    csv_lines = []
    n_weighted = 0
    for number, line in enumerate(lines[n_header_lines:], start=n_header_lines + 1):
        if _NOT_PLAIN_CSV.search(line):
            tokens = _tokenize(line)
            if _ends_with_weight(tokens):
                tokens = tokens[:-3]
                n_weighted += 1
            cells = _as_csv_cells(name, number, tokens, defaults)
            n_cells = len(cells)
            csv_lines.append(",".join(cells))
        else:
            n_cells = line.count(",") + 1 if line else 0
            csv_lines.append(line)
        if n_cells not in (0, len(types)):
            raise damaged(name, "ARFF", f"line {number} has {n_cells} of {len(types)} values")

    columns = list(types)
    layout = TextLayout(",", ".", names=columns, header=columns, n_skipped=n_header_lines)
    # Empty lines stand in for the header, so that every line keeps its number.
    csv_text = "\n" * n_header_lines + "\n".join(csv_lines)
    table = parse(DelimitedText(name, csv_text.encode(), layout))
    notices = list(table.notices)
    if n_weighted:
        notices.append(f"Ignored the weights of {n_weighted:,} rows.")
    target = columns[-1] if columns[-1] in nominal else None
    return replace(table, notices=tuple(notices), categories=frozenset(nominal), target=target)


def _count_header_lines(name: str, lines: list[str]) -> int:
    """Return the number of lines up to and including @data, or raise InputError if it is absent."""
    for number, line in enumerate(lines, start=1):
        if line.lower().startswith("@data"):
            return number
    raise damaged(name, "ARFF", "it has no @data line")


def _attribute_types(name: str, header_lines: list[str]) -> dict[str, list[str]]:
    """Return the tokens of each attribute's type, such as ["real"] or ["{", "yes", "no", "}"]."""
    types = {}
    for number, line in enumerate(header_lines, start=1):
        if not line.lower().startswith("@attribute"):
            continue
        match = _ATTRIBUTE.fullmatch(line)
        tokens = _tokenize(match["type"]) if match else []
        if match is None or tokens in ([], ["{"]):
            raise damaged(name, "ARFF", f"line {number} declares no attribute")
        if tokens[0].lower() == "relational":
            raise InputError(
                f"'{name}' holds bags of samples (a relational attribute). Flatten them first, so "
                "that each row is one sample."
            )
        types[_unquote(match["name"])] = tokens
    if len(types) < 2:
        raise damaged(name, "ARFF", "it declares fewer than two attributes")
    return types


def _ends_with_weight(tokens: list[str]) -> bool:
    """Return whether a row's values are followed by a weight, such as {0.5}."""
    return len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"


def _as_csv_cells(name: str, line_number: int, tokens: list[str], defaults: list[str]) -> list[str]:
    """Return a row's CSV cells. A sparse row, {index value, …}, is filled up with `defaults`."""
    if not tokens or tokens[0] != "{":
        return list(map(_as_csv_cell, tokens))

    indices = tokens[1:-1:2]
    values = tokens[2:-1:2]
    indices_are_valid = all(
        index.isdecimal() and len(index) <= _MOST_INDEX_DIGITS and int(index) < len(defaults)
        for index in indices
    )
    if tokens[-1] != "}" or len(indices) != len(values) or not indices_are_valid:
        raise damaged(name, "ARFF", f"line {line_number} is not a valid sparse row")
    cells = defaults.copy()
    for index, value in zip(indices, values, strict=True):
        cells[int(index)] = _as_csv_cell(value)
    return cells


def _tokenize(line: str) -> list[str]:
    """Return a line's values and braces, without its comment."""
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _unquote(token: str) -> str:
    """Return a token without its quotes and escapes, if it is quoted."""
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return _ESCAPE.sub(lambda escape: _ESCAPED_SPACES.get(escape[1], escape[1]), token[1:-1])


def _as_csv_cell(token: str) -> str:
    """Return a value quoted as CSV wants it. ARFF's missing value becomes an empty cell."""
    if token == "?":
        return ""
    return '"' + _unquote(token).replace('"', '""') + '"'

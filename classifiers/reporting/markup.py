"""A table of text in other languages, in each of which the text stays text."""

import re
from html import escape

from classifiers.utils.formatting import TextTable


def markdown(table: TextTable) -> str:
    def line(cells: tuple[str, ...]) -> str:
        plain = (re.sub(r"([\\`*_\[\]<>|$&~#!])", r"\\\1", cell) for cell in cells)
        return "| " + " | ".join(plain) + " |"

    columns, rows = table
    return "\n".join([line(columns), "|:--" + "|--:" * (len(columns) - 1) + "|", *map(line, rows)])


_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a line break, a bracket or a star would be taken for its option.
    "*": "{*}",
    "−": "$-$",
    "×": r"$\times$",
}


def latex(table: TextTable) -> str:
    def line(cells: tuple[str, ...]) -> str:
        return " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in cells) + r" \\"

    columns, rows = table
    start = r"\begin{tabular}{l" + "r" * (len(columns) - 1) + "}"
    rule = r"\hline"
    return "\n".join([start, rule, line(columns), rule, *map(line, rows), rule, r"\end{tabular}"])


def html(table: TextTable) -> str:
    def line(cells: tuple[str, ...], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "\n".join(
        ["<table>", line(table[0], "th"), *(line(row, "td") for row in table[1]), "</table>"]
    )

"""A table of text as Markdown, LaTeX or HTML, with whatever would act as markup escaped."""

import re
from html import escape

from classifiers.utils.formatting import TextTable

_MARKDOWN_SPECIAL = re.compile(r"([\\`*_\[\]<>|$&~#!])")
_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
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
)


def markdown(table: TextTable) -> str:
    """Return the table in Markdown, with the first column aligned left and the others right."""

    def line(cells: tuple[str, ...]) -> str:
        escaped = [_MARKDOWN_SPECIAL.sub(r"\\\1", cell) for cell in cells]
        return "| " + " | ".join(escaped) + " |"

    titles, rows = table
    alignments = "|:--" + "|--:" * (len(titles) - 1) + "|"
    return "\n".join([line(titles), alignments, *map(line, rows)])


def latex(table: TextTable) -> str:
    """Return the table as a `tabular`, with the first column aligned left and the others right."""

    def line(cells: tuple[str, ...]) -> str:
        return " & ".join(cell.translate(_LATEX_ESCAPES) for cell in cells) + r" \\"

    titles, rows = table
    start = r"\begin{tabular}{l" + "r" * (len(titles) - 1) + "}"
    rule = r"\hline"
    return "\n".join([start, rule, line(titles), rule, *map(line, rows), rule, r"\end{tabular}"])


def html(table: TextTable) -> str:
    """Return the table as an HTML element."""

    def line(cells: tuple[str, ...], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    titles, rows = table
    body = [line(row, "td") for row in rows]
    return "\n".join(["<table>", line(titles, "th"), *body, "</table>"])

"""A table of text in other languages, in each of which the text stays text."""

import re

from classifiers.experiment.report import TextTable


def markdown(table: TextTable) -> str:
    def line(cells: tuple[str, ...]) -> str:
        plain = (re.sub(r"([\\`*_\[\]<>|$&~#!])", r"\\\1", cell) for cell in cells)
        return "| " + " | ".join(plain) + " |"

    columns, rows = table
    return "\n".join([line(columns), "|:--" + "|--:" * (len(columns) - 1) + "|", *map(line, rows)])

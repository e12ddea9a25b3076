"""Docstrings whose Parameters section is written from the parameters' declarations."""

import inspect
import textwrap
from typing import TypeVar

from classifiers.utils.parameters import declarations

Estimator = TypeVar("Estimator", bound=type)

_HEADING = "Parameters\n----------\n"


def parameter_entry(name: str, kind: str, description: str) -> str:
    """Return one entry of a Parameters section, in the numpydoc form."""
    text = textwrap.fill(description, 88, initial_indent="    ", subsequent_indent="    ")
    return f"{name} : {kind}\n{text}\n"


def with_entries(docstring: str | None, entries: list[str]) -> str:
    """Return the docstring with these entries at the end of its Parameters section.

    If it has no such section, one is made in front of its other sections.
    """
    lines = inspect.cleandoc(docstring or "").splitlines()
    titles = [
        number
        for number, next_line in enumerate(lines[1:])
        if next_line.startswith("---") and lines[number] != "Parameters"
    ]
    end = titles[0] if titles else len(lines)
    before = "\n".join(lines[:end]).rstrip() + "\n"
    if _HEADING not in before:
        before += "\n" + _HEADING
    return before + "".join(entries) + "\n" + "\n".join(lines[end:])


def document_parameters(estimator: Estimator) -> Estimator:
    """Add each declared parameter of an estimator class to its docstring.

    Put it above `@dataclass`, which must make the constructor first.
    """
    entries = [
        parameter_entry(name, f"{param.legal}, default={param.default!r}", param.help)
        for name, param in declarations(estimator).items()
    ]
    estimator.__doc__ = with_entries(estimator.__doc__, entries)
    return estimator

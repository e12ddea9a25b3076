"""The options of reading, declared once for Python, the command and the window."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from classifiers.utils.errors import InputError, Message, flag, listing

Kind = Literal["choice", "text", "file", "switch", "names", "pairs"]
Offers = dict[str, Mapping[str, str]]  # For each option that applies: its values, described.
_TYPES: dict[Kind, tuple[type, ...]] = {
    "choice": (str, type(None)),
    "text": (str, type(None)),
    "file": (str, type(None)),
    "switch": (bool,),
    "names": (tuple,),
    "pairs": (dict,),
}


@dataclass(frozen=True)
class Option:
    """One option of reading.

    Attributes:
        title: Its name in the window.
        help: What it does.
        kind: What it takes: one of the reader's offers, free text, a path, yes or no, several
            names, or a new name for each of some old ones.
        form: What its value looks like in the command's help.
        place: Where the window has it: in Load Data itself, under Options, or in a dialog.
        words: Its legal values, each with its meaning, if they are fixed.
        joined_by: If Python may give a tuple for it, what stands between the parts in text.
        outdates: The options that name things which a change of this one replaces.
    """

    title: str
    help: str
    kind: Kind = "choice"
    form: str = "NAME"
    place: Literal["Load Data", "Options", "Columns…", "Classes…"] = "Options"
    words: Mapping[str, str] = field(default_factory=dict)
    joined_by: str = ""
    outdates: tuple[str, ...] = ()

    def checked(self, name: str, value: Any) -> Any:
        """Return a value, as Python users and JSON give it, as it is stored and compared."""
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if isinstance(value, list):
            value = tuple(value)
        if isinstance(value, str) and self.kind == "names":
            value = (value,)
        if not isinstance(value, _TYPES[self.kind] + ((tuple,) if self.joined_by else ())):
            raise InputError(f"The data's option '{name}' cannot be {value!r}.")
        if self.words and value is not None and value not in self.words:
            raise InputError(f"'{name}' takes {listing(self.words)}, not '{value}'.")
        return value


def _option(title: str, help: str, kind: Kind = "choice", **rest: Any) -> Any:
    """Return a dataclass field that carries its declaration."""
    metadata = {"option": Option(title, help, kind, **rest)}
    if kind == "pairs":
        return field(default_factory=dict, hash=False, metadata=metadata)
    return field(default={"switch": False, "names": ()}.get(kind), metadata=metadata)


_CLASSES = ("rename", "leave_out")
_NAMES = (*_CLASSES, "targets", "groups")
_COLUMNS = (*_NAMES, "inputs", "categories", "keep")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read data. What is left at its default is chosen from the data."""

    sheet: str | None = _option(
        "Sheet", "The sheet of a workbook.", place="Load Data", outdates=_COLUMNS
    )
    inputs: str | tuple[str, ...] | None = _option(
        "Inputs", "The variable, or columns, to learn from.", place="Load Data", joined_by=","
    )
    targets: str | None = _option(
        "Targets",
        "The variable or column of each sample's class.",
        place="Load Data",
        outdates=_CLASSES,
    )
    letter_case: str | None = _option(
        "Letter case",
        "Whether labels such as 'Yes' and 'yes' are one class.",
        place="Load Data",
        words={"merge": "one class", "keep": "separate classes"},
        outdates=_CLASSES,
    )
    samples_in: str | None = _option(
        "Samples in",
        "Which way the samples lie, in a square matrix.",
        place="Load Data",
        words={"rows": "first", "columns": "last"},
    )
    labels_file: str | None = _option(
        "Labels file", "Take the labels from this file.", "file", form="FILE", outdates=_NAMES
    )
    test: str | None = _option(
        "Test set", "Other data of the same kind, to test on.", "file", form="DATA"
    )
    test_labels_file: str | None = _option(
        "Test labels", "Take the test set's labels from this file.", "file", form="FILE"
    )
    groups: str | None = _option(
        "Group by",
        "A column, a variable, 'subfolder' or 'none'. Samples of one group, such as one person, "
        "stay on one side of the split.",
    )
    copies: str | None = _option(
        "Copies",
        "Whether repeated rows, and resized, re-saved or turned images, stay on one side of the "
        "split.",
        words={"together": "on one side", "apart": "split like other samples"},
    )
    image_shape: tuple[int, ...] | str | None = _option(
        "Image size",
        "If each row is an image: height x width, such as 28x28; or none.",
        "text",
        form="HxW",
        joined_by="x",
    )
    transpose: bool = _option("Transpose", "Turn images that lie on their side.", "switch")
    size: tuple[int, ...] | str | None = _option(
        "Resize to",
        "Resize the images to height x width, such as 64x64; or original.",
        "text",
        form="HxW",
        joined_by="x",
    )
    fit: str | None = _option(
        "Resize by",
        "What is done with an image of other proportions.",
        words={"pad": "keeps all", "crop": "keeps the middle", "stretch": "changes proportions"},
    )
    grey: bool = _option("Grey", "Read colour image files as grey.", "switch")
    decimal: str | None = _option(
        "Decimal mark",
        "Needed only if every number is like 1,234.",
        words={"dot": "1,234.5", "comma": "1.234,5"},
    )
    encoding: str | None = _option(
        "Encoding",
        "Of the text, such as cp1250, if letters come out wrong.",
        "text",
        outdates=_COLUMNS,
    )
    categories: tuple[str, ...] = _option(
        "As categories", "Read this column as categories.", "names", place="Columns…"
    )
    keep: tuple[str, ...] = _option(
        "Keep", "Learn from this column, which would be left out.", "names", place="Columns…"
    )
    rename: dict[str, str] = _option(
        "New name", "Rename a class.", "pairs", form="OLD=NEW", place="Classes…"
    )
    leave_out: tuple[str, ...] = _option(
        "Leave out", "Leave a class out.", "names", form="CLASS", place="Classes…"
    )

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            vars(self)[name] = option.checked(name, getattr(self, name))


OPTIONS: dict[str, Option] = {entry.name: entry.metadata["option"] for entry in fields(ReadOptions)}
DEFAULTS = ReadOptions()
NO_GROUPS = "none"


def undoable(text: str, option: str, value: str) -> Message:
    """Return a notice of one of the reader's choices, with the option and value that undo it."""
    return Message(text, option, f"{flag(option)} {value}", undoes=True)

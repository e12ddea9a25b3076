"""The options of reading, declared once for Python, the command and the window."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

from classifiers.io.streams import EXAMPLE_PREFIX
from classifiers.utils.docstrings import parameter_entry
from classifiers.utils.errors import InputError, Message, flag, listing
from classifiers.utils.paths import expanded

Kind = Literal["choice", "text", "file", "switch", "names", "pairs"]
Offers = dict[str, Mapping[str, str]]  # For each option that applies: its values, described.
# The types that an option of each kind is stored as.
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
    """This declares one option of reading.

    Attributes
    ----------
    title
        Its name in the window.
    help
        What it does.
    kind
        What it takes: one of the reader's offers, free text, a path, yes or no, several names, or a
        new name for each of some old ones.
    form
        What its value looks like in the command's help.
    place
        Where the window has it: in Load Data itself, under Options, or in a dialog.
    words
        Its legal values, each with its meaning, if they are fixed.
    joined_by
        If Python may give a tuple for it, what stands between its items in text.
    outdates
        The options that are reset when this one changes, since they name columns or classes that
        may then be gone.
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
        """Return a value from Python or JSON in its stored form, or raise InputError."""
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if isinstance(value, list):
            value = tuple(value)
        if isinstance(value, str) and self.kind == "names":
            value = (value,)
        types = _TYPES[self.kind]
        if self.joined_by:
            types += (tuple,)
        if not isinstance(value, types):
            raise InputError(f"The data's option '{name}' cannot be {value!r}.")
        if self.words and value is not None and value not in self.words:
            raise InputError(f"'{name}' takes {listing(self.words)}, not '{value}'.")
        return value

    def legal(self) -> str:
        """Return what it takes in Python, as a docstring says it."""
        if self.words:
            return "{" + ", ".join(f'"{word}"' for word in self.words) + "}, optional"
        if self.joined_by:
            return "str or tuple, optional"
        return {
            "file": "str or path, optional",
            "switch": "bool, default=False",
            "names": "str or sequence of str, optional",
            "pairs": "dict of str to str, optional",
        }.get(self.kind, "str, optional")


def _option(title: str, help: str, kind: Kind = "choice", **details: Any) -> Any:
    """Return a dataclass field that carries its declaration, with the default for its kind."""
    metadata = {"option": Option(title, help, kind, **details)}
    if kind == "pairs":
        return field(default_factory=dict, hash=False, metadata=metadata)
    if kind == "names":
        return field(default=(), metadata=metadata)
    if kind == "switch":
        return field(default=False, metadata=metadata)
    return field(default=None, metadata=metadata)


# The options that name classes, those that may also name a labels file's columns, and all that
# name anything in the data.
_CLASS_OPTIONS = ("rename", "leave_out")
_LABEL_OPTIONS = (*_CLASS_OPTIONS, "targets", "groups")
_NAMING_OPTIONS = (*_LABEL_OPTIONS, "inputs", "categories", "keep")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """These options say how to read data. What is left at its default is chosen from the data."""

    sheet: str | None = _option(
        "Sheet", "The sheet to read, in a workbook.", place="Load Data", outdates=_NAMING_OPTIONS
    )
    inputs: str | tuple[str, ...] | None = _option(
        "Inputs",
        "The variable, or the columns, that hold the features to learn from.",
        place="Load Data",
        joined_by=",",
    )
    targets: str | None = _option(
        "Targets",
        "The variable or column that holds each sample's class.",
        place="Load Data",
        outdates=_CLASS_OPTIONS,
    )
    letter_case: str | None = _option(
        "Letter case",
        "Whether labels such as 'Yes' and 'yes' are one class or two.",
        place="Load Data",
        words={"merge": "one class", "keep": "separate classes"},
        outdates=_CLASS_OPTIONS,
    )
    samples_in: str | None = _option(
        "Samples in",
        "Whether the samples are the rows or the columns. Only a square matrix needs this.",
        place="Load Data",
        words={"rows": "first", "columns": "last"},
    )
    labels_file: str | None = _option(
        "Labels file",
        "A separate file that holds the labels.",
        "file",
        form="FILE",
        outdates=_LABEL_OPTIONS,
    )
    test: str | None = _option(
        "Test set", "A separate file or folder of samples to test on.", "file", form="DATA"
    )
    test_labels_file: str | None = _option(
        "Test labels", "A separate file that holds the test set's labels.", "file", form="FILE"
    )
    groups: str | None = _option(
        "Group by",
        "Keep the samples of one group, such as one person, on one side of the split. Give the "
        "column or variable that names the groups, or 'subfolder', or 'none'.",
    )
    copies: str | None = _option(
        "Copies",
        "Whether copies stay on one side of the split. Copies are repeated rows, and images that "
        "were resized, re-saved or turned.",
        words={"together": "on one side", "apart": "split like other samples"},
    )
    image_shape: tuple[int, ...] | str | None = _option(
        "Image size",
        "If each row holds an image, its height x width, such as 28x28. Give 'none' if the rows "
        "are not images.",
        "text",
        form="HxW",
        joined_by="x",
    )
    transpose: bool = _option(
        "Transpose", "Swap the rows and columns of images that lie on their side.", "switch"
    )
    size: tuple[int, ...] | str | None = _option(
        "Resize to",
        "Resize the images to this height x width, such as 64x64. Give 'original' to keep large "
        "images from being reduced.",
        "text",
        form="HxW",
        joined_by="x",
    )
    fit: str | None = _option(
        "Resize by",
        "How to resize an image of other proportions: pad its edges, crop it, or stretch it.",
        words={"pad": "keeps all", "crop": "keeps the middle", "stretch": "changes proportions"},
    )
    grey: bool = _option("Grey", "Read colour image files as grey.", "switch")
    decimal: str | None = _option(
        "Decimal mark",
        "Whether a dot or a comma marks the decimals. This is needed only if every number could "
        "be read either way, as 1,234 can.",
        words={"dot": "1,234.5", "comma": "1.234,5"},
    )
    encoding: str | None = _option(
        "Encoding",
        "The encoding of a text file, such as cp1250. Give it if letters come out wrong.",
        "text",
        outdates=_NAMING_OPTIONS,
    )
    categories: tuple[str, ...] = _option(
        "As categories",
        "Read this column as categories, even if it holds numbers.",
        "names",
        place="Columns…",
    )
    keep: tuple[str, ...] = _option(
        "Keep",
        "Learn from this column, which would otherwise be left out.",
        "names",
        place="Columns…",
    )
    rename: dict[str, str] = _option(
        "New name",
        "Rename a class. Classes that get the same name are merged.",
        "pairs",
        form="OLD=NEW",
        place="Classes…",
    )
    leave_out: tuple[str, ...] = _option(
        "Leave out", "Leave out the samples of this class.", "names", form="CLASS", place="Classes…"
    )

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            vars(self)[name] = option.checked(name, getattr(self, name))  # The class is frozen.

    def _path_fields(self) -> list[str]:
        """Return the names of the fields that can hold a path."""
        return [name for name, option in OPTIONS.items() if option.kind == "file"]

    def with_paths(self, change: Callable[[str], str]) -> Self:
        """Return it with `change` applied to each file and folder that it names."""
        changed: dict[str, Any] = {}
        for name in self._path_fields():
            path = getattr(self, name)
            if path and not path.startswith(EXAMPLE_PREFIX):
                changed[name] = change(path)
        return replace(self, **changed)


OPTIONS: dict[str, Option] = {entry.name: entry.metadata["option"] for entry in fields(ReadOptions)}
DEFAULTS = ReadOptions()
NO_GROUPS = "none"


def option_entries() -> list[str]:
    """Return an entry for each option, for the Parameters section of a docstring."""
    return [parameter_entry(name, option.legal(), option.help) for name, option in OPTIONS.items()]


def absolute_path(path: str) -> str:
    """Return a path that holds from any folder. An example's name is returned as it is."""
    return path if path.startswith(EXAMPLE_PREFIX) else str(expanded(path).absolute())


def undoable(text: str, option: str, value: str) -> Message:
    """Return a notice of one of the reader's choices, with the option and value that undo it."""
    return Message(text, option, f"{flag(option)} {value}", undoes=True)

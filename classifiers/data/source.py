"""Where data is and how to read it; the one way in for the window, the command and Python."""

import os
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any, get_args, get_type_hints

from classifiers.data.dataset import Dataset
from classifiers.errors import InputError, listing

EXAMPLE = "example:"
FILES = ("path", "test", "labels_file", "test_labels_file")
WORDS = {
    "samples_in": {"rows": "first", "columns": "last"},
    "fit": {"pad": "keeps all", "crop": "keeps the middle", "stretch": "changes proportions"},
    "letter_case": {"merge": "one class", "keep": "separate classes"},
    "decimal": {"dot": "1,234.5", "comma": "1.234,5"},
}


@dataclass(frozen=True)
class DataSource:
    """`path` is a file, a folder, or an example such as "example:iris".

    What is left as None is chosen from the data. The manual's page on data explains each option.
    """

    path: str
    inputs: str | tuple[str, ...] | None = None
    targets: str | None = None
    image_shape: tuple[int, ...] | str | None = None
    test: str | None = None  # A separate test set, read in the same way.
    digest: str | None = None  # If given, other data under this path is refused.
    _: KW_ONLY
    labels_file: str | None = None
    test_labels_file: str | None = None
    sheet: str | None = None
    groups: str | None = None
    categories: tuple[str, ...] = ()
    decimal: str | None = None
    encoding: str | None = None
    samples_in: str | None = None
    transpose: bool = False
    size: tuple[int, ...] | str | None = None
    fit: str | None = None
    grey: bool = False
    letter_case: str | None = None
    rename: dict[str, str] = field(default_factory=dict, hash=False)
    leave_out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Paths and lists, as Python users and JSON give them, to what is stored and compared.
        hints = get_type_hints(DataSource)
        for name in (entry.name for entry in fields(self)):
            value = getattr(self, name)
            if isinstance(value, os.PathLike | list):
                value = tuple(value) if isinstance(value, list) else os.fspath(value)
            elif isinstance(value, str) and hints[name] == tuple[str, ...]:
                value = (value,)
            if not isinstance(value, _plain_types(hints[name])):
                raise InputError(f"The data's option '{name}' cannot be {value!r}.")
            if value is not None and value not in WORDS.get(name, [value]):
                raise InputError(f"'{name}' takes {listing(WORDS[name])}, not '{value}'.")
            vars(self)[name] = value

    def load(self) -> Dataset:
        from classifiers.data.reading import read_source  # The window does without the readers.

        data = read_source(self)
        if self.digest is not None and self.digest != data.digest:
            raise InputError(
                f"The data in '{self.path}' is not the data that this was made for: it has "
                "changed. Restore it, or use it as it is now (in a job file, remove the digest)."
            )
        return data

    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        plain = vars(DataSource(""))
        return {name: value for name, value in vars(self).items() if value != plain[name]}

    def with_paths(self, change: Callable[[str], str]) -> "DataSource":
        """With `change` applied to each file and folder that it names."""
        paths: dict[str, Any] = {name: getattr(self, name) for name in FILES}
        for name, path in paths.items():
            if path and not path.startswith(EXAMPLE):
                paths[name] = change(path)
        return replace(self, **paths)


def load(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read a file, a folder or an example.

    The options, such as `inputs`, `targets` and `image_shape`, are those of `DataSource`. They
    are needed only where the data is ambiguous.
    """
    return DataSource(os.fspath(path), **options).load()


def _plain_types(hint: Any) -> tuple[type, ...]:
    options = [hint] if getattr(hint, "__origin__", None) else get_args(hint) or [hint]
    return tuple(getattr(option, "__origin__", option) for option in options)


Offers = dict[str, Mapping[str, str]]  # For each option that applies: its values, described.

"""Where data is and how to read it; the one way in for the window, the command and Python."""

import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from classifiers.data.dataset import Dataset
from classifiers.io.options import OPTIONS, ReadOptions
from classifiers.io.streams import EXAMPLE
from classifiers.utils.errors import InputError
from classifiers.utils.paths import expanded

FILES = ("path", *(name for name, option in OPTIONS.items() if option.kind == "file"))


@dataclass(frozen=True)
class DataSource(ReadOptions):
    """`path` is a file, a folder, or an example such as "example:iris".

    The keywords are those of `ReadOptions`, which the manual's page on data explains.
    """

    path: str
    _: KW_ONLY
    digest: str | None = None  # If given, other data under this path is refused.

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.path, str | os.PathLike):
            raise InputError(f"The data's option 'path' cannot be {self.path!r}.")
        vars(self)["path"] = os.fspath(self.path)

    def load(self) -> Dataset:
        """Read the data, with its test set."""
        from classifiers.io.reading import read_training  # The window does without the readers.

        data = read_training(self.path, self)
        if self.digest is not None and self.digest != data.digest:
            raise InputError(
                f"The data in '{self.path}' is not the data that this was made for: it has "
                "changed. Restore it, or use it as it is now.",
                option="digest",
                usage="--digest, or the digest in a script or job file, must then go",
            )
        return data

    def given(self) -> dict[str, Any]:
        """Return the path, and the options that are not at their defaults."""
        plain = vars(DataSource(""))
        changed = {name: value for name, value in vars(self).items() if value != plain[name]}
        return {"path": self.path} | changed

    def paths(self) -> list[str]:
        """Return the files and folders that it names."""
        named = (getattr(self, name) for name in FILES)
        return [path for path in named if path and not path.startswith(EXAMPLE)]

    def absolute(self) -> "DataSource":
        """Return it with paths that hold from any folder."""
        return self.with_paths(lambda name: str(expanded(name).absolute()))

    def with_paths(self, change: Callable[[str], str]) -> "DataSource":
        """Return it with `change` applied to each file and folder that it names."""
        paths = self.paths()
        named = {name: getattr(self, name) for name in FILES}
        changed: dict[str, Any] = {n: change(path) for n, path in named.items() if path in paths}
        return replace(self, **changed)


def load(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read a file, a folder or an example.

    The options, such as `inputs`, `targets` and `image_shape`, are those of `DataSource`. They
    are needed only where the data is ambiguous.
    """
    return DataSource(os.fspath(path), **options).load()

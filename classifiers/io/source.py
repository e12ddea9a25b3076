"""Where data is and how to read it; the one way in for the window, the command and Python."""

import os
from dataclasses import KW_ONLY, dataclass
from typing import Any

from classifiers.data.dataset import Dataset
from classifiers.io.options import ReadOptions, absolute_path, option_entries
from classifiers.io.streams import EXAMPLE_PREFIX
from classifiers.utils.docstrings import with_entries
from classifiers.utils.errors import InputError


@dataclass(frozen=True)
class DataSource(ReadOptions):
    """A data source says where data is and how to read it, without reading it.

    The options are needed only where the data is ambiguous. The manual's page on data has more on
    each.

    Parameters
    ----------
    path : str or path
        A file, a folder, or an example such as "example:iris".
    digest : str, optional
        The `digest` of the data as it was once read. If it has changed since, it is refused.

    Attributes
    ----------
    path : str
        As given. Every other parameter is an attribute too.

    Examples
    --------
    >>> from classifiers import DataSource
    >>> source = DataSource("example:iris", leave_out="setosa")
    >>> source.load().class_counts
    {'versicolor': 50, 'virginica': 50}
    """

    path: str
    _: KW_ONLY
    digest: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.path, str | os.PathLike):
            raise InputError(f"The data's option 'path' cannot be {self.path!r}.")
        vars(self)["path"] = os.fspath(self.path)  # The class is frozen.

    def load(self) -> Dataset:
        """Read the data.

        Returns
        -------
        data : Dataset
            The samples and their labels, with the test set if there is one.

        Examples
        --------
        >>> from classifiers import DataSource
        >>> DataSource("example:wine").load().X.shape
        (178, 13)
        """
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
        defaults = vars(DataSource(""))
        changed = {name: value for name, value in vars(self).items() if value != defaults[name]}
        return {"path": self.path} | changed

    def _path_fields(self) -> list[str]:
        return ["path", *super()._path_fields()]

    def paths(self) -> list[str]:
        """Return the files and folders that it names. An example is none."""
        named = [getattr(self, name) for name in self._path_fields()]
        return [path for path in named if path and not path.startswith(EXAMPLE_PREFIX)]

    def absolute(self) -> "DataSource":
        """Return it with absolute paths, which hold from any folder."""
        return self.with_paths(absolute_path)


def load(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read labelled data from a file, a folder or an example.

    The options are those of `DataSource`. They are needed only where the data is ambiguous.

    Parameters
    ----------
    path : str or path
        A file, a folder, or an example such as "example:iris".

    Returns
    -------
    data : Dataset
        The samples and their labels, with the test set if there is one. Its `notices` say what was
        decided in reading it.

    Raises
    ------
    InputError
        If the data cannot be read, or an option is needed. The message says what to do.

    Examples
    --------
    >>> from classifiers import load
    >>> data = load("example:digits", size="16x16")
    >>> data.X.shape, data.image_shape
    ((1797, 256), (16, 16))
    """
    return DataSource(os.fspath(path), **options).load()


DataSource.__doc__ = with_entries(DataSource.__doc__, option_entries())
load.__doc__ = with_entries(load.__doc__, option_entries())

"""Hold the named arrays of a file, and read each only when it is needed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from classifiers.data.shapes import shape_text
from classifiers.io.arrays.names import set_of, stem
from classifiers.io.labels import is_one_hot
from classifiers.utils.errors import InputError, listing
from classifiers.utils.memory import require_memory

_LARGEST_ONE_HOT = 20_000_000  # A matrix of more elements is not read to see if it is one-hot.


@dataclass(frozen=True)
class Variable:
    """A variable is one array of a file. It is read only when its `values` are asked for.

    Attributes
    ----------
    name : str
        Its name in the file.
    shape : tuple of int
        Its shape, which is () if it cannot be read.
    kind : str
        "numbers", "text" or "records", or else a few words on what it is.
    read : callable
        Returns the array.
    item_size : int
        The bytes of memory that reading takes for each element. It is 0 if the array is in memory
        already, or stays on the disk.
    samples_first : bool
        Whether the first axis is known to be the samples, since it was stacked from a list of them.
    """

    name: str
    shape: tuple[int, ...]
    kind: str
    read: Callable[[], np.ndarray]
    item_size: int = 8
    samples_first: bool = False

    @classmethod
    def of(cls, name: str, values: np.ndarray, *, samples_first: bool = False) -> "Variable":
        """Return the variable of an array that needs no reading."""
        kind = kind_of(values.dtype)
        return cls(
            name, values.shape, kind, lambda: values, item_size=0, samples_first=samples_first
        )

    @classmethod
    def unreadable(cls, name: str, kind: str, advice: str) -> "Variable":
        """Return a variable that is listed, but raises InputError with `advice` if it is read."""

        def refuse() -> np.ndarray:
            raise InputError(f"'{name}' holds {kind}, {advice}.")

        return cls(name, (), kind, refuse)

    @cached_property
    def values(self) -> np.ndarray:
        """The array. InputError is raised if memory cannot hold it and one copy of it."""
        n_bytes = 2 * self.item_size * self.size
        subject = f"'{self.name}' ({self.description})"
        require_memory(n_bytes, subject, "Save fewer or smaller samples.")
        return self.read()

    @property
    def size(self) -> int:
        """The number of elements."""
        return prod(self.shape)

    @property
    def description(self) -> str:
        """Its shape and kind, such as "150 × 4 numbers"."""
        return f"{shape_text(self.shape)} {self.kind}".strip()

    @property
    def could_be_labels(self) -> bool:
        """Whether it is a vector of numbers or text, or a one-hot matrix either way round."""
        if self.kind not in ("numbers", "text") or self.size < 2:
            return False
        is_vector = self.size == max(self.shape)
        if is_vector:
            return True
        if len(self.shape) != 2 or self.size > _LARGEST_ONE_HOT:
            return False
        return is_one_hot(self.values) or is_one_hot(self.values.T)


@dataclass(frozen=True)
class Variables:
    """This holds all the variables of a file.

    Attributes
    ----------
    file : str
        The file's name, for messages.
    by_name : dict of str to Variable
        The variables.
    matlab : bool
        Whether images are flattened by column and stacked along the last axis, as in MATLAB.
    inputs, targets : str or None
        The names of the inputs and of the labels, if the format itself says which they are.
    """

    file: str
    by_name: dict[str, Variable]
    matlab: bool = False
    inputs: str | None = None
    targets: str | None = None

    def descriptions(self) -> dict[str, str]:
        """Return each variable's shape and kind, for the options that offer a choice of them."""
        return {name: variable.description for name, variable in self.by_name.items()}

    def listing(self) -> str:
        """Return the variables with their shapes and kinds, as text for a message."""
        entries = [f"{name} ({text})" for name, text in self.descriptions().items()]
        return listing(entries) or "none"

    def find(self, name: str) -> Variable:
        """Return the variable of this name, or raise InputError."""
        if name not in self.by_name:
            raise InputError(f"'{self.file}' has no variable '{name}'. It has {self.listing()}.")
        return self.by_name[name]

    def counterpart(self, name: str | None) -> str | None:
        """Return the name here of what another file calls `name`: "x_test" for "x_train"."""
        if name is None or name in self.by_name:
            return name
        return next((other for other in self.by_name if stem(other) == stem(name)), None)

    def test_twin(self, name: str | None) -> Variable | None:
        """Return the test set's version of a variable, such as x_test for x_train, or None."""
        if not name:
            return None
        for other, variable in self.by_name.items():
            if other != name and stem(other) == stem(name) and set_of(other) == "test":
                return variable
        return None


def kind_of(dtype: np.dtype) -> str:
    """Return "records", "numbers" or "text" for a NumPy type, or else the type's name."""
    if dtype.names:
        return "records"
    if dtype.kind in "biuf":
        return "numbers"
    return "text" if dtype.kind in "SU" else dtype.name

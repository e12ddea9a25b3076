"""The named arrays of a file, and which of them are likely to be what."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from classifiers.data.dataset import shape_text
from classifiers.io.labels import is_one_hot
from classifiers.utils.errors import InputError, listing
from classifiers.utils.memory import require_memory

_PART = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?(?![a-z])|(?<=^[xy])_?(tr|te|ts)$")
_LABEL_NAME = re.compile(r"^[yt]$|label|target|class|gnd|species")
_INPUT_NAME = re.compile(r"^x$|input|fea|image|data|meas|pattern")
_MOST_PEEKED = 2 * 10**7


@dataclass(frozen=True)
class Variable:
    """Read only when its values are asked for. `kind` is "numbers", "text", or what else it is."""

    name: str
    shape: tuple[int, ...]
    kind: str
    read: Callable[[], np.ndarray]
    item_size: int = 8  # In memory: 0 if it is there already, or stays on the disk.
    samples_first: bool = False  # Known, not guessed: it was stacked from a list of samples.

    @classmethod
    def of(cls, name: str, values: np.ndarray, samples_first: bool = False) -> "Variable":
        return cls(name, values.shape, kind_of(values.dtype), lambda: values, 0, samples_first)

    @classmethod
    def unreadable(cls, name: str, kind: str, advice: str) -> "Variable":
        def refuse() -> np.ndarray:
            raise InputError(f"'{name}' holds {kind}, {advice}.")

        return cls(name, (), kind, refuse)

    @cached_property
    def values(self) -> np.ndarray:
        size = 2 * self.item_size * prod(self.shape)
        require_memory(size, f"'{self.name}' ({self.about})", "Save fewer or smaller samples.")
        return self.read()

    @property
    def about(self) -> str:
        return f"{shape_text(self.shape)} {self.kind}".strip()

    @property
    def could_label(self) -> bool:
        if self.kind not in ("numbers", "text") or not self.shape or prod(self.shape) < 2:
            return False
        if prod(self.shape) == max(self.shape):
            return True
        small = len(self.shape) == 2 and prod(self.shape) <= _MOST_PEEKED
        return small and (is_one_hot(self.values) or is_one_hot(self.values.T))


@dataclass(frozen=True)
class Variables:
    file: str
    by_name: dict[str, Variable]
    matlab: bool = False  # Images are flattened by column, and stacked along the last axis.
    inputs: str | None = None  # Where the format itself says which is which.
    targets: str | None = None

    def described(self) -> dict[str, str]:
        return {name: variable.about for name, variable in self.by_name.items()}

    def find(self, name: str) -> Variable:
        if name not in self.by_name:
            raise InputError(f"'{self.file}' has no variable '{name}'. It has {self._listing()}.")
        return self.by_name[name]

    def counterpart(self, name: str | None) -> str | None:
        """The name here of what another file calls `name`: 'x_test' for 'x_train'."""
        if name is None or name in self.by_name:
            return name
        return next((own for own in self.by_name if _role(own) == _role(name)), None)

    def named_as_labels(self, inputs: str) -> str | None:
        """Return the one variable beside the inputs that has a name such as 'y' or 'labels'."""
        names = [v.name for v in self._offered([inputs]) if _LABEL_NAME.search(_role(v.name))]
        return names[0] if len(names) == 1 else None

    def role(self, name: str) -> str:
        """Return a variable's name without its part and its marks: 'x' for 'X_train'."""
        return _role(name)

    def test_twin(self, name: str) -> Variable | None:
        twins = (v for own, v in self.by_name.items() if own != name and _role(own) == _role(name))
        return next((twin for twin in twins if _part(twin.name) in ("te", "ts")), None)

    def likely_inputs(self, taken: Iterable[str | None]) -> Variable:
        numeric = [v for v in self._offered(taken) if v.kind == "numbers" and prod(v.shape) > 1]
        found = _narrowed(
            numeric,
            lambda v: not _LABEL_NAME.search(_role(v.name)),
            lambda v: prod(v.shape) > max(v.shape),
            lambda v: any(self._labels(v, other) for other in self._offered([v.name])),
            lambda v: not v.could_label,
            lambda v: bool(_INPUT_NAME.search(_role(v.name))),
        )
        return self._only(found, "inputs")

    def likely_targets(self, counts: Iterable[int], taken: Iterable[str | None]) -> Variable | None:
        """`counts` are the numbers of samples that the inputs could have."""
        fitting = [v for v in self._offered(taken) if set(counts) & set(v.shape) and v.could_label]
        named = [v for v in self._offered(taken) if _LABEL_NAME.search(_role(v.name))]
        found = _narrowed(
            fitting or named or [v for v in self._offered(taken) if v.could_label or not v.shape],
            lambda v: v in named,
            lambda v: bool(v.shape),
            lambda v: v.could_label and 2 * len(np.unique(v.values)) <= max(v.shape),
        )
        usable = [v for v in found if v.shape or v.kind not in ("numbers", "text")]
        return self._only(usable, "targets") if usable else None

    def _offered(self, taken: Iterable[str | None]) -> list[Variable]:
        """Test and validation arrays follow their training twins, and are not offered alone."""
        trained = {_role(name) for name in self.by_name if _part(name) in ("", "tr")}
        return [
            variable
            for name, variable in self.by_name.items()
            if name not in taken and (_part(name) in ("", "tr") or _role(name) not in trained)
        ]

    def _labels(self, inputs: Variable, other: Variable) -> bool:
        return max(other.shape, default=0) in inputs.shape and other.could_label

    def _only(self, found: list[Variable], role: str) -> Variable:
        if len(found) == 1:
            return found[0]
        raise InputError(
            f"It is not clear which variable holds the {role}: '{self.file}' has "
            f"{self._listing()}. Name the {role} (--{role} NAME)."
        )

    def _listing(self) -> str:
        return listing(f"{name} ({about})" for name, about in self.described().items()) or "none"


def kind_of(dtype: np.dtype) -> str:
    if dtype.names:
        return "records"
    return "numbers" if dtype.kind in "biuf" else "text" if dtype.kind in "SU" else dtype.name


def _narrowed(found: list[Variable], *tests: Callable[[Variable], bool]) -> list[Variable]:
    """Apply each test in turn, while several are left, unless it would leave none."""
    for test in tests:
        if len(found) > 1:
            found = list(filter(test, found)) or found
    return found


def _part(name: str) -> str:
    """'tr', 'te', 'ts', 'va' or ''."""
    match = _PART.search(name.lower())
    return match[0].lstrip("_")[:2] if match else ""


def _role(name: str) -> str:
    return re.sub(r"[\W_]", "", _PART.sub("", name.lower()))

"""Parameters, declared once on an estimator's fields with `typing.Annotated`.

Validation, the window's form, `--set` and the reference page all read these declarations.
"""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, get_type_hints

from classifiers.utils.errors import InputError, listing


@dataclass(frozen=True)
class Param:
    """A parameter takes one of its `words` or, if it has `bounds`, numbers between them.

    Bounds that are integers ask for integers. The word "none" stands for `None`.
    """

    label: str
    help: str
    words: tuple[str, ...] = ()
    titles: tuple[tuple[str, str], ...] = ()  # What the window calls some of the words.
    bounds: tuple[float, float] | None = None
    per_layer: bool = False
    advanced: bool = False
    by_class: bool = False  # Whether Python may also give a dict from class to number.
    search: tuple[Any, ...] = ()  # What tuning tries: words, a range, or a range for each layer.
    name: str = ""  # Name and default come from the constructor's signature.
    default: Any = None

    @property
    def legal(self) -> str:
        """The legal values, in words."""
        forms = [f"'{word}'" for word in self.words]
        if self.bounds:
            low, high = (f"{b}" if self._whole else f"{b:g}" for b in self.bounds)
            number = f"a {'whole ' if self._whole else ''}number from {low} to {high}"
            forms.insert(0, number + (" for each layer, with commas between" * self.per_layer))
        return " or ".join(forms) if len(forms) < 3 else f"{', '.join(forms[:-1])} or {forms[-1]}"

    @property
    def _whole(self) -> bool:
        return self.bounds is not None and isinstance(self.bounds[0], int)

    def check(self, value: Any) -> Any:
        """The value in its plain form (a tuple, if there is one for each layer), or an error."""
        if value is None or isinstance(value, str):
            word = "none" if value is None else value
            if word in self.words:
                return None if word == "none" else word
        elif self.by_class and isinstance(value, dict):
            return value
        elif self.bounds:
            many = self.per_layer and isinstance(value, Iterable)
            numbers = list(value) if many else [value]
            if numbers and all(self._fits(number, *self.bounds) for number in numbers):
                plain = tuple((int if self._whole else float)(number) for number in numbers)
                return plain if self.per_layer else plain[0]
        raise self._refusal(as_text(value))

    def parse(self, text: str) -> Any:
        """Read a value as typed in the form or after `--set`."""
        text = text.strip()
        if text.lower() in self.words:
            return self.check(text.lower())
        try:
            parts = re.split(r"\s*[,;]\s*", text.strip("()[] "))
            numbers = [(int if self._whole else float)(part) for part in parts]
            return self.check(numbers if len(numbers) > 1 else numbers[0])
        except ValueError:
            raise self._refusal(text) from None

    def _fits(self, number: Any, low: float, high: float) -> bool:
        kind = Integral if self._whole else Real
        right_kind: bool = isinstance(number, kind) and not isinstance(number, bool)
        return right_kind and low <= number <= high

    def _refusal(self, text: str) -> InputError:
        return InputError(
            f"{self.label} ({self.name}) cannot be '{text}'. Give {self.legal}.", "parameters"
        )


def as_text(value: Any, digits: int = 12) -> str:
    """A value as `Param.parse` reads it."""
    if isinstance(value, list | tuple):
        return ", ".join(as_text(item, digits) for item in value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if digits > 16 else f"{value:.{digits}g}"
    return "none" if value is None else str(value)


def declarations(estimator: type) -> dict[str, Param]:
    """The declared parameters of an estimator class, its own before those it inherits."""
    constructor = inspect.getattr_static(estimator, "__init__")
    hints = get_type_hints(constructor, include_extras=True)
    parameters = inspect.signature(constructor).parameters
    owned = [name for owner in estimator.__mro__ for name in vars(owner) if name in parameters]
    return {
        name: replace(note, name=name, default=parameters[name].default)
        for name in dict.fromkeys([*owned, *parameters])
        for note in getattr(hints.get(name), "__metadata__", ())
        if isinstance(note, Param)
    }


def find(declared: Mapping[str, Param], name: str) -> Param:
    if name not in declared:
        raise InputError(
            f"There is no parameter '{name}'. There are {listing(declared, 20)}.",
            "parameters",
        )
    return declared[name]


def parse_values(declared: Mapping[str, Param], texts: Mapping[str, str]) -> dict[str, Any]:
    """Return the value of each typed parameter, or raise InputError for one that is not legal."""
    return {name: find(declared, name).parse(text) for name, text in texts.items()}

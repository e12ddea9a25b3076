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
    bounds: tuple[float, float] | None = None
    per_layer: bool = False  # Whether it takes a number for each layer.
    advanced: bool = False  # Whether the window folds it away.
    by_class: bool = False  # Whether Python may also give a dict from class to number.
    search: tuple[Any, ...] = ()  # What tuning tries: words, a range, or a range for each layer.
    titles: tuple[tuple[str, str], ...] = ()  # What the window calls some of the words.
    name: str = ""  # Name and default come from the constructor's signature.
    default: Any = None

    @property
    def legal(self) -> str:
        """Return the legal values, in words."""
        choices = [f"'{word}'" for word in self.words]
        if self.bounds:
            low, high = self.bounds
            if self._takes_integers:
                numbers = f"a whole number from {low} to {high}"
            else:
                numbers = f"a number from {low:g} to {high:g}"
            if self.per_layer:
                numbers += " for each layer, with commas between"
            choices.insert(0, numbers)
        if len(choices) < 3:
            return " or ".join(choices)
        return f"{', '.join(choices[:-1])} or {choices[-1]}"

    @property
    def _takes_integers(self) -> bool:
        return self.bounds is not None and isinstance(self.bounds[0], int)

    def check(self, value: Any) -> Any:
        """Return a legal value in its plain form, or raise InputError.

        The plain form is a word, None, an int or float, or a tuple with one for each layer.
        """
        if value is None or isinstance(value, str):
            word = "none" if value is None else value
            if word in self.words:
                return None if word == "none" else word
        elif self.by_class and isinstance(value, dict):
            return value
        else:
            is_list = self.per_layer and isinstance(value, Iterable)
            numbers = list(value) if is_list else [value]
            if numbers and all(map(self._is_legal_number, numbers)):
                plain = tuple(map(self._as_number, numbers))
                return plain if self.per_layer else plain[0]
        raise self._refusal(as_text(value))

    def parse(self, text: str) -> Any:
        """Read a value as it is typed in the form or after `--set`, or raise InputError."""
        text = text.strip()
        if text.lower() in self.words:
            return self.check(text.lower())
        try:
            items = re.split(r"\s*[,;]\s*", text.strip("()[] "))
            numbers = [self._as_number(item) for item in items]
            return self.check(numbers if len(numbers) > 1 else numbers[0])
        except ValueError:
            raise self._refusal(text) from None

    def _as_number(self, value: Any) -> float:
        return int(value) if self._takes_integers else float(value)

    def _is_legal_number(self, number: Any) -> bool:
        """Return whether a value is a number of the right kind, within the bounds."""
        kind: type = Integral if self._takes_integers else Real
        if self.bounds is None or isinstance(number, bool):
            return False
        low, high = self.bounds
        is_right_kind: bool = isinstance(number, kind)
        return is_right_kind and low <= number <= high

    def _refusal(self, text: str) -> InputError:
        return InputError(
            f"{self.label} ({self.name}) cannot be '{text}'. Give {self.legal}.", "parameters"
        )


def as_text(value: Any, digits: int = 12) -> str:
    """Return a value as `Param.parse` reads it. With 17 `digits`, a float is read back exactly."""
    if isinstance(value, list | tuple):
        return ", ".join(as_text(item, digits) for item in value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if digits > 16 else f"{value:.{digits}g}"
    return "none" if value is None else str(value)


def declarations(estimator: type) -> dict[str, Param]:
    """Return the declared parameters of an estimator class: its own, then those it inherits."""
    constructor = inspect.getattr_static(estimator, "__init__")
    hints = get_type_hints(constructor, include_extras=True)
    arguments = inspect.signature(constructor).parameters
    by_class = [name for base in estimator.__mro__ for name in vars(base) if name in arguments]
    declared = {}
    for name in dict.fromkeys([*by_class, *arguments]):
        for annotation in getattr(hints.get(name), "__metadata__", ()):
            if isinstance(annotation, Param):
                declared[name] = replace(annotation, name=name, default=arguments[name].default)
    return declared


def find(declared: Mapping[str, Param], name: str) -> Param:
    """Return a declared parameter, or raise InputError if there is none of that name."""
    if name not in declared:
        raise InputError(
            f"There is no parameter '{name}'. There are {listing(declared, 20)}.",
            "parameters",
        )
    return declared[name]


def parse_values(declared: Mapping[str, Param], texts: Mapping[str, str]) -> dict[str, Any]:
    """Return the value of each typed parameter, or raise InputError for one that is not legal."""
    return {name: find(declared, name).parse(text) for name, text in texts.items()}

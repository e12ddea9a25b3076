"""A task: a call of a typed function, made ready in the window and carried out in a worker.

The functions are in the modules named `…_tasks`. They use no Qt, and the window imports them, so
each imports what is slow only inside.
"""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Concatenate, Generic, ParamSpec, TypeVar

from classifiers.execution import context
from classifiers.features import weights
from classifiers.utils.errors import Notice

if TYPE_CHECKING:
    from classifiers.core.runner import Fitted

Answer = TypeVar("Answer", covariant=True)
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


class Task(Generic[Answer]):
    """A task is a module's function with all its arguments, which mypy checks against it."""

    def __init__(
        self,
        function: Callable[Arguments, Answer],
        /,
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        self._function: Callable[..., Answer] = function
        self._arguments = arguments
        self._keywords = keywords

    def __call__(self) -> Answer:
        return self._function(*self._arguments, **self._keywords)


class Question(Generic[Answer]):
    """A question is a function of a trained run, with all its arguments but that run."""

    def __init__(
        self,
        function: Callable[Concatenate["Fitted", Arguments], Answer],
        /,
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        self._function: Callable[..., Answer] = function
        self._arguments = arguments
        self._keywords = keywords

    def __call__(self, fitted: "Fitted") -> Answer:
        return self._function(fitted, *self._arguments, **self._keywords)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Question) and vars(self) == vars(other)


def without_downloads(task: Task[Value]) -> Value:
    """Carry out a task, in which only `fetch_weights` may download the network's weights."""
    with weights.without_downloads():
        return task()


def using(device: str, scheduler: str, task: Task[Value]) -> Value:
    """Carry out a task on a device and, unless `scheduler` is empty, with that cluster."""
    with context.using(device, scheduler):
        return task()


def with_notices(task: Task[Value]) -> tuple[Value, list[str]]:
    """Carry out a task, and return its answer with the notices that it gave, each once."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        answer = task()
    notices = (str(warning.message) for warning in caught if warning.category is Notice)
    return answer, list(dict.fromkeys(notices))

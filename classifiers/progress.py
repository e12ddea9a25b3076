"""Progress reports from deep inside a fit, without a callback in every signature."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

Listener = Callable[[str, float], None]
Item = TypeVar("Item")


@dataclass
class _Span:
    listener: Listener | None
    name: str
    position: float
    length: float


_current: ContextVar[_Span | None] = ContextVar("progress", default=None)


@contextmanager
def _enter(span: _Span) -> Iterator[None]:
    token = _current.set(span)
    try:
        if span.listener and span.name:
            span.listener(span.name, min(span.position, 1.0))
        yield
    finally:
        _current.reset(token)


@contextmanager
def listen(listener: Listener | None) -> Iterator[None]:
    """Send the stage's name and the share done to `listener`. None silences the work inside."""
    with _enter(_Span(listener, "", 0.0, 1.0)):
        yield


@contextmanager
def stage(name: str = "", share: float = 1.0) -> Iterator[None]:
    """Give the work inside the next `share` of the enclosing stage, whose name it may keep."""
    outer = _current.get() or _Span(None, "", 0.0, 1.0)
    with _enter(_Span(outer.listener, name or outer.name, outer.position, share * outer.length)):
        yield
    outer.position += share * outer.length


def track(items: Sequence[Item]) -> Iterator[Item]:
    """Iterate, moving through the current stage in equal steps."""
    span = _current.get()
    for done, item in enumerate(items):
        if span and span.listener and span.name:
            span.listener(span.name, min(span.position + span.length * done / len(items), 1.0))
        yield item

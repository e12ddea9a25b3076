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
    prefix: str = ""

    def report(self, done: float) -> None:
        if self.listener and self.name:
            self.listener(self.prefix + self.name, min(self.position + self.length * done, 1.0))


_current: ContextVar[_Span | None] = ContextVar("progress", default=None)


@contextmanager
def _enter(span: _Span) -> Iterator[None]:
    token = _current.set(span)
    try:
        span.report(0)
        yield
    finally:
        _current.reset(token)


@contextmanager
def listen(listener: Listener | None) -> Iterator[None]:
    """Send the stage's name and the share done to `listener`. None silences the work inside."""
    with _enter(_Span(listener, "", 0.0, 1.0)):
        yield


@contextmanager
def stage(name: str = "", share: float = 1.0, prefix: str = "") -> Iterator[None]:
    """Give the work inside the next `share` of the enclosing stage, whose name it may keep."""
    outer = _current.get() or _Span(None, "", 0.0, 1.0)
    length = share * outer.length
    name, prefix = name or outer.name, outer.prefix + prefix
    with _enter(_Span(outer.listener, name, outer.position, length, prefix)):
        yield
    outer.position += length


def track(items: Sequence[Item]) -> Iterator[Item]:
    """Iterate, moving through the current stage in equal steps."""
    span = _current.get()
    for done, item in enumerate(items):
        if span:
            span.report(done / len(items))
        yield item

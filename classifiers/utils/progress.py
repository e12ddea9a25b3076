"""Progress reports from deep inside a fit, without a callback in every signature."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

Listener = Callable[[str, float], None]
Item = TypeVar("Item")


@dataclass
class _Span:
    """A span is one stage's stretch of the progress bar, which runs from 0 to 1."""

    listener: Listener | None
    name: str
    position: float  # Where the next stage inside it starts.
    length: float
    prefix: str = ""
    end: float = 1.0

    def report(self, done: float) -> None:
        """Tell the listener that this share of the stage is done."""
        if self.listener and self.name:
            self.listener(self.prefix + self.name, min(self.position + self.length * done, 1.0))


_watcher: ContextVar[Callable[[Any], None] | None] = ContextVar("watcher", default=None)
_current: ContextVar[_Span | None] = ContextVar("progress", default=None)


@contextmanager
def _enter(span: _Span) -> Iterator[None]:
    """Make a span the current one for the work inside."""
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
    """Give the work inside the next `share` of the enclosing stage.

    Without a `name`, it keeps that stage's. `prefix` goes before the names of all stages inside.
    """
    outer = _current.get() or _Span(None, "", 0.0, 1.0)
    length = share * outer.length
    span = _Span(
        listener=outer.listener,
        name=name or outer.name,
        position=outer.position,
        length=length,
        prefix=outer.prefix + prefix,
        end=outer.position + length,
    )
    with _enter(span):
        yield
    outer.position += length


def track(items: Sequence[Item]) -> Iterator[Item]:
    """Iterate, moving through the current stage in equal steps."""
    span = _current.get()
    for done, item in enumerate(items):
        if span:
            span.report(done / len(items))
        yield item


def report(done: float) -> None:
    """Say what share of the current stage is done."""
    if span := _current.get():
        span.report(done)


def remaining() -> float:
    """Return the share of the current stage that stages inside it have not yet taken."""
    span = _current.get()
    return (span.end - span.position) / span.length if span and span.length else 1.0


@contextmanager
def watch(watcher: Callable[[Any], None]) -> Iterator[None]:
    """Send `watcher` whatever the work inside publishes."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def publish(interim: Any) -> None:
    """Offer an interim result, such as the training curves so far."""
    if watcher := _watcher.get():
        watcher(interim)

"""The window's end of a worker process."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from classifiers.execution.worker import Worker
from classifiers.utils.progress import Listener

_HEAD_START = 60  # Milliseconds from the start of the event loop.


@dataclass(frozen=True, eq=False)
class _Request:
    key: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    progress: Listener | None
    interim: Callable[[Any], None] | None


class Client(QObject):
    """Sends requests one at a time and calls back on the window's thread.

    A new request supersedes the last with the same key, whose answer is dropped.
    """

    worker: Worker  # Once its thread has started it.
    _answered = Signal(object, object, bool)

    def __init__(self, scratch: Path, warm: Sequence[str] = ()) -> None:
        super().__init__()
        self._spawn = partial(Worker, warm, scratch)
        self._queue: SimpleQueue[_Request | None] = SimpleQueue()
        self._wanted: dict[str, _Request] = {}
        self._lock = threading.Lock()  # Guards the three below.
        self._running: _Request | None = None
        self._killed = self._closed = False
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        # Starting a process takes a core, which the window needs until it has been painted.
        QTimer.singleShot(0, self, lambda: QTimer.singleShot(_HEAD_START, self, self._start))

    def _start(self) -> None:
        if not self._closed:
            self._thread.start()

    def submit(
        self,
        key: str,
        function: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], None] = lambda value: None,
        failed: Callable[[Exception], None] = lambda error: None,
        progress: Listener | None = None,
        interim: Callable[[Any], None] | None = None,
    ) -> None:
        self._wanted[key] = request = _Request(
            key, function, arguments, done, failed, progress, interim
        )
        self._queue.put(request)

    def waiting_for(self, key: str) -> bool:
        return key in self._wanted

    def drop(self, key: str) -> None:
        """Let the request finish if it has begun, but ignore its answer."""
        self._wanted.pop(key, None)

    def cancel(self, key: str) -> None:
        """Drop the request and, if it has begun, end the process. A fresh one takes over."""
        with self._lock:
            self.drop(key)
            if self._running and self._running.key == key:
                self._killed = True
                self.worker.kill()

    def close(self) -> None:
        with self._lock:
            self._wanted.clear()
            self._closed = True
            if not hasattr(self, "worker"):
                return
            self.worker.kill()
        self._queue.put(None)
        self._thread.join()
        self.worker.close()

    def _serve(self) -> None:
        with self._lock:
            if self._closed:
                return
            self.worker = self._spawn()
        while request := self._queue.get():
            with self._lock:
                if self._wanted.get(request.key) is not request:
                    continue
                self._revive()
                self._running = request
            self._answered.emit(request, self._call(request), True)
            with self._lock:
                self._running = None
                self._revive()  # Now, so that it is warm by the next request.

    def _call(self, request: _Request) -> Callable[[], None]:
        def relay(callback: Callable[..., None] | None, *values: Any) -> None:
            if callback:
                self._answered.emit(request, partial(callback, *values), False)

        try:
            value = self.worker.call(
                request.function,
                *request.arguments,
                listener=partial(relay, request.progress),
                watcher=partial(relay, request.interim),
            )
        except Exception as error:
            return partial(request.failed, error)
        return partial(request.done, value)

    def _revive(self) -> None:
        if not self._closed and (self._killed or not self.worker.process.is_alive()):
            self.worker.close()
            self.worker, self._killed = self._spawn(), False

    def _deliver(self, request: _Request, callback: Callable[[], None], last: bool) -> None:
        if self._wanted.get(request.key) is request:
            if last:
                del self._wanted[request.key]
            callback()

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
from reml_gui.workers.tasks import Task, Value, without_downloads

OnFailure = Callable[[Exception], object]

_HEAD_START = 60  # Milliseconds from the start of the event loop.


@dataclass(frozen=True, eq=False)
class _Request:
    """A request is a task, with what to call as it advances and ends."""

    key: str
    task: Task[Any]
    done: Callable[[Any], object]
    failed: OnFailure
    progress: Listener | None
    interim: Callable[[Any], None] | None


class Client(QObject):
    """A client sends tasks to a worker, one at a time, and calls back on the window's thread.

    A new request supersedes the last with the same key, whose answer is dropped. The worker
    imports the modules in `warm` as it starts, and removes `scratch` if the window dies.
    """

    worker: Worker  # Once its thread has started it.
    _answered = Signal(object, object, bool)  # A request, a callback, and whether it is the last.

    def __init__(self, scratch: Path, warm: Sequence[str] = ()) -> None:
        super().__init__()
        self._spawn = partial(Worker, warm, scratch)
        self._queue: SimpleQueue[_Request | None] = SimpleQueue()
        self._wanted: dict[str, _Request] = {}
        self._lock = threading.Lock()  # It guards the three below.
        self._running: _Request | None = None
        self._killed = False
        self._closed = False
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
        task: Task[Value],
        *,
        done: Callable[[Value], object] = lambda answer: None,
        failed: OnFailure = lambda error: None,
        progress: Listener | None = None,
        interim: Callable[[Any], None] | None = None,
    ) -> None:
        """Queue a task. `interim` gets whatever it publishes on the way."""
        request = _Request(key, task, done, failed, progress, interim)
        self._wanted[key] = request
        self._queue.put(request)

    def waiting_for(self, key: str) -> bool:
        """Return whether a request with this key has yet to be answered."""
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
        """Drop all requests, and end the worker for good."""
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
        """Start the worker, and pass it each request that is still wanted, on a thread."""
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
            self._call_back(request, self._call(request), is_last=True)
            with self._lock:
                self._running = None
                self._revive()  # Now, so that it is warm by the next request.

    def _call(self, request: _Request) -> Callable[[], object]:
        """Have the worker carry out the task, and return the callback that tells how it ended."""

        def relay(callback: Callable[..., None] | None, *values: Any) -> None:
            if callback:
                self._call_back(request, partial(callback, *values), is_last=False)

        try:
            value = self.worker.call(
                Task(without_downloads, request.task),  # The window asks the user first.
                listener=partial(relay, request.progress),
                watcher=partial(relay, request.interim),
            )
        except Exception as error:
            return partial(request.failed, error)
        return partial(request.done, value)

    def _call_back(self, request: _Request, callback: Callable[[], object], is_last: bool) -> None:
        """Have the window's thread make a call, if it still wants the request by then."""
        self._answered.emit(request, callback, is_last)

    def _revive(self) -> None:
        """Replace a worker that was killed, or has died."""
        if not self._closed and (self._killed or not self.worker.process.is_alive()):
            self.worker.close()
            self.worker = self._spawn()
            self._killed = False

    def _deliver(self, request: _Request, callback: Callable[[], object], is_last: bool) -> None:
        if self._wanted.get(request.key) is request:
            if is_last:
                del self._wanted[request.key]
            callback()

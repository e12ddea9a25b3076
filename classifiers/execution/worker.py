"""A child process that runs functions, so that a crash or a Stop costs one call and no more."""

import gc
import multiprocessing
import os
import shutil
import signal
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.memory import free_memory
from classifiers.utils.threads import collect_rarely

_REPORTED_STEP = 0.005  # Smaller advances of the progress are not sent.
_NEARLY_NO_MEMORY = 2**27  # With fewer bytes free, any fault is put down to memory.


class WorkerFailure(Exception):
    """The call failed for a reason other than bad input. `details` are for a bug report."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class Worker:
    """A worker is a child process that runs one function at a time.

    It imports the modules in `warm` as soon as it starts. If its parent dies, it removes the folder
    `scratch`, and ends.
    """

    def __init__(self, warm: Sequence[str] = (), scratch: Path | None = None) -> None:
        # Never forked: a copy of a process with Qt or OpenMP threads in it can hang.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, warm, scratch), daemon=True)
        self.process.start()
        far_end.close()

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        listener: progress.Listener | None = None,
        watcher: Callable[[Any], None] | None = None,
    ) -> Any:
        """Run `function` in the child, and return its value. One thread at a time may call.

        `listener` hears its progress, and `watcher` gets the interim results that it publishes.
        """
        receivers: dict[str, Callable[..., None] | None] = {
            "progress": listener,
            "interim": watcher,
        }
        try:
            self._pipe.send((function, arguments))
            kind, *content = self._pipe.recv()
            while kind in receivers:
                if receiver := receivers[kind]:
                    receiver(*content)
                kind, *content = self._pipe.recv()
        except (EOFError, OSError):
            self.process.join(1)
            raise WorkerFailure(
                f"The working process ended unexpectedly (exit code {self.process.exitcode}). "
                "The system does this when memory runs out: close other programs or use fewer "
                "hidden units, and try again."
            ) from None
        [value] = content
        if kind == "error":
            raise value
        return value

    def kill(self) -> None:
        """End the child at once. Any thread may do so; a waiting `call` then fails."""
        self.process.kill()

    def close(self) -> None:
        """End the child, wait for it, and close the pipe."""
        self.kill()
        self.process.join()
        self._pipe.close()


def _serve(pipe: Connection, warm: Sequence[str], scratch: Path | None) -> None:
    """Answer calls in the child process, until the pipe closes."""
    # Ctrl+C in the terminal is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent_watcher = threading.Thread(target=_leave_with_parent, args=(scratch,), daemon=True)
    parent_watcher.start()
    usual_thresholds = gc.get_threshold()
    collect_rarely()
    for module in warm:
        import_module(module)
    gc.freeze()
    gc.set_threshold(*usual_thresholds)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_answer(pipe, *pipe.recv()))
    parent_watcher.join()


def _answer(pipe: Connection, function: Callable[..., Any], arguments: Any) -> tuple[str, Any]:
    """Run one call, sending its progress, and return ("value", value) or ("error", error)."""
    last_stage = ""
    last_done = -1.0

    def report(stage: str, done: float) -> None:
        nonlocal last_stage, last_done
        if stage != last_stage or done - last_done >= _REPORTED_STEP:
            last_stage = stage
            last_done = done
            pipe.send(("progress", stage, done))

    def publish(interim: Any) -> None:
        pipe.send(("interim", interim))

    try:
        with progress.listen(report), progress.watch(publish):
            return "value", function(*arguments)
    except InputError as error:
        return "error", error
    except Exception as error:
        # torch raises a plain RuntimeError, which does not always name the cause.
        names_memory = isinstance(error, MemoryError) or "can't allocate memory" in str(error)
        if names_memory or free_memory() < _NEARLY_NO_MEMORY:
            advice = "Close other programs or use a smaller network, and try again."
            return "error", WorkerFailure(f"Memory ran out. {advice}")
        message = f"An unexpected fault stopped the work: {type(error).__name__}: {error}"
        return "error", WorkerFailure(message, traceback.format_exc())


def _leave_with_parent(scratch: Path | None) -> None:
    """Wait until the parent process is gone, then remove `scratch` and end this process."""
    if parent := multiprocessing.parent_process():
        parent.join()
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

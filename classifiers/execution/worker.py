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


class WorkerFailure(Exception):
    """The call failed for a reason other than bad input. `details` are for a bug report."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class Worker:
    """`warm` names modules to import at once. If the parent dies, the child removes `scratch`."""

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
        """Run `function` in the child and wait. One thread at a time may call."""
        try:
            self._pipe.send((function, arguments))
            while (message := self._pipe.recv())[0] in ("progress", "interim"):
                if receiver := listener if message[0] == "progress" else watcher:
                    receiver(*message[1:])
        except (EOFError, OSError):
            self.process.join(1)
            raise WorkerFailure(
                f"The working process ended unexpectedly (exit code {self.process.exitcode}). "
                "The system does this when memory runs out: close other programs or use fewer "
                "hidden units, and try again."
            ) from None
        kind, value = message
        if kind == "error":
            raise value
        return value

    def kill(self) -> None:
        """End the child at once. Any thread may do so; a waiting `call` then fails."""
        self.process.kill()

    def close(self) -> None:
        self.kill()
        self.process.join()
        self._pipe.close()


def _serve(pipe: Connection, warm: Sequence[str], scratch: Path | None) -> None:
    signal.signal(
        signal.SIGINT, signal.SIG_IGN
    )  # Ctrl+C in the terminal is the parent's to handle.
    watcher = threading.Thread(target=_leave_with_parent, args=(scratch,), daemon=True)
    watcher.start()
    usual = gc.get_threshold()
    collect_rarely()
    for module in warm:
        import_module(module)
    gc.freeze()
    gc.set_threshold(*usual)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_answer(pipe, *pipe.recv()))
    watcher.join()


def _answer(pipe: Connection, function: Callable[..., Any], arguments: Any) -> tuple[str, Any]:
    last = ("", -1.0)

    def report(stage: str, done: float) -> None:
        nonlocal last
        if stage != last[0] or done - last[1] >= 0.005:
            last = (stage, done)
            pipe.send(("progress", *last))

    try:
        with progress.listen(report), progress.watch(lambda value: pipe.send(("interim", value))):
            return "value", function(*arguments)
    except InputError as error:
        return "error", error
    except Exception as error:
        # torch raises a plain RuntimeError, which does not always name the cause.
        named = isinstance(error, MemoryError) or "can't allocate memory" in str(error)
        if named or free_memory() < 2**27:
            advice = "Close other programs or use a smaller network, and try again."
            return "error", WorkerFailure(f"Memory ran out. {advice}")
        message = f"An unexpected fault stopped the work: {type(error).__name__}: {error}"
        return "error", WorkerFailure(message, traceback.format_exc())


def _leave_with_parent(scratch: Path | None) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

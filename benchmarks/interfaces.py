"""The same job through Python, the command and the window, and how live the window stays.

python -m benchmarks.interfaces MODEL DATA...
"""

import multiprocessing
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import psutil

import classifiers
from classifiers.utils.threads import share_cores

_PATIENCE = 300


class Ways(NamedTuple):
    """Seconds."""

    python: float
    command: float
    fit: float  # As the window's run reports it.
    window: float  # From Train to the summary.
    figure: float  # From the Confusion tab to its image.
    stall: float  # The longest, while loading, training, drawing and saving.
    stop: float


def through_python(path: str, model: str) -> float:
    job = classifiers.Job(path, model)
    data = classifiers.load(path)
    classifiers.run(classifiers.Job("example:digits", model))
    start = perf_counter()
    classifiers.run(job, data)
    return perf_counter() - start


def through_command(path: str, model: str) -> float:
    start = perf_counter()
    program = "from classifiers.cli.main import main; main()"
    words = [sys.executable, "-c", program, "train", path, "--model", model]
    subprocess.run(words, check=True, capture_output=True)
    return perf_counter() - start


def through_window(path: str, model: str) -> tuple[float, ...]:
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from reml_gui.app import theme
    from reml_gui.app.window import MainWindow
    from reml_gui.state.controller import StudyController

    ticks: list[float] = []

    def wait(condition: Callable[[], object], action: Callable[[], object] = int) -> float:
        start = perf_counter()
        loop = QEventLoop()
        timer = QTimer(interval=2)
        timer.timeout.connect(lambda: (ticks.append(perf_counter()), condition() and loop.quit()))
        QTimer.singleShot(1000 * _PATIENCE, loop, lambda: loop.exit(1))
        action()
        timer.start()
        if loop.exec():
            raise TimeoutError(f"The window was not done after {_PATIENCE} s.")
        return perf_counter() - start

    app = QApplication([])
    theme.apply("light")
    window = MainWindow(controller := StudyController())
    window.show()
    controller.choose_model(model)
    controller.open(classifiers.DataSource(path))
    wait(lambda: controller.estimate and not controller.assistant.waiting_for("warm"))
    training = wait(lambda: controller.study.history.runs, controller.work.train)
    view = window.results.pages["Confusion"].view
    tabs = window.results.tabs
    figure = wait(lambda: not view.image.isNull(), lambda: tabs.setCurrentIndex(1))
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder) / "a.remlstudy"
        document = controller.document
        wait(lambda: target.exists() and not document.saving, lambda: document.save(target))
        fit = controller.study.history.result(controller.study.history.runs[0]).fit_seconds
        controller.choose_model("dbn")  # Slow enough to be stopped on any data.
        wait(lambda: controller.work.training.done > 0, controller.work.train)
        process = psutil.Process(controller.trainer.worker.process.pid)
        stopping = wait(lambda: not process.is_running(), controller.work.stop)
        window.leave()
    app.quit()
    return fit, training, figure, max(b - a for a, b in pairwise(ticks)), stopping


def _apart(function: Callable[..., object], *arguments: str) -> object:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def measure(path: str, model: str) -> Ways:
    python = _apart(through_python, path, model)
    command = through_command(path, model)
    return Ways(python, command, *_apart(through_window, path, model))


def table(ways: dict[str, Ways]) -> str:
    lines = [
        "| Data | Python | Command | Window | Its fit | One figure | Longest stall | Stop |",
        "|---" * 8 + "|",
    ]
    for title, way in ways.items():
        seconds = (f"{v:.2f} s" for v in (way.python, way.command, way.window, way.fit, way.figure))
        short = (f"{1000 * value:.0f} ms" for value in (way.stall, way.stop))
        lines.append(f"| {' | '.join([title, *seconds, *short])} |")
    return "\n".join(lines)


if __name__ == "__main__":
    share_cores()
    print(table({path: measure(path, sys.argv[1]) for path in sys.argv[2:]}))

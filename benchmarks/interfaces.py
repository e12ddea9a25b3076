"""The same job through Python, the command and the window, and how live the window stays.

python -m benchmarks.interfaces DATA...
"""

import subprocess
import sys
from collections.abc import Callable
from itertools import pairwise
from time import perf_counter

import psutil

import classifiers
from classifiers.threads import share_cores


def through_python(path: str) -> float:
    job, data = classifiers.Job(path, "re-ml-elm"), classifiers.load(path)
    classifiers.run(classifiers.Job("example:digits", "re-ml-elm"))
    start = perf_counter()
    classifiers.run(job, data)
    return perf_counter() - start


def through_command(path: str) -> float:
    start, program = perf_counter(), "from classifiers.cli.main import main; main()"
    words = [sys.executable, "-c", program, "train", path, "--model", "re-ml-elm"]
    subprocess.run(words, check=True, capture_output=True)
    return perf_counter() - start


def through_window(path: str) -> tuple[float, float, float, float]:
    """Seconds to show the samples, to train, of the longest stall, and for Stop to end the work."""
    from PySide6.QtCore import QEventLoop, QTimer

    from reml_gui.state.study import Study
    from reml_gui.window import MainWindow

    ticks: list[float] = []

    def wait(condition: Callable[[], object]) -> float:
        start, loop, timer = perf_counter(), QEventLoop(), QTimer(interval=5)
        timer.timeout.connect(lambda: (ticks.append(perf_counter()), condition() and loop.quit()))
        timer.start()
        loop.exec()
        return perf_counter() - start

    study = Study()
    window = MainWindow(study)
    window.show()
    study.open(classifiers.DataSource(path))
    opening = wait(lambda: study.data.training)
    wait(lambda: study.memory and not study.assistant.waiting_for("warm"))
    study.work.train()
    training = wait(lambda: study.history.runs)
    window.results.tabs.setCurrentIndex(1)
    wait(lambda: not window.results.pages["Confusion"].view.image.isNull())
    study.work.train()
    wait(lambda: study.work.training and study.work.training.done > 0.1)
    process = psutil.Process(study.trainer.worker.process.pid)
    study.work.stop()
    stopping = wait(lambda: not process.is_running())
    window.leave()
    return opening, training, max(b - a for a, b in pairwise(ticks)), stopping


def main(paths: list[str]) -> None:
    from PySide6.QtWidgets import QApplication

    from reml_gui import theme

    share_cores()
    app = QApplication([])
    theme.apply("light")
    print("| Data | Python | Command | Window | Start to samples | Longest stall | Stop |")
    print("|---" * 7 + "|")
    for path in paths:
        opening, training, stall, stopping = through_window(path)
        command, python = through_command(path), through_python(path)
        print(
            f"| {path} | {python:.1f} s | {command:.1f} s | {training:.1f} s | {opening:.1f} s "
            f"| {1000 * stall:.0f} ms | {1000 * stopping:.0f} ms |",
            flush=True,
        )
    app.quit()


if __name__ == "__main__":
    main(sys.argv[1:])

"""How long a study takes to open and save in the window: python -m benchmarks.studies"""

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from classifiers import DataSource
from reml_gui.app.window import MainWindow
from reml_gui.state.controller import StudyController


def main() -> None:
    app = QApplication([])
    controller = StudyController()
    window = MainWindow(controller)
    window.show()

    def settle() -> None:
        while controller.work.obstacle() or controller.document.saving or not controller.estimate:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    controller.open(DataSource("example:digits"))
    settle()
    print("| Runs | File | Save | Of which the window waits | Open, to the last run's summary |")
    print("|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, 50):
            while len(controller.study.history.runs) < count:
                controller.work.train()
                settle()
            path = Path(folder, f"{count}.remlstudy")
            start = perf_counter()
            controller.document.save(path)
            waited = perf_counter() - start
            settle()
            saved = perf_counter() - start
            opened = []
            for _ in range(5):
                start = perf_counter()
                controller.document.open(str(path))
                window.repaint()
                opened.append(perf_counter() - start)
                settle()
            times = " | ".join(f"{1000 * t:.0f} ms" for t in (saved, waited, median(opened)))
            print(f"| {count} | {path.stat().st_size / 2**20:.0f} MiB | {times} |", flush=True)
        window.leave()


if __name__ == "__main__":
    main()

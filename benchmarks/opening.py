"""From starting Python to the first paint, beside an empty window: python -m benchmarks.opening"""

import subprocess
import sys
from statistics import median
from time import perf_counter

# Reports the first paint of a main window, and leaves.
WATCH = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: (print(flush=True), os._exit(0)))
"""
EMPTY = WATCH + "app = QApplication([]); (window := QMainWindow()).show(); app.exec()"
# The watch goes in when the program itself comes to Qt, so that its imports keep their order.
OURS = f"""
import importlib, reml_gui.__main__ as program
program.import_module = lambda name: (importlib.import_module(name), exec({WATCH!r}, {{}}))
program.main()
"""


def seconds(program: str) -> float:
    start = perf_counter()
    words = [sys.executable, "-c", program]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        if not process.stdout.readline():
            sys.exit("No window opened. Without a display, set QT_QPA_PLATFORM=offscreen.")
        taken = perf_counter() - start
        process.stdout.read()  # Its workers are gone when this ends.
    return taken


if __name__ == "__main__":
    turns = [[seconds(program) for program in (EMPTY, OURS)] for _ in range(9)]
    empty, ours = map(median, zip(*turns, strict=True))
    print(f"Empty: {empty:.2f} s. REML Toolbox: {ours:.2f} s, which is {ours / empty:.1f} times.")

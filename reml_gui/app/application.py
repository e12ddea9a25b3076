"""Start Qt, show the window, and open the first data."""

import gc
import os
import signal
import sys

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from reml_gui.app import theme
from reml_gui.app.window import MainWindow
from reml_gui.state.controller import StudyController


def launch(path: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Or Qt's loop would swallow Ctrl+C.
    qInstallMessageHandler(_explain_failed_start)
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    app.setApplicationName("REML Toolbox")
    app.setWindowIcon(theme.icon())
    app.setStyle("Fusion")
    window = MainWindow(StudyController())
    # The theme comes last, or each widget would be styled anew for each parent that it gets.
    window.appearance.show()
    window.faults.catch_all()
    window.files.open(path)
    window.files.offer_recovery()
    gc.freeze()
    gc.enable()
    return app.exec()


def _explain_failed_start(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
    """Qt aborts after a fatal message, and its advice, to reinstall, is rarely the remedy."""
    if kind == QtMsgType.QtFatalMsg:
        place = {name: os.environ.get(name) for name in ("DISPLAY", "QT_QPA_PLATFORM")}
        given = ", ".join(f"{name}={value}" for name, value in place.items() if value)
        print(
            f"The window could not connect to a screen ({given or 'the default one'}). Start from "
            "a desktop, or use the 'reml' command, which needs none.",
            file=sys.stderr,
            flush=True,
        )
        os._exit(1)

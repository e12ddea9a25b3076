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
    """Show the window with the data, study or model at `path`. Return the exit status."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Otherwise Qt's loop would swallow Ctrl+C.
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
    # `__main__` turned garbage collection off. What exists by now need never be scanned.
    gc.freeze()
    gc.enable()
    return app.exec()


def _explain_failed_start(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
    """Exit with a plain message if Qt's message is fatal, and ignore it otherwise.

    Qt would abort with the advice to reinstall, which is rarely the remedy.
    """
    if kind != QtMsgType.QtFatalMsg:
        return
    variables = []
    for name in ("DISPLAY", "QT_QPA_PLATFORM"):
        if value := os.environ.get(name):
            variables.append(f"{name}={value}")
    screen = ", ".join(variables) if variables else "the default one"
    print(
        f"The window could not connect to a screen ({screen}). Start from a desktop, or use the "
        "'reml' command, which needs no screen.",
        file=sys.stderr,
        flush=True,
    )
    os._exit(1)

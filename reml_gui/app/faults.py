"""An error that nobody foresaw goes to a log file and a dialog, and the study stays open."""

import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from traceback import format_exception
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from reml_gui.state.recovery import state_folder

_MAX_LOG_BYTES = 2**20


class Faults(QObject):
    """This logs unexpected errors, and shows them in one dialog at a time."""

    _happened = Signal(str)  # It carries the details from any thread to the window's.

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.box: QMessageBox | None = None
        self._happened.connect(self._show_dialog, Qt.ConnectionType.QueuedConnection)

    def catch_all(self) -> None:
        """Report every exception that nothing else catches, from now on."""
        sys.excepthook = self._report_exception

    def report(self, details: str) -> None:
        """Log a traceback, and show it to the user."""
        with suppress(OSError):  # The dialog is wanted even if the log cannot be written.
            _append_to_log(details)
        self._happened.emit(details)

    def _report_exception(
        self, kind: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        self.report("".join(format_exception(kind, error, traceback)))

    def _show_dialog(self, details: str) -> None:
        """Open the dialog, unless it is open: an error in painting would repeat without end."""
        if self.box is not None:
            return
        box = QMessageBox(QMessageBox.Icon.Critical, "Unexpected error", "", parent=self._window)
        self.box = box
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            "The toolbox ran into an unexpected error. Your study is still open.\n\n"
            f"The details are also in {_log_path()}."
        )
        box.setDetailedText(details)
        copy_button = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
        copy_button.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
        box.addButton(QMessageBox.StandardButton.Close)
        box.finished.connect(self._forget_dialog)
        box.open()

    def _forget_dialog(self) -> None:
        if self.box is not None:
            self.box.deleteLater()
        self.box = None


def _log_path() -> Path:
    return state_folder() / "faults.log"


def _append_to_log(details: str) -> None:
    """Add the time and the details to the log. A full log first replaces the one before it."""
    log = _log_path()
    log.parent.mkdir(parents=True, exist_ok=True)
    if log.exists() and log.stat().st_size > _MAX_LOG_BYTES:
        log.replace(log.with_suffix(".old.log"))
    with log.open("a", encoding="utf-8", errors="replace") as file:
        file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{details}\n")

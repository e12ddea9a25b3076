"""An error that nobody foresaw goes to a log file and a dialog, and the study stays open."""

import sys
from contextlib import suppress
from datetime import datetime
from traceback import format_exception

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from reml_gui.state.recovery import state_folder

_MOST_LOGGED = 2**20


class Faults(QObject):
    _happened = Signal(str)  # It may come from any thread.

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.box: QMessageBox | None = None
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def catch_all(self) -> None:
        sys.excepthook = lambda *error: self.report("".join(format_exception(*error)))

    def report(self, details: str) -> None:
        log = state_folder() / "faults.log"
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            if log.exists() and log.stat().st_size > _MOST_LOGGED:
                log.replace(log.with_suffix(".old.log"))
            with log.open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{details}\n")
        self._happened.emit(details)

    def _show(self, details: str) -> None:
        if self.box is not None:  # A fault in painting would otherwise open one after another.
            return
        self.box = box = QMessageBox(
            QMessageBox.Icon.Critical, "Unexpected fault", "", parent=self._window
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            "Something went wrong that should not have. Your study is still open.\n\n"
            f"The details are also in {state_folder() / 'faults.log'}."
        )
        box.setDetailedText(details)
        copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
        box.addButton(QMessageBox.StandardButton.Close)
        box.finished.connect(self._closed)
        box.open()

    def _closed(self) -> None:
        if self.box is not None:
            self.box.deleteLater()
        self.box = None

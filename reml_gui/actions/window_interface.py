"""What commands may use of the main window.

The window and its panels import the commands, so the commands cannot import them. They use this
protocol instead, and the type checker holds the window to it.
"""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtWidgets import QMainWindow

from reml_gui.actions.exporting import Exporter
from reml_gui.actions.files import Files
from reml_gui.actions.results_view import ResultsView
from reml_gui.state.controller import StudyController


class Window(Protocol):
    """This is the main window as commands see it. `MainWindow` documents the methods."""

    controller: StudyController
    files: Files
    exporter: Exporter

    @property
    def widget(self) -> QMainWindow:
        """The window as a Qt widget, which holds the menus and is the parent of dialogs."""

    @property
    def results(self) -> ResultsView:
        """The Results panel."""

    def open_model(self, path: str) -> None: ...

    def start_work(self, work: Callable[[], None]) -> None: ...

    def enlarge(self, command_name: str) -> None: ...

    def zoom_image(self, factor: float) -> None: ...

    def fit_image(self) -> None: ...

    def show_manual(self, address: str = "") -> None: ...

    def show_keys(self) -> None: ...

    def show_about(self) -> None: ...

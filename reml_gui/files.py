"""The window's dialogs for opening data, and its ways out for figures."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QMainWindow

from classifiers.data.files import SUFFIXES
from classifiers.data.source import DataSource
from reml_gui import tasks
from reml_gui.state.recent import recent_sources
from reml_gui.state.study import Study

Figure = tuple[Any, str]  # What has it, and its name.
_FIGURE_KINDS = {"PNG picture (*.png)": "png", "SVG drawing (*.svg)": "svg", "PDF (*.pdf)": "pdf"}


class Files:
    def __init__(self, window: QMainWindow, study: Study) -> None:
        self._window, self._study = window, study

    def open_file(self) -> None:
        self.choose("Open data", self.open)

    def open_folder(self) -> None:
        self.choose("Open a folder of data", self.open, folder=True)

    def open(self, path: str) -> None:
        self._study.open(DataSource(str(Path(path))))

    def choose_reproduction(self) -> None:
        def ask_for_output(folder: str) -> None:
            start = partial(self._study.reproduce, folder)
            self.choose("Choose a folder for the results, or one to go on in", start, True)

        self.choose("Choose the folder that holds mnist, orl or small-norb", ask_for_output, True)

    def choose(self, title: str, chosen: Callable[[str], None], folder: bool = False) -> None:
        dialog, modes = self._dialog(title, chosen), QFileDialog.FileMode
        dialog.setFileMode(modes.Directory if folder else modes.ExistingFile)
        if not folder:
            patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
            dialog.setNameFilters([f"Data ({patterns} *idx*)", "All files (*)"])
        dialog.open()

    def export_figure(self, figure: Figure | None) -> None:
        assert figure

        def save(path: str) -> None:
            self._ask(tasks.save_figure, *figure, path, done=lambda _: self._say(f"Saved {path}"))

        dialog = self._dialog("Export the figure", save)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(_FIGURE_KINDS))
        # The dialog adds the ending itself, so that it asks before replacing that very file.
        dialog.setDefaultSuffix("png")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_FIGURE_KINDS[kind]))
        dialog.selectFile(figure[1])
        dialog.open()

    def copy_figure(self, figure: Figure | None) -> None:
        def copy(png: bytes) -> None:
            QGuiApplication.clipboard().setImage(QImage.fromData(png))
            self._say("Copied the figure.")

        assert figure
        self._ask(tasks.figure_png, *figure, done=copy)

    def _dialog(self, title: str, chosen: Callable[[str], None]) -> QFileDialog:
        dialog = QFileDialog(self._window, title)
        for source in recent_sources()[:1]:
            dialog.setDirectory(str(Path(source.path).parent))
        dialog.accepted.connect(lambda: chosen(dialog.selectedFiles()[0]))
        dialog.finished.connect(dialog.deleteLater)
        return dialog

    def _ask(self, task: Callable[..., Any], *arguments: Any, done: Callable[[Any], None]) -> None:
        problems = self._study.problems
        problems.clear("results")
        self._study.assistant.submit(
            f"export {uuid4()}",  # One export never supersedes another.
            task,
            *arguments,
            done=done,
            failed=lambda error: problems.report("results", error),
        )

    def _say(self, text: str) -> None:
        self._window.statusBar().showMessage(text, 6000)

"""The ways out for figures, tables, reports, code and models."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from PySide6.QtGui import QGuiApplication, QImage

from classifiers.reporting.figures.look import Look
from classifiers.reporting.scripts import as_command, as_python, portable
from classifiers.storage.study_state import Run
from classifiers.utils.errors import InputError
from classifiers.utils.writing import write_whole
from reml_gui.widgets import dialogs
from reml_gui.widgets.look_dialog import LookDialog
from reml_gui.workers import report_tasks
from reml_gui.workers.tasks import Task, Value, with_notices

if TYPE_CHECKING:
    from reml_gui.app.window import MainWindow

_FIGURES = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF"}
_SHEETS = {"xlsx": "Excel", "csv": "CSV", "mat": "MATLAB"}
_TEXTS = {"tex": "LaTeX", "md": "Markdown"}


class Publishing:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._controller = window, window.controller
        self.look, self.kind = Look(), "png"  # The kind is for all figures at once.

    def choose_look(self) -> None:
        def take(look: Look, kind: str) -> None:
            self.look, self.kind = look, kind

        LookDialog(self._window, self.look, self.kind, take).open()

    def export_figure(self) -> None:
        if figure := self._window.results.figure():
            self._export(
                "the figure",
                figure[1],
                _FIGURES,
                lambda p: Task(report_tasks.save_figure, *figure, p, self.look),
            )

    def export_figures(self) -> None:
        subject = self._window.results.subject()

        def save(folder: str) -> None:
            def write() -> None:
                self._submit(
                    Task(report_tasks.save_figures, subject, folder, self.kind, self.look),
                    f"Saved the figures in {folder}.",
                )

            paths = [Path(folder, f"{name}.{self.kind}") for name in subject.figures]
            try:
                for path in paths:
                    self._controller.require_not_an_input(path)
            except InputError as error:
                self._fail(error)
                return
            if any(map(os.path.exists, paths)):
                text = "That folder has figures of these names."
                dialogs.ask(
                    self._window, "Replace them?", text, {"Replace": write, "Cancel": lambda: None}
                )
            else:
                write()

        dialogs.choose(self._window, "Choose a folder for the figures", save, None)

    def export_table(self, table: str | None = None) -> None:
        """One of the run's tables, or all that the tab in sight has."""
        results = self._window.results
        subject = results.result if table else results.subject()
        kinds = _SHEETS | _TEXTS if table != "predictions" else _SHEETS
        self._export(
            "the table",
            table or "table",
            kinds,
            lambda p: Task(report_tasks.save_tables, subject, p, table),
        )

    def export_report(self) -> None:
        history = self._controller.study.history
        arguments = list(history.runs), history.store, dict(history.reports)
        self._export(
            "the report",
            "report",
            {"html": "Web page", "pdf": "PDF"},
            lambda p: Task(report_tasks.save_report, *arguments, p),
        )

    def copy_figure(self) -> None:
        def copy(png: bytes) -> None:
            QGuiApplication.clipboard().setImage(QImage.fromData(png))

        if figure := self._window.results.figure():
            self._submit(
                Task(report_tasks.figure_png, *figure, self.look), "Copied the figure.", copy
            )

    def copy_python(self, run: Run) -> None:
        self._copy(as_python(run.job), "Python")

    def copy_command(self, run: Run) -> None:
        def through_file(path: str) -> None:
            try:
                write_whole(path, portable(run.job).to_json().encode())
            except InputError as error:
                self._controller.problems.report("results", error)
            else:
                self._copy(str(as_command(run.job, path)), "a command")

        if command := as_command(run.job):
            self._copy(command, "a command")
        else:
            title = "Options are not enough for this run: save its job file"
            self._window.files.choose_target(title, "job", {"json": "Job"}, through_file)

    def save_model(self, run: Run, kind: str = "reml", everything: bool = False) -> None:
        def save(path: str) -> None:
            self._controller.work.save_model(
                run, path, everything=everything, done=lambda how: self._say(f"Saved {path}. {how}")
            )

        self._window.files.choose_target("Save the model", run.job.model, {kind: "Model"}, save)

    def _export(
        self, what: str, name: str, kinds: dict[str, str], task_for: Callable[[str], Task[None]]
    ) -> None:
        self._window.files.choose_target(
            f"Export {what}",
            name,
            kinds,
            lambda p: self._submit(task_for(p), f"Saved {p}."),
        )

    def _submit(
        self, task: Task[Value], success: str, take: Callable[[Value], None] = lambda value: None
    ) -> None:
        problems = self._controller.problems

        def done(answer: tuple[Value, list[str]]) -> None:
            take(answer[0])
            self._say(success)
            if answer[1]:
                problems.report("results", InputError(" ".join(answer[1])))

        problems.clear("results")
        self._window.statusBar().showMessage("Exporting…")
        key = f"export {uuid4()}"  # One never supersedes another.
        self._controller.assistant.submit(
            key, Task(with_notices, task), done=done, failed=self._fail
        )

    def _fail(self, error: Exception) -> None:
        self._window.statusBar().clearMessage()
        self._controller.problems.report("results", error)

    def _copy(self, text: str, what: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._say(f"Copied as {what}.")

    def _say(self, text: str) -> None:
        self._window.statusBar().showMessage(text, 10_000)

"""Exporting figures, tables, reports, code and models."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMainWindow

from classifiers.reporting.figures.look import Look
from classifiers.reporting.scripts import as_command, as_python, portable
from classifiers.storage.study_state import Run
from classifiers.utils.errors import InputError
from classifiers.utils.writing import write_whole
from reml_gui.actions.files import Files
from reml_gui.actions.results_view import ResultsView
from reml_gui.state.controller import StudyController
from reml_gui.widgets import dialogs
from reml_gui.widgets.look_dialog import LookDialog
from reml_gui.workers import report_tasks
from reml_gui.workers.tasks import Task, Value, with_notices

_FIGURE_FORMATS = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF"}
_SPREADSHEET_FORMATS = {"xlsx": "Excel", "csv": "CSV", "mat": "MATLAB"}
_TABLE_FORMATS = _SPREADSHEET_FORMATS | {"tex": "LaTeX", "md": "Markdown"}
_REPORT_FORMATS = {"html": "Web page", "pdf": "PDF"}
_STATUS_MILLISECONDS = 10_000


class Exporter:
    """This asks where an export should go, has a worker process write it, and tells the user."""

    def __init__(
        self, window: QMainWindow, controller: StudyController, files: Files, results: ResultsView
    ) -> None:
        self._window = window
        self._controller = controller
        self._files = files
        self._results = results
        self._style = Look()
        self._figure_format = "png"  # For all figures at once; a single one has its file's format.

    def choose_figure_style(self) -> None:
        """Ask for the size, font and format of the figures that are exported from now on."""

        def remember(style: Look, figure_format: str) -> None:
            self._style = style
            self._figure_format = figure_format

        LookDialog(self._window, self._style, self._figure_format, remember).open()

    def export_figure(self) -> None:
        """Ask for a file, and save the shown figure in it."""
        figure = self._results.figure()
        if figure is None:
            return
        subject, name = figure

        def save(path: str) -> None:
            task = Task(report_tasks.save_figure, subject, name, path, self._style)
            self._submit(task, f"Saved {path}.")

        self._files.choose_target("Export the figure", name, _FIGURE_FORMATS, save)

    def export_all_figures(self) -> None:
        """Ask for a folder, and save all figures of the open tab's subject in it."""
        save = partial(self._save_figures_in, self._results.subject())
        self._files.choose("Choose a folder for the figures", save, folder=True)

    def _save_figures_in(self, subject: Any, folder: str) -> None:
        """Save the subject's figures. Never replace an input, and ask before replacing others."""
        paths = [Path(folder, f"{name}.{self._figure_format}") for name in subject.figures]
        try:
            for path in paths:
                self._controller.require_not_an_input(path)
        except InputError as error:
            self._show_failure(error)
            return

        def save() -> None:
            task = Task(
                report_tasks.save_figures, subject, folder, self._figure_format, self._style
            )
            self._submit(task, f"Saved the figures in {folder}.")

        if any(map(os.path.exists, paths)):
            text = "That folder already has figures with the same names."
            answers: dialogs.Answers = {"Replace": save, "Cancel": lambda: None}
            dialogs.ask(self._window, "Replace the figures?", text, answers)
        else:
            save()

    def export_tables_of_tab(self) -> None:
        """Ask for a file, and save all tables of the open tab's subject in it."""
        save = partial(self._save_tables, self._results.subject(), None)
        self._files.choose_target("Export the table", "table", _TABLE_FORMATS, save)

    def export_table_of_run(self, table_name: str) -> None:
        """Ask for a file, and save one table of the shown run in it."""
        formats = _SPREADSHEET_FORMATS if table_name == "predictions" else _TABLE_FORMATS
        save = partial(self._save_tables, self._results.result, table_name)
        self._files.choose_target("Export the table", table_name, formats, save)

    def _save_tables(self, subject: Any, table_name: str | None, path: str) -> None:
        self._submit(Task(report_tasks.save_tables, subject, path, table_name), f"Saved {path}.")

    def export_report(self) -> None:
        """Ask for a file, and save a report on the runs that the study has now."""
        history = self._controller.study.history
        runs = list(history.runs)
        store = history.store
        reports = dict(history.reports)

        def save(path: str) -> None:
            task = Task(report_tasks.save_report, runs, store, reports, path)
            self._submit(task, f"Saved {path}.")

        self._files.choose_target("Export the report", "report", _REPORT_FORMATS, save)

    def copy_figure(self) -> None:
        """Put the shown figure on the clipboard, as an image."""
        figure = self._results.figure()
        if figure is None:
            return
        subject, name = figure

        def copy(png: bytes) -> None:
            QGuiApplication.clipboard().setImage(QImage.fromData(png))

        task = Task(report_tasks.figure_png, subject, name, self._style)
        self._submit(task, "Copied the figure.", use_value=copy)

    def copy_python(self, run: Run) -> None:
        """Put Python code that repeats the run on the clipboard."""
        self._copy_text(as_python(run.job), "Copied the Python code.")

    def copy_command(self, run: Run) -> None:
        """Put a command line that repeats the run on the clipboard.

        If the command's options cannot express the run, first save a job file for it to read.
        """

        def save_job_and_copy(path: str) -> None:
            try:
                write_whole(path, portable(run.job).to_json().encode())
            except InputError as error:
                self._controller.problems.report("results", error)
            else:
                self._copy_text(str(as_command(run.job, path)), "Copied the command.")

        if command := as_command(run.job):
            self._copy_text(command, "Copied the command.")
        else:
            title = "Save this run's settings in a file, which the command will read"
            self._files.choose_target(title, "job", {"json": "Job"}, save_job_and_copy)

    def save_model(self, run: Run, *, extension: str = "reml", refit_on_all: bool = False) -> None:
        """Ask for a file, and save the run's model in it, or one refitted on all the data."""

        def save(path: str) -> None:
            def announce(description: str) -> None:
                self._show_status(f"Saved {path}. {description}")

            self._controller.work.save_model(run, path, everything=refit_on_all, done=announce)

        title = f"Save the model of the run '{run.name}'"
        self._files.choose_target(title, run.job.model, {extension: "Model"}, save)

    def _submit(
        self,
        task: Task[Value],
        success_message: str,
        use_value: Callable[[Value], None] | None = None,
    ) -> None:
        """Run an export in a worker process, then show its success, warnings or error."""
        problems = self._controller.problems

        def finish(answer: tuple[Value, list[str]]) -> None:
            value, warnings = answer
            if use_value is not None:
                use_value(value)
            self._show_status(success_message)
            if warnings:
                problems.report("results", InputError(" ".join(warnings)))

        problems.clear("results")
        self._window.statusBar().showMessage("Exporting…")
        key = f"export {uuid4()}"  # A key of its own, so that no export supersedes another.
        self._controller.assistant.submit(
            key, Task(with_notices, task), done=finish, failed=self._show_failure
        )

    def _show_failure(self, error: Exception) -> None:
        self._window.statusBar().clearMessage()
        self._controller.problems.report("results", error)

    def _copy_text(self, text: str, success_message: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._show_status(success_message)

    def _show_status(self, text: str) -> None:
        self._window.statusBar().showMessage(text, _STATUS_MILLISECONDS)

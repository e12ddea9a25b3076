"""Panel 4: the runs, each as numbers and figures, and what several runs found together."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from classifiers.core.result import Result
from classifiers.models.registry import MODELS
from classifiers.preprocessing.registry import STEPS
from classifiers.storage.study_state import Run
from classifiers.utils.errors import InputError
from classifiers.utils.formatting import percent, points
from classifiers.utils.parameters import as_text
from reml_gui.actions.menus import Actions
from reml_gui.pages.predict.page import PredictPage
from reml_gui.pages.results.figure_page import FigurePage
from reml_gui.pages.results.figure_tabs import PAGES, REPORTS
from reml_gui.pages.results.mistakes_page import MistakesPage
from reml_gui.pages.results.report_page import ReportPage
from reml_gui.pages.results.score_controls import ScoreControls
from reml_gui.pages.results.summary import Summary
from reml_gui.state.controller import StudyController
from reml_gui.state.data import source_title
from reml_gui.state.problems import for_window
from reml_gui.widgets.controls import (
    Button,
    Card,
    Choice,
    label,
    menu_button,
    problem_label,
    row,
    scrolling,
    show_text,
)
from reml_gui.workers import report_tasks
from reml_gui.workers.tasks import Task


class Results(Card):
    shown_changed = Signal()

    def __init__(self, controller: StudyController, actions: Actions) -> None:
        super().__init__("Results", 4, "results.md")
        self._controller, self._history = controller, controller.study.history
        self.run: Run | None = None
        self.result: Result | None = None  # As it is shown.
        self._context: tuple[object, ...] = ()
        self._compared: tuple[object, ...] = ()
        self.runs, self.score_controls = Choice("Run"), ScoreControls(controller)
        self.manage, self.export = (
            menu_button("History", actions.menus["H&istory"]),
            menu_button("Export", actions.menus["E&xport"]),
        )
        self.header.addWidget(self.runs, 1)
        self.header.addLayout(
            row(
                self.score_controls.part,
                self.manage,
                self.export,
                Button(actions["enlarge_results"], "Enlarge"),
            )
        )
        self.stale, self.empty = label(look="muted", wrap=True), label(look="muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.problem = problem_label(controller.problems, "results")
        self.summary, self.samples, self.predict_page = (
            Summary(),
            MistakesPage(controller.data),
            PredictPage(controller, actions["tables"]),
        )
        self.pages = {title: FigurePage(controller, lenses) for title, lenses in PAGES.items()}
        self.reports = {
            title: ReportPage(controller.assistant, own) for title, own in REPORTS.items()
        }
        self._tabs: dict[str, QWidget] = {
            "Summary": scrolling(self.summary, "Summary"),
            **self.pages,
        }
        self._tabs |= {"Samples": self.samples, "Predict": self.predict_page, **self.reports}
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views of the results")
        for title, page in self._tabs.items():
            self.tabs.addTab(page, title)
        for part in (self.problem, self.stale, self.score_controls, self.tabs, self.empty):
            self.body.addWidget(part, part in (self.tabs, self.empty))

        controller.runs_changed.connect(self._follow)
        controller.work.changed.connect(self._show_next_step)
        controller.work.run_added.connect(self._take_new)
        controller.work.reported.connect(self._open_tab)
        self.runs.activated.connect(lambda place: self._show(self._history.runs[-1 - place]))
        self.score_controls.changed.connect(lambda: self._show(self.run))
        self.tabs.currentChanged.connect(self._follow_tab)
        self.pages["Confusion"].view.clicked.connect(self._open_cell)
        self.pages["Confusion"].view.make_clickable("Click a cell to see its samples.")
        for own in (*self.pages.values(), *self.reports.values(), self.predict_page):
            own.chosen.connect(self.shown_changed)  # type: ignore[attr-defined]
        self._follow()

    def figure(self) -> tuple[Any, str] | None:
        """The figure in sight: what has it, and its name."""
        view = getattr(self.tabs.currentWidget(), "view", None)
        return (
            (view.subject, view.name)
            if view and view.subject and not self.tabs.isHidden()
            else None
        )

    def subject(self) -> Any:
        """The report or the predictions in sight, or else the run."""
        return (
            None
            if self.tabs.isHidden()
            else getattr(self.tabs.currentWidget(), "report", self.result)
        )

    def tab_number(self, title: str) -> int:
        return self.tabs.indexOf(self._tabs[title])

    def open_model(self, path: str) -> None:
        self.predict_page.use(path, False)
        self.predict_page.describe_file()
        self._show(None)
        self._open_tab("Predict")

    def _follow(self) -> None:
        """The run in sight stays so, until another classifier, data or split is chosen."""
        controller, runs = self._controller, self._history.runs
        context = (controller.study.settings.model, controller.data.source, controller.data.split)
        kept = [run for run in runs if self.run and run.identity == self.run.identity]
        self.runs.offer([_title(run) for run in reversed(runs)], None)
        run = (
            kept[0]
            if kept and context == self._context
            else controller.study.latest(controller.study.settings.model)
        )
        lost = controller.data.loaded is None and runs
        self._context = context
        self._show(run or (runs[-1] if lost else None))

    def _take_new(self, run: Run) -> None:
        self._show(run)
        if (
            self.tabs.currentWidget() in self.reports.values()
            and self.tabs.currentWidget() is not self.reports["Compare"]
        ):
            self._open_tab("Summary")

    def _open_tab(self, title: str) -> None:
        self.tabs.setCurrentIndex(self.tab_number(title))

    def _open_cell(self, across: float, down: float) -> None:
        if self.result:
            count = len(self.result.classes)
            self.samples.show_result(self.result, (int(down * count), int(across * count)))
            self._open_tab("Samples")

    def _show(self, run: Run | None) -> None:
        controller, history, result = self._controller, self._history, None
        try:
            result = self.score_controls.of(run, history.result(run)) if run else None
        except InputError as error:
            controller.problems.report("results", error)
        self.run, self.result = run, result
        self.runs.setEnabled(bool(history.runs))
        self.runs.setPlaceholderText("Earlier runs" if history.runs else "No runs yet")
        self.runs.setCurrentIndex(history.runs[::-1].index(run) if run else -1)
        self._show_next_step()
        old = (
            run is not None and not controller.study.is_current(run.job) and not run.job.split.final
        )
        show_text(
            self.stale,
            "This run is on other data or another split: do not rank it with new ones." * old,
        )
        shown = dict.fromkeys(self._tabs, False) | {
            "Predict": isinstance(self.predict_page.model, str)
        }
        if run and result:
            shown |= {"Summary": True, "Samples": True, "Predict": True}
            shown |= {title: page.show_result(run, result) for title, page in self.pages.items()}
            # Past what fits legibly, the matrix scrolls instead of shrinking.
            classes = min(len(result.classes), 200)
            self.pages["Confusion"].view.setMinimumSize(
                max(360, 14 * classes + 120), max(170, 11 * classes + 80)
            )
            self.summary.show_result(
                result, self._against_earlier(run) * (result.accuracy == run.accuracy)
            )
            self.samples.show_result(result)
            self.predict_page.use(run, result.image_shape is not None)
        for title, report in history.reports.items():
            job = getattr(report, "job", None)
            self.reports[title].show_report(
                report, job is not None and not controller.study.is_current(job)
            )
            shown[title] = True
        shown["Compare"] = bool(history.failures) or len(controller.study.current_runs()) > 1
        for title, visible in shown.items():
            if self.tabs.isTabVisible(place := self.tab_number(title)) != visible:
                self.tabs.setTabVisible(place, visible)
        self.empty.setVisible(not any(shown.values()))
        self.tabs.setVisible(any(shown.values()))
        self._follow_tab()

    def _show_next_step(self) -> None:
        controller, title = self._controller, MODELS[self._controller.study.settings.model].title
        if controller.work.training:
            self.empty.setText("The result will show here.")
        elif controller.data.loaded is None:
            self.empty.setText("Open data, then press Train.")
        else:
            self.empty.setText(f"Press Train to see how {title} does on this data.")

    def _follow_tab(self) -> None:
        own = self.result is not None and self.tabs.currentIndex() < self.tab_number("Predict")
        self.score_controls.part.setVisible(own)
        self.score_controls.setVisible(
            own and self.result is not None and len(self.result.classes) == 2
        )
        rivals = self._controller.study.current_runs()
        failures = {title: for_window(reason) for title, reason in self._history.failures.items()}
        wanted = (rivals, self._history.store, failures)
        if self.tabs.currentWidget() is self.reports["Compare"] and wanted != self._compared:
            self._compared = wanted
            self._controller.assistant.submit(
                "compare",
                Task(report_tasks.comparison, rivals, self._history.store, failures),
                done=partial(self.reports["Compare"].show_report, stale=False),
                failed=partial(self._controller.problems.report, "results"),
            )
        self.shown_changed.emit()

    def _against_earlier(self, run: Run) -> str:
        """Return how a run differs from the last one that was tested on the same samples."""
        other = self._history.previous_on_same_samples(run)
        return f"{points(run.accuracy - other.accuracy)} points from {other.name}" if other else ""


def _title(run: Run) -> str:
    further = [
        *run.regions,
        *(
            f"{STEPS[name].title} {as_text(list(values.values()))}"
            for name, values in run.job.steps.items()
        ),
        source_title(run.job.data),
    ]
    return " · ".join(
        [f"{run.name}, {percent(run.accuracy)}", *further, *["no model"] * (not run.has_model)]
    )

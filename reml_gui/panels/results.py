"""Panel 4: the runs, each as numbers and figures, and what several runs found together."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from classifiers.experiment.result import Result
from classifiers.experiment.tables import percent
from classifiers.models.registry import MODELS
from reml_gui.actions import Actions
from reml_gui.state.data import source_title
from reml_gui.state.study import Study
from reml_gui.views.figure_page import FigurePage
from reml_gui.views.lenses import PAGES
from reml_gui.views.parts import (
    Button,
    Card,
    Choice,
    label,
    problem_label,
    row,
    scrolling,
    show_text,
    tip,
)
from reml_gui.views.report_page import ReportPage
from reml_gui.views.summary import Summary

_REPORTS = {"Did it help?": {"region-test": "Figure"}, "Paper": {"reproduction": "Figure"}}


class Results(Card):
    shown_changed = Signal()

    def __init__(self, study: Study, actions: Actions) -> None:
        super().__init__("Results", 4)
        self._study = study
        self.result: Result | None = None
        self.runs = Choice("Run")
        self.runs.setToolTip(tip("Every run stays here until the window closes."))
        self.export, self.copy = (
            Button(actions["export"], "Export…"),
            Button(actions["copy"], "Copy"),
        )
        self.header.addWidget(self.runs, 1)
        self.header.addLayout(
            row(self.export, self.copy, Button(actions["enlarge_results"], "Enlarge"))
        )
        self.stale = label(look="muted", wrap=True)
        self.problem = problem_label(study.problems, "results")
        self.empty = label(look="muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.summary, self.tabs = Summary(), QTabWidget()
        self.pages = {title: FigurePage(study, lenses) for title, lenses in PAGES.items()}
        self.reports = {title: ReportPage(study.assistant, own) for title, own in _REPORTS.items()}
        self._tabs: dict[str, QWidget] = {
            "Summary": scrolling(self.summary),
            **self.pages,
            **self.reports,
        }
        for title, page in self._tabs.items():
            self.tabs.addTab(page, title)
        for part, stretch in ((self.problem, 0), (self.stale, 0), (self.tabs, 1), (self.empty, 1)):
            self.body.addWidget(part, stretch)

        study.runs_changed.connect(self._follow_runs)
        study.reported.connect(self._open_report)
        self.runs.activated.connect(lambda place: self._show(study.runs[-1 - place]))
        self.tabs.currentChanged.connect(self.shown_changed)
        for own in (*self.pages.values(), *self.reports.values()):
            own.chosen.connect(self.shown_changed)  # type: ignore[attr-defined]
        self._follow_runs()

    def figure(self) -> tuple[Any, str] | None:
        """The figure in sight: what has it, and its name."""
        view = getattr(self.tabs.currentWidget(), "view", None)
        return (
            (view.subject, view.name)
            if view and view.subject and not self.tabs.isHidden()
            else None
        )

    def tab_number(self, title: str) -> int:
        return self.tabs.indexOf(self._tabs[title])

    def _follow_runs(self) -> None:
        """Show a run that has just ended, or else the chosen classifier's latest."""
        study = self._study
        titles = [self._title(run) for run in reversed(study.runs)]
        fresh = len(study.runs) > self.runs.count()
        self.runs.offer(titles, None)
        self._show(study.runs[-1] if fresh else study.latest(study.model))
        if fresh and self.tabs.currentWidget() in self.reports.values():
            self.tabs.setCurrentIndex(0)

    def _open_report(self, title: str) -> None:
        self._show(self.result)
        self.tabs.setCurrentIndex(self.tab_number(title))

    def _title(self, run: Result) -> str:
        regions = " ".join(run.regions) or "no region"
        regions += f" · PCA {run.job.pca}" * (run.job.pca is not None)
        return (
            f"Run {self._study.runs.index(run) + 1}: {MODELS[run.job.model].title}, "
            f"{percent(run.accuracy)} · {regions} · {source_title(run.job.data)}"
        )

    def _show(self, result: Result | None) -> None:
        study, self.result = self._study, result
        self.runs.setEnabled(bool(study.runs))
        self.runs.setPlaceholderText("Earlier runs" if study.runs else "No runs yet")
        self.runs.setCurrentIndex(study.runs[::-1].index(result) if result else -1)
        self.empty.setText(f"Press Train to see how {MODELS[study.model].title} does on this data.")
        old = result is not None and not study.is_current(result.job)
        show_text(
            self.stale,
            "This run is on other data or another split: do not rank it with new ones." * old,
        )
        shown = {"Summary": result is not None}
        shown |= {
            title: bool(result and page.show_result(result)) for title, page in self.pages.items()
        }
        for title, page in self.reports.items():
            if report := study.reports.get(title):
                job = getattr(report, "job", None)
                page.show_report(report, job is not None and not study.is_current(job))
            shown[title] = report is not None
        for title, visible in shown.items():
            if self.tabs.isTabVisible(place := self.tab_number(title)) != visible:
                self.tabs.setTabVisible(place, visible)
        self.empty.setVisible(not any(shown.values()))
        self.tabs.setVisible(any(shown.values()))
        if result is not None:
            # Past what fits legibly, the matrix scrolls instead of shrinking.
            classes = min(len(result.classes), 200)
            self.pages["Confusion"].view.setMinimumSize(
                max(360, 14 * classes + 120), max(170, 11 * classes + 80)
            )
            self.summary.show_result(result, self._compared(result))
        self.shown_changed.emit()

    def _compared(self, result: Result) -> str:
        """The run before, if it was tested on the same samples."""
        runs = self._study.runs
        for run in reversed(runs[: runs.index(result)]):
            if (run.job.data.digest, run.job.split) == (result.job.data.digest, result.job.split):
                gain = f"{100 * (result.accuracy - run.accuracy):+.2f}".replace("-", "−")
                return f"{gain} points from run {runs.index(run) + 1} ({percent(run.accuracy)})"
        return ""

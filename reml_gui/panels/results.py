"""Panel 4: the runs, each as numbers and figures."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QTabWidget

from classifiers.experiment.result import Result
from classifiers.experiment.tables import percent
from classifiers.models.registry import MODELS
from reml_gui.actions import Actions
from reml_gui.state.data import source_title
from reml_gui.state.study import Study
from reml_gui.views.figure_view import FigureView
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
from reml_gui.views.summary import Summary

_FIGURES = {
    "confusion": "Confusion",
    "roc": "ROC",
    "reconstruction": "Reconstruction",
    "weights": "Weights",
    "projection": "Projection",
    "training": "Training",
    "variance": "PCA",
}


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
        self.figures = {name: FigureView(study.assistant, name) for name in _FIGURES}
        self.tabs.addTab(scrolling(self.summary), "Summary")
        for name, title in _FIGURES.items():
            self.tabs.addTab(scrolling(self.figures[name]), title)
        self.percent = QCheckBox("Row per cent")
        self.percent.setToolTip(tip("Show each true class's row as shares instead of counts."))
        self.tabs.setCornerWidget(self.percent)
        for part, stretch in ((self.problem, 0), (self.stale, 0), (self.tabs, 1), (self.empty, 1)):
            self.body.addWidget(part, stretch)

        study.runs_changed.connect(self._follow_runs)
        self.runs.activated.connect(lambda place: self._show(study.runs[-1 - place]))
        self.tabs.currentChanged.connect(lambda: self._show(self.result))
        self.percent.toggled.connect(lambda: self._show(self.result))
        self._follow_runs()

    def figure(self) -> tuple[Result, str] | None:
        """The run and the name of the figure in sight."""
        place = self.tabs.currentIndex() - 1
        if self.result is None or place < 0:
            return None
        name = list(self.figures.values())[place].name
        return (self.result, name) if name in self.result.figures else None

    def _follow_runs(self) -> None:
        """Show a run that has just ended, or else the chosen classifier's latest."""
        study = self._study
        titles = [self._title(run) for run in reversed(study.runs)]
        fresh = len(study.runs) > self.runs.count()
        self.runs.offer(titles, None)
        self._show(study.runs[-1] if fresh else study.latest(study.model))

    def _title(self, run: Result) -> str:
        regions = " ".join(box.spec for box in run.boxes) or "no region"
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
        self.empty.setVisible(result is None)
        self.tabs.setVisible(result is not None)
        self.percent.setVisible(self.tabs.currentIndex() == 1)
        old = result is not None and not study.is_current(result)
        show_text(
            self.stale,
            "This run is on other data or another split: do not rank it with new ones." * old,
        )
        for place, name in enumerate(self.figures, 1):
            if result is not None and self.tabs.isTabVisible(place) != (name in result.figures):
                self.tabs.setTabVisible(place, name in result.figures)
        for name, view in self.figures.items():
            view.show_figure(
                result, name + "-percent" * (name == "confusion" and self.percent.isChecked())
            )
        if result is not None:
            # Past what fits legibly, the matrix scrolls instead of shrinking.
            classes = min(len(result.classes), 200)
            self.figures["confusion"].setMinimumSize(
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

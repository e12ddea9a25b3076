"""Panel 4: the runs, each as numbers and figures, and what several runs found together."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from classifiers.core.result import Result
from classifiers.models.registry import MODELS
from classifiers.preprocessing.registry import STEPS
from classifiers.reporting.poor_results import poor_result
from classifiers.reporting.result_tables import features_in_words, regions_in_words
from classifiers.storage.study_state import Run
from classifiers.utils.errors import InputError
from classifiers.utils.formatting import percent, points
from classifiers.utils.parameters import as_text
from reml_gui.actions.menus import Actions
from reml_gui.pages.predict.page import PredictPage
from reml_gui.pages.results.explain_page import ExplainPage
from reml_gui.pages.results.figure_page import FigurePage
from reml_gui.pages.results.figure_tabs import PAGES, REPORTS
from reml_gui.pages.results.mistakes_page import MistakesPage
from reml_gui.pages.results.reconstruction_page import ReconstructionPage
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
    tip,
)
from reml_gui.widgets.figure_view import SMALLEST_HEIGHT, SMALLEST_WIDTH
from reml_gui.workers import report_tasks
from reml_gui.workers.tasks import Task

_STALE = "This run used other data or another split, so its score cannot be compared with new ones."
_RETRAIN_HELP = "Train with this run's settings again, on a pretrained network's features."
_SPECIAL_PAGES = {"Reconstruction": ReconstructionPage, "Explain": ExplainPage}
_NARROW_TABS = "QTabBar::tab { padding: 4px 5px; }"  # So that all fit a window 1280 pixels wide.
# In pixels: the smallest legible cell of the confusion matrix, and the room for its labels.
_CELL_WIDTH = 14
_CELL_HEIGHT = 11
_LABELS_WIDTH = 120
_LABELS_HEIGHT = 80
_MOST_LEGIBLE_CLASSES = 200


class Results(Card):
    """This panel shows one run, and the study's reports, in the tabs that apply to them."""

    shown_changed = Signal()

    def __init__(self, controller: StudyController, actions: Actions) -> None:
        super().__init__("Results", 4, "results.md")
        self._controller = controller
        self._history = controller.study.history
        self.run: Run | None = None
        self.result: Result | None = None  # For the chosen set of samples, at the run's threshold.
        self._context: tuple[object, ...] = ()  # The classifier, data and split last followed.
        self._compared: tuple[object, ...] = ()  # What the Compare tab was last computed from.
        self._judged: tuple[object, ...] = ()  # The scores that Summary's verdict is on.

        self.runs = Choice("Run")
        self.score_controls = ScoreControls(controller)
        self.problem = problem_label(controller.problems, "results")
        self.stale = label(look="muted", wrap=True)
        self.empty = label(look="muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.summary = Summary()
        self.pages = {
            title: _SPECIAL_PAGES.get(title, FigurePage)(controller, figures)
            for title, figures in PAGES.items()
        }
        self.mistakes = MistakesPage(controller.data)
        self.predict_page = PredictPage(controller, actions["tables"])
        self.reports = {
            title: ReportPage(controller.assistant, figures) for title, figures in REPORTS.items()
        }
        self._tab_pages: dict[str, QWidget] = {
            "Summary": scrolling(self.summary, "Summary"),
            **self.pages,
            "Mistakes": self.mistakes,
            "Predict": self.predict_page,
            **self.reports,
        }
        self.tabs = QTabWidget()
        self._lay_out(actions)
        self._connect()
        self._follow_runs()

    def _lay_out(self, actions: Actions) -> None:
        """Put the list of runs and the menus in the header, and the tabs in the body."""
        history = menu_button("History", actions.menus["H&istory"])
        export = menu_button("Export", actions.menus["E&xport"])
        enlarge = Button(actions["enlarge_results"], "Enlarge")
        self.header.addWidget(self.runs, stretch=1)
        self.header.addLayout(row(self.score_controls.scored_set, history, export, enlarge))
        self.tabs.tabBar().setAccessibleName("Views of the results")
        self.tabs.tabBar().setStyleSheet(_NARROW_TABS)
        for title, page in self._tab_pages.items():
            self.tabs.addTab(page, title)
        for widget in (self.problem, self.stale, self.score_controls):
            self.body.addWidget(widget)
        self.body.addWidget(self.tabs, stretch=1)
        self.body.addWidget(self.empty, stretch=1)

    def _connect(self) -> None:
        """Follow the study's runs and reports, and the user's choices in this panel."""
        controller = self._controller
        controller.runs_changed.connect(self._follow_runs)
        controller.work.changed.connect(self._show_next_step)
        for signal in (controller.work.changed, controller.data.reading, self.shown_changed):
            signal.connect(self._enable_retraining)
        controller.work.weights_settled.connect(self.summary.name_retraining)
        controller.work.run_added.connect(self._show_new_run)
        controller.work.reported.connect(self._open_tab)
        self.runs.activated.connect(lambda index: self._show(self._runs_newest_first()[index]))
        self.score_controls.changed.connect(lambda: self._show(self.run))
        self.summary.retrain.clicked.connect(self._retrain)
        self.tabs.currentChanged.connect(self._follow_tab)
        self.pages["Confusion"].view.clicked.connect(self._open_cell)
        self.pages["Confusion"].view.make_clickable("Click a cell to see its samples.")
        for page in self.pages.values():
            page.shown_changed.connect(self.shown_changed)
        for report_page in self.reports.values():
            report_page.shown_changed.connect(self.shown_changed)
        self.predict_page.shown_changed.connect(self.shown_changed)

    def figure(self) -> tuple[Any, str] | None:
        """Return the subject and the name of the figure in sight, or None if there is none."""
        view = getattr(self.tabs.currentWidget(), "view", None)
        if self.tabs.isHidden() or view is None or not view.subject:
            return None
        return view.subject, view.name

    def subject(self) -> Any:
        """Return the report or the predictions in sight, or else the run's result."""
        if self.tabs.isHidden():
            return None
        return getattr(self.tabs.currentWidget(), "report", self.result)

    def tab_number(self, title: str) -> int:
        """Return the index of the tab with this title."""
        return self.tabs.indexOf(self._tab_pages[title])

    def open_model(self, path: str) -> None:
        """Show the Predict tab for a saved model, in place of any run."""
        self.predict_page.use(path, can_sketch=False)
        self.predict_page.describe_file()
        self._show(None)
        self._open_tab("Predict")

    def _runs_newest_first(self) -> list[Run]:
        return list(reversed(self._history.runs))

    def _follow_runs(self) -> None:
        """List the runs. The one in sight stays until the classifier, data or split changes."""
        study = self._controller.study
        data = self._controller.data
        runs = self._runs_newest_first()
        self.runs.offer([_run_title(run, runs) for run in runs], None)

        context = (study.settings.model, data.source, data.split)
        wanted = None
        if self.run and context == self._context:
            wanted = next((run for run in runs if run.identity == self.run.identity), None)
        if wanted is None:
            wanted = study.latest(study.settings.model)
        if wanted is None and data.loaded is None and runs:  # The study's data is lost.
            wanted = runs[0]
        self._context = context
        self._show(wanted)

    def _show_new_run(self, run: Run) -> None:
        """Show a new run. Switch from a report to Summary, but stay on Compare, which ranks it."""
        self._show(run)
        page = self.tabs.currentWidget()
        if page in self.reports.values() and page is not self.reports["Compare"]:
            self._open_tab("Summary")

    def _open_tab(self, title: str) -> None:
        self.tabs.setCurrentIndex(self.tab_number(title))

    def _open_cell(self, x_share: float, y_share: float) -> None:
        """Show the samples of the cell at these shares of the matrix's width and height."""
        if self.result:
            n_classes = len(self.result.classes)
            true_class = int(y_share * n_classes)
            predicted = int(x_share * n_classes)
            self.mistakes.show_result(self.result, (true_class, predicted))
            self._open_tab("Mistakes")

    def _show(self, run: Run | None) -> None:
        """Show a run, or none, and the reports. Tabs with nothing to show are hidden."""
        self.result = self._read_result(run) if run else None
        self.run = run
        self._show_in_list(run)
        self._show_next_step()

        titles = self._fill_report_tabs()
        if run and self.result:
            titles |= self._fill_run_tabs(run, self.result)
        if self.predict_page.uses_saved_model:
            titles.add("Predict")
        for index, title in enumerate(self._tab_pages):
            if self.tabs.isTabVisible(index) != (title in titles):
                self.tabs.setTabVisible(index, title in titles)
        self.empty.setVisible(not titles)
        self.tabs.setVisible(bool(titles))
        self._follow_tab()

    def _read_result(self, run: Run) -> Result | None:
        """Return the run's result as it is to be shown, or else report why it cannot be read."""
        try:
            return self.score_controls.apply_to(run, self._history.result(run))
        except InputError as error:
            self._controller.problems.report("results", error)
            return None

    def _show_in_list(self, run: Run | None) -> None:
        """Select the run in the list, and say so if it is of other data or another split."""
        runs = self._runs_newest_first()
        self.runs.setEnabled(bool(runs))
        self.runs.setPlaceholderText("Earlier runs" if runs else "No runs yet")
        self.runs.setCurrentIndex(runs.index(run) if run else -1)
        study = self._controller.study
        is_stale = run is not None and not study.is_current(run.job) and not run.job.split.final
        show_text(self.stale, _STALE if is_stale else "")

    def _fill_run_tabs(self, run: Run, result: Result) -> set[str]:
        """Give the run to its tabs, and return the titles of those that have something to show."""
        titles = {"Summary", "Mistakes", "Predict"}
        for title, page in self.pages.items():
            has_figures = page.show_result(run, result)
            if has_figures:
                titles.add(title)
        self._keep_confusion_legible(len(result.classes))
        form = self._controller.study.settings.forms.classifiers.get(run.job.model)
        shows_held_out_score = result.accuracy == run.accuracy
        comparison = self._against_earlier(run) if shows_held_out_score else ""
        self.summary.show_result(result, comparison, form.parameters if form else {})
        self._ask_for_verdict(result)
        self.mistakes.show_result(result)
        self.predict_page.use(run, can_sketch=result.takes_sketches)
        return titles

    def _ask_for_verdict(self, result: Result) -> None:
        """Have a worker test the scores against the majority baseline, unless that is done."""
        judged = (result.identity, result.scores.part, result.scores.threshold)
        if judged == self._judged:
            return
        # While only the threshold moves, the last verdict stays, or the page would jump.
        if judged[:2] != self._judged[:2]:
            self.summary.show_verdict(result, "")
        self._judged = judged
        self._controller.assistant.submit(
            "verdict",
            Task(poor_result, result),
            done=partial(self.summary.show_verdict, result),
            failed=partial(self._controller.problems.report, "results"),
        )

    def _retrain(self) -> None:
        # The button is about to be disabled, and would pass the focus to a table far below.
        self._tab_pages["Summary"].setFocus()
        if self.run is not None:
            self._controller.work.train_again(self.run, "pretrained")

    def _enable_retraining(self) -> None:
        obstacle = self._controller.work.obstacle()
        self.summary.retrain.setEnabled(not obstacle)
        self.summary.retrain.setToolTip(tip(obstacle or _RETRAIN_HELP))

    def _fill_report_tabs(self) -> set[str]:
        """Give each report to its tab, and return the titles of the tabs that have one."""
        study = self._controller.study
        titles = set(self._history.reports)
        for title, report in self._history.reports.items():
            job = getattr(report, "job", None)
            is_stale = job is not None and not study.is_current(job)
            self.reports[title].show_report(report, stale=is_stale)
        if self._history.failures or len(study.current_runs()) > 1:
            titles.add("Compare")
        return titles

    def _keep_confusion_legible(self, n_classes: int) -> None:
        """Make the matrix scroll, instead of shrinking, past what fits legibly."""
        n_cells = min(n_classes, _MOST_LEGIBLE_CLASSES)
        width = max(SMALLEST_WIDTH, n_cells * _CELL_WIDTH + _LABELS_WIDTH)
        height = max(SMALLEST_HEIGHT, n_cells * _CELL_HEIGHT + _LABELS_HEIGHT)
        self.pages["Confusion"].view.setMinimumSize(width, height)

    def _show_next_step(self) -> None:
        """Set the text that stands in for the tabs while there is nothing to show."""
        controller = self._controller
        if controller.work.training:
            self.empty.setText("The result will show here.")
        elif controller.data.loaded is None:
            self.empty.setText("Open data, then press Train.")
        else:
            title = MODELS[controller.study.settings.model].title
            self.empty.setText(f"Press Train to see how {title} does on this data.")

    def _follow_tab(self) -> None:
        """Show the controls that apply to the tab in sight, and bring Compare up to date."""
        is_tab_of_scores = self.tabs.currentIndex() < self.tab_number("Predict")
        has_two_classes = self.result is not None and len(self.result.classes) == 2
        self.score_controls.scored_set.setVisible(is_tab_of_scores and self.result is not None)
        self.score_controls.setVisible(is_tab_of_scores and has_two_classes)
        if self.tabs.currentWidget() is self.reports["Compare"]:
            self._update_comparison()
        self.shown_changed.emit()

    def _update_comparison(self) -> None:
        """Have a worker compare the current runs, unless they are those last compared."""
        runs = self._controller.study.current_runs()
        store = self._history.store
        failures = {title: for_window(reason) for title, reason in self._history.failures.items()}
        if (runs, store, failures) == self._compared:
            return
        self._compared = (runs, store, failures)
        self._controller.assistant.submit(
            "compare",
            Task(report_tasks.comparison, runs, store, failures),
            done=partial(self.reports["Compare"].show_report, stale=False),
            failed=partial(self._controller.problems.report, "results"),
        )

    def _against_earlier(self, run: Run) -> str:
        """Return how a run differs from the last one that was tested on the same samples."""
        earlier = self._history.previous_on_same_samples(run)
        if earlier is None:
            return ""
        difference = points(run.accuracy - earlier.accuracy)
        return f"{difference} percentage points compared with the run '{earlier.name}'."


def _run_title(run: Run, all_runs: list[Run]) -> str:
    """Return a run's line in the list: its name and accuracy, features, regions, steps and data."""
    phrases = [f"{run.name}, {percent(run.accuracy)}"]
    on_same_data = (other for other in all_runs if other.job.data.path == run.job.data.path)
    if any(other.job.features == "pretrained" for other in on_same_data):
        phrases.append(features_in_words(run.job.features))
    if run.regions:
        phrases.append(regions_in_words(run.regions))
    for step, parameters in run.job.steps.items():
        phrases.append(f"{STEPS[step].title} {as_text(list(parameters.values()))}")
    phrases.append(source_title(run.job.data))
    if not run.has_model:
        phrases.append("model not kept")
    return " · ".join(phrases)

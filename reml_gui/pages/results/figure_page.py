"""A tab of Results: some figures to choose from, each with its own controls, and the one chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QVBoxLayout, QWidget

from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.storage.study_state import Run
from reml_gui.state.controller import StudyController
from reml_gui.state.problems import error_text
from reml_gui.widgets.controls import label, row, scrolling, tip
from reml_gui.widgets.figure_view import FigureView
from reml_gui.workers.tasks import Question

_SIDEBAR_WIDTH = 156
_Request = tuple[object, ...]  # All that a figure which is computed on demand depends on.


class Controls(QWidget):
    """This is the base of the fields that set up a figure which is computed on demand."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.box = QVBoxLayout(self)
        self.box.setContentsMargins(0, 0, 0, 0)
        self.box.setSpacing(4)

    def offer(self, result: Result, data: Dataset | None) -> None:
        """Fill the fields with the choices that suit this result and its data."""

    def question(self) -> Question[Any] | None:
        """Return the question that the controls' values make, if they make one."""
        return None


@dataclass(frozen=True)
class FigureChoice:
    """This declares one figure of a tab.

    Without `applies`, the figure is drawn from the result, if the result has it. With `applies`,
    it is computed on demand for the results that it applies to, as the answer to the question of
    its `controls`, or else to `question`. That answer has one figure.
    """

    title: str
    about: str
    heading: str = ""  # What it is listed under, in a tab with many figures.
    applies: Callable[[Result], bool] | None = None
    controls: type[Controls] = Controls
    question: Question[Any] | None = None


class FigurePage(QWidget):
    """This page lists its figures at the left, if it has several, and shows the chosen one."""

    shown_changed = Signal()

    def __init__(self, controller: StudyController, figures: dict[str, FigureChoice]) -> None:
        super().__init__()
        first_name = next(iter(figures))
        self._controller = controller
        self._figures = figures
        self._question_key = f"ask {first_name}"
        self._result: Result | None = None
        self._run: Run | None = None
        self._request: _Request = ()  # The latest. Answers to any other are dropped.
        self.view = FigureView(controller.assistant, first_name)
        self.buttons = {name: QRadioButton(figure.title) for name, figure in figures.items()}
        self.controls = {name: figure.controls() for name, figure in figures.items()}
        headings = (figure.heading for figure in figures.values() if figure.heading)
        self._headings = {text: label(text, "muted") for text in dict.fromkeys(headings)}

        sidebar = scrolling(self._build_sidebar())
        sidebar.setFixedWidth(_SIDEBAR_WIDTH)
        self.figure_area = scrolling(self.view, "Figure")
        self.box = row(sidebar, self.figure_area)
        self.box.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self.box)
        if len(figures) == 1:
            sidebar.hide()
            self.view.setToolTip(tip(figures[first_name].about))

    def _build_sidebar(self) -> QWidget:
        """Return the list of figures under their headings, each with its controls below it."""
        sidebar = QWidget()
        layout = QVBoxLayout(sidebar)
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setSpacing(3)
        group = QButtonGroup(self)
        heading = ""
        for name, figure in self._figures.items():
            if figure.heading != heading:
                heading = figure.heading
                layout.addWidget(self._headings[heading])
            button = self.buttons[name]
            button.setToolTip(tip(figure.about))
            button.clicked.connect(self._refresh)
            group.addButton(button)
            layout.addWidget(button)
            self.controls[name].changed.connect(self._refresh)
            layout.addWidget(self.controls[name])
        layout.addStretch()
        return sidebar

    @property
    def name(self) -> str:
        """Return the name of the chosen figure, or "" if none is chosen."""
        return next((name for name, button in self.buttons.items() if button.isChecked()), "")

    def show_result(self, run: Run, result: Result) -> bool:
        """Offer the figures that this result has, and return whether it has any."""
        available = [name for name in self._figures if self._is_available(name, result)]
        for name, button in self.buttons.items():
            button.setVisible(name in available)
        for text, heading in self._headings.items():
            heading.setVisible(any(self._figures[name].heading == text for name in available))
        # Questions are about the test set, even while the training set's scores are shown.
        tested = self._controller.study.history.result(run)
        for name in available:
            self.controls[name].offer(tested, self._controller.data.dataset)
        if available and self.name not in available:
            self.buttons[available[0]].setChecked(True)
        self._run = run
        self._result = result if available else None
        self._refresh()
        return bool(available)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _is_available(self, name: str, result: Result) -> bool:
        applies = self._figures[name].applies
        return applies(result) if applies else name in result.figures

    def _refresh(self) -> None:
        """Show the chosen figure and its controls."""
        for name, controls in self.controls.items():
            controls.setVisible(name == self.name)
        if self._result is None or self._figures[self.name].applies is None:
            self._request = ()
            self.view.show_figure(self._result, self.name)
        else:
            self._compute_figure(self._result)
        self.shown_changed.emit()

    def _compute_figure(self, result: Result) -> None:
        """Ask a worker for the chosen figure, unless that is done or the page is out of sight."""
        question = self.controls[self.name].question() or self._figures[self.name].question
        assert question
        request = (result.identity, self.name, question, result.scores.threshold)
        if request == self._request:
            return
        self.view.show_message("Computing…")
        if not self.isVisible() or self._run is None:
            self._request = ()
            return
        self._request = request
        self._controller.questions.ask(
            self._question_key,
            self._run,
            question,
            done=partial(self._show_answer, request),
            failed=partial(self._show_error, request),
            progress=lambda stage, done: self._show_stage(request, stage),
        )

    def _show_stage(self, request: _Request, stage: str) -> None:
        if request == self._request:
            self.view.show_message(f"{stage}…")

    def _show_answer(self, request: _Request, answer: Any) -> None:
        if request == self._request:
            self.view.show_figure(answer, answer.figures[0])
            self.shown_changed.emit()

    def _show_error(self, request: _Request, error: Exception) -> None:
        if request == self._request:
            self._request = ()  # So that choosing the figure again asks again.
            self.view.show_message(error_text(error))
            self.shown_changed.emit()

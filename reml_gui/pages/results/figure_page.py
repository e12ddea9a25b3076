"""A tab of Results: some figures to choose from, each with its own controls, and the one chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QVBoxLayout, QWidget

from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.storage.study_state import Run
from reml_gui.state.controller import StudyController
from reml_gui.state.problems import error_text
from reml_gui.widgets.controls import row, scrolling
from reml_gui.widgets.figure_view import FigureView
from reml_gui.workers.tasks import Question


class Controls(QWidget):
    """What a figure's question is asked with."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.box = QVBoxLayout(self)
        self.box.setContentsMargins(0, 4, 0, 0)
        self.box.setSpacing(4)

    def offer(self, result: Result, data: Dataset | None) -> None:
        pass

    def question(self) -> Question[Any] | None:
        """Return the question that the controls' values make, if they make one."""
        return None


@dataclass(frozen=True)
class FigureChoice:
    """With `applies`, it shows the answer to its controls' question, or else to `question`."""

    title: str
    applies: Callable[[Result], bool] | None = None
    controls: type[Controls] = Controls
    question: Question[Any] | None = None


class FigurePage(QWidget):
    chosen = Signal()

    def __init__(self, controller: StudyController, lenses: dict[str, FigureChoice]) -> None:
        super().__init__()
        self._controller, self._lenses, self._key = controller, lenses, f"ask {next(iter(lenses))}"
        self._result: Result | None = None
        self._run: Run | None = None
        self._asked: tuple[object, ...] = ()
        self.view, self._group = (
            FigureView(controller.assistant, next(iter(lenses))),
            QButtonGroup(self),
        )
        self.buttons = {name: QRadioButton(lens.title) for name, lens in lenses.items()}
        self.controls = {name: lens.controls() for name, lens in lenses.items()}
        side = QWidget()
        self.side = QVBoxLayout(side)
        self.side.setContentsMargins(0, 8, 0, 0)
        self.side.setSpacing(3)
        for button in self.buttons.values():
            self._group.addButton(button)
            self.side.addWidget(button)
            button.clicked.connect(self._refresh)
        for controls in self.controls.values():
            self.side.addWidget(controls)
            controls.changed.connect(self._refresh)
        self.side.addStretch()
        (area := scrolling(side)).setFixedWidth(150)
        self.setLayout(layout := row(area, scrolling(self.view, "Figure")))
        layout.setContentsMargins(0, 0, 0, 0)

    @property
    def name(self) -> str:
        return next((name for name, button in self.buttons.items() if button.isChecked()), "")

    def show_result(self, run: Run, result: Result) -> bool:
        """False if the run has none of these figures."""
        self._run = run
        present = [
            name
            for name, lens in self._lenses.items()
            if (lens.applies(result) if lens.applies else name in result.figures)
        ]
        for name, button in self.buttons.items():
            button.setVisible(name in present)
            if name in present:
                self.controls[name].offer(result, self._controller.data.dataset)
        if present and self.name not in present:
            self.buttons[present[0]].setChecked(True)
        self._result = result if present else None
        self._refresh()
        return bool(present)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        result, name = self._result, self.name
        for own, controls in self.controls.items():
            controls.setVisible(own == name)
        if result is None:
            self._asked = ()
            self.view.show_figure(None, name)
        elif self._lenses[name].applies is None:
            self._asked = ()
            self.view.show_figure(result, name)
        elif (wanted := self._wanted(result, name)) != self._asked:
            self._asked = wanted if self.isVisible() else ()  # Only for what is in sight.
            self.view.show_message("Working it out…")
            if self._asked and self._run:
                self._controller.questions.ask(
                    self._key,
                    self._run,
                    self._question(name),
                    done=lambda answer: self._take(wanted, answer),
                    failed=lambda error: self._take(wanted, error),
                    progress=lambda stage, done: self._advance(wanted, stage),
                )
        self.chosen.emit()

    def _question(self, name: str) -> Question[Any]:
        question = self.controls[name].question() or self._lenses[name].question
        assert question
        return question

    def _wanted(self, result: Result, name: str) -> tuple[Any, ...]:
        """Return all that a figure which is worked out on demand depends on."""
        return result.identity, name, self._question(name), result.scores.threshold

    def _advance(self, wanted: tuple[object, ...], stage: str) -> None:
        if wanted == self._asked:
            self.view.show_message(f"{stage}…")

    def _take(self, wanted: tuple[object, ...], answer: Any) -> None:
        if wanted == self._asked:
            if isinstance(answer, Exception):
                self._asked = ()
                self.view.show_message(error_text(answer))
            else:
                self.view.show_figure(answer, self.name)
            self.chosen.emit()

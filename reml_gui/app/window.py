"""The main window: it lays the panels out and holds the menus."""

from collections.abc import Callable
from functools import cached_property, partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QMainWindow,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from classifiers.utils.errors import InputError, counted
from classifiers.utils.memory import readable_size
from reml_gui.actions.data_menus import examples_menu, recent_menu
from reml_gui.actions.exporting import Publishing
from reml_gui.actions.files import Files
from reml_gui.actions.menus import Actions
from reml_gui.app import theme
from reml_gui.app.appearance import Appearance
from reml_gui.app.faults import Faults
from reml_gui.app.manual_window import ManualWindow
from reml_gui.pages.samples.page import Samples
from reml_gui.panels.load_data import LoadData
from reml_gui.panels.network_parameters import NetworkParameters
from reml_gui.panels.results import Results
from reml_gui.panels.train import Train
from reml_gui.state.controller import StudyController
from reml_gui.widgets import dialogs
from reml_gui.widgets.controls import Button, Card, label, row, scrolling
from reml_gui.widgets.keys_dialog import KeysDialog
from reml_gui.widgets.model_list import ModelList

_GAP = 8


class MainWindow(QMainWindow):
    controller: StudyController
    files: Files
    publishing: Publishing
    samples: Samples
    results: Results

    def __init__(self, controller: StudyController) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.controller, self._leaving = controller, False
        self.files, self.publishing, self.faults = Files(self), Publishing(self), Faults(self)
        self.commands, self.size_label = Actions(self), label(look="muted")
        self.compare = Button(self.commands["compare"], "Compare all", "wide")
        self.models = ModelList(controller)
        self.recent, examples = recent_menu(self, controller), examples_menu(self, controller)
        for menu in (self.recent, examples):
            self.commands.menus["&File"].insertMenu(self.commands["open_model"], menu)
        self.load_data = LoadData(controller, self.commands, self.files, examples)
        self.parameters = NetworkParameters(controller)
        self.training = Train(controller, self.commands)
        self.samples = Samples(controller, self.commands)
        self.results = Results(controller, self.commands)
        self.appearance = Appearance(self, self._lay_out(), self.commands.menus["&View"])
        for card in self.findChildren(Card):
            card.help_wanted.connect(self.show_manual)
        for signal in (
            controller.work.changed,
            controller.document.changed,
            controller.regions.changed,
            controller.data.reading,
            self.results.shown_changed,
        ):
            signal.connect(self.commands.refresh)
        controller.work.ended.connect(self._reveal_results)
        controller.document.changed.connect(self._show_document)
        controller.history_changed.connect(self._show_size)
        controller.problems.faulted.connect(self.faults.report)
        self._show_document()
        controller.problems.changed.connect(
            lambda: QTimer.singleShot(0, self, self._reveal_problem)
        )
        self.commands.refresh()

    def start(self, work: Callable[[], None]) -> None:
        # A shortcut leaves the focus in a number that is typed but not yet entered.
        if isinstance(focused := self.focusWidget(), QAbstractSpinBox):
            focused.interpretText()
        work()

    def enlarge(self, command: str) -> None:
        """Follow one of the two Enlarge switches, and turn the other off."""
        for name in ("enlarge_samples", "enlarge_results"):
            self.commands[name].setChecked(self.commands[name].isChecked() and name == command)
        self.results.setHidden(self.commands["enlarge_samples"].isChecked())
        self.samples.setHidden(self.commands["enlarge_results"].isChecked())

    @cached_property
    def manual(self) -> "ManualWindow":

        return ManualWindow(self)

    def show_manual(self, address: str = "") -> None:
        """By default, at the page of the panel that has the focus."""
        focused = self.focusWidget()
        pages = (card.page for card in self.findChildren(Card) if card.isAncestorOf(focused))
        usual = "classifiers.md" if focused is self.models else "window.md"
        self.manual.show_page(address or next(pages, usual))

    def show_about(self) -> None:
        from importlib.metadata import version

        text = f"REML Toolbox {version('reml-toolbox')}\n\nFree under the BSD 3-Clause licence."
        answers: dialogs.Answers = {
            "Credits": partial(self.show_manual, "credits.md"),
            "Close": lambda: None,
        }
        dialogs.ask(self, "About", text, answers, theme.icon())

    def show_keys(self) -> None:
        keys = [
            (own.iconText(), self.commands.keys_of(name)) for name, own in self.commands.items()
        ]
        KeysDialog(self, [pair for pair in keys if pair[1]]).open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(
                Qt.DropAction.CopyAction
            )  # After a move, its owner would delete it.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.dragEnterEvent(event)  # type: ignore[arg-type]
        if len(paths) == 1:
            self.files.open(paths[0])
        else:
            advice = "Drop one file or folder; then add a labels file or test set under Options."
            self.controller.problems.report(
                "data", InputError(f"{len(paths)} were dropped. {advice}")
            )

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._leaving or not (
            self.controller.document.modified or self.controller.work.training
        ):
            self.appearance.remember()
            self.controller.close()
        else:
            event.ignore()
            self.files.after_saving(self.leave)

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        self.close()

    def _show_document(self) -> None:
        document = self.controller.document
        name = f"{document.path.stem.replace('[*]', '[*][*]')}[*] – " if document.path else "[*]"
        self.setWindowTitle(f"{name}REML Toolbox" + " (saving…)" * document.saving)
        self.setWindowModified(document.modified)

    def _show_size(self) -> None:
        runs, (whole, models) = self.controller.study.history.runs, self.controller.document.sizes()
        text = f"{counted(len(runs), 'run')}, {readable_size(whole)}"
        self.size_label.setText(
            f"{text}, of which models {readable_size(models) if models else 'none'}" * bool(runs)
        )

    def _lay_out(self) -> QSplitter:
        settings, middle, centre = QWidget(), QWidget(), QWidget()
        self._settings = scrolling(settings)
        self._settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Train stays in sight however long the forms above it grow.
        for column, parts, growing in (
            (settings, (self.load_data, self.parameters), 1),
            (middle, (self._settings, self.training), 0),
        ):
            layout = QVBoxLayout(column)
            layout.setSpacing(_GAP)
            layout.setContentsMargins(0, 0, 0, 0)
            for number, part in enumerate(parts):
                layout.addWidget(part, number == growing)
        middle.setFixedWidth(max(366, 23 * self.fontMetrics().height()))
        right = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=_GAP)
        right.addWidget(self.samples)
        right.addWidget(self.results)
        right.setSizes([430, 570])
        left = QVBoxLayout()
        left.addWidget(self.models)
        left.addWidget(self.compare)
        whole = row(left, middle, right)
        whole.setSpacing(_GAP)
        whole.setContentsMargins(_GAP, _GAP, _GAP, 0)
        centre.setLayout(whole)
        self.setCentralWidget(centre)
        self.statusBar().addPermanentWidget(self.size_label)
        self.statusBar().setContentsMargins(0, 0, _GAP, 0)
        self.statusBar().setSizeGripEnabled(False)
        self.resize(1400, 840)
        return right

    def _reveal_results(self) -> None:
        if self.commands["enlarge_samples"].isChecked():
            self.commands["enlarge_samples"].trigger()

    def _reveal_problem(self) -> None:
        if self.load_data.problem.isVisible() and not self.parameters.isAncestorOf(
            self.focusWidget()
        ):
            self._settings.ensureWidgetVisible(self.load_data.problem)

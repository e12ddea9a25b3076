"""The main window: it lays the panels out, and connects them with the menus."""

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
from reml_gui.actions.exporting import Exporter
from reml_gui.actions.files import Files
from reml_gui.actions.menus import Actions
from reml_gui.actions.pretrained import ask_for_weights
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

_GAP = 8  # In pixels, as are the sizes below.
_FIRST_WINDOW_SIZE = (1400, 840)
_SAMPLES_AND_RESULTS_HEIGHTS = [430, 570]  # The splitter keeps their proportion.
_MIN_SETTINGS_WIDTH = 366
_SETTINGS_WIDTH_IN_LINE_HEIGHTS = 23  # So that the column grows with the font.


class MainWindow(QMainWindow):
    """This is the toolbox's one window. Commands see it as `actions.window_interface.Window`."""

    def __init__(self, controller: StudyController) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.controller: StudyController = controller
        self._may_close_unsaved = False
        self.files: Files = Files(self, controller, self.open_model)
        self.faults = Faults(self)
        self.commands: Actions = Actions(self)

        self.recent = recent_menu(self, controller)
        examples = examples_menu(self, controller)
        for menu in (self.recent, examples):
            self.commands.menus["&File"].insertMenu(self.commands["open_model"], menu)

        self.size_label = label(look="muted")
        self.compare = Button(self.commands["compare"], "Compare all", "wide")
        self.models = ModelList(controller)
        self.load_data = LoadData(controller, self.commands, self.files, examples)
        self.parameters = NetworkParameters(controller)
        self.training = Train(controller, self.commands)
        self.samples = Samples(controller, self.commands)
        self.results: Results = Results(controller, self.commands)
        self.exporter: Exporter = Exporter(self, controller, self.files, self.results)

        splitter = self._lay_out()
        self.appearance = Appearance(self, splitter, self.commands.menus["&View"])
        self._connect_signals()
        self._show_title()
        self.commands.refresh()

    @property
    def widget(self) -> QMainWindow:
        """The window itself, since a protocol cannot say that it is also a Qt widget."""
        return self

    @cached_property
    def manual(self) -> ManualWindow:
        """The manual's window, which is made when it is first wanted."""
        return ManualWindow(self)

    def open_model(self, path: str) -> None:
        """Show a saved model in the Predict tab."""
        self.results.open_model(path)

    def start_work(self, work: Callable[[], None]) -> None:
        """Call `work`, after entering any number that is still being typed.

        A shortcut leaves the focus in the field, so the number would otherwise be ignored.
        """
        focused = self.focusWidget()
        if isinstance(focused, QAbstractSpinBox):
            focused.interpretText()
        work()

    def enlarge(self, command_name: str) -> None:
        """Follow the Enlarge switch that was just toggled, and turn the other one off."""
        for name in ("enlarge_samples", "enlarge_results"):
            if name != command_name:
                self.commands[name].setChecked(False)
        self.results.setHidden(self.commands["enlarge_samples"].isChecked())
        self.samples.setHidden(self.commands["enlarge_results"].isChecked())

    def zoom_image(self, factor: float) -> None:
        """Multiply the magnification of the shown image by `factor`."""
        self.samples.editor.zoom(factor)

    def fit_image(self) -> None:
        """Show the whole image."""
        self.samples.editor.zoom(0)  # The editor never goes below the size that fits.

    def show_manual(self, address: str = "") -> None:
        """Open the manual at "page.md#heading" or, by default, at the focused panel's page."""
        self.manual.show_page(address or self._page_of_focused_panel())

    def _page_of_focused_panel(self) -> str:
        """Return the manual's address for the panel that has the keyboard focus."""
        focused = self.focusWidget()
        for card in self.findChildren(Card):
            if card.isAncestorOf(focused):
                return card.page
        return "classifiers.md" if focused is self.models else "window.md"

    def show_about(self) -> None:
        """Show the version and the licence, with a button for the credits."""
        from importlib.metadata import version  # Too slow to import at every start.

        text = f"REML Toolbox {version('reml-toolbox')}\n\nFree under the BSD 3-Clause licence."
        answers: dialogs.Answers = {
            "Credits": partial(self.show_manual, "credits.md"),
            "Close": lambda: None,
        }
        dialogs.ask(self, "About", text, answers, theme.icon())

    def show_keys(self) -> None:
        """Show the list of gestures and shortcuts."""
        shortcuts = []
        for name, action in self.commands.items():
            if keys := self.commands.keys_of(name):
                shortcuts.append((action.iconText(), keys))  # That is the title without "&".
        KeysDialog(self, shortcuts).open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        _accept_local_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        """Open the file or folder that was dropped, if it is only one."""
        _accept_local_files(event)
        paths = _local_paths(event)
        if len(paths) == 1:
            self.files.open(paths[0])
            return
        message = (
            f"{len(paths)} files or folders were dropped. Drop one file or folder; then add a "
            "labels file or test set under Options."
        )
        self.controller.problems.report("data", InputError(message))

    def closeEvent(self, event: QCloseEvent) -> None:
        """Close, unless work would be lost. In that case stay open, and ask the user."""
        would_lose_work = self.controller.document.modified or self.controller.work.training
        if would_lose_work and not self._may_close_unsaved:
            event.ignore()
            self.files.after_saving(self.leave)
        else:
            self.appearance.remember()
            self.controller.close()

    def leave(self) -> None:
        """Close without asking."""
        self._may_close_unsaved = True
        self.close()

    def _lay_out(self) -> QSplitter:
        """Arrange the three columns, and return the splitter between samples and results."""
        model_column = QVBoxLayout()
        model_column.addWidget(self.models)
        model_column.addWidget(self.compare)
        settings_column = self._make_settings_column()
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=_GAP)
        splitter.addWidget(self.samples)
        splitter.addWidget(self.results)
        splitter.setSizes(_SAMPLES_AND_RESULTS_HEIGHTS)

        columns = row(model_column, settings_column, splitter)
        columns.setSpacing(_GAP)
        columns.setContentsMargins(_GAP, _GAP, _GAP, 0)
        centre = QWidget()
        centre.setLayout(columns)
        self.setCentralWidget(centre)

        self.statusBar().addPermanentWidget(self.size_label)
        self.statusBar().setContentsMargins(0, 0, _GAP, 0)
        self.statusBar().setSizeGripEnabled(False)
        self.resize(*_FIRST_WINDOW_SIZE)
        return splitter

    def _make_settings_column(self) -> QWidget:
        """Return the middle column. Its forms scroll, so that Train always stays in sight."""
        forms = QWidget()
        self._settings_area = scrolling(forms)
        self._settings_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        forms_layout = _column_layout(forms)
        forms_layout.addWidget(self.load_data)
        forms_layout.addWidget(self.parameters, stretch=1)

        column = QWidget()
        column_layout = _column_layout(column)
        column_layout.addWidget(self._settings_area, stretch=1)
        column_layout.addWidget(self.training)
        width_for_font = _SETTINGS_WIDTH_IN_LINE_HEIGHTS * self.fontMetrics().height()
        column.setFixedWidth(max(_MIN_SETTINGS_WIDTH, width_for_font))
        return column

    def _connect_signals(self) -> None:
        """Have the commands, the title and the status bar follow the study."""
        controller = self.controller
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
        controller.work.weights_wanted.connect(partial(ask_for_weights, self))
        controller.document.changed.connect(self._show_title)
        controller.history_changed.connect(self._show_study_size)
        controller.problems.faulted.connect(self.faults.report)
        controller.problems.changed.connect(self._reveal_problem_soon)

    def _show_title(self) -> None:
        """Put the study's name in the title, and mark whether it has unsaved changes."""
        document = self.controller.document
        # Qt shows "[*]" as the mark of unsaved changes, and "[*][*]" as a literal "[*]".
        if document.path:
            name = document.path.stem.replace("[*]", "[*][*]")
            title = f"{name}[*] – REML Toolbox"
        else:
            title = "[*]REML Toolbox"
        if document.saving:
            title += " (saving…)"
        self.setWindowTitle(title)
        self.setWindowModified(document.modified)

    def _show_study_size(self) -> None:
        """Show the number of runs in the status bar, with the space that they take."""
        n_runs = len(self.controller.study.history.runs)
        if n_runs == 0:
            self.size_label.clear()
            return
        total_bytes, model_bytes = self.controller.document.sizes()
        models = f"models take {readable_size(model_bytes)}" if model_bytes else "no models kept"
        self.size_label.setText(
            f"{counted(n_runs, 'run')}, {readable_size(total_bytes)} ({models})"
        )

    def _reveal_results(self) -> None:
        """Bring the results back into sight, if the enlarged samples hide them."""
        if self.commands["enlarge_samples"].isChecked():
            self.commands["enlarge_samples"].trigger()

    def _reveal_problem_soon(self) -> None:
        """Scroll to a problem once Qt has had its turn to lay the message out."""
        QTimer.singleShot(0, self, self._reveal_problem)

    def _reveal_problem(self) -> None:
        """Scroll to a problem with the data, unless the user is editing the parameters."""
        is_editing_parameters = self.parameters.isAncestorOf(self.focusWidget())
        if self.load_data.problem.isVisible() and not is_editing_parameters:
            self._settings_area.ensureWidgetVisible(self.load_data.problem)


def _column_layout(parent: QWidget) -> QVBoxLayout:
    """Give the widget a vertical layout with no margins, and return the layout."""
    layout = QVBoxLayout(parent)
    layout.setSpacing(_GAP)
    layout.setContentsMargins(0, 0, 0, 0)
    return layout


def _local_paths(event: QDropEvent) -> list[str]:
    return [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]


def _accept_local_files(event: QDropEvent) -> None:
    """Accept dragged files as a copy. After a move, the program they came from deletes them."""
    if _local_paths(event):
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

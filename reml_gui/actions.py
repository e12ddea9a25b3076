"""Every command of the window, declared once. Menus, buttons and shortcuts come from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from reml_gui.views.checklists import edit_classes, edit_columns
from reml_gui.views.parts import tip

if TYPE_CHECKING:
    from reml_gui.window import MainWindow

Keys = QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    menu: str
    title: str
    help: str
    run: Callable[["MainWindow"], object]
    shortcut: Keys | str = ""
    obstacle: Callable[["MainWindow"], str] = lambda window: ""  # Why it is disabled, if it is.
    checkable: bool = False


def _no_pictures(window: "MainWindow") -> str:
    return "" if window.study.regions.shape else "Regions need pictures. Open some first."


def _find(kind: str, window: "MainWindow") -> None:
    window.study.regions.add_finder(kind)


def _no_region(window: "MainWindow") -> str:
    return _no_pictures(window) or "Draw a region first." * (not window.study.regions.specs)


def _no_figure(window: "MainWindow") -> str:
    return "" if window.results.figure() else "Train, then open a tab of Results with a figure."


COMMANDS = {
    "open_file": Command(
        "&File",
        "&Open File…",
        "Open a table, a MATLAB, NumPy or HDF5 file, or a zip of pictures.",
        lambda w: w.files.open_file(),
        Keys.Open,
    ),
    "open_folder": Command(
        "&File",
        "Open &Folder…",
        "Open a folder with one folder of pictures a class, or a folder of files as MNIST's.",
        lambda w: w.files.open_folder(),
        "Ctrl+Shift+O",
    ),
    "export": Command(
        "&File",
        "&Export Figure…",
        "Save this figure as PNG, SVG or PDF.",
        lambda w: w.files.export_figure(w.results.figure()),
        "Ctrl+E",
        _no_figure,
    ),
    "quit": Command("&File", "&Quit", "Close the window.", lambda w: w.close(), "Ctrl+Q"),
    "undo": Command(
        "&Edit",
        "&Undo",
        "Undo the last change to the regions.",
        lambda w: w.study.regions.step(-1),
        Keys.Undo,
        lambda w: _no_pictures(w) or "Nothing to undo." * (not w.study.regions.can_step(-1)),
    ),
    "redo": Command(
        "&Edit",
        "&Redo",
        "Redo what was undone.",
        lambda w: w.study.regions.step(1),
        Keys.Redo,
        lambda w: _no_pictures(w) or "Nothing to redo." * (not w.study.regions.can_step(1)),
    ),
    "centre": Command(
        "&Edit",
        "&Centre Region",
        "Add the middle half of each side as a region.",
        lambda w: w.study.regions.add_centre(),
        obstacle=_no_pictures,
    ),
    "add": Command(
        "&Edit",
        "&Add Region",
        "Add a region, to move and size by keys or numbers.",
        lambda w: w.study.regions.add_next(),
        obstacle=_no_pictures,
    ),
    **{
        kind: Command("&Edit", title, help, partial(_find, kind), obstacle=_no_pictures)
        for kind, title, help in (
            ("auto", "Find Where Classes Diffe&r", "Propose rectangles, from the training part."),
            ("saliency", "Find the &Object", "A window follows what stands out in each picture."),
            ("face", "Find Eyes, &Nose and Mouth", "Detect the face's parts in each picture."),
        )
    },
    "boxes": Command(
        "&Edit",
        "&Import Boxes…",
        "Read a table with a box for each picture: file, x, y, w, h.",
        lambda w: w.files.choose("Import boxes", w.study.finding.import_boxes),
        obstacle=_no_pictures,
    ),
    "delete": Command(
        "&Edit",
        "&Delete Region",
        "Remove the selected region.",
        lambda w: w.study.regions.delete(),
        obstacle=lambda w: "There is no region to delete." * (not w.study.regions.specs),
    ),
    "copy": Command(
        "&Edit",
        "Copy &Figure",
        "Copy this figure to the clipboard.",
        lambda w: w.files.copy_figure(w.results.figure()),
        "Ctrl+Shift+C",
        _no_figure,
    ),
    "columns": Command(
        "&Data",
        "C&olumns…",
        "Choose the columns to learn from.",
        lambda w: edit_columns(w, w.study.data),
        obstacle=lambda w: "Open a table first." * ("columns" not in w.study.data.offers),
    ),
    "classes": Command(
        "&Data",
        "C&lasses…",
        "Rename classes, or leave some out.",
        lambda w: edit_classes(w, w.study.data),
        obstacle=lambda w: "Open data first." * ("classes" not in w.study.data.offers),
    ),
    "cancel": Command(
        "&Data",
        "&Cancel Reading",
        "Stop reading, and keep what was open.",
        lambda w: w.study.data.cancel(),
        obstacle=lambda w: "Nothing is being read." * (w.study.data.progress is None),
    ),
    "train": Command(
        "&Run",
        "&Train",
        "Train the chosen classifier, and test it.",
        lambda w: w.train(),
        "Ctrl+R",
        lambda w: w.study.why_not_train(),
    ),
    "region_test": Command(
        "&Run",
        "Did It &Help?",
        "Train without the region, with it, and with the same size elsewhere, five times each.",
        lambda w: w.study.test_region(),
        obstacle=lambda w: w.study.why_not_train() or _no_region(w),
    ),
    "reproduce": Command(
        "&Run",
        "Reproduce the &Paper…",
        "Run the paper's comparison on MNIST, ORL and NORB, as far as a folder has them.",
        lambda w: w.files.choose_reproduction(),
        obstacle=lambda w: "Training is under way." * bool(w.study.training),
    ),
    "stop": Command(
        "&Run",
        "&Stop",
        "End the training at once.",
        lambda w: w.study.stop(),
        "Ctrl+.",
        lambda w: "Nothing is training." * (w.study.training is None),
    ),
    "enlarge_samples": Command(
        "&View",
        "Enlarge &Samples",
        "Give the samples the whole right side.",
        lambda w: w.enlarge("enlarge_samples"),
        "Ctrl+1",
        checkable=True,
    ),
    "enlarge_results": Command(
        "&View",
        "Enlarge &Results",
        "Give the results the whole right side.",
        lambda w: w.enlarge("enlarge_results"),
        "Ctrl+2",
        checkable=True,
    ),
    "zoom_in": Command(
        "&View",
        "Zoom &In",
        "Enlarge the picture.",
        lambda w: w.samples.editor.zoom(1.5),
        Keys.ZoomIn,
        _no_pictures,
    ),
    "zoom_out": Command(
        "&View",
        "Zoom &Out",
        "Reduce the picture.",
        lambda w: w.samples.editor.zoom(1 / 1.5),
        Keys.ZoomOut,
        _no_pictures,
    ),
    "zoom_fit": Command(
        "&View",
        "&Fit Picture",
        "Show the whole picture.",
        lambda w: w.samples.editor.zoom(0),
        "Ctrl+0",
        _no_pictures,
    ),
    "keys": Command(
        "&Help",
        "&Mouse and Keys",
        "List the gestures and shortcuts.",
        lambda w: w.show_keys(),
        "F1",
    ),
}


class Actions(dict[str, QAction]):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window = window
        self.menus: dict[str, QMenu] = {}
        for name, command in COMMANDS.items():
            if command.menu not in self.menus:
                self.menus[command.menu] = window.menuBar().addMenu(command.menu)
            self[name] = action = self.menus[command.menu].addAction(command.title)
            action.setCheckable(command.checkable)
            action.setShortcut(QKeySequence(command.shortcut))
            action.triggered.connect(partial(self._run, command))

    def refresh(self) -> None:
        for name, command in COMMANDS.items():
            obstacle = command.obstacle(self._window)
            self[name].setEnabled(not obstacle)
            self[name].setToolTip(tip(obstacle or f"{command.help} {self.keys_of(name)}"))

    def keys_of(self, name: str) -> str:
        return self[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def _run(self, command: Command, checked: bool = False) -> None:
        command.run(self._window)

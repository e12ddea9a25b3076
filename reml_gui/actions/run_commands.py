"""The Run, View and Help menus."""

from typing import TYPE_CHECKING

from reml_gui.actions.command import Command, Keys
from reml_gui.actions.data_commands import no_images
from reml_gui.widgets.execution_dialog import ExecutionDialog

if TYPE_CHECKING:
    from reml_gui.app.window import MainWindow


def _no_region(window: "MainWindow") -> str:
    return no_images(window) or "Draw a region first." * (not window.controller.regions.specs)


def busy(window: "MainWindow") -> str:
    return "Training is under way." * bool(window.controller.work.training)


def _not_ready(window: "MainWindow") -> str:
    return window.controller.work.obstacle()


RUN = {
    "train": Command(
        "&Train",
        "Train the chosen classifier, and test it.",
        lambda w: w.start(w.controller.work.train),
        "Ctrl+R",
        _not_ready,
    ),
    "compare": Command(
        "&Compare All",
        "Train every classifier that suits the data, quickest first.",
        lambda w: w.start(w.controller.work.compare_all),
        "Ctrl+Shift+R",
        _not_ready,
    ),
    "tune": Command(
        "T&une",
        "Search for better settings on the training set. Those that you typed stay.",
        lambda w: w.start(w.controller.work.tune),
        "Ctrl+T",
        _not_ready,
    ),
    "region_test": Command(
        "Did It &Help?",
        "Train without the region, with it, and with the same size elsewhere, five times each.",
        lambda w: w.start(w.controller.work.test_region),
        obstacle=lambda w: _not_ready(w) or _no_region(w),
    ),
    "reproduce": Command(
        "Reproduce the &Paper…",
        "Run the paper's comparison on MNIST, ORL and NORB, as far as a folder has them.",
        lambda w: w.files.choose_reproduction(),
        obstacle=busy,
    ),
    "place": Command(
        "&Where to Run…",
        "Choose the processor or a GPU, and a cluster if you have one.",
        lambda w: ExecutionDialog(w, w.controller.execution, w.controller.choose_execution).open(),
    ),
    "stop": Command(
        "&Stop",
        "End the work at once. Tuning keeps its best so far.",
        lambda w: w.controller.work.stop(),
        "Ctrl+.",
        lambda w: "Nothing is training." * (not w.controller.work.busy),
        divided=True,
    ),
}
VIEW = {
    "enlarge_samples": Command(
        "Enlarge &Samples",
        "Give the samples the whole right side.",
        lambda w: w.enlarge("enlarge_samples"),
        "Ctrl+1",
        checkable=True,
    ),
    "enlarge_results": Command(
        "Enlarge &Results",
        "Give the results the whole right side.",
        lambda w: w.enlarge("enlarge_results"),
        "Ctrl+2",
        checkable=True,
    ),
    "zoom_in": Command(
        "Zoom &In",
        "Enlarge the image.",
        lambda w: w.samples.editor.zoom(1.5),
        Keys.ZoomIn,
        no_images,
    ),
    "zoom_out": Command(
        "Zoom &Out",
        "Reduce the image.",
        lambda w: w.samples.editor.zoom(1 / 1.5),
        Keys.ZoomOut,
        no_images,
    ),
    "zoom_fit": Command(
        "&Fit Image",
        "Show the whole image.",
        lambda w: w.samples.editor.zoom(0),
        "Ctrl+0",
        no_images,
    ),
}
HELP = {
    "manual": Command(
        "&Help on This Panel",
        "Open the manual at the panel that you are in.",
        lambda w: w.show_manual(),
        Keys.HelpContents,
    ),
    "tutorial": Command(
        "&Tutorial", "Ten minutes with the toolbox.", lambda w: w.show_manual("tutorial.md")
    ),
    "keys": Command(
        "&Mouse and Keys",
        "List the gestures and shortcuts.",
        lambda w: w.show_keys(),
        "Ctrl+/",
    ),
    "about": Command(
        "&About REML Toolbox", "Its version and credits.", lambda w: w.show_about(), divided=True
    ),
}

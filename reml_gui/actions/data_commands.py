"""The File, Edit and Data menus."""

from functools import partial
from typing import TYPE_CHECKING

from reml_gui.actions.command import Command, Keys
from reml_gui.widgets.checklists import edit_classes, edit_columns

if TYPE_CHECKING:
    from reml_gui.app.window import MainWindow


def no_images(window: "MainWindow") -> str:
    return "" if window.controller.regions.shape else "Regions need images. Open some first."


def _find(kind: str, window: "MainWindow") -> None:
    window.controller.regions.add_finder(kind)


def _saving(window: "MainWindow") -> str:
    return "The study is being saved." * window.controller.document.saving


def _not_lost(window: "MainWindow") -> str:
    return "The study's data is not missing." * (not window.controller.data.is_lost)


FILE = {
    "open_file": Command(
        "&Open File…",
        "Open a table, a MATLAB, NumPy or HDF5 file, or a zip of images.",
        lambda w: w.files.choose("Open data", w.files.open),
        Keys.Open,
    ),
    "open_folder": Command(
        "Open &Folder…",
        "Open a folder with one folder of images a class, or a folder of files as MNIST's.",
        lambda w: w.files.choose("Open a folder of data", w.files.open, True),
        "Ctrl+Shift+O",
    ),
    "open_model": Command(
        "Open &Model…",
        "Open a saved model, to try it on new samples.",
        lambda w: w.files.choose("Open a model", w.results.open_model, kinds="Models (*.reml)"),
    ),
    "new": Command(
        "&New Study",
        "Start again with no runs, on the same data.",
        lambda w: w.files.after_saving(w.controller.document.start_anew),
        Keys.New,
        _saving,
        divided=True,
    ),
    "open_study": Command(
        "Open S&tudy…",
        "Open a saved study.",
        lambda w: w.files.choose("Open a study", w.files.open_study, kinds="Studies (*.remlstudy)"),
        obstacle=_saving,
    ),
    "save": Command(
        "&Save Study",
        "Save the settings, regions, runs and models.",
        lambda w: w.files.save(),
        Keys.Save,
        _saving,
    ),
    "save_as": Command(
        "Save Study &As…",
        "Save them in another file.",
        lambda w: w.files.save(ask=True),
        "Ctrl+Shift+S",
        _saving,
    ),
    "quit": Command("&Quit", "Close the window.", lambda w: w.close(), "Ctrl+Q", divided=True),
}
EDIT = {
    "undo": Command(
        "&Undo",
        "Undo the last change to the regions.",
        lambda w: w.controller.regions.step(-1),
        Keys.Undo,
        lambda w: no_images(w) or "Nothing to undo." * (not w.controller.regions.can_step(-1)),
    ),
    "redo": Command(
        "&Redo",
        "Redo what was undone.",
        lambda w: w.controller.regions.step(1),
        Keys.Redo,
        lambda w: no_images(w) or "Nothing to redo." * (not w.controller.regions.can_step(1)),
    ),
    "centre": Command(
        "&Centre Region",
        "Add the middle half of each side as a region.",
        lambda w: w.controller.regions.add_centre(),
        obstacle=no_images,
    ),
    "add": Command(
        "&Add Region",
        "Add a region, to move and size by keys or numbers.",
        lambda w: w.controller.regions.add_next(),
        obstacle=no_images,
    ),
    **{
        kind: Command(title, help, partial(_find, kind), obstacle=no_images)
        for kind, title, help in (
            ("auto", "Find Where Classes Di&ffer", "Propose rectangles, from the training set."),
            ("saliency", "Find the &Object", "A window follows what stands out in each image."),
            ("face", "Find Eyes, &Nose and Mouth", "Detect the face's parts in each image."),
        )
    },
    "boxes": Command(
        "&Import Boxes…",
        "Read a table with a box for each image: file, x, y, w, h.",
        lambda w: w.files.choose("Import boxes", w.controller.finding.import_boxes),
        obstacle=no_images,
    ),
    "delete": Command(
        "&Delete Region",
        "Remove the selected region.",
        lambda w: w.controller.regions.delete(),
        obstacle=lambda w: "There is no region to delete." * (not w.controller.regions.specs),
    ),
}
DATA = {
    "columns": Command(
        "C&olumns…",
        "Choose the columns to learn from.",
        lambda w: edit_columns(w, w.controller.data),
        obstacle=lambda w: "Open a table first." * ("columns" not in w.controller.data.offers),
    ),
    "classes": Command(
        "C&lasses…",
        "Rename classes, or leave some out.",
        lambda w: edit_classes(w, w.controller.data),
        obstacle=lambda w: "Open data first." * ("classes" not in w.controller.data.offers),
    ),
    "reload": Command(
        "&Reload",
        "Read the data as it is now. The runs stay, and each sample keeps its side of the split.",
        lambda w: w.controller.data.reload(),
        Keys.Refresh,
        lambda w: "" if w.controller.data.loaded else "Open data first.",
    ),
    "cancel": Command(
        "&Cancel Reading",
        "Stop reading, and keep what was open.",
        lambda w: w.controller.data.cancel(),
        obstacle=lambda w: "Nothing is being read." * (w.controller.data.progress is None),
    ),
    "locate": Command(
        "Locate the &Data…",
        "Say where the study's data is now.",
        lambda w: w.files.locate_data(),
        obstacle=_not_lost,
        divided=True,
    ),
    "accept_data": Command(
        "&Use the Data as It Is",
        "Its runs will then not be ranked with new ones.",
        lambda w: w.controller.data.reload(),
        obstacle=lambda w: (
            "The study's data has not changed." * (not w.controller.data.has_changed)
        ),
    ),
}

"""The File menu."""

from reml_gui.actions import needs
from reml_gui.actions.command import Command, StandardKey
from reml_gui.actions.window_interface import Window


def _open_file(window: Window) -> None:
    window.files.choose("Open data", window.files.open)


def _open_folder(window: Window) -> None:
    window.files.choose("Open a folder of data", window.files.open, folder=True)


def _open_model(window: Window) -> None:
    window.files.choose("Open a model", window.open_model, name_filter="Models (*.reml)")


def _new_study(window: Window) -> None:
    window.files.after_saving(window.controller.document.start_anew)


def _open_study(window: Window) -> None:
    files = window.files
    files.choose("Open a study", files.open_study, name_filter="Studies (*.remlstudy)")


FILE = {
    "open_file": Command(
        "&Open File…",
        "Open a table, a MATLAB, NumPy or HDF5 file, or a zip file of images.",
        _open_file,
        shortcut=StandardKey.Open,
    ),
    "open_folder": Command(
        "Open &Folder…",
        "Open a folder that has a subfolder of images for each class, or files in MNIST's format.",
        _open_folder,
        shortcut="Ctrl+Shift+O",
    ),
    "open_model": Command(
        "Open &Model…",
        "Open a saved model, to predict the classes of new samples.",
        _open_model,
    ),
    "new": Command(
        "&New Study",
        "Start a study with the same data and no runs.",
        _new_study,
        shortcut=StandardKey.New,
        requires=(needs.no_saving_under_way,),
        starts_section=True,
    ),
    "open_study": Command(
        "Open S&tudy…",
        "Open a saved study, with its settings, regions, runs and models.",
        _open_study,
        requires=(needs.no_saving_under_way,),
    ),
    "save": Command(
        "&Save Study",
        "Save the settings, regions, runs and models in one file.",
        lambda window: window.files.save(),
        shortcut=StandardKey.Save,
        requires=(needs.no_saving_under_way,),
    ),
    "save_as": Command(
        "Save Study &As…",
        "Save the study under another name.",
        lambda window: window.files.save_as(),
        shortcut="Ctrl+Shift+S",
        requires=(needs.no_saving_under_way,),
    ),
    "quit": Command(
        "&Quit",
        "Close the window.",
        lambda window: window.widget.close(),
        shortcut="Ctrl+Q",
        starts_section=True,
    ),
}

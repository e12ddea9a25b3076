"""Small dialogs that never block the window's event loop."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from reml_gui.state.recent import recent_sources

Chosen = Callable[[str], object]  # Called with a path or a text, unless the user cancels.
Answers = Mapping[str, Callable[[], object]]  # What each button does, by its text.


def choose(parent: QWidget, title: str, chosen: Chosen, kinds: str | None) -> None:
    """Ask for a file that matches the filter `kinds`, such as "Models (*.reml)", or for a folder.

    It is a folder if `kinds` is None.
    """
    dialog = _file_dialog(parent, title, chosen)
    if kinds:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setNameFilters([kinds, "All files (*)"])
    else:
        dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def choose_target(
    parent: QWidget, title: str, name: str, kinds: Mapping[str, str], chosen: Chosen
) -> None:
    """Ask where to save a file, proposing `name`. `kinds` has each format's title, by ending."""
    dialog = _file_dialog(parent, title, chosen)
    endings = {f"{format_title} (*.{ending})": ending for ending, format_title in kinds.items()}
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(endings))
    # The dialog adds the ending itself, so that it asks before replacing that very file.
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(endings[text]))
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(parent: QWidget, title: str, chosen: Chosen) -> QFileDialog:
    """Return a file dialog that starts beside the data last opened."""
    dialog = QFileDialog(parent, title)
    recent = recent_sources()
    if recent:
        dialog.setDirectory(str(Path(recent[0].path).parent))
    dialog.accepted.connect(lambda: chosen(str(Path(dialog.selectedFiles()[0]))))
    dialog.finished.connect(dialog.deleteLater)
    return dialog


def ask(
    parent: QWidget,
    title: str,
    text: str,
    answers: Answers,
    icon: QIcon | None = None,
    default: str | None = None,
) -> None:
    """Ask a question with a button for each answer, and do what the chosen answer says.

    Enter gives the `default` answer, or else the first. Escape gives the last.
    """
    box = QMessageBox(QMessageBox.Icon.Question, title, text, parent=parent)
    if icon:
        box.setIconPixmap(icon.pixmap(64))
    box.setTextFormat(Qt.TextFormat.PlainText)
    names = list(answers)
    buttons = {name: box.addButton(name, QMessageBox.ButtonRole.AcceptRole) for name in names}
    box.setDefaultButton(buttons[default or names[0]])
    box.setEscapeButton(buttons[names[-1]])

    def finish() -> None:
        clicked = box.clickedButton()
        answer = next((name for name in names if buttons[name] == clicked), names[-1])
        box.deleteLater()
        answers[answer]()

    box.finished.connect(finish)
    box.open()


def ask_text(parent: QWidget, title: str, text: str, chosen: Chosen) -> None:
    """Ask for a name, starting from `text`."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText("Name")
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(chosen)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()

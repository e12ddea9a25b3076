"""Small dialogs that never block the window's event loop."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from reml_gui.state.recent import recent_sources

Chosen = Callable[[str], object]
Answers = Mapping[str, Callable[[], object]]


def choose(parent: QWidget, title: str, chosen: Chosen, kinds: str | None) -> None:
    """A file of these `kinds` or, with None, a folder."""
    dialog = _file_dialog(parent, title, chosen)
    dialog.setFileMode(
        QFileDialog.FileMode.ExistingFile if kinds else QFileDialog.FileMode.Directory
    )
    if kinds:
        dialog.setNameFilters([kinds, "All files (*)"])
    dialog.open()


def choose_target(
    parent: QWidget, title: str, name: str, kinds: Mapping[str, str], chosen: Chosen
) -> None:
    """`kinds` are endings, with what each is called."""
    dialog, filters = (
        _file_dialog(parent, title, chosen),
        {f"{t} (*.{e})": e for e, t in kinds.items()},
    )
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    # The dialog adds the ending itself, so that it asks before replacing that very file.
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(filters[kind]))
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(parent: QWidget, title: str, chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    for source in recent_sources()[:1]:
        dialog.setDirectory(str(Path(source.path).parent))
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
    """Enter gives the `default` answer, or else the first. Escape gives the last."""
    box = QMessageBox(QMessageBox.Icon.Question, title, text, parent=parent)
    if icon:
        box.setIconPixmap(icon.pixmap(64))
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(name, QMessageBox.ButtonRole.AcceptRole) for name in answers]
    box.setDefaultButton(buttons[0 if default is None else list(answers).index(default)])
    box.setEscapeButton(buttons[-1])

    def finish() -> None:
        clicked = box.clickedButton()
        box.deleteLater()
        list(answers.values())[buttons.index(clicked) if clicked in buttons else -1]()

    box.finished.connect(finish)
    box.open()


def ask_text(parent: QWidget, title: str, text: str, chosen: Chosen) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText("Name")
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(chosen)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()

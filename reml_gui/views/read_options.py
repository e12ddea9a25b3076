"""The fields that say how data is read. Each shows only where the reader offers its option."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPushButton, QWidget

from classifiers.data.dataset import shape_text
from reml_gui.files import Files
from reml_gui.state.data import Data
from reml_gui.views.parts import Choice, row, tip

_AUTOMATIC = "automatic"


@dataclass(frozen=True)
class Option:
    title: str
    help: str
    kind: str = "choice"  # Or "text", "switch" or "file".
    unset: str = _AUTOMATIC  # What stands for no value. If empty, what the reader chose does.


BASIC = {
    "sheet": Option("Sheet", "The sheet of the workbook."),
    "inputs": Option("Inputs", "The variable to learn from.", unset=""),
    "targets": Option("Targets", "The variable or column of each sample's class.", unset=""),
    "letter_case": Option("Letter case", "Whether labels such as 'Yes' and 'yes' are one class."),
    "samples_in": Option(
        "Samples in", "The matrix is square, so its samples could lie either way."
    ),
}
FURTHER = {
    "labels_file": Option("Labels file", "If the labels are in a file of their own.", "file"),
    "test": Option("Test set", "Other data of the same kind, to test on.", "file"),
    "test_labels_file": Option("Test labels", "The file of the test set's labels.", "file"),
    "groups": Option(
        "Group by", "Samples of one group, such as one person, stay on one side.", unset="nothing"
    ),
    "image_shape": Option(
        "Picture size", "If each row is a picture: height x width, such as 28x28; or none.", "text"
    ),
    "transpose": Option("Transpose", "Tick it if the pictures lie on their side.", "switch"),
    "size": Option("Resize to", "Height x width, such as 64x64; or original.", "text"),
    "fit": Option("Resize by", "What is done with a picture of other proportions."),
    "grey": Option("Grey", "Read colour pictures as grey.", "switch"),
    "decimal": Option("Decimal mark", "Needed only if every number is like 1,234."),
    "encoding": Option("Encoding", "If letters come out wrong: one such as cp1250.", "text"),
}


class FileField(QWidget):
    def __init__(self, title: str, files: Files, chosen: Callable[[str | None], None]) -> None:
        super().__init__()
        self.file, self.folder, self.remove = map(QPushButton, ("File…", "Folder…", "Remove"))
        self.file.setAccessibleName(title)
        self.file.clicked.connect(lambda: files.choose(title, chosen))
        self.folder.clicked.connect(lambda: files.choose(title, chosen, folder=True))
        self.remove.clicked.connect(lambda: chosen(None))
        self._folders = title == FURTHER["test"].title
        self.setLayout(layout := row(self.file, self.folder, self.remove, None))
        layout.setContentsMargins(0, 0, 0, 0)

    def show_path(self, path: str | None) -> None:
        name = Path(path).name if path else "File…"
        self.file.setText(
            (name if len(name) < 18 else f"{name[:8]}…{name[-8:]}").replace("&", "&&")
        )
        self.folder.setVisible(self._folders and not path)
        self.remove.setVisible(bool(path))


class ReadOptions(QWidget):
    def __init__(self, options: dict[str, Option], data: Data, files: Files) -> None:
        super().__init__()
        self._options, self._data = options, data
        self.fields: dict[str, Any] = {}
        self._form = QFormLayout(self, verticalSpacing=4)
        self._form.setContentsMargins(0, 0, 0, 0)
        for name, option in options.items():
            self.fields[name] = field = self._field(option, files, partial(self._set, name))
            field.setAccessibleName(option.title)
            field.setToolTip(tip(option.help))
            self._form.addRow(option.title, field)
            self._form.labelForField(field).setMinimumWidth(84)
        data.reading.connect(self._refresh)
        self._refresh()

    def _field(self, option: Option, files: Files, change: Callable[[Any], None]) -> QWidget:
        if option.kind == "file":
            return FileField(option.title, files, change)
        if option.kind == "switch":
            switch = QCheckBox()
            switch.setFixedSize(switch.sizeHint())
            switch.clicked.connect(lambda: change(switch.isChecked()))
            return switch
        if option.kind == "text":
            line = QLineEdit(placeholderText=_AUTOMATIC)
            line.editingFinished.connect(lambda: change(line.text().strip() or None))
            return line
        choice = Choice(option.title)
        choice.activated.connect(lambda: change(choice.currentData()))
        return choice

    def _set(self, name: str, value: Any) -> None:
        self._data.change(**{name: value})

    def _refresh(self) -> None:
        """The options are those of the data asked for, which may not be the data that is open."""
        asked, offers = self._data.asked, self._data.offers
        for name, option in self._options.items():
            field, value = self.fields[name], getattr(asked, name, None)
            if option.kind == "file":
                needed = name != "test_labels_file" or bool(
                    asked and asked.test and asked.labels_file
                )
                field.show_path(value)
            else:
                needed = name in offers and not (name == "inputs" and "columns" in offers)
                needed = needed and (name != "sheet" or len(offers[name]) > 1)
            self._form.setRowVisible(
                field, bool(asked and (needed or (value and name != "inputs")))
            )
            if option.kind == "switch":
                field.setChecked(bool(value))
            elif option.kind == "text" and not field.hasFocus():
                field.setText(shape_text(value) if isinstance(value, tuple) else value or "")
            elif option.kind == "choice":
                titles: dict[Any, str] = {None: option.unset} if option.unset else {}
                titles |= {key: f"{key}  ({about})" for key, about in offers.get(name, {}).items()}
                chosen = None if option.unset else getattr(self._data.as_asked, name, None)
                field.offer_values(titles, value or chosen)

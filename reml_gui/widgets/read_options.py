"""The fields that say how data is read. Each shows only where the reader offers its option."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPushButton, QWidget

from classifiers.data.shapes import shape_text
from classifiers.io.options import NO_GROUPS, OPTIONS, Option
from reml_gui.actions.files import Files
from reml_gui.state.data import DataController
from reml_gui.widgets.controls import Choice, row, tip

BASIC = {name: option for name, option in OPTIONS.items() if option.place == "Load Data"}
FURTHER = {name: option for name, option in OPTIONS.items() if option.place == "Options"}
_AUTOMATIC = "automatic"
_SHOWN_AS_READ = ("inputs", "targets")  # These show the reader's choice, and not "automatic".
_LETTERS_AT_EACH_END = 8  # Of a file name that is too long for its button.


class FileField(QWidget):
    """These buttons choose a file, or a folder if `takes_folder`, and remove it again."""

    def __init__(
        self, title: str, files: Files, chosen: Callable[[str | None], None], *, takes_folder: bool
    ) -> None:
        super().__init__()
        self._takes_folder = takes_folder
        self.file = QPushButton("File…")
        self.file.setAccessibleName(title)
        self.folder = QPushButton("Folder…")
        self.remove = QPushButton("Remove")
        self.file.clicked.connect(lambda: files.choose(title, chosen))
        self.folder.clicked.connect(lambda: files.choose(title, chosen, folder=True))
        self.remove.clicked.connect(lambda: chosen(None))
        layout = row(self.file, self.folder, self.remove, None)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_path(self, path: str | None) -> None:
        """Show the chosen file's name on the first button, or the buttons that choose one."""
        name = Path(path).name if path else "File…"
        shortened = f"{name[:_LETTERS_AT_EACH_END]}…{name[-_LETTERS_AT_EACH_END:]}"
        text = shortened if len(shortened) < len(name) else name
        self.file.setText(text.replace("&", "&&"))  # A lone & marks a key.
        self.folder.setVisible(self._takes_folder and not path)
        self.remove.setVisible(bool(path))


class ReadOptions(QWidget):
    """This form has a field for each of some reading options. An edit reads the data again."""

    def __init__(self, options: dict[str, Option], data: DataController, files: Files) -> None:
        super().__init__()
        self._options = options
        self._data = data
        self.fields: dict[str, Any] = {}
        self._form = QFormLayout(self, verticalSpacing=4)
        self._form.setContentsMargins(0, 0, 0, 0)
        for name, option in options.items():
            field = self._field_for(name, option, files)
            field.setAccessibleName(option.title)
            field.setToolTip(tip(option.help))
            self._form.addRow(option.title, field)
            self._form.labelForField(field).setMinimumWidth(84)
            self.fields[name] = field
        data.reading.connect(self._refresh)
        self._refresh()

    def _field_for(self, name: str, option: Option, files: Files) -> QWidget:
        """Return the kind of field that an option needs, connected so that it stores its edits."""
        store = partial(self._store, name)
        if option.kind == "file":
            return FileField(option.title, files, store, takes_folder=name == "test")
        if option.kind == "switch":
            switch = QCheckBox()
            switch.setFixedSize(switch.sizeHint())
            switch.clicked.connect(lambda: store(switch.isChecked()))
            return switch
        if option.kind == "text":
            line = QLineEdit(placeholderText=_AUTOMATIC)
            line.editingFinished.connect(lambda: store(line.text().strip() or None))
            return line
        choice = Choice(option.title)
        choice.activated.connect(lambda: store(choice.currentData()))
        return choice

    def _store(self, name: str, value: Any) -> None:
        self._data.change(**{name: value})

    def _refresh(self) -> None:
        """Show the options of the data asked for, which may not be the data that is open."""
        for name, option in self._options.items():
            field = self.fields[name]
            value = getattr(self._data.asked, name, None)
            self._form.setRowVisible(field, self._is_shown(name, value))
            if option.kind == "file":
                field.show_path(value)
            elif option.kind == "switch":
                field.setChecked(bool(value))
            elif option.kind == "choice":
                field.offer_values(*self._choices(name, value))
            elif not field.hasFocus():  # Leaves alone a text that is being typed.
                field.setText(shape_text(value) if isinstance(value, tuple) else value or "")

    def _is_shown(self, name: str, value: Any) -> bool:
        """Return whether an option applies to the data, or has a value that the user must see."""
        asked = self._data.asked
        offers = self._data.offers
        if asked is None:
            return False
        if name == "inputs":  # A table's inputs are chosen under Columns instead.
            return "inputs" in offers and "columns" not in offers
        if value:
            return True
        if name == "test_labels_file":
            return bool(asked.test and asked.labels_file)
        if name == "sheet":
            return len(offers.get("sheet", ())) > 1
        return self._options[name].kind == "file" or name in offers

    def _choices(self, name: str, value: Any) -> tuple[dict[Any, str], Any]:
        """Return the title of each value that an option can take, and the value to show."""
        offered = self._data.offers.get(name, OPTIONS[name].words)
        dataset = self._data.as_asked
        titles: dict[Any, str] = {key: f"{key}  ({about})" for key, about in offered.items()}
        if name in _SHOWN_AS_READ:
            return titles, value or getattr(dataset, name, None)
        if name != "groups":
            return {None: _AUTOMATIC} | titles, value
        chosen = dataset.schema.groups if dataset and value is None else None
        automatic = f"{_AUTOMATIC}: {chosen}" if chosen else _AUTOMATIC
        return {None: automatic, NO_GROUPS: "nothing"} | titles, value

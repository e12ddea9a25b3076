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

_AUTOMATIC = "automatic"


BASIC = {name: option for name, option in OPTIONS.items() if option.place == "Load Data"}
FURTHER = {name: option for name, option in OPTIONS.items() if option.place == "Options"}
_SHOWN_AS_READ = ("inputs", "targets")  # These show the reader's choice, and not "automatic".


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
    def __init__(self, options: dict[str, Option], data: DataController, files: Files) -> None:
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
                field.offer_values(*self._choices(name, value))

    def _choices(self, name: str, value: Any) -> tuple[dict[Any, str], Any]:
        """Return the title of each value that an option can take, and the value to show."""
        offered, dataset = self._data.offers.get(name, OPTIONS[name].words), self._data.as_asked
        titles: dict[Any, str] = {key: f"{key}  ({about})" for key, about in offered.items()}
        if name in _SHOWN_AS_READ:
            return titles, value or getattr(dataset, name, None)
        if name != "groups":
            return {None: _AUTOMATIC} | titles, value
        chosen = dataset.schema.groups if dataset and value is None else None
        automatic = f"{_AUTOMATIC}: {chosen}" if chosen else _AUTOMATIC
        return {None: automatic, NO_GROUPS: "nothing"} | titles, value

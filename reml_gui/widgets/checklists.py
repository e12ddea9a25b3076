"""Dialogs that list a table's columns, or the classes, to tick and to edit."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from reml_gui.state.data import DataController
from reml_gui.widgets.controls import label, ok_cancel

_STATES = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)


class Checklist(QDialog):
    """The first column of each row is a name with a tick."""

    def __init__(self, parent: QWidget, title: str, about: str, headings: list[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.rows: dict[str, QTreeWidgetItem] = {}
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName(title)
        self.tree.setHeaderLabels(headings)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setDefaultSectionSize(130)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.buttons = ok_cancel(self)
        for text, ticked in (("Tick all", True), ("Tick none", False)):
            button = self.buttons.addButton(text, QDialogButtonBox.ButtonRole.ResetRole)
            button.clicked.connect(lambda _=False, ticked=ticked: self._tick_all(ticked))
        layout = QVBoxLayout(self)
        for part in (label(about, "muted", wrap=True), self.tree, self.buttons):
            layout.addWidget(part)
        self.resize(520, 440)

    def add(self, name: str, ticked: bool, *cells: str) -> QTreeWidgetItem:
        self.rows[name] = item = QTreeWidgetItem(self.tree, [name, *cells])
        item.setCheckState(0, _STATES[ticked])
        return item

    def ticked(self, column: int = 0) -> tuple[str, ...]:
        return tuple(n for n, item in self.rows.items() if item.checkState(column) == _STATES[1])

    def _tick_all(self, ticked: bool) -> None:
        for item in self.rows.values():
            item.setCheckState(0, _STATES[ticked])


def edit_columns(parent: QWidget, data: DataController) -> None:
    assert data.asked
    about = "Tick the columns to learn from. Numbers that are only codes can be read as categories."
    dialog = Checklist(parent, "Columns", about, ["Column", "Holds", "As categories"])
    asked, read = data.asked, data.as_asked
    taken = (asked.targets or (read and read.targets), asked.groups)
    offered = {name: holds for name, holds in data.offers["columns"].items() if name not in taken}
    used = asked.inputs + asked.keep if isinstance(asked.inputs, tuple) else read and read.columns
    for name, holds in offered.items():
        item = dialog.add(name, not used or name in used, holds)
        if name in asked.categories or not holds.endswith("categories"):
            item.setCheckState(2, _STATES[name in asked.categories])
    before = dialog.ticked()

    def apply() -> None:
        categories = dialog.ticked(2)
        ticked = {*dialog.ticked(), *set(categories).difference(asked.categories)}
        inputs = tuple(name for name in offered if name in ticked)
        if inputs == before:
            data.change(categories=categories)
        else:
            data.change(inputs=inputs, categories=categories, keep=())

    dialog.accepted.connect(apply)
    dialog.open()


def edit_classes(parent: QWidget, data: DataController) -> None:
    assert data.asked
    about = "Untick a class to leave it out. Click its new name to change it; equal names merge."
    dialog = Checklist(parent, "Classes", about, ["Class", "Samples", "New name"])
    for name, count in data.offers["classes"].items():
        item = dialog.add(
            name, name not in data.asked.leave_out, count, data.asked.rename.get(name, name)
        )
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
    dialog.tree.itemClicked.connect(
        lambda item, column: dialog.tree.editItem(item, 2) if column else None
    )
    dialog.tree.itemActivated.connect(lambda item: dialog.tree.editItem(item, 2))

    def apply() -> None:
        kept, rows = set(dialog.ticked()), dialog.rows
        renamed = {name: item.text(2) for name, item in rows.items() if item.text(2) != name}
        data.change(rename=renamed, leave_out=tuple(name for name in rows if name not in kept))

    dialog.accepted.connect(apply)
    dialog.open()

"""Dialogs that list a table's columns, or the classes, to tick and to edit."""

from collections.abc import Sequence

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

from classifiers.data.dataset import Dataset
from classifiers.io.source import DataSource
from reml_gui.state.data import DataController
from reml_gui.widgets.controls import label, ok_cancel

_NAME_COLUMN = 0
_CATEGORIES_COLUMN = 2  # In the list of a table's columns.
_NEW_NAME_COLUMN = 2  # In the list of classes.
_ABOUT_COLUMNS = (
    "Tick the columns to learn from. If a column's numbers are only codes, such as postcodes, "
    "also tick As categories."
)
_ABOUT_CLASSES = (
    "Untick a class to leave it out. To rename it, click under New name. Classes that are given "
    "the same name are merged."
)


class Checklist(QDialog):
    """This dialog is a table in which each row starts with a name that can be ticked."""

    def __init__(self, parent: QWidget, title: str, about: str, headings: list[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.rows: dict[str, QTreeWidgetItem] = {}
        self.tree = _flat_tree(title, headings)
        self.buttons = ok_cancel(self)
        role = QDialogButtonBox.ButtonRole.ResetRole
        tick_all = self.buttons.addButton("Tick all", role)
        tick_all.clicked.connect(lambda: self._tick_all(ticked=True))
        tick_none = self.buttons.addButton("Tick none", role)
        tick_none.clicked.connect(lambda: self._tick_all(ticked=False))
        layout = QVBoxLayout(self)
        for widget in (label(about, "muted", wrap=True), self.tree, self.buttons):
            layout.addWidget(widget)
        self.resize(520, 440)

    def add(self, name: str, *cells: str, ticked: bool) -> QTreeWidgetItem:
        """Add a row with this name and these further cells, and return it."""
        item = QTreeWidgetItem(self.tree, [name, *cells])
        _set_tick(item, _NAME_COLUMN, ticked=ticked)
        self.rows[name] = item
        return item

    def ticked(self, column: int = _NAME_COLUMN) -> tuple[str, ...]:
        """Return the names of the rows that have a tick in this column."""
        checked = Qt.CheckState.Checked
        return tuple(name for name, item in self.rows.items() if item.checkState(column) == checked)

    def _tick_all(self, *, ticked: bool) -> None:
        for item in self.rows.values():
            _set_tick(item, _NAME_COLUMN, ticked=ticked)


def _flat_tree(name: str, headings: list[str]) -> QTreeWidget:
    """Return a tree widget that looks like a table, whose first column takes the spare width."""
    tree = QTreeWidget()
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setAccessibleName(name)
    tree.setHeaderLabels(headings)
    tree.header().setStretchLastSection(False)
    tree.header().setDefaultSectionSize(130)
    tree.header().setSectionResizeMode(_NAME_COLUMN, QHeaderView.ResizeMode.Stretch)
    tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
    return tree


def _set_tick(item: QTreeWidgetItem, column: int, *, ticked: bool) -> None:
    item.setCheckState(column, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)


def edit_columns(parent: QWidget, data: DataController) -> None:
    """Open the dialog that chooses the columns to learn from, and those to read as categories."""
    source = data.asked
    assert source
    dataset = data.as_asked
    targets = source.targets or (dataset.targets if dataset else None)
    contents_by_name = {
        name: contents
        for name, contents in data.offers["columns"].items()
        if name not in (targets, source.groups)
    }
    used = _columns_in_use(source, dataset)

    dialog = Checklist(parent, "Columns", _ABOUT_COLUMNS, ["Column", "Holds", "As categories"])
    for name, contents in contents_by_name.items():
        item = dialog.add(name, contents, ticked=not used or name in used)
        is_forced = name in source.categories
        if is_forced or not contents.endswith("categories"):  # Others are categories anyway.
            _set_tick(item, _CATEGORIES_COLUMN, ticked=is_forced)
    inputs_before = dialog.ticked()

    def apply() -> None:
        categories = dialog.ticked(_CATEGORIES_COLUMN)
        new_categories = set(categories).difference(source.categories)
        wanted = {*dialog.ticked(), *new_categories}
        inputs = tuple(name for name in contents_by_name if name in wanted)
        if inputs == inputs_before:  # The reader may go on choosing them.
            data.change(categories=categories)
        else:
            data.change(inputs=inputs, categories=categories, keep=())

    dialog.accepted.connect(apply)
    dialog.open()


def _columns_in_use(source: DataSource, dataset: Dataset | None) -> Sequence[str] | None:
    """Return the columns that the user chose, or else those that the reader chose, if it could."""
    if isinstance(source.inputs, tuple):
        return source.inputs + source.keep
    return dataset.columns if dataset else None


def edit_classes(parent: QWidget, data: DataController) -> None:
    """Open the dialog that leaves classes out, renames them and merges them."""
    source = data.asked
    assert source
    dialog = Checklist(parent, "Classes", _ABOUT_CLASSES, ["Class", "Samples", "New name"])
    for name, n_samples in data.offers["classes"].items():
        new_name = source.rename.get(name, name)
        item = dialog.add(name, n_samples, new_name, ticked=name not in source.leave_out)
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)

    def edit_new_name(item: QTreeWidgetItem) -> None:
        dialog.tree.editItem(item, _NEW_NAME_COLUMN)

    def follow_click(item: QTreeWidgetItem, column: int) -> None:
        if column != _NAME_COLUMN:  # A click there is for the tick.
            edit_new_name(item)

    def apply() -> None:
        kept = set(dialog.ticked())
        left_out = tuple(name for name in dialog.rows if name not in kept)
        new_names = {name: item.text(_NEW_NAME_COLUMN) for name, item in dialog.rows.items()}
        renamed = {name: new_name for name, new_name in new_names.items() if new_name != name}
        data.change(rename=renamed, leave_out=left_out)

    dialog.tree.itemClicked.connect(follow_click)
    dialog.tree.itemActivated.connect(edit_new_name)
    dialog.accepted.connect(apply)
    dialog.open()

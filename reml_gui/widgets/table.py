"""A read-only table whose cells are asked for as they come into sight."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from reml_gui.widgets.controls import tip

Cell = Callable[[int, int], str]
_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    titles: Sequence[str] = ()
    count = 0
    cell: Cell

    def rowCount(self, parent: _Index | None = None) -> int:
        return self.count

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.titles)

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.cell(index.row(), index.column())
        if role == _Role.ToolTipRole and index.column() == 0:
            return tip(self.cell(index.row(), 0))
        return _alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole:
            return self.titles[section]
        return _alignment(section) if role == _Role.TextAlignmentRole else None


def _alignment(column: int) -> int:
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    return (side | Qt.AlignmentFlag.AlignVCenter).value


class Table(QTableView):
    """Names in the first column, numbers in the others."""

    def __init__(self, name: str, column_width: int, stretch_names: bool = True) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self._model, self._stretch_names = _Model(self), stretch_names
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.horizontalHeader().setDefaultSectionSize(column_width)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def show_cells(self, titles: Sequence[str], count: int, cell: Cell) -> None:
        self._model.beginResetModel()
        self._model.titles, self._model.count, self._model.cell = titles, count, cell
        self._model.endResetModel()
        if titles and self._stretch_names:
            self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def fit_rows(self, most: int) -> None:
        rows = min(self._model.count, most) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 2)

    def fit_columns(self) -> None:
        for column in range(1, len(self._model.titles)):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + 12)

    def show_rows(self, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.show_cells(titles, len(rows), lambda row, column: rows[row][column])

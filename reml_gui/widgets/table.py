"""A read-only table whose cells are asked for as they come into sight."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from reml_gui.widgets.controls import tip

Cell = Callable[[int, int], str]  # Gives the text at a row and a column.
_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROW_PADDING = 5
_WIDEST_NAMES = 300
_COLUMN_PADDING = 12


class _Model(QAbstractTableModel):
    """This model holds no cells, and asks `cell` for the text of each that Qt wants."""

    titles: Sequence[str] = ()
    n_rows = 0
    cell: Cell
    explain: Callable[[str], str]

    def rowCount(self, parent: _Index | None = None) -> int:
        return self.n_rows

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.titles)

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.cell(index.row(), index.column())
        if role == _Role.ToolTipRole:  # A long name does not fit its column.
            return tip(self.explain(self.cell(index.row(), index.column())))
        return _alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole:
            return self.titles[section]
        if orientation == Qt.Orientation.Horizontal and role == _Role.ToolTipRole:
            return tip(self.explain(self.titles[section]))
        return _alignment(section) if role == _Role.TextAlignmentRole else None


def _alignment(column: int) -> int:
    """Return the alignment of a column: left for the names, and right for the numbers."""
    side = Qt.AlignmentFlag.AlignRight if column > 0 else Qt.AlignmentFlag.AlignLeft
    return (side | Qt.AlignmentFlag.AlignVCenter).value


class Table(QTableView):
    """This table has names in its first column, and numbers in the others.

    With `stretch_names`, the first column takes the width that the others leave. `explain` turns
    the text of a cell or a title into its tooltip.
    """

    def __init__(
        self,
        name: str,
        column_width: int,
        stretch_names: bool = True,
        explain: Callable[[str], str] = str,
    ) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # File names differ at their ends.
        self._model = _Model(self)
        self._model.explain = explain
        self._stretch_names = stretch_names
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING)
        self.horizontalHeader().setDefaultSectionSize(column_width)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def show_cells(self, titles: Sequence[str], n_rows: int, cell: Cell) -> None:
        """Show a table of any length, whose texts `cell` gives when they are needed."""
        self._model.beginResetModel()
        self._model.titles = titles
        self._model.n_rows = n_rows
        self._model.cell = cell
        self._model.endResetModel()
        if titles and self._stretch_names:
            self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        elif titles:
            wanted = self.sizeHintForColumn(0) + _COLUMN_PADDING
            narrowest = self.horizontalHeader().defaultSectionSize()
            self.setColumnWidth(0, min(max(wanted, narrowest), _WIDEST_NAMES))

    def fit_rows(self, most: int) -> None:
        """Make the table just high enough for its rows, up to `most` of them."""
        rows_height = min(self._model.n_rows, most) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows_height + self.horizontalHeader().sizeHint().height() + 2)

    def fit_columns(self) -> None:
        """Make each column of numbers just wide enough for its contents."""
        for column in range(1, len(self._model.titles)):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + _COLUMN_PADDING)

    def show_rows(self, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """Show a table whose texts are all at hand."""
        self.show_cells(titles, len(rows), lambda row, column: rows[row][column])

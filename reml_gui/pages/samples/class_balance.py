"""The classes, each with its colour in the scatter plot and a bar as long as its count."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from reml_gui.pages.samples.scatter import class_colour
from reml_gui.widgets.controls import tip
from reml_gui.widgets.table import Table

_FIRST_CLASS_ROW = 1  # Above it is "All classes".

# In screen pixels.
_BAR_INDENT = 3
_BAR_HEIGHT = 3
_MIN_BAR_LENGTH = 2


class ClassBalance(Table):
    """This table counts the samples of each class, and lets the user choose one class."""

    def __init__(self) -> None:
        super().__init__("Classes", column_width=62)
        self.setFixedWidth(160)
        self.setToolTip(tip("Click a class to see only its training samples."))
        self._bars = _BarDelegate(self)
        self.setItemDelegateForColumn(0, self._bars)

    @property
    def chosen_class(self) -> int | None:
        """Return the index of the chosen class, or None for all classes."""
        return _class_in_row(self.currentIndex().row())

    def show_counts(self, class_counts: dict[str, int]) -> None:
        """Show the number of samples in each class, and choose all classes."""
        largest = max(class_counts.values())
        self._bars.relative_sizes = tuple(size / largest for size in class_counts.values())
        rows = [("All classes", sum(class_counts.values())), *class_counts.items()]
        self.show_rows(("Class", "Samples"), [(name, f"{size:,}") for name, size in rows])
        self.selectRow(0)


class _BarDelegate(QStyledItemDelegate):
    """This underlines each class's name with a bar, which fills the cell for the largest class."""

    relative_sizes: tuple[float, ...] = ()

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        class_index = _class_in_row(index.row())
        if class_index is None:
            return
        bar = QRectF(option.rect).adjusted(_BAR_INDENT, option.rect.height() - _BAR_HEIGHT, 0, 0)
        bar.setWidth(max(_MIN_BAR_LENGTH, bar.width() * self.relative_sizes[class_index]))
        painter.fillRect(bar, class_colour(class_index))


def _class_in_row(row: int) -> int | None:
    """Return the index of the class in a row of the table, or None if that is no single class."""
    return row - _FIRST_CLASS_ROW if row >= _FIRST_CLASS_ROW else None

"""The classes, each with its colour in the scatter plot and a bar as long as its count."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from reml_gui.pages.samples.scatter import class_colour
from reml_gui.widgets.controls import tip
from reml_gui.widgets.table import Table


class _Bars(QStyledItemDelegate):
    counts: tuple[int, ...] = ()
    most = 1

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        if index.row():
            bar = QRectF(option.rect).adjusted(3, option.rect.height() - 3, 0, 0)
            bar.setWidth(max(2, bar.width() * self.counts[index.row() - 1] / self.most))
            painter.fillRect(bar, class_colour(index.row() - 1))


class ClassBalance(Table):
    def __init__(self) -> None:
        super().__init__("Classes", 62)
        self.setFixedWidth(160)
        self.setToolTip(tip("Click a class to see only its training samples."))
        self._bars = _Bars(self)
        self.setItemDelegateForColumn(0, self._bars)

    def show_counts(self, counts: dict[str, int]) -> None:
        self._bars.counts, self._bars.most = tuple(counts.values()), max(counts.values())
        rows = [("All classes", sum(counts.values())), *counts.items()]
        self.show_rows(("Class", "Samples"), [(name, f"{count:,}") for name, count in rows])
        self.selectRow(0)

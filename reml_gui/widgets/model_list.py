"""The classifiers by group, each with what it is for and its latest accuracy."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from classifiers.models.registry import MODELS, Entry
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import tip

PURPOSE = Qt.ItemDataRole.AccessibleDescriptionRole  # So that a screen reader says it too.
ACCURACY = Qt.ItemDataRole.UserRole
_WIDTH = 160
_SIDE_MARGIN = 5
_TOP_MARGIN = 2
_SMALL_FONT_SCALE = 0.85
_Index = QModelIndex | QPersistentModelIndex
_Align = Qt.AlignmentFlag


class ModelList(QTreeWidget):
    """This list chooses the classifier. Its accuracies are those on the open data and split."""

    def __init__(self, controller: StudyController) -> None:
        super().__init__()
        self._controller = controller
        self.setObjectName("models")
        self.setAccessibleName("Classifiers")
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setFixedWidth(_WIDTH)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_RowPainter(self))
        self.entries: dict[str, QTreeWidgetItem] = {}
        for group in dict.fromkeys(entry.group for entry in MODELS.values()):
            heading = QTreeWidgetItem(self, [group])
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            for name, entry in MODELS.items():
                if entry.group == group:
                    self.entries[name] = self._add_entry(entry)
        self._refresh()
        self.currentItemChanged.connect(self._choose)
        controller.runs_changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Measure the rows again, since a scroll bar leaves the purposes less width."""
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.scheduleDelayedItemsLayout()

    def _add_entry(self, entry: Entry) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self, [entry.title])
        item.setData(0, PURPOSE, entry.purpose)
        item.setToolTip(0, tip(f"{entry.about}\nA number beside it is its latest test accuracy."))
        return item

    def _choose(self, current: QTreeWidgetItem) -> None:
        for name, item in self.entries.items():
            if item is current and name != self._controller.study.settings.model:
                self._controller.choose_model(name)

    def _refresh(self) -> None:
        """Select the study's classifier, and show each one's latest accuracy."""
        study = self._controller.study
        self.setCurrentItem(self.entries[study.settings.model])
        for name, item in self.entries.items():
            run = study.latest(name)
            item.setData(0, ACCURACY, f"{100 * run.accuracy:.1f} %" if run else "")


class _RowPainter(QStyledItemDelegate):
    """This paints a group's heading, or a classifier's name and accuracy over its purpose."""

    def __init__(self, view: QTreeWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        """Return room for the first line and for the wrapped purpose."""
        height = self._view.fontMetrics().height() + 2 * _TOP_MARGIN
        purpose = index.data(PURPOSE)
        if purpose:
            room = QRect(0, 0, self._view.viewport().width() - 2 * _SIDE_MARGIN, 0)
            metrics = QFontMetrics(self._small_font())
            height += metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, purpose).height()
        return QSize(0, height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        painter.save()
        if index.flags() & Qt.ItemFlag.ItemIsSelectable:
            self._paint_classifier(painter, option, index)
        else:
            self._paint_heading(painter, option.rect, index.data())
        painter.restore()

    def _paint_heading(self, painter: QPainter, area: QRect, title: str) -> None:
        palette = self._view.palette()
        painter.setFont(self._small_font())
        painter.setPen(palette.link().color())
        text_area = area.adjusted(_SIDE_MARGIN, 0, 0, -_TOP_MARGIN)
        painter.drawText(text_area, _Align.AlignBottom, title)
        painter.setPen(palette.mid().color())
        painter.drawLine(area.bottomLeft(), area.bottomRight())

    def _paint_classifier(
        self, painter: QPainter, option: QStyleOptionViewItem, index: _Index
    ) -> None:
        """Paint the name and the accuracy on one line, and the wrapped purpose below it."""
        palette = self._view.window().palette()
        name_colour = palette.text().color()
        purpose_colour = palette.placeholderText().color()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, palette.highlight())
            name_colour = purpose_colour = palette.highlightedText().color()

        area = option.rect.adjusted(_SIDE_MARGIN, _TOP_MARGIN, -_SIDE_MARGIN, 0)
        painter.setPen(name_colour)
        bold = self._view.font()
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.drawText(area, _Align.AlignLeft, index.data())

        line_height = self._view.fontMetrics().height()
        first_line = QRect(area.left(), area.top(), area.width(), line_height)
        painter.setFont(self._small_font())
        painter.drawText(first_line, _Align.AlignRight | _Align.AlignVCenter, index.data(ACCURACY))

        below_name = area.adjusted(0, line_height, 0, 0)
        painter.setPen(purpose_colour)
        painter.drawText(below_name, Qt.TextFlag.TextWordWrap, index.data(PURPOSE))

    def _small_font(self) -> QFont:
        font = self._view.font()
        font.setPointSizeF(_SMALL_FONT_SCALE * font.pointSizeF())
        return font

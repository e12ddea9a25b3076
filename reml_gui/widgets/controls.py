"""Small pieces that every panel uses."""

import html
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from reml_gui.state.problems import Problems


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, so that a class named "<b>" is shown and not obeyed."""
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(look)
    made.setText(text)
    if wrap:
        made.setMinimumWidth(40)  # Or one long word would widen the whole column.
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def show_text(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


def tip(text: str) -> str:
    """A tooltip that wraps, and takes none of `text` for markup."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def problem_label(problems: Problems, *topics: str) -> QLabel:
    made = label(look="problem", wrap=True)
    made.hide()
    problems.changed.connect(
        lambda: show_text(made, "\n".join(filter(None, (problems.shown(t) for t in topics))))
    )
    return made


def row(*items: QWidget | QLayout | None) -> QHBoxLayout:
    """Side by side. None is the space that stretches."""
    layout = QHBoxLayout()
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def scrolling(widget: QWidget, name: str = "") -> QScrollArea:
    """With a `name`, it takes the focus itself, to scroll by keys."""
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setFocusPolicy(Qt.FocusPolicy.StrongFocus if name else Qt.FocusPolicy.NoFocus)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setWidget(widget)
    widget.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


class Card(QFrame):
    """A titled panel. Controls go in `header`, after the title, or in `body`."""

    help_wanted = Signal(str)

    def __init__(self, title: str, step: int | None, page: str) -> None:
        """`page` is its place in the manual."""
        super().__init__()
        self.page, self.manual = page, QToolButton(autoRaise=True)
        self.manual.setText("?")
        self.manual.setFixedSize(18, 20)
        self.manual.setAccessibleName(f"Help on {title}")
        self.manual.setToolTip("Open the manual for this panel")
        self.manual.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keyboard has F1.
        self.manual.clicked.connect(lambda: self.help_wanted.emit(page))
        self.setObjectName("card")
        self.setAccessibleName(title)
        self.header = row(label(title, "heading"))
        if step is not None:
            badge = label(str(step), "step")
            badge.setFixedSize(18, 18)
            badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
            self.header.insertWidget(0, badge)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(10, 8, 10, 8)
        self.body.setSpacing(5)
        self.body.addLayout(top := row(self.header, self.manual))
        top.setStretch(0, 1)


class Button(QPushButton):
    """Follows an action's state and tooltip, which says why when it is disabled."""

    def __init__(self, action: QAction, text: str, look: str = "") -> None:
        super().__init__(text)
        self.setObjectName(look)
        self._action = action
        self.setCheckable(action.isCheckable())
        if not look:
            self.setFixedWidth(self.fontMetrics().horizontalAdvance(text) + 22)
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setEnabled(self._action.isEnabled())
        self.setChecked(self._action.isChecked())
        self.setToolTip(self._action.toolTip())


class Choice(QComboBox):
    """Scrolling past it does not change it, and long items do not widen it."""

    def __init__(self, name: str, letters: int = 6) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def offer(self, items: list[str], current: str | None) -> None:
        if items != [self.itemText(number) for number in range(self.count())]:
            self.clear()
            self.addItems(items)
        self.setCurrentIndex(items.index(current) if current in items else -1)

    def offer_values(self, titles: dict[Any, str], current: Any) -> None:
        """As `offer`, with a value behind each title, for `currentData`."""
        self.offer(list(titles.values()), titles.get(current))
        for number, value in enumerate(titles):
            self.setItemData(number, value)

    def paintEvent(self, event: QPaintEvent) -> None:
        """A text that does not fit ends in an ellipsis."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        if self.currentIndex() < 0:
            super().paintEvent(event)
            return
        text = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, self.width() - 28
        )
        option.currentText = text
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Disclosure(QToolButton):
    """An arrow that shows and hides further fields."""

    def __init__(self, text: str) -> None:
        super().__init__(autoRaise=True)
        self.setText(text)
        self.setCheckable(True)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggled.connect(self._point)
        self._point(False)

    def _point(self, opened: bool) -> None:
        self.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)


class Number(QSpinBox):
    """Reports a typed number when it is complete, not at each digit."""

    def __init__(self, name: str, low: int, high: int, help: str, width: int = 58) -> None:
        super().__init__(minimum=low, maximum=high)
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setToolTip(tip(help))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(width)

    def show_value(self, value: int) -> None:
        """Set it without reporting a change."""
        self.blockSignals(True)
        self.setValue(value)
        self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Probability(QDoubleSpinBox):
    """A number from 0 to 1. Like `Number`, it reports when it is complete and ignores the wheel."""

    def __init__(self, name: str) -> None:
        super().__init__(decimals=3, maximum=1, singleStep=0.01)
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def ok_cancel(dialog: QDialog) -> QDialogButtonBox:
    """The buttons that end a dialog, which is then deleted."""
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.finished.connect(dialog.deleteLater)
    return buttons


def menu_button(text: str, menu: QMenu) -> QPushButton:
    button = QPushButton(text)
    button.setMenu(menu)
    button.setFixedWidth(button.fontMetrics().horizontalAdvance(text) + 36)
    return button

"""Small pieces that every panel uses."""

import html
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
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
    QProgressBar,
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

# In pixels: what each control needs beside its text.
_BUTTON_PADDING = 22
_MENU_BUTTON_PADDING = 36
_CHOICE_PADDING = 28
_PROGRESS_STEPS = 1000


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """Return a label of plain text, so that a class named "<b>" is shown and not obeyed.

    `look` names a style of the theme: "heading", "muted", "figure", "step" or "problem".
    """
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(look)
    widget.setText(text)
    if wrap:
        widget.setMinimumWidth(40)  # Or one long word would widen the whole column.
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def show_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and hide the label while it has none."""
    widget.setText(text)
    widget.setVisible(bool(text))


def tip(text: str) -> str:
    """Return a tooltip that wraps, and takes none of `text` for markup."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def problem_label(problems: Problems, *topics: str) -> QLabel:
    """Return a label that shows the errors of these topics, and is hidden while there are none."""
    widget = label(look="problem", wrap=True)
    widget.hide()

    def refresh() -> None:
        messages = [problems.shown(topic) for topic in topics]
        show_text(widget, "\n".join(message for message in messages if message))

    problems.changed.connect(refresh)
    return widget


def row(*items: QWidget | QLayout | None) -> QHBoxLayout:
    """Return a layout with the items side by side. None stands for space that stretches."""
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
    """Return a scroll area around a widget. With a `name`, it takes the focus, to scroll by key."""
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setFocusPolicy(Qt.FocusPolicy.StrongFocus if name else Qt.FocusPolicy.NoFocus)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setWidget(widget)
    widget.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


class Card(QFrame):
    """A card is a titled panel. Controls go in `header`, after the title, or in `body`.

    `step` is the number before its title, and `page` its place in the manual.
    """

    help_wanted = Signal(str)

    def __init__(self, title: str, step: int | None, page: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(title)
        self.page = page
        self.manual = _help_button(title)
        self.manual.clicked.connect(lambda: self.help_wanted.emit(page))
        self.header = row(label(title, "heading"))
        if step is not None:
            self.header.insertWidget(0, _step_badge(step))
        top_row = row(self.header, self.manual)
        top_row.setStretchFactor(self.header, 1)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(10, 8, 10, 8)
        self.body.setSpacing(5)
        self.body.addLayout(top_row)


def _help_button(title: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setText("?")
    button.setFixedSize(18, 20)
    button.setAccessibleName(f"Help on {title}")
    button.setToolTip("Open the manual for this panel")
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keyboard has F1.
    return button


def _step_badge(step: int) -> QLabel:
    badge = label(str(step), "step")
    badge.setFixedSize(18, 18)
    badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return badge


class Button(QPushButton):
    """This button triggers an action, and copies its state and its tooltip.

    The tooltip of a disabled action says why it is disabled.
    """

    def __init__(self, action: QAction, text: str, look: str = "") -> None:
        super().__init__(text)
        self.setObjectName(look)
        self._action = action
        self.setCheckable(action.isCheckable())
        if not look:
            self.setFixedWidth(self.fontMetrics().horizontalAdvance(text) + _BUTTON_PADDING)
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow_action)
        self._follow_action()

    def _follow_action(self) -> None:
        self.setEnabled(self._action.isEnabled())
        self.setChecked(self._action.isChecked())
        self.setToolTip(self._action.toolTip())


class Choice(QComboBox):
    """This drop-down list ignores the wheel, and is `letters` wide or more whatever its items."""

    def __init__(self, name: str, letters: int = 6) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def offer(self, items: list[str], current: str | None) -> None:
        """List these items, and select `current`, or nothing if it is not among them."""
        if items != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(items)
        self.setCurrentIndex(items.index(current) if current in items else -1)

    def offer_values(self, titles: dict[Any, str], current: Any) -> None:
        """List values by their titles, and select `current`. `currentData` gives the value."""
        self.offer(list(titles.values()), titles.get(current))
        for index, value in enumerate(titles):
            self.setItemData(index, value)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint as usual, but end a text that does not fit in an ellipsis."""
        if self.currentIndex() < 0:
            super().paintEvent(event)
            return
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, self.width() - _CHOICE_PADDING
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Disclosure(QToolButton):
    """This is a button with an arrow, which is checked while further fields are to be shown."""

    def __init__(self, text: str) -> None:
        super().__init__(autoRaise=True)
        self.setText(text)
        self.setCheckable(True)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggled.connect(self._turn_arrow)
        self._turn_arrow(opened=False)

    def _turn_arrow(self, opened: bool) -> None:
        self.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)


class Number(QSpinBox):
    """This field reports a whole number when it is complete, not at each digit or wheel turn."""

    def __init__(self, name: str, low: int, high: int, help: str, width: int = 58) -> None:
        super().__init__(minimum=low, maximum=high)
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setToolTip(tip(help))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(width)

    def show_value(self, value: int) -> None:
        """Set the value without reporting a change."""
        with QSignalBlocker(self):
            self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Probability(QDoubleSpinBox):
    """This field takes a number from 0 to 1, and reports it as `Number` does."""

    def __init__(self, name: str) -> None:
        super().__init__(decimals=3, maximum=1, singleStep=0.01)
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    """This slider ignores the wheel, so that scrolling past it does not move it."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ProgressBar(QProgressBar):
    """This is a bar with no text, which shows a share from 0 to 1."""

    def __init__(self, name: str) -> None:
        super().__init__(textVisible=False, maximum=_PROGRESS_STEPS)
        self.setAccessibleName(name)

    def show_share(self, share: float) -> None:
        """Fill this share of the bar."""
        self.setValue(round(_PROGRESS_STEPS * share))


def ok_cancel(dialog: QDialog) -> QDialogButtonBox:
    """Return OK and Cancel buttons that end a dialog, which is then deleted."""
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.finished.connect(dialog.deleteLater)
    return buttons


def menu_button(text: str, menu: QMenu) -> QPushButton:
    """Return a button that opens a menu, and is just wide enough for its text."""
    button = QPushButton(text)
    button.setMenu(menu)
    button.setFixedWidth(button.fontMetrics().horizontalAdvance(text) + _MENU_BUTTON_PADDING)
    return button

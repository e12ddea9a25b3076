"""A classifier's fields, built from its parameter declarations."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from classifiers.utils.parameters import Param
from reml_gui.widgets.controls import Choice, label, tip


class ParameterForm(QWidget):
    """`edited` is called with a parameter's name and its new text."""

    def __init__(self, parameters: Iterable[Param], edited: Callable[[str, str], None]) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit | Choice] = {}
        self.chosen: dict[str, QLabel] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnMinimumWidth(0, 90)
        grid.setColumnMinimumWidth(2, 112)
        grid.setColumnStretch(1, 1)
        for number, param in enumerate(parameters):
            field: QLineEdit | Choice
            if param.bounds is None:
                field = Choice(param.label)
                field.addItems(param.words)
                field.textActivated.connect(partial(edited, param.name))
            else:
                field = QLineEdit()
                field.setAccessibleName(param.label)
                field.textEdited.connect(partial(edited, param.name))
            title, chosen = label(param.label), label(look="muted", wrap=True)
            title.setBuddy(field)
            field.setAccessibleDescription(param.help)
            for widget in (title, field):
                widget.setToolTip(tip(f"{param.help}\n\nTakes {param.legal}."))
            chosen.setToolTip("What the program chose in the latest run")
            for column, widget in enumerate((title, field, chosen)):
                grid.addWidget(widget, number, column)
            self.fields[param.name], self.chosen[param.name] = field, chosen

    def show_values(self, texts: dict[str, str], chosen: dict[str, str]) -> None:
        for name, field in self.fields.items():
            if isinstance(field, Choice):
                field.setCurrentText(texts[name])
            elif field.text() != texts[name]:  # Leaves the cursor alone while the user types.
                field.setText(texts[name])
            self.chosen[name].setText(f"→ {chosen[name]}" if name in chosen else "")

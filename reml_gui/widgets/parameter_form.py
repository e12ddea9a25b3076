"""A classifier's fields, built from its parameter declarations."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from classifiers.reporting.result_tables import value_title
from classifiers.utils.parameters import Param
from reml_gui.widgets.controls import Choice, label, tip

_TITLE_COLUMN = 0
_FIELD_COLUMN = 1
_CHOSEN_COLUMN = 2


class ParameterForm(QWidget):
    """This form has a row for each parameter: its title, its field, and what "auto" chose.

    `edited` is called with a parameter's name and its new text. For a word that is shown by its
    title, that text is the word itself.
    """

    def __init__(self, parameters: Iterable[Param], edited: Callable[[str, str], None]) -> None:
        super().__init__()
        self._parameters = {param.name: param for param in parameters}
        self.fields: dict[str, QLineEdit | Choice] = {}
        self.chosen: dict[str, QLabel] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnMinimumWidth(_TITLE_COLUMN, 90)
        grid.setColumnStretch(_FIELD_COLUMN, 1)
        grid.setColumnMinimumWidth(_CHOSEN_COLUMN, 84)
        for grid_row, (name, param) in enumerate(self._parameters.items()):
            field = _field_for(param, partial(edited, name))
            title = label(param.label)
            title.setBuddy(field)
            title.setToolTip(field.toolTip())
            chosen = label(look="muted", wrap=True)
            chosen.setToolTip("What 'auto' chose in the latest run")
            grid.addWidget(title, grid_row, _TITLE_COLUMN)
            grid.addWidget(field, grid_row, _FIELD_COLUMN)
            grid.addWidget(chosen, grid_row, _CHOSEN_COLUMN)
            self.fields[name] = field
            self.chosen[name] = chosen

    def show_values(self, texts: Mapping[str, str], chosen: Mapping[str, object]) -> None:
        """Show each parameter's text and, beside it, the value that "auto" chose, if any."""
        for name, field in self.fields.items():
            if isinstance(field, Choice):
                field.setCurrentIndex(field.findData(texts[name]))
            elif field.text() != texts[name]:  # Leaves the cursor alone while the user types.
                field.setText(texts[name])
            if name in chosen:
                self.chosen[name].setText(f"→ {value_title(chosen[name], self._parameters[name])}")
            else:
                self.chosen[name].clear()


def _field_for(param: Param, edited: Callable[[str], None]) -> QLineEdit | Choice:
    """Return a drop-down list for a parameter that takes only words, or else a line to type in."""
    if param.bounds is None:
        choice = Choice(param.label)
        titles = {word: value_title(word, param) for word in param.words}
        choice.offer_values(titles, param.words[0])
        choice.activated.connect(lambda: edited(choice.currentData()))
        choice.setAccessibleDescription(param.help)
        choice.setToolTip(tip(param.help))
        return choice
    line = QLineEdit()
    line.textEdited.connect(edited)
    line.setAccessibleName(param.label)
    line.setAccessibleDescription(param.help)
    line.setToolTip(tip(f"{param.help}\n\nTakes {param.legal}."))
    return line

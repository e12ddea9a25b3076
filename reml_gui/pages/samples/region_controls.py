"""The selected region as numbers, and the buttons that add and remove regions."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QWidget

from classifiers.regions.spec import MAX_WEIGHT
from reml_gui.actions.menus import Actions
from reml_gui.state.drawing_history import Gesture
from reml_gui.state.regions import Regions
from reml_gui.widgets.controls import Button, Number, label, menu_button, row, tip

# It is past any image, so that a number too large gets a message and is not swallowed.
_MAX_PIXELS = 99_999
_SPACING = 4  # Screen pixels between the controls.


@dataclass(frozen=True)
class _Field:
    """This describes the field in which one attribute of a `Box` is typed."""

    title: str
    help: str
    minimum: int
    maximum: int = _MAX_PIXELS
    width: int = 52


# The titles are short, because this row decides whether the window fits a width of 1280 pixels.
_FIELDS = {
    "x": _Field("x", "Pixels from the image's left edge to the region.", minimum=0),
    "y": _Field("y", "Pixels from the image's top edge to the region.", minimum=0),
    "width": _Field("w", "The region's width in pixels.", minimum=1),
    "height": _Field("h", "The region's height in pixels.", minimum=1),
    "weight": _Field(
        "Weight",
        "How much the region counts. At weight 2, each of its pixels is repeated 2×2 times.",
        minimum=1,
        maximum=MAX_WEIGHT,
        width=44,
    ),
}
_BUTTON_TITLES = {"centre": "Centre", "add": "Add", "delete": "Delete", "undo": "Undo"}
_FINDER_ACTIONS = ("auto", "saliency", "face", "boxes")


class RegionControls(QWidget):
    """This row has the selected region's `fields`, the Find menu and the `buttons`."""

    def __init__(self, regions: Regions, actions: Actions) -> None:
        super().__init__()
        self._regions = regions
        self._typing = Gesture()
        self.fields: dict[str, Number] = {}
        fields_row = self._make_fields()
        self.buttons = {
            name: Button(actions[name], title) for name, title in _BUTTON_TITLES.items()
        }
        self.finder = self._make_finder_button(actions)
        layout = row(fields_row, None, self.finder, *self.buttons.values())
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(_SPACING)
        self.setLayout(layout)
        regions.changed.connect(self._show_selected_box)

    def _make_fields(self) -> QHBoxLayout:
        """Fill `fields`, and return them in a row, each after its title."""
        layout = row()
        for name, spec in _FIELDS.items():
            field = Number(f"Region {name}", spec.minimum, spec.maximum, spec.help, spec.width)
            field.valueChanged.connect(partial(self._change_selected_box, name))
            field.editingFinished.connect(self._end_typing)
            self.fields[name] = field
            layout.addWidget(label(spec.title, "muted"))
            layout.addWidget(field)
        return layout

    def _make_finder_button(self, actions: Actions) -> QPushButton:
        """Return the button whose menu lists the ways to place regions without drawing."""
        menu = QMenu(self)
        menu.addActions([actions[name] for name in _FINDER_ACTIONS])
        menu.setToolTipsVisible(True)
        button = menu_button("Find", menu)
        button.setToolTip(tip("Let the program find regions, or import them from a file."))
        return button

    def _change_selected_box(self, attribute: str, value: int) -> None:
        box = self._regions.current
        if box is not None:
            self._regions.change(replace(box, **{attribute: value}), gesture=self._typing)

    def _end_typing(self) -> None:
        """Start a new undo step. All changes in a field, up to Enter or leaving it, are one."""
        self._typing = Gesture()

    def _show_selected_box(self) -> None:
        """Show the selected region's numbers, or disable the fields if there is no region."""
        box = self._regions.current
        for name, field in self.fields.items():
            field.setEnabled(box is not None)
            if box is None:
                field.show_value(field.minimum())
                field.setToolTip(tip("There is no region yet. Drag on the image to draw one."))
            else:
                field.show_value(getattr(box, name))
                field.setToolTip(tip(_FIELDS[name].help))

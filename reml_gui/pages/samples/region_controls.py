"""The selected region as numbers, and the buttons that add and remove regions."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from classifiers.regions.spec import MAX_WEIGHT
from reml_gui.actions.menus import Actions
from reml_gui.state.regions import Regions
from reml_gui.widgets.controls import Button, Number, label, menu_button, row

_MOST = 99_999  # Past any image, so that a number too large gets a message and is not swallowed.
_FIELDS = {
    "x": ("x", 0, _MOST, "The region's left column, from 0."),
    "y": ("y", 0, _MOST, "The region's top row, from 0."),
    "width": ("w", 1, _MOST, "The region's width in pixels."),
    "height": ("h", 1, _MOST, "The region's height in pixels."),
    "weight": ("Weight", 1, MAX_WEIGHT, "At weight 2, each pixel counts 2×2 times."),
}


class RegionControls(QWidget):
    def __init__(self, regions: Regions, actions: Actions) -> None:
        super().__init__()
        self._regions = regions
        self.fields: dict[str, Number] = {}
        numbers = row()
        for name, (title, low, high, help) in _FIELDS.items():
            field = Number(f"Region {name}", low, high, help, 44 if name == "weight" else 52)
            field.valueChanged.connect(partial(self._type, name))
            self.fields[name] = field
            numbers.addWidget(label(title, "muted"))
            numbers.addWidget(field)
        titles = {"centre": "Centre", "add": "Add", "delete": "Delete", "undo": "Undo"}
        self.buttons = {name: Button(actions[name], title) for name, title in titles.items()}
        self.finder = menu_button("Find", menu := QMenu(self))
        menu.addActions([actions[name] for name in ("auto", "saliency", "face", "boxes")])
        menu.setToolTipsVisible(True)
        self.finder.setToolTip("Have the program place regions")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(numbers, None, self.finder, *self.buttons.values()))
        regions.changed.connect(self._refresh)

    def _type(self, name: str, value: int) -> None:
        if box := self._regions.current:
            self._regions.change(replace(box, **{name: value}))

    def _refresh(self) -> None:
        box = self._regions.current
        for name, field in self.fields.items():
            field.setEnabled(box is not None)
            field.show_value(getattr(box, name, 0))

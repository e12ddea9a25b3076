"""The size, resolution and font of exported figures."""

from collections.abc import Callable

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QWidget,
)

from classifiers.reporting.figures.look import FORMATS, Look
from reml_gui.widgets.controls import Choice, Number, ok_cancel


class LookDialog(QDialog):
    def __init__(
        self, parent: QWidget, look: Look, kind: str, chosen: Callable[[Look, str], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Exported figures")
        self.own_size = QCheckBox("As large as its text needs")
        self.sides = [QDoubleSpinBox(suffix=" cm", decimals=1, minimum=2, maximum=42) for _ in "wh"]
        for field, value in zip(self.sides, look.centimetres or (14, 10), strict=True):
            field.setValue(value)
            self.own_size.toggled.connect(field.setDisabled)
        self.own_size.setChecked(look.centimetres is None)
        self.dpi = Number("Resolution", 30, 1200, "Dots an inch, for PNG.", 90)
        self.points = Number("Font size", 4, 48, "In points.", 90)
        self.dpi.show_value(look.dpi)
        self.points.show_value(round(look.font))
        self.kind = Choice("Format of all figures")
        self.kind.offer(list(FORMATS), kind)
        self.buttons = ok_cancel(self)
        form = QFormLayout(self)
        titles = (
            "Size",
            "Width",
            "Height",
            "Resolution, dpi",
            "Font size, pt",
            "All figures as",
            "",
        )
        fields = (self.own_size, *self.sides, self.dpi, self.points, self.kind, self.buttons)
        for title, part in zip(titles, fields, strict=True):
            form.addRow(title, part)
        self.accepted.connect(lambda: chosen(self._look(), self.kind.currentText()))

    def _look(self) -> Look:
        size = None if self.own_size.isChecked() else (self.sides[0].value(), self.sides[1].value())
        return Look(size, self.dpi.value(), self.points.value())

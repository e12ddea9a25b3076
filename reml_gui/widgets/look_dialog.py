"""The size, resolution and font of exported figures."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QDialog, QDoubleSpinBox, QFormLayout, QWidget

from classifiers.reporting.figures.look import FORMATS, Look
from reml_gui.widgets.controls import Choice, Number, ok_cancel

_DEFAULT_CENTIMETRES = (14, 10)


class LookDialog(QDialog):
    """This dialog edits a `Look` and a file format, and on OK gives both to `chosen`."""

    def __init__(
        self, parent: QWidget, look: Look, kind: str, chosen: Callable[[Look, str], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Exported figures")
        width, height = look.centimetres or _DEFAULT_CENTIMETRES
        self.figure_width = _centimetres_field(width)
        self.figure_height = _centimetres_field(height)
        self.automatic_size = QCheckBox("As large as its text needs")
        self.automatic_size.toggled.connect(self.figure_width.setDisabled)
        self.automatic_size.toggled.connect(self.figure_height.setDisabled)
        self.automatic_size.setChecked(look.centimetres is None)
        self.dpi = Number("Resolution", 30, 1200, "Dots per inch, for PNG.", width=90)
        self.dpi.show_value(look.dpi)
        self.font_size = Number("Font size", 4, 48, "In points.", width=90)
        self.font_size.show_value(round(look.font))
        self.kind = Choice("Format for All Figures")
        self.kind.offer(list(FORMATS), kind)
        self.buttons = ok_cancel(self)

        form = QFormLayout(self)
        form.addRow("Size", self.automatic_size)
        form.addRow("Width", self.figure_width)
        form.addRow("Height", self.figure_height)
        form.addRow("Resolution, dpi", self.dpi)
        form.addRow("Font size, pt", self.font_size)
        form.addRow("Format for All Figures", self.kind)
        form.addRow(self.buttons)
        self.accepted.connect(lambda: chosen(self._look(), self.kind.currentText()))

    def _look(self) -> Look:
        size = (self.figure_width.value(), self.figure_height.value())
        centimetres = None if self.automatic_size.isChecked() else size
        return Look(centimetres, self.dpi.value(), self.font_size.value())


def _centimetres_field(value: float) -> QDoubleSpinBox:
    field = QDoubleSpinBox(suffix=" cm", decimals=1, minimum=2, maximum=42)
    field.setValue(value)
    return field

"""Every gesture and shortcut."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from reml_gui.pages.samples import region_editor
from reml_gui.widgets.controls import label
from reml_gui.widgets.table import Table


class KeysDialog(QDialog):
    """This dialog explains the region editor's gestures, and lists each command's keys."""

    def __init__(self, parent: QWidget, keys: list[tuple[str, str]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mouse and keys")
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.table = Table("Shortcuts", 130)
        self.table.show_rows(("Command", "Keys"), keys)
        layout = QVBoxLayout(self)
        for widget in (label(region_editor.HELP, wrap=True), self.table, close):
            layout.addWidget(widget)
        close.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        self.resize(480, 600)

"""A tab of Results for what several runs found: a sentence, a table, and figures."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QVBoxLayout, QWidget

from classifiers.model_selection.report import Report
from reml_gui.widgets.controls import label, row
from reml_gui.widgets.figure_view import FigureView
from reml_gui.widgets.table import Table
from reml_gui.workers.client import Client


class ReportPage(QWidget):
    chosen = Signal()

    def __init__(self, client: Client, figures: dict[str, str]) -> None:
        super().__init__()
        self.report: Report | None = None
        self._stale = False
        self.headline, self.notes = label(look="heading", wrap=True), label(look="muted", wrap=True)
        self.table, self.view = Table("Findings", 96), FigureView(client, next(iter(figures)))
        titles, self._group = {"": "Table"} | figures, QButtonGroup(self)
        self.buttons = {name: QRadioButton(title) for name, title in titles.items()}
        self.buttons["tuning" if "tuning" in figures else ""].setChecked(True)
        self.choices = row(*self.buttons.values(), None)
        for button in self.buttons.values():
            self._group.addButton(button)
            button.clicked.connect(self._refresh)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.headline)
        layout.addLayout(self.choices)
        for part, stretch in ((self.table, 1), (self.view, 1), (self.notes, 0)):
            layout.addWidget(part, stretch)
        self.table.setMinimumHeight(90)
        self.view.hide()  # Or room for both would be taken from the samples above.

    def show_report(self, report: Report, stale: bool) -> None:
        if report is self.report and stale == self._stale:
            return
        self.report, self._stale = report, stale
        old = "This is of other data or another split. " * stale
        self.headline.setText(old + report.headline())
        self.notes.setText(" ".join(report.notes()))
        self.table.show_rows(*report.table())
        self.table.fit_columns()
        self._refresh()

    def _refresh(self) -> None:
        name = next(name for name, button in self.buttons.items() if button.isChecked())
        for part in (self.table, self.notes):
            part.setVisible(not name)
        self.view.setVisible(bool(name))
        self.view.show_figure(self.report if name else None, name)
        self.chosen.emit()

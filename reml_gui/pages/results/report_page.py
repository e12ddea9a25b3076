"""A tab of Results for what several runs found: a sentence, a table, and figures."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QVBoxLayout, QWidget

from classifiers.model_selection.report_protocol import Report
from reml_gui.widgets.controls import label, row
from reml_gui.widgets.figure_view import FigureView
from reml_gui.widgets.table import Table
from reml_gui.workers.client import Client

_TABLE = ""  # Stands for the table, among the names of the figures.


class ReportPage(QWidget):
    """This page shows a report's headline, and below it the table or one of the figures."""

    shown_changed = Signal()

    def __init__(self, client: Client, figure_titles: dict[str, str]) -> None:
        super().__init__()
        self.report: Report | None = None
        self._stale = False
        self.headline = label(look="heading", wrap=True)
        self.notes = label(look="muted", wrap=True)
        self.table = Table("Findings", 96)
        self.table.setMinimumHeight(90)
        self.view = FigureView(client, next(iter(figure_titles)))
        self.view.hide()  # Or room for both would be taken from the samples above.

        titles = {_TABLE: "Table"} | figure_titles
        self.buttons = {name: QRadioButton(title) for name, title in titles.items()}
        # Tuning opens on its figure, which grows while the search runs.
        self.buttons["tuning" if "tuning" in figure_titles else _TABLE].setChecked(True)
        group = QButtonGroup(self)
        for button in self.buttons.values():
            group.addButton(button)
            button.clicked.connect(self._refresh)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.headline)
        layout.addLayout(row(*self.buttons.values(), None))
        layout.addWidget(self.table, stretch=1)
        layout.addWidget(self.view, stretch=1)
        layout.addWidget(self.notes)

    def show_report(self, report: Report, *, stale: bool) -> None:
        """Show a report. It is `stale` if it was made on other data or another split."""
        if report is self.report and stale == self._stale:
            return
        self.report = report
        self._stale = stale
        prefix = "This was made on other data or another split. " if stale else ""
        self.headline.setText(prefix + report.headline())
        self.notes.setText(" ".join(report.notes()))
        self.table.show_rows(*report.table())
        self.table.fit_columns()
        self._refresh()

    def _refresh(self) -> None:
        """Show the table with its notes, or else the chosen figure."""
        name = next(name for name, button in self.buttons.items() if button.isChecked())
        show_table = name == _TABLE
        self.table.setVisible(show_table)
        self.notes.setVisible(show_table)
        self.view.setVisible(not show_table)
        self.view.show_figure(None if show_table else self.report, name)
        self.shown_changed.emit()

"""A run in numbers: accuracies, how it came about, and scores by class."""

from PySide6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from classifiers.experiment import tables
from classifiers.experiment.result import Result
from reml_gui.views.parts import label, row, show_text
from reml_gui.views.table import Table


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.test, self.training = label(look="figure"), label(look="figure")
        self.earlier = label(wrap=True)
        self.warnings = label(look="muted", wrap=True)
        self.table = Table("Scores by class", 66)
        self.table.setMinimumWidth(5 * 66 + 90)
        self.undefined = label(look="muted", wrap=True)
        self.facts = QFormLayout(verticalSpacing=3)
        left, right, numbers = QVBoxLayout(), QVBoxLayout(), QFormLayout()
        numbers.setVerticalSpacing(0)
        numbers.setHorizontalSpacing(18)
        numbers.addRow(label("Test accuracy", "muted"), label("Training accuracy", "muted"))
        numbers.addRow(self.test, self.training)
        left.addLayout(numbers)
        left.addWidget(self.earlier)
        left.addLayout(self.facts)
        left.addWidget(self.warnings)
        left.addStretch()
        right.addWidget(self.table)
        right.addWidget(self.undefined)
        layout = row()
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setSpacing(12)
        left.setSpacing(6)
        layout.addLayout(left, 2)
        layout.addLayout(right, 3)
        self.setLayout(layout)

    def show_result(self, result: Result, earlier: str) -> None:
        self.test.setText(tables.percent(result.accuracy))
        self.training.setText(tables.percent(result.train_accuracy))
        show_text(self.earlier, earlier)
        show_text(self.warnings, "\n".join(result.warnings))
        while self.facts.rowCount():
            self.facts.removeRow(0)
        for name, text in tables.facts(result).items():
            self.facts.addRow(label(name, "muted"), label(text, wrap=True))
        rows = tables.class_rows(result)
        self.table.show_rows(tables.CLASS_COLUMNS, [rows[-1], *rows[:-1]])
        show_text(self.undefined, tables.why_undefined(rows))

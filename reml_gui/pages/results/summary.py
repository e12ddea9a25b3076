"""A run in numbers: accuracies, how it came about, and scores overall and by class."""

from PySide6.QtWidgets import QFormLayout, QGridLayout, QVBoxLayout, QWidget

from classifiers.core.result import Result
from classifiers.reporting import result_tables
from classifiers.utils.formatting import interval, percent
from reml_gui.widgets.controls import label, row, show_text
from reml_gui.widgets.table import Table


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.test = label(look="muted"), label(look="figure")
        self.interval, self.earlier = label(wrap=True), label(wrap=True)
        self.warnings, self.undefined = label(wrap=True), label(look="muted", wrap=True)
        self.overall, self.table = Table("Overall scores", 92), Table("Scores by class", 69)
        self.table.setMinimumWidth(5 * 69 + 70)
        self.facts = QFormLayout(verticalSpacing=3)
        left, right, numbers = QVBoxLayout(), QVBoxLayout(), QGridLayout()
        numbers.addWidget(self.test, 0, 0)
        numbers.addWidget(self.title, 0, 1)
        numbers.setColumnStretch(1, 1)
        left.addLayout(numbers)
        for part in (self.interval, self.earlier, self.warnings):
            left.addWidget(part)
        left.addLayout(self.facts)
        left.addStretch()
        left.setSpacing(4)
        for own in (self.overall, self.undefined, self.table):
            right.addWidget(own)
        right.addStretch()
        layout = row()
        layout.setContentsMargins(0, 6, 0, 0)
        layout.setSpacing(12)
        layout.addLayout(left, 2)
        layout.addLayout(right, 3)
        self.setLayout(layout)

    def show_result(self, result: Result, earlier: str) -> None:
        self.title.setText(f"{result.scores.part} accuracy")
        self.test.setText(percent(result.accuracy))
        training = f"\nTraining: {percent(result.train_accuracy)}." * (
            result.scores.part != "training"
        )
        self.interval.setText(f"95 % interval {interval(result.metrics.interval)}.{training}")
        show_text(self.earlier, earlier)
        show_text(self.warnings, "\n".join(result.caveats))
        while self.facts.rowCount():
            self.facts.removeRow(0)
        for name, text in result_tables.facts(result).items():
            self.facts.addRow(label(name, "muted"), label(text, wrap=True))
        for table, content in (
            (self.overall, result_tables.overall),
            (self.table, result_tables.by_class),
        ):
            table.show_rows(*content(result))
            table.fit_rows(12)
        show_text(self.undefined, result_tables.why_undefined(result))

"""The Summary tab: a run's score and what it means, its warnings, and its tables of scores."""

from collections.abc import Mapping

from PySide6.QtWidgets import QFormLayout, QPushButton, QVBoxLayout, QWidget

from classifiers.core.feature_choice import FELL_BACK_ON_PIXELS
from classifiers.core.result import Result
from classifiers.features import weights
from classifiers.reporting import result_tables
from classifiers.reporting.poor_results import could_use_pretrained
from classifiers.utils.formatting import percent
from classifiers.utils.parameters import Param
from reml_gui.widgets.controls import Disclosure, label, row, show_text
from reml_gui.widgets.table import Table

_MOST_VISIBLE_ROWS = 12  # A longer table scrolls.


class Summary(QWidget):
    """This page leads with the accuracy in plain words, and folds technical facts under Details."""

    def __init__(self) -> None:
        super().__init__()
        self.accuracy = label(look="figure")
        self.title = label(look="muted")
        self.alert = label(look="problem", wrap=True)
        self.retrain = QPushButton()
        self.meaning = label(wrap=True)
        self.context = label(look="muted", wrap=True)
        self.warnings = label(look="heading", wrap=True)
        self.details = Disclosure("Details")
        self.facts = QWidget()
        self._facts_form = QFormLayout(self.facts, verticalSpacing=3)
        self.overall = Table("Overall scores", 120, explain=result_tables.explain_score)
        self.by_class = Table("Scores by class", 76, explain=result_tables.explain_score)
        self.undefined = label(look="muted", wrap=True)
        self._lay_out()
        self.facts.hide()
        self.details.toggled.connect(self.facts.setVisible)

    def _lay_out(self) -> None:
        self._facts_form.setContentsMargins(0, 4, 0, 4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 4, 0)
        layout.setSpacing(4)
        layout.addLayout(row(self.accuracy, self.title, None, self.details))
        layout.addWidget(self.alert)
        layout.addLayout(row(self.retrain, None))
        for widget in (self.meaning, self.context, self.warnings, self.facts):
            layout.addWidget(widget)
        for widget in (self.overall, self.undefined, self.by_class):
            layout.addWidget(widget)
        layout.addStretch()

    def show_result(self, result: Result, comparison: str, declared: Mapping[str, Param]) -> None:
        """Show a result.

        `comparison` is a sentence on how it differs from an earlier run, or "". `declared` holds
        the classifier's parameters, which have the titles of their values.
        """
        self.accuracy.setText(percent(result.accuracy))
        self.title.setText(f"{result.scores.part} accuracy")
        self.meaning.setText(result_tables.meaning(result).replace(" %", "\N{NO-BREAK SPACE}%"))
        show_text(self.context, _context(result, comparison))
        caveats = [caveat for caveat in result.caveats if caveat != FELL_BACK_ON_PIXELS]
        show_text(self.warnings, "\n".join(f"Warning: {caveat}" for caveat in caveats))
        self._show_facts(result_tables.facts(result, declared))
        self.overall.show_rows(*result_tables.overall(result))
        self.overall.fit_rows(_MOST_VISIBLE_ROWS)
        self.by_class.show_rows(*result_tables.by_class(result))
        self.by_class.fit_rows(_MOST_VISIBLE_ROWS)
        show_text(self.undefined, result_tables.why_undefined(result))

    def show_verdict(self, result: Result, verdict: str) -> None:
        """Say if the run fell back on pixels, or is poor by `verdict`, and offer the remedy."""
        fell_back = FELL_BACK_ON_PIXELS in result.caveats
        alerts = [text for text in (FELL_BACK_ON_PIXELS if fell_back else "", verdict) if text]
        show_text(self.alert, "\n".join(alerts).replace(" %", "\N{NO-BREAK SPACE}%"))
        can_retrain = could_use_pretrained(result) and not result.job.split.final
        self.retrain.setVisible(bool(alerts) and can_retrain)
        self.name_retraining()

    def name_retraining(self) -> None:
        """Have the button that trains on pretrained features say whether it needs a download."""
        if weights.has_weights():
            self.retrain.setText("Train on Pretrained Features")
        else:
            self.retrain.setText("Download and Train Again…")

    def _show_facts(self, facts: dict[str, str]) -> None:
        while self._facts_form.rowCount():
            self._facts_form.removeRow(0)
        for title, text in facts.items():
            self._facts_form.addRow(label(title, "muted"), label(text, wrap=True))


def _context(result: Result, comparison: str) -> str:
    """Return the sentences on the earlier run, the training accuracy, features and regions."""
    sentences = [comparison] if comparison else []
    if result.scores.part != "training":
        sentences.append(f"On its training set it scores {percent(result.train_accuracy)}.")
    if result.image_shape:
        features = result_tables.features_in_words(result.features)
        regions = result_tables.regions_in_words(result.regions) or "no region"
        sentences.append(f"It used {features}, with {regions}.")
    if result.feature_seconds:
        sentences.append(
            f"New features took {result.feature_seconds:.1f} s, "
            f"and the fit {result.fit_seconds:.1f} s."
        )
    return " ".join(sentences)

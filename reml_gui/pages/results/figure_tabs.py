"""The figures of each tab of Results, and their controls."""

from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.inspection.decision_regions import DecisionRegions, decision_regions
from classifiers.inspection.importance import importance
from classifiers.inspection.occlusion import Occlusion, occlusion
from classifiers.model_selection.learning_curve import learning_curve
from reml_gui.pages.results.figure_page import Controls, FigureChoice
from reml_gui.widgets.controls import Choice, Number
from reml_gui.workers.tasks import Question

_EACH, _ONE = "First ten classes", "One test sample"


class OcclusionControls(Controls):
    def __init__(self) -> None:
        super().__init__()
        self.subject = Choice("Occlusion of")
        self.sample = Number("Test sample", 1, 1, "Its number in the test set.", 90)
        for part in (self.subject, self.sample):
            self.box.addWidget(part)
        self.subject.activated.connect(self.changed)
        self.sample.valueChanged.connect(self.changed)
        self.changed.connect(self._show_sample)

    def offer(self, result: Result, data: Dataset | None) -> None:
        titles = {"": _EACH, "\0": _ONE} | {name: f"Class {name}" for name in result.classes}
        self.subject.offer_values(
            titles, self.subject.currentData() if self.subject.currentData() in titles else ""
        )
        self.sample.setMaximum(int((result.scores.folds == 0).sum()))
        self._show_sample()

    def question(self) -> Question[Occlusion]:
        if self.subject.currentIndex() == 0:
            return Question(occlusion)
        if self.subject.currentIndex() == 1:
            return Question(occlusion, sample=self.sample.value() - 1)
        return Question(occlusion, classes=[self.subject.currentData()])

    def _show_sample(self) -> None:
        self.sample.setVisible(self.subject.currentIndex() == 1)


class ColumnControls(Controls):
    def __init__(self) -> None:
        super().__init__()
        self.across, self.up = Choice("Across"), Choice("Up")
        for part in (self.across, self.up):
            self.box.addWidget(part)
            part.activated.connect(self.changed)

    def offer(self, result: Result, data: Dataset | None) -> None:
        columns = range(min(data.X.shape[1], 2000)) if data else ()
        names = [data.column_name(c) for c in columns if data and c not in data.categories]
        for part, usual in zip((self.across, self.up), [*names, "", ""], strict=False):
            part.offer(names, part.currentText() if part.currentText() in names else usual)

    def question(self) -> Question[DecisionRegions]:
        return Question(decision_regions, [self.across.currentText(), self.up.currentText()])


def _is_table(result: Result) -> bool:
    return result.image_shape is None


REPORTS = {
    "Compare": {
        "ranking": "Ranking",
        "accuracy-time": "Against time",
        "roc-overlay": "ROC",
        "differences": "All pairs",
    },
    "Tune": {"tuning": "Plot"},
    "Did it help?": {"region-test": "Figure"},
    "Paper": {"reproduction": "Figure"},
}
PAGES = {
    "Confusion": {
        "confusion": FigureChoice("Counts"),
        "confusion-percent": FigureChoice("Row per cent"),
    },
    "ROC": {
        "roc": FigureChoice("ROC"),
        "precision-recall": FigureChoice("Precision-recall"),
        "calibration": FigureChoice("Calibration"),
        "learning-curve": FigureChoice(
            "Learning curve", lambda result: True, question=Question(learning_curve)
        ),
        "training": FigureChoice("Training"),
    },
    "Inside": {
        "reconstruction": FigureChoice("Reconstruction"),
        "weights": FigureChoice("Weights"),
        "projection": FigureChoice("Projection"),
        "variance": FigureChoice("PCA"),
        "heat": FigureChoice("Heat map"),
        "occlusion": FigureChoice(
            "Where it looks", lambda r: r.image_shape is not None, OcclusionControls
        ),
        "importance": FigureChoice("Importance", _is_table, question=Question(importance)),
        "decision-regions": FigureChoice("Decision regions", _is_table, ColumnControls),
    },
}

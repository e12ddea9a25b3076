"""The figures of each tab of Results, and their controls."""

from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.inspection.decision_regions import DecisionRegions, decision_regions
from classifiers.inspection.evidence import Evidence
from classifiers.inspection.importance import importance
from classifiers.inspection.occlusion import Occlusion, occlusion
from classifiers.model_selection.learning_curve import learning_curve
from reml_gui.pages.results.evidence_controls import EvidenceControls
from reml_gui.pages.results.figure_page import Controls, FigureChoice
from reml_gui.widgets.controls import Choice, Number
from reml_gui.workers.tasks import Question

# What occlusion can be of, besides one class. No class has either of these as its name.
_FIRST_CLASSES = ""
_ONE_SAMPLE = "\0"
_MOST_COLUMNS_OFFERED = 2000


class OcclusionControls(Controls):
    """These choose whose images are covered up: the first classes', one class's or one sample's."""

    def __init__(self) -> None:
        super().__init__()
        self.subject = Choice("Occlusion of")
        self.sample = Number("Test sample", 1, 1, "The sample's number in the test set.", 90)
        self.box.addWidget(self.subject)
        self.box.addWidget(self.sample)
        self.subject.activated.connect(self.changed)
        self.sample.valueChanged.connect(self.changed)
        self.changed.connect(self._show_sample_number)

    def offer(self, result: Result, data: Dataset | None) -> None:
        """Offer the result's classes and test samples, keeping the choice if it still exists."""
        titles = {_FIRST_CLASSES: "First ten classes", _ONE_SAMPLE: "One test sample"}
        titles |= {name: f"Class {name}" for name in result.classes}
        current = self.subject.currentData()
        self.subject.offer_values(titles, current if current in titles else _FIRST_CLASSES)
        n_in_first_fold = int((result.scores.folds == 0).sum())
        self.sample.setMaximum(n_in_first_fold)
        self._show_sample_number()

    def question(self) -> Question[Occlusion | Evidence]:
        """Return the question for the occlusion map of what is chosen."""
        subject = self.subject.currentData()
        if subject == _FIRST_CLASSES:
            return Question(occlusion)
        if subject == _ONE_SAMPLE:
            return Question(occlusion, sample=self.sample.value() - 1)
        return Question(occlusion, classes=[subject])

    def _show_sample_number(self) -> None:
        self.sample.setVisible(self.subject.currentData() == _ONE_SAMPLE)


class ColumnControls(Controls):
    """These choose the two numeric columns that decision regions are drawn over."""

    def __init__(self) -> None:
        super().__init__()
        self.horizontal = Choice("Horizontal axis")
        self.vertical = Choice("Vertical axis")
        for choice in (self.horizontal, self.vertical):
            choice.setToolTip(choice.accessibleName())
            self.box.addWidget(choice)
            choice.activated.connect(self.changed)

    def offer(self, result: Result, data: Dataset | None) -> None:
        """Offer the numeric columns. Unless the user chose others, the first two are chosen."""
        names = _numeric_columns(data) if data else []
        for axis, choice in enumerate((self.horizontal, self.vertical)):
            default = names[axis] if axis < len(names) else None
            choice.offer(names, choice.currentText() if choice.currentText() in names else default)

    def question(self) -> Question[DecisionRegions]:
        """Return the question for the decision regions over the two chosen columns."""
        columns = [self.horizontal.currentText(), self.vertical.currentText()]
        return Question(decision_regions, columns)


def _numeric_columns(data: Dataset) -> list[str]:
    columns = range(min(data.X.shape[1], _MOST_COLUMNS_OFFERED))
    return [data.column_name(column) for column in columns if column not in data.categories]


def _is_table(result: Result) -> bool:
    return result.image_shape is None


def _is_on_pixels(result: Result) -> bool:
    return result.features == "pixels"


def _is_pretrained(result: Result) -> bool:
    return result.features == "pretrained"


_WHAT = "What it learned"
_HOW = "How it learned"

# The tabs that show one run. Each has its figures by their names in the catalogue of figures.
PAGES = {
    "Confusion": {
        "confusion": FigureChoice("Counts", "How many samples of each class got each prediction."),
        "confusion-percent": FigureChoice("Percentages", "The same, in per cent of each class."),
    },
    "ROC": {
        "roc": FigureChoice("ROC", "Correct finds against false alarms, at every threshold."),
        "precision-recall": FigureChoice(
            "Precision-recall", "How many finds are right, against how much of the class is found."
        ),
        "calibration": FigureChoice(
            "Calibration", "Whether a probability of 80 % is right 80 % of the time."
        ),
    },
    "Reconstruction": {
        "reconstruction": FigureChoice(
            "Reconstruction", "Test images, and how the first layer or PCA rebuilds them."
        ),
    },
    "Explain": {
        "evidence": FigureChoice(
            "Where it looks",
            "Which parts of a test image speak most for the class that was predicted.",
            _WHAT,
            applies=_is_pretrained,
            controls=EvidenceControls,
        ),
        "feature-scatter": FigureChoice(
            "Feature scatter",
            "The training images, close together if their features are alike. Point at one to "
            "see it.",
            _WHAT,
        ),
        "weights": FigureChoice("Weights", "The weights that the model learned.", _WHAT),
        "projection": FigureChoice(
            "Projection", "The samples, along the directions that best separate the classes.", _WHAT
        ),
        "variance": FigureChoice(
            "PCA variance", "How much of the data's variance the components keep.", _WHAT
        ),
        "heat": FigureChoice("Region heat map", "What the automatic region was chosen by.", _WHAT),
        "occlusion": FigureChoice(
            "Where it looks",
            "Which parts of an image change the prediction when they are covered.",
            _WHAT,
            applies=_is_on_pixels,
            controls=OcclusionControls,
        ),
        "importance": FigureChoice(
            "Feature importance",
            "How much the score falls when each feature is shuffled.",
            _WHAT,
            applies=_is_table,
            question=Question(importance),
        ),
        "decision-regions": FigureChoice(
            "Decision regions",
            "Which class is predicted where, over two features.",
            _WHAT,
            applies=_is_table,
            controls=ColumnControls,
        ),
        "training": FigureChoice("Training curves", "Loss and accuracy after each epoch.", _HOW),
        "learning-curve": FigureChoice(
            "Learning curve",
            "Would more data help? It trains again on smaller parts of the training set.",
            _HOW,
            applies=lambda result: True,
            question=Question(learning_curve),
        ),
    },
}
# The tabs that show what several runs found. Each has the titles of its figures, by their names.
REPORTS = {
    "Compare": {
        "ranking": "Ranking",
        "accuracy-time": "Accuracy and time",
        "roc-overlay": "ROC",
        "differences": "Pairwise differences",
    },
    "Tune": {"tuning": "Figure"},
    "Did it help?": {"region-test": "Figure"},
    "Paper": {"reproduction": "Figure"},
}

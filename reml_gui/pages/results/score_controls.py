"""Which scores of a run are shown: of which samples and, for two classes, at which threshold."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QWidget

from classifiers.core.result import Result
from classifiers.evaluation.threshold import DEFAULT_THRESHOLD
from classifiers.model_selection.cross_validation import cross_validated
from classifiers.storage.study_state import Run
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import Choice, Probability, Slider, label, row, tip
from reml_gui.workers.tasks import Question

_CROSS = "Cross-validated"
_THRESHOLD_HELP = (
    "It belongs to this run, and holds in its exports and its saved model. One that is picked by "
    "looking at these samples flatters their score."
)


class ScoreControls(QWidget):
    """The widget is the threshold's row. `part` is placed elsewhere."""

    changed = Signal()

    def __init__(self, controller: StudyController) -> None:
        super().__init__()
        self._controller = controller
        self._run: Run | None = None
        self._crossed: Result | None = None
        self.part, self.positive = Choice("Samples scored", 9), Choice("Positive class")
        self.part.setToolTip(
            tip(
                "Cross-validated trains five more times, inside the training set. A tuned run "
                "is tuned anew each time."
            )
        )
        self.slider = Slider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(100)
        self.slider.setAccessibleName("Threshold")
        self.value = Probability("Threshold, as a number")
        for control in (self.slider, self.value):
            control.setToolTip(tip(_THRESHOLD_HELP))
        layout = row(
            label("Positive class", "muted"),
            self.positive,
            label("Threshold", "muted"),
            self.slider,
            self.value,
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.part.activated.connect(self._choose_part)
        self.positive.activated.connect(self._set_threshold)
        self.value.valueChanged.connect(self._set_threshold)
        self.slider.valueChanged.connect(lambda percent: self.value.setValue(percent / 100))

    def of(self, run: Run, result: Result) -> Result:
        """Return the run as it is to be shown."""
        if self._run is None or run.identity != self._run.identity:
            self._controller.questions.forget("cross")
            self._crossed, held_out = None, result.scores.part.capitalize()
            self.part.offer(list(dict.fromkeys([held_out, "Training", _CROSS])), held_out)
        self._run = run
        if self.part.currentText() == "Training":
            result = result.on_training_part()
        elif self.part.currentIndex() > 0 and self._crossed:
            result = self._crossed
        if result.positive_class is None:
            return result
        positive = run.job.positive or result.classes[result.positive_class]
        threshold = DEFAULT_THRESHOLD if run.job.threshold is None else run.job.threshold
        self.positive.offer(list(result.classes), positive)
        with QSignalBlocker(self.slider), QSignalBlocker(self.value):
            self.slider.setValue(round(100 * threshold))
            if self.value.value() != threshold:  # Or a number that is being typed would be lost.
                self.value.setValue(threshold)
        return result.at_threshold(positive, threshold)

    def _set_threshold(self) -> None:
        if self._run is not None:
            positive, threshold = self.positive.currentText(), self.value.value()
            self._controller.study.history.set_threshold(self._run, positive, threshold)

    def _choose_part(self) -> None:
        if self._run and self.part.currentIndex() > 1 and self._crossed is None:
            self.part.setCurrentIndex(0)  # Until the answer is there.
            self._controller.questions.ask(
                "cross",
                self._run,
                Question(cross_validated),
                done=self._take,
                failed=self._fail,
                use_cluster=True,
            )
        self.changed.emit()

    def _take(self, result: Result) -> None:
        self._crossed = result
        self.part.setCurrentText(_CROSS)
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        self._controller.problems.report("results", error)

"""Which scores of a run are shown: of which samples and, for two classes, at which threshold."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QWidget

from classifiers.core.result import Result
from classifiers.evaluation.threshold import DEFAULT_THRESHOLD
from classifiers.model_selection.cross_validation import cross_validated
from classifiers.storage.study_state import Run
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import Choice, Probability, Slider, label, row, tip
from reml_gui.workers.tasks import Question

_TRAINING = "Training set"
_CROSS_VALIDATION = "Cross-validation"
# What a run's own score is called in the list, by `Scores.part`.
_HELD_OUT_TITLES = {
    "test": "Test set",
    "sealed test": "Sealed test set",
    "cross-validated": _CROSS_VALIDATION,
}
_HELD_OUT_INDEX = 0  # It comes first in the list.
_SCORED_SET_HELP = (
    "The samples that the scores and figures are of. Cross-validation of a holdout run trains five "
    "more times, inside the training set. A tuned run is tuned again each time."
)
_THRESHOLD_HELP = (
    "The positive class is predicted when its probability is above this. The threshold is kept "
    "with this run, its exports and its saved model. If you choose it by looking at these samples, "
    "their score will be too good."
)
_QUESTION_KEY = "cross"


class ScoreControls(QWidget):
    """This is the row with the threshold. It also owns `scored_set`, which the panel places."""

    changed = Signal()

    def __init__(self, controller: StudyController) -> None:
        super().__init__()
        self._controller = controller
        self._run: Run | None = None
        self._cross_validated: Result | None = None
        self.scored_set = Choice("Samples scored", 9)
        self.scored_set.setToolTip(tip(_SCORED_SET_HELP))
        self.positive = Choice("Positive class")
        self.slider = Slider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(100)
        self.slider.setAccessibleName("Threshold")
        self.threshold = Probability("Threshold, as a number")
        for control in (self.slider, self.threshold):
            control.setToolTip(tip(_THRESHOLD_HELP))
        layout = row(
            label("Positive class", "muted"),
            self.positive,
            label("Threshold", "muted"),
            self.slider,
            self.threshold,
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.scored_set.activated.connect(self._choose_scored_set)
        self.positive.activated.connect(self._store_threshold)
        self.threshold.valueChanged.connect(self._store_threshold)
        self.slider.valueChanged.connect(lambda percent: self.threshold.setValue(percent / 100))

    def apply_to(self, run: Run, result: Result) -> Result:
        """Set the controls for a run, and return its result for the chosen set and threshold."""
        if self._run is None or run.identity != self._run.identity:
            self._offer_sets(result)
        self._run = run
        if self.scored_set.currentText() == _TRAINING:
            result = result.on_training_part()
        elif self._wants_extra_cross_validation() and self._cross_validated:
            result = self._cross_validated
        if result.positive_class is None:
            return result
        positive = run.job.positive or result.classes[result.positive_class]
        threshold = DEFAULT_THRESHOLD if run.job.threshold is None else run.job.threshold
        self.positive.offer(list(result.classes), positive)
        self._show_threshold(threshold)
        return result.at_threshold(positive, threshold)

    def _offer_sets(self, result: Result) -> None:
        """Start again for another run, with its own held-out score chosen."""
        self._controller.questions.forget(_QUESTION_KEY)
        self._cross_validated = None
        held_out = _HELD_OUT_TITLES[result.scores.part]
        titles = [held_out, _TRAINING]
        if held_out != _CROSS_VALIDATION:
            titles.append(_CROSS_VALIDATION)
        self.scored_set.offer(titles, held_out)

    def _wants_extra_cross_validation(self) -> bool:
        """Return whether cross-validation is chosen for a run that was not tested that way."""
        is_held_out = self.scored_set.currentIndex() == _HELD_OUT_INDEX
        return self.scored_set.currentText() == _CROSS_VALIDATION and not is_held_out

    def _show_threshold(self, threshold: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.threshold):
            self.slider.setValue(round(100 * threshold))
            if self.threshold.value() != threshold:  # Or a number being typed would be lost.
                self.threshold.setValue(threshold)

    def _store_threshold(self) -> None:
        if self._run is not None:
            history = self._controller.study.history
            history.set_threshold(self._run, self.positive.currentText(), self.threshold.value())

    def _choose_scored_set(self) -> None:
        """Follow the user's choice, and start the cross-validation if it is still to be done."""
        if self._run and self._wants_extra_cross_validation() and self._cross_validated is None:
            self.scored_set.setCurrentIndex(_HELD_OUT_INDEX)  # Until the answer is there.
            self._controller.questions.ask(
                _QUESTION_KEY,
                self._run,
                Question(cross_validated),
                done=self._show_cross_validated,
                failed=partial(self._controller.problems.report, "results"),
                use_cluster=True,
            )
        self.changed.emit()

    def _show_cross_validated(self, result: Result) -> None:
        self._cross_validated = result
        self.scored_set.setCurrentText(_CROSS_VALIDATION)
        self.changed.emit()

"""Which scores of a run are shown: of which samples and, for two classes, at which threshold."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from classifiers.experiment.result import Result
from classifiers.storage.study import Run
from reml_gui.state.study import Study
from reml_gui.views.parts import Choice, Slider, label, row, tip

_CROSS = "Cross-validated"


class Viewpoint(QWidget):
    """The widget is the threshold's row. `part` is placed elsewhere."""

    changed = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._run: Run | None = None
        self._crossed: Result | None = None
        self.part, self.positive = Choice("Samples scored", 9), Choice("Positive class")
        self.part.setToolTip(
            tip("Cross-validated trains five more times, inside the training part.")
        )
        self.slider, self.value = Slider(Qt.Orientation.Horizontal), label()
        self.slider.setMaximum(100)
        self.slider.setAccessibleName("Threshold")
        self.slider.setToolTip(
            tip("A threshold picked by looking at these samples flatters their score.")
        )
        self.value.setFixedWidth(32)
        self.setLayout(
            layout := row(
                label("Positive class", "muted"),
                self.positive,
                label("Threshold", "muted"),
                self.slider,
                self.value,
            )
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.part.activated.connect(self._choose_part)
        self.positive.activated.connect(self.changed)
        self.slider.valueChanged.connect(self.changed)

    def of(self, run: Run, result: Result) -> Result:
        """The run as it is to be shown."""
        if self._run is None or run.identity != self._run.identity:
            self._study.work.questions.forget("cross")
            self._crossed, own = None, result.scores.part.capitalize()
            self.part.offer(list(dict.fromkeys([own, "Training", _CROSS])), own)
            self.positive.offer(list(result.classes[:2]), result.classes[1])
            self.slider.blockSignals(True)
            self.slider.setValue(50)
            self.slider.blockSignals(False)
        self._run = run
        if self.part.currentText() == "Training":
            result = result.on_training_part()
        elif self.part.currentIndex() > 0 and self._crossed:
            result = self._crossed
        threshold = self.slider.value() / 100
        self.value.setText(f"{threshold:.2f}")
        return (
            result.at_threshold(self.positive.currentText(), threshold)
            if len(result.classes) == 2
            else result
        )

    def _choose_part(self) -> None:
        if self._run and self.part.currentIndex() > 1 and self._crossed is None:
            self.part.setCurrentIndex(0)  # Until the answer is there.
            self._study.work.questions.ask(
                "cross", self._run, "cross_validated", {}, done=self._take, failed=self._fail
            )
        self.changed.emit()

    def _take(self, result: Result) -> None:
        self._crossed = result
        self.part.setCurrentText(_CROSS)
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        self._study.problems.report("results", error)

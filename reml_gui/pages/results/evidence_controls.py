"""The controls that step through a run's test photographs, for the heat map of each."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.data.display import interleaved_by_class
from classifiers.inspection.evidence import Evidence, evidence
from reml_gui.pages.results.figure_page import Controls
from reml_gui.widgets.controls import Choice, label, row
from reml_gui.workers.tasks import Question

_ALL = "All test images"
_MISTAKES = "Mistakes"


class EvidenceControls(Controls):
    """These choose all test images, the mistakes or one class, and go through them in a circle."""

    def __init__(self) -> None:
        super().__init__()
        self._identity = ""  # Of the run.
        self._samples_by_title: dict[str, np.ndarray] = {}  # Numbers in the test set.
        self._position = 0
        self.selection = Choice("Images to step through")
        self.previous = _arrow("Previous image", Qt.ArrowType.LeftArrow)
        self.next = _arrow("Next image", Qt.ArrowType.RightArrow)
        self.counter = label(look="muted")
        self.counter.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.box.addWidget(self.selection)
        self.box.addLayout(row(self.previous, self.counter, self.next))

        self.selection.activated.connect(lambda: self._go_to(0))
        self.previous.clicked.connect(lambda: self._go_to(self._position - 1))
        self.next.clicked.connect(lambda: self._go_to(self._position + 1))

    def offer(self, result: Result, data: Dataset | None) -> None:
        """Offer the test images of the first fold, whose model is the one that is kept."""
        scores = result.scores
        y_true = scores.y_true[scores.folds == 0]
        mistakes = scores.most_confident()
        samples_by_title = {
            _ALL: interleaved_by_class(y_true),
            _MISTAKES: mistakes[mistakes < len(y_true)],
        }
        for number, name in enumerate(result.classes):
            samples_by_title[f"Class {name}"] = np.flatnonzero(y_true == number)
        self._samples_by_title = {
            title: samples for title, samples in samples_by_title.items() if len(samples)
        }

        current = self.selection.currentText()
        titles = list(self._samples_by_title)
        self.selection.offer(titles, current if current in titles else _ALL)
        self._set_position(self._position if result.identity == self._identity else 0)
        self._identity = result.identity

    def question(self) -> Question[Evidence]:
        """Return the question for the evidence in the image that has been stepped to."""
        return Question(evidence, [int(self._samples[self._position])])

    @property
    def _samples(self) -> np.ndarray:
        return self._samples_by_title[self.selection.currentText()]

    def _go_to(self, position: int) -> None:
        self._set_position(position)
        self.changed.emit()

    def _set_position(self, position: int) -> None:
        self._position = position % len(self._samples)
        self.counter.setText(f"{self._position + 1:,} of {len(self._samples):,}")


def _arrow(name: str, direction: Qt.ArrowType) -> QToolButton:
    button = QToolButton()
    button.setArrowType(direction)
    button.setAccessibleName(name)
    button.setToolTip(name)
    return button

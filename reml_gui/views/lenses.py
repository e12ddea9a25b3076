"""The figures of each tab of Results, and their controls."""

from typing import Any

from classifiers.experiment.result import Result
from reml_gui.views.figure_page import Controls, Lens
from reml_gui.views.parts import Choice, Number

_EACH, _ONE = "First ten classes", "One test sample"


class OcclusionControls(Controls):
    def __init__(self) -> None:
        super().__init__()
        self.subject = Choice("Occlusion of")
        self.sample = Number("Test sample", 1, 1, "Its number in the test part.", 90)
        for part in (self.subject, self.sample):
            self.box.addWidget(part)
        self.subject.activated.connect(self.changed)
        self.sample.valueChanged.connect(self.changed)
        self.changed.connect(self._show_sample)

    def offer(self, result: Result) -> None:
        titles = {"": _EACH, "\0": _ONE} | {name: f"Class {name}" for name in result.classes}
        self.subject.offer_values(
            titles, self.subject.currentData() if self.subject.currentData() in titles else ""
        )
        self.sample.setMaximum(int((result.folds == 0).sum()))
        self._show_sample()

    def values(self) -> dict[str, Any]:
        if self.subject.currentIndex() == 1:
            return {"sample": self.sample.value() - 1}
        return {"classes": [self.subject.currentData()] if self.subject.currentIndex() else []}

    def _show_sample(self) -> None:
        self.sample.setVisible(self.subject.currentIndex() == 1)


PAGES = {
    "Confusion": {"confusion": Lens("Counts"), "confusion-percent": Lens("Row per cent")},
    "Curves": {"roc": Lens("ROC"), "training": Lens("Training")},
    "Inside": {
        "reconstruction": Lens("Reconstruction"),
        "weights": Lens("Weights"),
        "projection": Lens("Projection"),
        "variance": Lens("PCA"),
        "heat": Lens("Heat map"),
        "occlusion": Lens("Where it looks", lambda r: r.image_shape is not None, OcclusionControls),
    },
}

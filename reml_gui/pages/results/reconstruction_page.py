"""The Reconstruction tab, which offers a run on pixels in place of one on pretrained features."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from classifiers.core.result import Result
from classifiers.storage.study_state import Run
from reml_gui.pages.results.figure_page import FigureChoice, FigurePage
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import label, row, tip

_NEEDS_PIXELS = (
    "Reconstruction needs pixels. This run learned from a pretrained network's features, which "
    "cannot be turned back into an image."
)
_OFFER = "Add the same run on pixels, which is usually less accurate. Your settings do not change."
_IS_SEALED_TEST = "That would use the sealed set again. Choose the run that this one tested."


class ReconstructionPage(FigurePage):
    """This page shows a run's reconstruction, or says that it needs pixels and offers that run."""

    def __init__(self, controller: StudyController, figures: dict[str, FigureChoice]) -> None:
        super().__init__(controller, figures)
        self.reason = label(_NEEDS_PIXELS, "muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.train = QPushButton("Add a run on pixels")
        self._offer = QWidget()
        layout = QVBoxLayout(self._offer)
        layout.addStretch()
        layout.addWidget(self.reason)
        layout.addLayout(row(None, self.train, None))
        layout.addStretch()
        self.box.addWidget(self._offer)
        self._offer.hide()

        self.train.clicked.connect(self._train_on_pixels)
        for signal in (controller.work.changed, controller.data.reading):
            signal.connect(self._enable_button)

    def show_result(self, run: Run, result: Result) -> bool:
        """Show the reconstruction or the offer, and return whether there is either."""
        has_figure = super().show_result(run, result)
        has_offer = result.learned.would_reconstruct_pixels
        self.figure_area.setVisible(not has_offer)
        self._offer.setVisible(has_offer)
        self._enable_button()
        return has_figure or has_offer

    def _enable_button(self) -> None:
        """Enable the button, or else have its tooltip say why it cannot be used."""
        is_sealed_test = self._run is not None and self._run.job.split.final
        obstacle = _IS_SEALED_TEST if is_sealed_test else self._controller.work.obstacle()
        self.train.setEnabled(not obstacle)
        self.train.setToolTip(tip(obstacle or _OFFER))

    def _train_on_pixels(self) -> None:
        assert self._run
        self._controller.work.train_again(self._run, "pixels")

"""The row of Network Parameters that chooses between pixels and pretrained features."""

from typing import cast

from classifiers.core.feature_choice import automatic_features
from classifiers.core.job import FEATURES
from classifiers.models.registry import MODELS
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import Choice, tip
from reml_gui.widgets.parameter_form import ParameterForm

_NO_NETWORK = "The pretrained network is not on this computer. Get it in the Run menu."


class FeatureField(ParameterForm):
    """This row shows only for images. Its first item says what "auto" means for the open ones."""

    def __init__(self, controller: StudyController) -> None:
        settings = controller.study.settings
        super().__init__([FEATURES], lambda name, features: settings.choose_features(features))
        self._controller = controller
        self.choice = cast(Choice, self.fields[FEATURES.name])
        self.remark = self.chosen[FEATURES.name]

    def refresh(self) -> None:
        """Show the chosen classifier's features, or hide the row if no images are open."""
        study = self._controller.study
        data = study.data.dataset
        self.setVisible(study.data.image_shape is not None)
        if data is None or data.image_shape is None:
            return
        classifier = MODELS[study.settings.model]
        automatic = automatic_features(study.settings.model, data)
        falls_back = automatic == "pretrained" and self._controller.work.does_without_weights
        titles = {word: word for word in FEATURES.words}
        titles["auto"] = f"auto: {'pixels' if falls_back else automatic}"
        self.choice.offer_values(titles, study.settings.chosen.features)
        self.choice.setEnabled(not classifier.convolutional)
        obstacle = f"{classifier.title} slides filters over pixels, so it takes no other features."
        self.choice.setToolTip(tip(obstacle if classifier.convolutional else FEATURES.help))
        self.remark.setText("no download" if falls_back else "")
        self.remark.setToolTip(tip(_NO_NETWORK if falls_back else ""))

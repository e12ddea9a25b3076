"""The part of Network Parameters that switches one step on and holds its parameters."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from classifiers.models.registry import MODELS
from classifiers.preprocessing.registry import STEPS
from classifiers.utils.parameters import as_text
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import tip
from reml_gui.widgets.parameter_form import ParameterForm


class StepFields:
    """A step has a check box, and a form that shows while the box is ticked."""

    def __init__(self, controller: StudyController, name: str, form_layout: QVBoxLayout) -> None:
        self._controller = controller
        self._name = name
        self._form_layout = form_layout
        # It is built once the training worker, which imports the step, has sent its parameters.
        self.form: ParameterForm | None = None
        self.switch = QCheckBox(STEPS[name].title)
        self.switch.clicked.connect(self._switch_step)

    def in_tab_order(self) -> list[QWidget]:
        """Return the form's fields, in the order in which Tab should visit them."""
        return list(self.form.fields.values()) if self.form else []

    def refresh(self) -> None:
        """Show the step as the chosen classifier's settings have it."""
        step = STEPS[self._name]
        settings = self._controller.study.settings
        classifier = MODELS[settings.model]
        declared = settings.forms.steps.get(self._name)
        typed = settings.chosen.steps.get(self._name)  # None while the step is off.
        self.switch.setChecked(typed is not None)
        if classifier.needs_images and step.gives_table:
            obstacle = f"{classifier.title} needs images, and {step.title} turns them into a table."
        elif declared is None:
            obstacle = "The classifiers are still loading."
        else:
            obstacle = ""
        self.switch.setEnabled(not obstacle)
        self.switch.setToolTip(tip(obstacle or step.about))
        if declared is None:
            return
        if self.form is None:
            edited = partial(settings.type_step_parameter, self._name)
            self.form = ParameterForm(declared.values(), edited)
            self._form_layout.addWidget(self.form)
        defaults = {name: as_text(param.default) for name, param in declared.items()}
        self.form.show_values(defaults | (typed or {}), chosen={})
        self.form.setVisible(typed is not None)

    def _switch_step(self, on: bool) -> None:
        self._controller.study.settings.use_step(self._name, on)

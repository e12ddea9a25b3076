"""Panel 2: the chosen classifier's preset and parameters."""

from contextlib import suppress
from itertools import pairwise

from PySide6.QtWidgets import QCheckBox, QVBoxLayout

from classifiers.models.registry import Form
from classifiers.preprocessing.registry import STEPS
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import as_text
from reml_gui.panels.step_fields import StepFields
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import (
    Card,
    Choice,
    Disclosure,
    label,
    problem_label,
    row,
    tip,
)
from reml_gui.widgets.parameter_form import ParameterForm


class NetworkParameters(Card):
    def __init__(self, controller: StudyController) -> None:
        super().__init__("Network Parameters", 2, "window.md#network-parameters")
        self._controller = controller
        self._built: Form | None = None
        self.forms: list[ParameterForm] = []  # The basic one, then the advanced.
        self.preset = Choice("Preset", 5)
        self.preset.setToolTip(tip("Choosing a preset sets every field below."))
        self.header.addLayout(row(None, label("Preset", "muted"), self.preset))
        self.about = label("Starting the classifiers…", "muted", wrap=True)
        self.problem = problem_label(controller.problems, "parameters")
        self.use_regions = QCheckBox("Use regions")
        step_forms = QVBoxLayout()
        self.steps = {name: StepFields(controller, name, step_forms) for name in STEPS}
        self.advanced = Disclosure("Advanced")
        self._places = QVBoxLayout(), QVBoxLayout()
        self.body.addWidget(self.about)
        self.body.addWidget(self.problem)
        self.body.addLayout(self._places[0])
        switches = [step.switch for step in self.steps.values()]
        self.body.addLayout(row(self.use_regions, *switches, None, self.advanced))
        self.body.addLayout(step_forms)
        self.body.addLayout(self._places[1])
        self.body.addStretch()

        self.preset.textActivated.connect(controller.study.settings.choose_preset)
        self.use_regions.clicked.connect(controller.study.settings.use_regions)
        self.advanced.toggled.connect(self._refresh)
        controller.settings_changed.connect(self._refresh)
        controller.runs_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        controller, form, settings = (
            self._controller,
            self._controller.study.settings.form,
            self._controller.study.settings.chosen,
        )
        images, opened = controller.regions.shape is not None, self.advanced.isChecked()
        self.use_regions.setEnabled(images)
        self.use_regions.setChecked(settings.use_regions and images)
        self.use_regions.setToolTip(
            tip("Show it each region's pixels a second time." if images else "Regions need images.")
        )
        for step in self.steps.values():
            step.refresh()
        if form is None:
            return
        if form is not self._built:
            self._build(form)
        self.preset.offer(list(form.presets), settings.preset)
        values = form.values(settings.preset) | {"random_state": controller.data.split.seed}
        preset = {name: as_text(value) for name, value in values.items()}
        texts = preset | settings.typed
        edited = "Edited. Choose a preset to start again."
        self.about.setText(form.preset(settings.preset).summary if texts == preset else edited)
        chosen = {}
        with suppress(InputError):  # Results says why a run cannot be read.
            if latest := controller.study.latest(controller.study.settings.model):
                run = controller.study.history.result(latest)
                chosen = {
                    n: as_text(run.parameters[n], 3) for n in run.chosen if texts[n] == "auto"
                }
        for part in self.forms:
            part.show_values(texts, chosen)
        self.forms[1].setVisible(opened)

    def _build(self, form: Form) -> None:
        for old in self.forms:
            old.hide()
            old.deleteLater()
        self._built, self.forms = form, []
        for advanced, place in enumerate(self._places):
            parameters = [p for p in form.parameters.values() if p.advanced == advanced]
            self.forms.append(
                ParameterForm(parameters, self._controller.study.settings.type_parameter)
            )
            place.addWidget(self.forms[-1])
        basic, further = (list(part.fields.values()) for part in self.forms)
        order = [
            self.preset,
            *basic,
            self.use_regions,
            *(step.switch for step in self.steps.values()),
            self.advanced,
            *(field for step in self.steps.values() for field in step.in_tab_order()),
            *further,
        ]
        for first, second in pairwise(order):
            self.setTabOrder(first, second)

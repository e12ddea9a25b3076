"""Panel 2: the chosen classifier's preset and parameters."""

from itertools import pairwise

from PySide6.QtWidgets import QCheckBox, QVBoxLayout

from classifiers.models.registry import Form
from classifiers.preprocessing.registry import STEPS
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import as_text
from reml_gui.panels.feature_field import FeatureField
from reml_gui.panels.step_fields import StepFields
from reml_gui.state.controller import StudyController
from reml_gui.widgets.controls import Card, Choice, Disclosure, label, problem_label, row, tip
from reml_gui.widgets.parameter_form import ParameterForm

_EDITED = "You have edited this preset. Choose a preset to start again."
_REGIONS_HELP = "Give the classifier each region's pixels a second time, so that they count more."


class NetworkParameters(Card):
    """This panel shows the settings of the chosen classifier, and stores the user's edits."""

    def __init__(self, controller: StudyController) -> None:
        super().__init__("Network Parameters", 2, "window.md#network-parameters")
        self._controller = controller
        self._shown_form: Form | None = None  # The declarations that `forms` were built from.
        self.forms: list[ParameterForm] = []  # The basic one, then the advanced.
        self.preset = Choice("Preset", 5)
        self.preset.setToolTip(tip("Choosing a preset sets every field below."))
        self.about = label("Loading the classifiers…", "muted", wrap=True)
        self.problem = problem_label(controller.problems, "parameters")
        self.features = FeatureField(controller)
        self.use_regions = QCheckBox("Use regions")
        self.advanced = Disclosure("Advanced")
        self._basic_layout = QVBoxLayout()
        self._steps_layout = QVBoxLayout()
        self._advanced_layout = QVBoxLayout()
        self.steps = {name: StepFields(controller, name, self._steps_layout) for name in STEPS}
        self._lay_out()

        self.preset.textActivated.connect(controller.study.settings.choose_preset)
        self.use_regions.clicked.connect(controller.study.settings.use_regions)
        self.advanced.toggled.connect(self._refresh)
        controller.settings_changed.connect(self._refresh)
        controller.runs_changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        switches = [step.switch for step in self.steps.values()]
        self.header.addLayout(row(None, label("Preset", "muted"), self.preset))
        self.body.addWidget(self.about)
        self.body.addWidget(self.problem)
        self.body.addWidget(self.features)
        self.body.addLayout(self._basic_layout)
        self.body.addLayout(row(self.use_regions, *switches, None, self.advanced))
        self.body.addLayout(self._steps_layout)
        self.body.addLayout(self._advanced_layout)
        self.body.addStretch()

    def _refresh(self) -> None:
        """Show the chosen classifier's settings. Its fields wait for its declarations."""
        settings = self._controller.study.settings
        has_images = self._controller.regions.shape is not None
        self.use_regions.setEnabled(has_images)
        self.use_regions.setChecked(settings.chosen.use_regions and has_images)
        self.use_regions.setToolTip(tip(_REGIONS_HELP if has_images else "Regions need images."))
        self.features.refresh()
        for step in self.steps.values():
            step.refresh()
        form = settings.form
        if form is None:
            return
        if form is not self._shown_form:
            self._build_forms(form)
        self._show_values(form)

    def _show_values(self, form: Form) -> None:
        """Show the preset's values, and over them whatever the user has typed."""
        settings = self._controller.study.settings.chosen
        self.preset.offer(list(form.presets), settings.preset)
        values = form.values(settings.preset) | {"random_state": self._controller.data.split.seed}
        preset_texts = {name: as_text(value) for name, value in values.items()}
        texts = preset_texts | settings.typed
        is_edited = texts != preset_texts
        self.about.setText(_EDITED if is_edited else form.preset(settings.preset).summary)

        chosen = {
            name: value for name, value in self._last_chosen().items() if texts[name] == "auto"
        }
        basic, advanced = self.forms
        basic.show_values(texts, chosen)
        advanced.show_values(texts, chosen)
        advanced.setVisible(self.advanced.isChecked())

    def _last_chosen(self) -> dict[str, object]:
        """Return the values that the program chose in this classifier's latest run."""
        study = self._controller.study
        run = study.latest(study.settings.model)
        if run is None:
            return {}
        try:
            result = study.history.result(run)
        except InputError:  # Results says why a run cannot be read.
            return {}
        return {name: result.parameters[name] for name in result.chosen}

    def _build_forms(self, form: Form) -> None:
        """Replace the fields with those of another classifier."""
        for old_form in self.forms:
            old_form.hide()
            old_form.deleteLater()
        edited = self._controller.study.settings.type_parameter
        parameters = form.parameters.values()
        basic = ParameterForm([param for param in parameters if not param.advanced], edited)
        advanced = ParameterForm([param for param in parameters if param.advanced], edited)
        self._basic_layout.addWidget(basic)
        self._advanced_layout.addWidget(advanced)
        self.forms = [basic, advanced]
        self._shown_form = form

        tab_order = [
            self.preset,
            self.features.choice,
            *basic.fields.values(),
            self.use_regions,
            *(step.switch for step in self.steps.values()),
            self.advanced,
            *(field for step in self.steps.values() for field in step.in_tab_order()),
            *advanced.fields.values(),
        ]
        for first, second in pairwise(tab_order):
            self.setTabOrder(first, second)

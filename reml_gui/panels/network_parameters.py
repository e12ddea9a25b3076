"""Panel 2: the chosen classifier's preset and parameters."""

from contextlib import suppress
from itertools import pairwise

from PySide6.QtWidgets import QCheckBox, QVBoxLayout

from classifiers.models.registry import MODELS, Form
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import as_text
from reml_gui.state.study import Study
from reml_gui.widgets.controls import (
    Card,
    Choice,
    Disclosure,
    Number,
    label,
    problem_label,
    row,
    tip,
)
from reml_gui.widgets.parameter_form import ParameterForm


class NetworkParameters(Card):
    def __init__(self, study: Study) -> None:
        super().__init__("Network Parameters", 2, "window.md#network-parameters")
        self._study = study
        self._built: Form | None = None
        self.forms: list[ParameterForm] = []  # The basic one, then the advanced.
        self.preset = Choice("Preset", 5)
        self.preset.setToolTip(tip("Choosing a preset sets every field below."))
        self.header.addLayout(row(None, label("Preset", "muted"), self.preset))
        self.about = label("Starting the classifiers…", "muted", wrap=True)
        self.problem = problem_label(study.problems, "parameters")
        self.use_regions = QCheckBox("Use regions")
        self.pca = QCheckBox("PCA")
        self.components = Number("Components", 1, 99_999, "The number of components kept.", 60)
        self.components.show_value(2)
        self.advanced = Disclosure("Advanced")
        self._places = QVBoxLayout(), QVBoxLayout()
        self.body.addWidget(self.about)
        self.body.addWidget(self.problem)
        self.body.addLayout(self._places[0])
        self.body.addLayout(row(self.use_regions, self.pca, self.components, None, self.advanced))
        self.body.addLayout(self._places[1])
        self.body.addStretch()

        self.preset.textActivated.connect(study.choose_preset)
        self.use_regions.clicked.connect(study.use_regions)
        self.pca.clicked.connect(self._set_pca)
        self.components.valueChanged.connect(self._set_pca)
        self.advanced.toggled.connect(self._refresh)
        study.settings_changed.connect(self._refresh)
        study.runs_changed.connect(self._refresh)
        self._refresh()

    def _set_pca(self) -> None:
        self._study.use_pca(self.components.value() if self.pca.isChecked() else None)

    def _show_pca(self) -> None:
        entry, components = MODELS[self._study.model], self._study.settings.pca
        self.pca.setEnabled(not entry.needs_images)
        self.pca.setChecked(components is not None)
        refusal = f"{entry.title} needs images, and PCA turns them into a table."
        about = "Keep only the strongest principal components of the training set."
        self.pca.setToolTip(tip(refusal if entry.needs_images else about))
        self.components.setVisible(components is not None)
        self.components.show_value(components or self.components.value())

    def _refresh(self) -> None:
        study, form, settings = self._study, self._study.form, self._study.settings
        images, opened = study.regions.shape is not None, self.advanced.isChecked()
        self.use_regions.setEnabled(images)
        self.use_regions.setChecked(settings.use_regions and images)
        self.use_regions.setToolTip(
            tip("Show it each region's pixels a second time." if images else "Regions need images.")
        )
        self._show_pca()
        if form is None:
            return
        if form is not self._built:
            self._build(form)
        self.preset.offer(list(form.presets), settings.preset)
        preset = {name: as_text(value) for name, value in form.values(settings.preset).items()}
        texts = preset | settings.typed
        edited = "Edited. Choose a preset to start again."
        self.about.setText(form.preset(settings.preset).summary if texts == preset else edited)
        chosen = {}
        with suppress(InputError):  # Results says why a run cannot be read.
            if latest := study.latest(study.model):
                run = study.history.result(latest)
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
            self.forms.append(ParameterForm(parameters, self._study.type_parameter))
            place.addWidget(self.forms[-1])
        basic, further = (list(part.fields.values()) for part in self.forms)
        order = [
            self.preset,
            *basic,
            self.use_regions,
            self.pca,
            self.components,
            self.advanced,
            *further,
        ]
        for first, second in pairwise(order):
            self.setTabOrder(first, second)

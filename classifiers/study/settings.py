"""Each classifier's settings as the user typed them, and the job that they describe."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from classifiers.core.feature_choice import automatic_features, chosen_features
from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.models.registry import MODELS, Form, find_model
from classifiers.preprocessing.registry import STEPS, find_step
from classifiers.storage.study_state import Settings
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param, as_text, find, parse_values

_ALL_DIGITS = 17  # With so many, a float comes back from its text exactly.


@dataclass(frozen=True)
class Forms:
    """Forms are the declared parameters of classifiers and of steps, by name, as plain data."""

    classifiers: dict[str, Form] = field(default_factory=dict)
    steps: dict[str, dict[str, Param]] = field(default_factory=dict)


def read_forms(models: Iterable[str] = MODELS, steps: Iterable[str] = STEPS) -> Forms:
    """Return the forms of these classifiers and steps. It imports them, which is slow."""
    return Forms(
        {name: find_model(name).form() for name in models},
        {name: find_step(name).parameters() for name in steps},
    )


def default_settings() -> dict[str, Settings]:
    """Return each classifier's settings as they are before the user changes any."""
    return {name: Settings(use_regions=bool(entry.regions)) for name, entry in MODELS.items()}


class ClassifierSettings:
    """This holds which classifier is chosen, and the settings of every one.

    Attributes
    ----------
    model : str
        The name of the chosen classifier.
    by_model : dict
        Each classifier's `Settings`.
    forms : Forms
        What typed values are parsed by. It is empty until `take_forms` is called.
    on_change : callable
        It is called after each change by the user.
    """

    def __init__(self) -> None:
        self.model = "re-ml-elm"
        self.by_model = default_settings()
        self.forms = Forms()
        self.on_change: Callable[[], None] = lambda: None
        # By classifier, the hash of the data of a run whose features were restored, not chosen.
        self._features_restored_for: dict[str, str | None] = {}

    @property
    def chosen(self) -> Settings:
        """Return the chosen classifier's settings."""
        return self.by_model[self.model]

    @property
    def form(self) -> Form | None:
        """Return the chosen classifier's form, or None if it has not been read yet."""
        return self.forms.classifiers.get(self.model)

    @property
    def default_regions(self) -> tuple[str, ...]:
        """Return the specs of the regions that hold until the user draws some."""
        of_preset = self.form.preset(self.chosen.preset).regions if self.form else None
        return of_preset or MODELS[self.model].regions or ("centre",)

    def take_forms(self, forms: Forms) -> None:
        """Take what `read_forms` gave."""
        self.forms = forms
        self.on_change()

    def choose_model(self, name: str) -> None:
        """Choose the classifier that the other methods change."""
        self.model = name
        self.on_change()

    def choose_preset(self, name: str) -> None:
        """Choose a preset, and forget the parameters that were typed over the last."""
        self._change(preset=name, typed={})

    def type_parameter(self, name: str, text: str) -> None:
        """Record what the user typed for a parameter."""
        self._change(typed=self.chosen.typed | {name: text})

    def use_regions(self, on: bool) -> None:
        """Have the classifier use the study's regions, or not."""
        self._change(use_regions=on)

    def choose_features(self, features: str) -> None:
        """Choose what the classifier is given of images: "auto", "pixels" or "pretrained"."""
        self._features_restored_for.pop(self.model, None)
        self._change(features=features)

    def takes_pretrained(self, model: str, data: Dataset) -> bool:
        """Return whether a classifier takes pretrained features, if the weights can be had."""
        return chosen_features(self.by_model[model].features, model, data) == "pretrained"

    def use_step(self, step: str, on: bool) -> None:
        """Switch a step on, with its default parameters, or off."""
        steps = {name: texts for name, texts in self.chosen.steps.items() if name != step}
        if on:
            main = self.forms.steps[step][STEPS[step].main_parameter]
            steps[step] = {main.name: as_text(main.default)}
        self._change(steps=steps)

    def type_step_parameter(self, step: str, name: str, text: str) -> None:
        """Record what the user typed for a step's parameter. That switches the step on."""
        steps = self.chosen.steps
        self._change(steps=steps | {step: steps.get(step, {}) | {name: text}})

    def job(self, model: str, source: DataSource, split: Split) -> Job:
        """Return the job of a classifier's settings. Raise InputError for a mistyped value.

        One seed, the split's, also draws the classifier's random weights.
        """
        settings = self.by_model[model]
        if (settings.typed or settings.steps) and model not in self.forms.classifiers:
            raise InputError(
                "The classifiers are still starting. Try again in a moment.", "parameters"
            )
        parameters = {
            name: find(self.forms.classifiers[model].parameters, name).parse(text)
            for name, text in settings.typed.items()
        }
        steps = {
            step: parse_values(self.forms.steps[step], texts)
            for step, texts in settings.steps.items()
        }
        return Job(
            source,
            model,
            preset=settings.preset,
            parameters=parameters,
            features=settings.features,
            steps=steps,
            split=split,
            seed=split.seed,
        )

    def restore_job(self, job: Job) -> None:
        """Choose the job's classifier, with the settings that give its numbers again."""
        parameters = job.parameters | (job.by_fold[0] if job.by_fold else {})
        if job.seed != job.split.seed:
            parameters = {"random_state": job.seed} | parameters
        self.model = job.model
        self._features_restored_for[job.model] = job.data.digest
        self.by_model[job.model] = Settings(
            use_regions=bool(job.regions),
            preset=job.preset,
            features=job.features,
            steps={step: _as_texts(values) for step, values in job.steps.items()},
            typed=_as_texts(parameters),
        )

    def restore(self, model: str, by_model: dict[str, Settings]) -> None:
        """Take saved settings. A classifier that they lack gets its defaults."""
        self.model = model
        self.by_model = default_settings() | by_model
        self._features_restored_for = {}

    def suit_features_to(self, data: Dataset) -> None:
        """Turn the features back into "auto" for a table, and where a restored run set them.

        A restored run's features stay only on its own data, and only if "auto" would give others.
        They must not hold other data to pixels unnoticed.
        """
        for model, settings in self.by_model.items():
            has_expired = model in self._features_restored_for and (
                self._features_restored_for[model] != data.digest
                or settings.features == automatic_features(model, data)
            )
            if data.image_shape is None or has_expired:
                self.by_model[model] = replace(settings, features="auto")

    def _change(self, **changes: Any) -> None:
        self.by_model[self.model] = replace(self.chosen, **changes)
        self.on_change()


def _as_texts(values: dict[str, Any]) -> dict[str, str]:
    return {name: as_text(value, _ALL_DIGITS) for name, value in values.items()}

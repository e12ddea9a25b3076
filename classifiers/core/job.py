"""One training run, described as plain data."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.preprocessing.registry import STEPS, find_step
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.spec import as_specs
from classifiers.utils.docstrings import parameter_entry, with_entries
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import Param

FEATURES = Param(
    "Features",
    "What the classifier is given of each image. 'pretrained' is what a network that has seen "
    "millions of photographs makes of it, which is far more accurate on photographs. 'auto' takes "
    "that for images of over 128 pixels a side, and 'pixels' for smaller ones.",
    words=("auto", "pixels", "pretrained"),
    name="features",
    default="auto",
)


@dataclass(frozen=True, init=False)
class Job:
    """A job describes one training run completely, so that it can be run again or elsewhere.

    Parameters
    ----------
    data : DataSource or path
        The data, with the options that it is read by.
    model : str
        The classifier's name, such as "svm" or "re-ml-elm".
    preset : str, default="default"
        The name of one of the classifier's presets.
    parameters : dict, optional
        Parameters of the classifier. They override the preset's.
    by_fold : sequence of dict, optional
        Further parameters for each fold, as tuning finds them.
    regions : str or sequence of str, optional
        Region specs, such as "rect:8,8,8,8@2". By default, the classifier uses its own, if any.
    boxes : dict, optional
        Boxes for single images, as `read_boxes` gives them.
    control : int, optional
        A seed by which every region is moved off its place, for the region test.
    features : 'auto', 'pixels' or 'pretrained', default='auto'
        What the classifier is given of an image. 'auto' is a pretrained network's features for
        photographs, and pixels for images of up to 128 pixels a side and for the convolutional
        classifiers. A result's job has what was used.
    split : Split, optional
        Which samples train and which test. By default, `Split(seed=seed)`.
    seed : int, default=0
        The classifier's `random_state`, unless `parameters` has one.
    positive : str, optional
        Of two classes, the one that is predicted where its probability exceeds `threshold`.
    threshold : float, optional
        The probability that the positive class must exceed. By default, 0.5.
    tuned : sequence of str, optional
        The names of those `parameters` that a search of the training set chose.
    tuning_trials : int, default=0
        That search's number of trials, or 0 if there was none.
    caveats : sequence of str, optional
        Why the score will mislead, where only the job's past can tell: for instance, its
        settings were tuned on samples that it tests. They are the first of the result's warnings.
    steps : dict, optional
        The parameters of each step before the classifier, by the step's name. A step can also be
        given as a keyword, with the value of its main parameter or a dict of its parameters.

    Attributes
    ----------
    steps : dict
        The parameters of each step, however it was given. Every other parameter is an attribute
        too.

    Examples
    --------
    >>> from classifiers import Job, Split
    >>> job = Job("example:wine", "svm", pca=5, split=Split(folds=5))
    >>> job.steps
    {'pca': {'n_components': 5}}
    """

    data: DataSource
    model: str
    preset: str
    parameters: dict[str, Any] = field(hash=False)
    by_fold: tuple[dict[str, Any], ...] = field(hash=False)
    regions: tuple[str, ...] | None
    boxes: BoxAnnotations = field(hash=False)
    control: int | None
    features: str
    steps: dict[str, dict[str, Any]] = field(hash=False)
    split: Split
    seed: int
    positive: str | None
    threshold: float | None
    tuned: tuple[str, ...]
    tuning_trials: int
    caveats: tuple[str, ...]

    def __init__(
        self,
        data: DataSource | str | os.PathLike[str],
        model: str,
        *,
        preset: str = "default",
        parameters: dict[str, Any] | None = None,
        by_fold: Sequence[dict[str, Any]] = (),
        regions: str | Sequence[str] | None = None,
        boxes: BoxAnnotations | None = None,
        control: int | None = None,
        features: str = "auto",
        steps: Mapping[str, Any] | None = None,
        split: Split | None = None,
        seed: int = 0,
        positive: str | None = None,
        threshold: float | None = None,
        tuned: Sequence[str] = (),
        tuning_trials: int = 0,
        caveats: Sequence[str] = (),
        **step_keywords: Any,
    ) -> None:
        for name in step_keywords:
            if name not in STEPS:
                raise TypeError(f"Job() got an unexpected keyword argument '{name}'")
        vars(self).update(
            data=data if isinstance(data, DataSource) else DataSource(os.fspath(data)),
            model=model,
            preset=preset,
            parameters=_plain(parameters or {}),
            by_fold=tuple(map(_plain, by_fold)),
            regions=None if regions is None else as_specs(regions),
            boxes={
                region: {sample: tuple(map(float, box)) for sample, box in by_sample.items()}
                for region, by_sample in (boxes or {}).items()
            },
            control=control,
            features=FEATURES.check(features),
            steps=_step_parameters({**(steps or {}), **step_keywords}),
            split=split or Split(seed=seed),
            seed=seed,
            positive=None if positive is None else str(positive),
            threshold=None if threshold is None else float(threshold),
            tuned=tuple(tuned),
            tuning_trials=tuning_trials,
            caveats=(caveats,) if isinstance(caveats, str) else tuple(caveats),
        )

    def step_keywords(self) -> dict[str, Any]:
        """Return the shortest keyword for every registered step: None for one that is off."""
        keywords: dict[str, Any] = {}
        for name, entry in STEPS.items():
            values = self.steps.get(name)
            if values is not None and list(values) == [entry.main_parameter]:
                keywords[name] = values[entry.main_parameter]
            else:
                keywords[name] = values
        return keywords

    if not TYPE_CHECKING:  # A type checker would take this to allow any attribute.

        def __getattr__(self, name: str) -> Any:
            """Return a step's keyword, so that it reads back as the other keywords do."""
            if name not in STEPS:
                raise AttributeError(f"'Job' object has no attribute '{name}'")
            return self.step_keywords()[name]

    def to_json(self) -> str:
        """Return the text of a job file, which `reml train --job` runs."""
        fields = asdict(self)
        del fields["steps"]
        fields |= self.step_keywords()
        return json.dumps(fields, indent=2, default=lambda value: value.tolist())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Job":
        """Return the job in the text of a job file, or raise InputError if it is none."""
        try:
            fields = json.loads(text)
            if isinstance(fields["data"], dict):
                fields["data"] = DataSource(**fields["data"])
            if "split" in fields:
                fields["split"] = Split(**fields["split"])
            if getattr(fields["data"], "digest", None):
                # The record of a run, from a version that had only pixels, must give it again.
                fields.setdefault("features", "pixels")
            job = cls(**fields)
            _require_right_types(job)
            return job
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(
                f"This is not a job file ({type(error).__name__}: {error}). "
                'It needs at least {"data": PATH, "model": NAME}.'
            ) from error


Job.__doc__ = with_entries(
    Job.__doc__,
    [
        parameter_entry(name, f"its {entry.main_parameter} or a dict, optional", entry.about)
        for name, entry in STEPS.items()
    ],
)


def _require_right_types(job: Job) -> None:
    """Raise TypeError for a value of a job file that no later check would name."""
    split = job.split
    for text in (job.model, job.preset, split.sides or "", split.sealed_sides or "", *job.caveats):
        if not isinstance(text, str):
            raise TypeError(f"{text} should be text")
    for number in (split.seed, split.folds or 0, job.control or 0, job.tuning_trials):
        if not isinstance(number, int):
            raise TypeError(f"{number} should be a whole number")
    for by_sample in job.boxes.values():
        if any(len(box) != 4 for box in by_sample.values()):
            raise TypeError("a box should have four numbers")


def _step_parameters(given: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return a dict of parameters for each step that is on. A bare value is the main parameter."""
    steps = {}
    for name, value in given.items():
        main_parameter = find_step(name).main_parameter
        if value is not None:
            steps[name] = _plain(value if isinstance(value, dict) else {main_parameter: value})
    return steps


def _plain(parameters: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters with NumPy's values as Python's, and lists as tuples."""
    plain = {}
    for name, value in parameters.items():
        if hasattr(value, "tolist"):
            value = value.tolist()
        plain[name] = tuple(value) if isinstance(value, list) else value
    return plain

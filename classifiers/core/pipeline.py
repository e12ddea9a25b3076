"""A job's steps and its classifier, built from the job and then fitted together."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from classifiers.core.feature_choice import wants_pretrained
from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.data.rows import Rows
from classifiers.features.step import PretrainedFeatures, require_grey_or_colour
from classifiers.models.base import Classifier
from classifiers.models.registry import Entry, find_model
from classifiers.preprocessing.base import Step
from classifiers.preprocessing.encoding import TableEncoder
from classifiers.preprocessing.registry import STEPS
from classifiers.regions.annotations import BoxAnnotations
from classifiers.regions.enhancer import RegionEnhancer
from classifiers.regions.spec import parse
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import find

# Shares of the progress bar: for the steps that the job asks for, and for pretrained features.
_STEPS_SHARE = 0.2
_FEATURES_SHARE = 0.75


@dataclass(frozen=True)
class Pipeline:
    """A pipeline passes rows through its named steps, in order, and then to its classifier.

    Every pipeline starts with the steps "encoder" and "regions". The first leaves images alone, and
    the second tables. The step "features" follows if the job takes a pretrained network's, and then
    the registered steps that the job asks for.
    """

    steps: dict[str, Step]
    classifier: Classifier

    @classmethod
    def build(cls, job: Job, data: Dataset, fold: int = 0) -> "Pipeline":
        """Return the job's pipeline, not yet fitted. Raise InputError if the job cannot work."""
        entry = find_model(job.model)
        # A job's regions are a step, so a classifier that can add its own gives that up.
        _, classifier = entry.estimator()(**_parameters(job, entry, fold)).split_off_regions()
        regions = job.regions
        if regions is None:
            regions = entry.form().preset(job.preset).regions or entry.regions
        _require_suitable_data(job, entry, regions, data)
        is_pretrained = wants_pretrained(job, data)
        # The network's step reads the originals itself.
        enhancer = RegionEnhancer(
            regions, boxes=job.boxes, control=job.control, cuts_originals=not is_pretrained
        )
        steps: dict[str, Step] = {"encoder": TableEncoder(data.categories), "regions": enhancer}
        if is_pretrained:
            steps["features"] = PretrainedFeatures()
        for name, step_entry in STEPS.items():
            if name in job.steps:
                steps[name] = step_entry.build(job.steps[name])
        return cls(steps, classifier)

    @property
    def encoder(self) -> TableEncoder:
        """Return the step that fills a table's gaps and spells out its categories."""
        return cast(TableEncoder, self.steps["encoder"])

    @property
    def enhancer(self) -> RegionEnhancer:
        """Return the step that appends the regions to each image."""
        return cast(RegionEnhancer, self.steps["regions"])

    @property
    def pretrained(self) -> PretrainedFeatures | None:
        """Return the step that gives a pretrained network's features, if there is one."""
        return cast(PretrainedFeatures | None, self.steps.get("features"))

    @property
    def further_steps(self) -> list[Step]:
        """Return the steps that come after the regions and the features."""
        return [step for name, step in self.steps.items() if name in STEPS]

    def with_boxes(self, boxes: BoxAnnotations | None) -> "Pipeline":
        """Return a copy whose regions take these boxes for single images."""
        enhancer = copy(self.enhancer).set_params(boxes=boxes)
        return replace(self, steps=self.steps | {"regions": enhancer})

    def plan(self, rows: Rows, n_classes: int) -> tuple[float, int, str | None]:
        """Return the seconds, bytes and GPU of a fit. Raise InputError if memory is short."""
        seconds = 0.0
        memory = 0
        for step in self.steps.values():
            memory = max(memory, step.check_memory(rows))
            seconds += step.expected_seconds(rows)
            rows = step.planned(rows)
        memory = max(memory, self.classifier.check_memory(rows, n_classes))
        seconds += self.classifier.expected_seconds(rows, n_classes)
        return seconds, memory, self.classifier.gpu(rows, n_classes)

    def seconds_for_new_features(self, rows: Rows) -> float:
        """Return about how long those pretrained features of raw rows take that are not cached."""
        if self.pretrained is None:
            return 0.0
        return self.pretrained.seconds_for_new_features(self.enhancer.planned(rows))

    def fit_steps(self, rows: Rows, y: np.ndarray) -> Rows:
        """Fit the steps but not the classifier, and return the rows that it would take."""
        for name, step in self.steps.items():
            share = _STEPS_SHARE / len(self.further_steps) if name in STEPS else 0.0
            with progress.stage(share=share):
                step.fit(rows, y)
            with progress.stage(share=_FEATURES_SHARE if step is self.pretrained else 0.0):
                rows = step.transform(rows)
        return rows

    def fit(self, rows: Rows, y: np.ndarray) -> Rows:
        """Fit the steps and the classifier, and return the rows that the classifier took."""
        rows = self.fit_steps(rows, y)
        with progress.stage(share=progress.remaining()):
            self.classifier.fit(rows, y)
        return rows

    def transform(self, rows: Rows) -> Rows:
        """Return raw rows as the classifier takes them."""
        for step in self.steps.values():
            rows = step.transform(rows)
        return rows

    def probabilities(self, inputs: Rows, n_classes: int) -> np.ndarray:
        """Return the probabilities of transformed rows. A class that training lacked gets 0."""
        of_known_classes = self.classifier.predict_proba(inputs)
        if of_known_classes.shape[1] == n_classes:
            return of_known_classes
        probabilities = np.zeros((len(inputs), n_classes))
        probabilities[:, self.classifier.classes_] = of_known_classes
        return probabilities

    def output_names(self, columns: tuple[str, ...] | None) -> tuple[str, ...] | None:
        """Return the names of the classifier's inputs, or None if they have none."""
        for step in self.steps.values():
            columns = step.output_names(columns) if columns else None
        return columns

    def explained_variance(self) -> np.ndarray | None:
        """Return each input's share of the variance, if the last step gives components."""
        return list(self.steps.values())[-1].explained_variance()


def _parameters(job: Job, entry: Entry, fold: int) -> dict[str, Any]:
    """Return the classifier's checked parameters: the preset's, the job's, then the fold's."""
    form = entry.form()
    given = form.values(job.preset) | {"random_state": job.seed} | job.parameters
    if fold < len(job.by_fold):
        given |= job.by_fold[fold]
    values = {name: find(form.parameters, name).check(value) for name, value in given.items()}
    if isinstance(values["class_weight"], dict):
        raise InputError("In a job, class_weight is 'balanced' or none.", "parameters")
    return values


def _require_suitable_data(job: Job, entry: Entry, regions: tuple[str, ...], data: Dataset) -> None:
    """Raise InputError if the classifier or a region needs images, and would not get them."""
    if data.image_shape is None and (entry.needs_images or regions):
        subject = entry.title if entry.needs_images else "A region"
        raise InputError(
            f"{subject} needs images, and this data is a table. Use another classifier, without a "
            "region, or, if the columns are pixels, give the image size.",
            "parameters",
            option="image_shape",
            usage="--image-shape HxW",
        )
    if job.features == "pretrained":
        require_grey_or_colour(data.image_shape or ())
        if entry.convolutional:
            raise InputError(
                f"{entry.title} slides filters over pixels, and cannot take pretrained features. "
                "Use another classifier, or train on pixels.",
                "parameters",
                option="features",
                usage="--features pixels",
            )
    for name in job.steps:
        step = STEPS[name]
        if entry.needs_images and step.gives_table:
            raise InputError(
                f"{entry.title} needs images, and {step.title} turns them into a table. Turn "
                f"{step.title} off, or use another classifier.",
                "parameters",
            )
    parse(regions, data.image_shape or ())  # It refuses a region that does not fit the images.

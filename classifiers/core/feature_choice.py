"""Whether a job trains on pixels or on pretrained features."""

from collections.abc import Sequence
from dataclasses import replace

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.features import weights
from classifiers.models.registry import find_model
from classifiers.utils import progress

FELL_BACK_ON_PIXELS = (
    "This run trained on pixels, since the pretrained network is not on this computer. On "
    "photographs, its features are usually far more accurate. Download it, and train again."
)


def automatic_features(model: str, data: Dataset) -> str:
    """Return what "auto" stands for with this classifier and data, if the weights can be had."""
    suits_network = data.has_photographs and not find_model(model).convolutional
    return "pretrained" if suits_network else "pixels"


def chosen_features(features: str, model: str, data: Dataset) -> str:
    """Return what a choice of features comes to, "pixels" or "pretrained", given the weights."""
    return automatic_features(model, data) if features == "auto" else features


def wants_pretrained(job: Job, data: Dataset) -> bool:
    """Return whether the job trains on pretrained features, if the weights can be had."""
    return chosen_features(job.features, job.model, data) == "pretrained"


def without_fallback_caveat(job: Job) -> Job:
    """Return the job without the caveat that it fell back on pixels, for running it anew."""
    caveats = [caveat for caveat in job.caveats if caveat != FELL_BACK_ON_PIXELS]
    return replace(job, caveats=tuple(caveats))


def with_settled_features(jobs: Sequence[Job], data: Dataset) -> list[Job]:
    """Return the jobs with "auto" replaced by the features that they will use. A table has none.

    The weights are downloaded if "auto" calls for them. If that fails, it takes pixels, and says so
    in a caveat.
    """
    if data.image_shape is None:
        return list(jobs)
    has_weights = True
    if any(job.features == "auto" and wants_pretrained(job, data) for job in jobs):
        try:
            with progress.stage(share=0.0):
                weights.require_weights()
        except weights.NoWeights:
            has_weights = False
    return [_settled(job, data, has_weights) for job in jobs]


def _settled(job: Job, data: Dataset, has_weights: bool) -> Job:
    """Return one job with "auto" replaced."""
    if job.features != "auto":
        return job
    features = automatic_features(job.model, data)
    if features == "pretrained" and not has_weights:
        return replace(job, features="pixels", caveats=(FELL_BACK_ON_PIXELS, *job.caveats))
    return replace(job, features=features)

"""Several calls on one dataset: here in turn, or side by side on a cluster."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any

from classifiers.core.feature_choice import wants_pretrained
from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.execution import context
from classifiers.regions.placement import weights_of_originals
from classifiers.regions.spec import parse
from classifiers.utils import progress

Call = tuple[str, Job, *tuple[Any, ...]]  # What its progress is prefixed with, then its arguments.


def map_jobs(
    function: Callable[..., Any], data: Dataset, calls: Sequence[Call]
) -> Generator[Any, None, None]:
    """Yield `function(data, job, ...)` for each call, in order.

    The calls run side by side if a cluster is in use. A single call always runs in this process.
    So do calls on pretrained features, which need this computer's files and cache: their network
    runs on the cluster instead.
    """
    cluster = context.current().cluster
    has_pretrained = any(wants_pretrained(job, data) for _, job, *_ in calls)
    if cluster is None or len(calls) < 2 or has_pretrained:
        for prefix, *arguments in calls:
            with progress.stage(share=1 / len(calls), prefix=prefix):
                answer = function(data, *arguments)
            yield answer
        return
    weights = _weights_read_from_originals(data, [job for _, job, *_ in calls])
    shared = cluster.share((data, *sorted(weights)), lambda: _portable(data, weights))
    arguments_by_call = [call[1:] for call in calls]
    yield from cluster.each(function, arguments_by_call, shared)


def n_workers() -> int:
    """Return how many calls run at once."""
    cluster = context.current().cluster
    return len(cluster.workers()) if cluster else 1


def _weights_read_from_originals(data: Dataset, jobs: Sequence[Job]) -> set[int]:
    """Return the weights of the jobs' regions that are cropped from larger copies of the images."""
    weights: set[int] = set()
    if data.read_original and data.image_shape:
        for job in jobs:
            regions = parse(job.regions, data.image_shape)
            weights |= weights_of_originals(regions, data.image_shape)
    return weights


def _portable(data: Dataset, weights: set[int]) -> Dataset:
    """Return the data with the larger copies of its images read, as workers cannot read files."""
    if data.read_original is None:
        return data
    originals_by_weight = {weight: data.read_original(weight) for weight in weights}
    test = _portable(data.test, weights) if data.test else None
    # Unlike a lambda, a dict's method can be pickled.
    return replace(data, read_original=originals_by_weight.__getitem__, test=test)

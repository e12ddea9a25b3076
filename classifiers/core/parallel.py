"""Several calls on one dataset: here in turn, or side by side on a cluster."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any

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
    """`function(data, job, …)` for each call, in order. A lone call stays here."""
    cluster = context.current().cluster
    if cluster is None or len(calls) < 2:
        for prefix, *arguments in calls:
            with progress.stage(share=1 / len(calls), prefix=prefix):
                answer = function(data, *arguments)
            yield answer
        return
    weights: set[int] = set()
    if data.read_original and data.image_shape:
        for _, job, *_ in calls:
            weights |= weights_of_originals(parse(job.regions, data.image_shape), data.image_shape)
    shared = cluster.share((data, *sorted(weights)), lambda: _portable(data, weights))
    yield from cluster.each(function, [call[1:] for call in calls], shared)


def n_workers() -> int:
    """How many calls run at once."""
    cluster = context.current().cluster
    return len(cluster.workers()) if cluster else 1


def _portable(data: Dataset, weights: set[int]) -> Dataset:
    """With the larger copies of its images at hand, since workers cannot read the files."""
    if data.read_original is None:
        return data
    read_original = {weight: data.read_original(weight) for weight in weights}.__getitem__
    return replace(
        data, read_original=read_original, test=data.test and _portable(data.test, weights)
    )

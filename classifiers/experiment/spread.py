"""Several calls on one dataset: here in turn, or side by side on a cluster."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any

from classifiers import progress, venue
from classifiers.data.dataset import Dataset
from classifiers.experiment.job import Job
from classifiers.regions.placing import rates_of_originals
from classifiers.regions.spec import parse

Call = tuple[str, Job, *tuple[Any, ...]]  # What its progress is prefixed with, then its arguments.


def each(
    function: Callable[..., Any], data: Dataset, calls: Sequence[Call]
) -> Generator[Any, None, None]:
    """`function(data, job, …)` for each call, in order. A lone call stays here."""
    cluster = venue.current().cluster
    if cluster is None or len(calls) < 2:
        for prefix, *arguments in calls:
            with progress.stage(share=1 / len(calls), prefix=prefix):
                answer = function(data, *arguments)
            yield answer
        return
    rates: set[int] = set()
    if data.sharper and data.image_shape:
        for _, job, *_ in calls:
            rates |= rates_of_originals(parse(job.regions, data.image_shape), data.image_shape)
    shared = cluster.share((data, *sorted(rates)), lambda: _portable(data, rates))
    yield from cluster.each(function, [call[1:] for call in calls], shared)


def width() -> int:
    """How many calls run at once."""
    cluster = venue.current().cluster
    return len(cluster.workers()) if cluster else 1


def _portable(data: Dataset, rates: set[int]) -> Dataset:
    """With the larger copies of its pictures at hand, since workers cannot read the files."""
    if data.sharper is None:
        return data
    sharper = {rate: data.sharper(rate) for rate in rates}.__getitem__
    return replace(data, sharper=sharper, test=data.test and _portable(data.test, rates))

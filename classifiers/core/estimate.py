"""What a job will take, before it starts."""

from dataclasses import dataclass

from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.execution.costs import slowness
from classifiers.utils.memory import readable_size

_UNIT_SECONDS = {"h": 3600, "min": 60, "s": 1}


@dataclass(frozen=True)
class Estimate:
    """An estimate holds the time and the memory that a job will take. It prints as a phrase."""

    seconds: float  # Of all its fits, on this computer's processor.
    memory: int  # Bytes, beyond the data itself.
    gpu: str | None  # The name of the GPU that it will train on.
    feature_seconds: float = 0.0  # Those of the seconds that go into new pretrained features.

    def __str__(self) -> str:
        size = readable_size(self.memory)
        if self.gpu:
            return f"about {size}, on the {self.gpu}"
        duration = _rough_duration(self.seconds)
        if self.feature_seconds > max(self.seconds / 2, 1):
            return f"{duration} the first time, {size}"
        return f"{duration}, {size}, on the CPU"


def _rough_duration(seconds: float) -> str:
    """Return a time in words, to two digits, in the largest unit of which it has at least two."""
    if seconds < 1:
        return "under 1 s"
    unit = next((unit for unit in ("h", "min") if seconds >= 2 * _UNIT_SECONDS[unit]), "s")
    amount = seconds / _UNIT_SECONDS[unit]
    rounded = float(f"{amount:.2g}")
    return f"about {rounded:.0f} {unit}"


def estimate(job: Job, data: Dataset | None = None) -> Estimate:
    """Return about how long a job will take, and how much memory, without training.

    Parameters
    ----------
    job : Job
        The job.
    data : Dataset, optional
        The job's data, if it is loaded already.

    Returns
    -------
    estimate : Estimate
        It has `seconds`, for all the job's fits on this computer's processor; `memory`, in bytes
        beyond the data itself; and `gpu`, the name of the GPU that would train, or None. The
        seconds include `feature_seconds`, for the pretrained features that are not yet cached.

    Raises
    ------
    InputError
        If anything is wrong with the job, or the memory is not free.

    Examples
    --------
    >>> from classifiers import Job, estimate
    >>> estimate(Job("example:wine", "fisher")).memory < 2**30
    True
    """
    # The window imports `Estimate`, and must not load scikit-learn.
    from classifiers.core.pipeline import Pipeline
    from classifiers.features.extraction import network_gpu

    data = job.data.load() if data is None else data
    classes = data.all_classes()
    folds = job.split.apply(data)
    (rows, _), (test_rows, _) = folds[0].train_and_test(data, classes)
    pipeline = Pipeline.build(job, data)
    seconds, memory, gpu = pipeline.plan(rows, len(classes))
    # The first fold meets every image, and the others find their features in the cache.
    feature_seconds = slowness() * sum(map(pipeline.seconds_for_new_features, (rows, test_rows)))
    if feature_seconds:
        gpu = gpu or network_gpu()
    seconds = len(folds) * seconds * slowness() + feature_seconds
    return Estimate(seconds, memory, gpu, feature_seconds)

"""What a job will take, before it starts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from classifiers.utils.memory import readable_size

if TYPE_CHECKING:
    from classifiers.core.job import Job
    from classifiers.data.dataset import Dataset

_UNITS = (("h", 3600), ("min", 60), ("s", 1))


@dataclass(frozen=True)
class Estimate:
    seconds: float  # Of all its fits, on this computer's processor.
    memory: int  # Bytes, beyond the data itself.
    gpu: str | None  # The name of the GPU that it will train on.

    def __str__(self) -> str:
        size = readable_size(self.memory)
        if self.gpu:
            return f"about {size}, on the {self.gpu}"
        unit, length = next((u for u in _UNITS if self.seconds >= 2 * u[1]), _UNITS[-1])
        time = f"about {float(f'{self.seconds / length:.2g}'):.0f} {unit}"
        return f"{time if self.seconds >= 1 else 'under 1 s'}, {size}, on the CPU"


def estimate(job: "Job", data: "Dataset | None" = None) -> Estimate:
    """Raises `InputError` for whatever is wrong with the job, or if the memory is not free."""
    from classifiers.core.pipeline import Pipeline
    from classifiers.linalg.costs import slowness

    data = job.data.load() if data is None else data
    classes, folds = data.all_classes(), job.split.apply(data)
    (rows, _), _ = folds[0].parts(data, classes)
    seconds, memory, gpu = Pipeline.build(job, data).plan(rows, len(classes))
    return Estimate(len(folds) * seconds * slowness(), memory, gpu)

"""The tasks that train. Each opens the shared data, and calls one of the study's operations.

Those bring scikit-learn, which the window does without, so they are imported inside.
"""

from typing import TYPE_CHECKING

from classifiers.core.estimate import Estimate, estimate
from classifiers.core.job import Job
from classifiers.core.result import Result
from classifiers.data.shared import SharedDataset
from classifiers.model_selection.paper_reproduction import SEEDS, Reproduction
from classifiers.model_selection.tuning import Tuning
from classifiers.storage.run_store import Store
from classifiers.study.on_disk import OnDisk
from classifiers.utils import progress
from reml_gui.workers.tasks import Task, Value

if TYPE_CHECKING:
    from classifiers.model_selection.region_test import RegionTest

# The training process imports these as it starts, while the user is still choosing.
TRAINER_IMPORTS = ("classifiers.study.operations", "sklearn.model_selection", "torch")


def if_unchanged(on_disk: OnDisk, task: Task[Value]) -> Value:
    """Carry out a task, or raise DataChanged if the data's files have changed."""
    on_disk.require_unchanged()
    return task()


def plan(job: Job, shared: SharedDataset) -> Estimate:
    """Return the job's time and memory, or raise InputError for whatever is wrong with it."""
    return estimate(job, shared.open())


def train(job: Job, shared: SharedDataset, store: Store) -> Result:
    """Train and test, and keep the run in the store."""
    from classifiers.study import operations

    return operations.train(job, shared.open(), store)


def compare(jobs: list[Job], shared: SharedDataset, store: Store) -> None:
    """Train the jobs. Publish their `Lineup`, and then each one's `Attempt` as it ends."""
    from classifiers.study import operations

    for attempt in operations.compare(jobs, shared.open(), store):
        progress.publish(attempt)


def tune(job: Job, shared: SharedDataset, store: Store, budget: float) -> tuple[Result, Tuning]:
    """Search, and train the best. Publish the `Tuning` as it grows, and then `FinishedSearch`."""
    from classifiers.study import operations

    return operations.tune(job, shared.open(), store, budget)


def judge_region(job: Job, shared: SharedDataset) -> "RegionTest":
    """Return whether the job's regions help."""
    from classifiers.study import operations

    return operations.judge_region(job, shared.open())


def reproduce(folder: str, out: str) -> "Reproduction":
    """Run the paper's comparison on the data sets in `folder`, and write it into `out`."""
    from classifiers.reporting.paper_outputs import reproduce_into

    return reproduce_into(folder, out, SEEDS)

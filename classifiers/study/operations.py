"""The long work on a study's jobs and runs. The command calls it, and so do the window's workers.

Each function takes plain values, and changes nothing but the store. Importing this module brings
scikit-learn, so the window's own process never does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from classifiers.core.job import Job
from classifiers.core.model import Model, refit
from classifiers.core.result import Result
from classifiers.core.runner import Fitted, fit
from classifiers.data.dataset import Dataset
from classifiers.model_selection.comparison import Attempt, attempt_all
from classifiers.model_selection.region_test import SEEDS, RegionTest, region_test
from classifiers.model_selection.tuning import MOST_TRIALS, Tuning
from classifiers.storage.run_store import Store
from classifiers.storage.study_state import Run
from classifiers.utils import progress


def train(job: Job, data: Dataset, store: Store) -> Result:
    """Train and test, and keep the result and its model. A `final` split tests the sealed set."""
    fitted = fit(job, data)
    _keep(fitted.result, Model.as_tested(fitted), store)
    return fitted.result


def compare(jobs: Sequence[Job], data: Dataset, store: Store | None) -> Iterator[Attempt]:
    """Train the jobs, quickest first, and yield each as it ends. A store keeps their runs."""
    for attempt in attempt_all(jobs, data, keep_models=store is not None):
        if store is not None and attempt.result is not None and attempt.model is not None:
            _keep(attempt.result, attempt.model, store)
        yield replace(attempt, model=None)


def tune(
    job: Job, data: Dataset, store: Store, budget: float, trials: int = MOST_TRIALS
) -> tuple[Result, Tuning]:
    """Search for `budget` seconds, then train and test the best settings, and keep that run."""
    from classifiers.model_selection.search import search_and_fit  # It brings Optuna.

    fitted, tuning = search_and_fit(job, data, budget, trials)
    _keep(fitted.result, Model.as_tested(fitted), store)
    return fitted.result, tuning


def judge_region(job: Job, data: Dataset, seeds: int = SEEDS) -> RegionTest:
    """Return whether the job's regions help. Its many runs are not kept."""
    return region_test(job, data, seeds)


def reopen(run: Run, data: Dataset, store: Store) -> Fitted:
    """Return a kept run with its data and its tested model, for further questions."""
    model = store.model(run)
    pipeline = model.pipeline.with_boxes(run.job.boxes)
    return Fitted(store.result(run), pipeline, data, model.bounds)


def final_model(run: Run, data: Dataset | None, store: Store, *, everything: bool = False) -> Model:
    """Return the model of a run that is tried on new samples, and saved.

    That is the model that was tested. A run of folds has no one such model, so it is trained once
    on all of its folds, and that is kept. With `everything`, the run is trained anew on all the
    data, test set and all. `data` is needed only where `Study.must_refit` says so.
    """
    if everything:
        assert data is not None
        model = refit(run.job, data)
    else:
        if store.lacks_final_model(run):
            assert data is not None
            store.keep_final_model(run, refit(run.job, data, everything=False))
        model = store.final_model(run)
    return replace(model, origin=run.job.data)


def _keep(result: Result, model: Model, store: Store) -> None:
    with progress.stage("Keeping the model", 0.0):
        store.keep(result, model)

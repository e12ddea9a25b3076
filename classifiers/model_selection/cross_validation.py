"""Cross-validation inside the training set of a finished run."""

from dataclasses import replace
from typing import TYPE_CHECKING

from classifiers.core.job import Job
from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Fold, inner_folds
from classifiers.utils import progress

if TYPE_CHECKING:
    from classifiers.core.runner import Fitted


_NO_BUDGET = 1e9  # Seconds. The number of trials ends such a search.


def cross_validated(fitted: "Fitted") -> Result:
    """The same run, with the scores of five folds inside its training set.

    A tuned run is tuned anew inside each fold, since its own settings were chosen on these samples.
    """
    from classifiers.core.runner import fit

    result = fitted.result
    if result.scores.part == "cross-validated":
        return result
    folds = inner_folds(fitted.data, fitted.fold.train, 5, result.job.split.seed)
    job = replace(result.job, by_fold=result.job.by_fold[:1] * len(folds))  # As this model had.
    split = f"{len(folds)} folds of the training set"
    if job.tuning_trials:
        with progress.stage(share=0.9):
            job, split = _tuned_anew(job, fitted.data, folds), f"{split}, each tuned by itself"
    with progress.stage(share=progress.remaining()):
        scores = fit(job, fitted.data, True, folds).result.scores
    return replace(result, scores=scores, split=split)


def _tuned_anew(job: Job, data: Dataset, folds: list[Fold]) -> Job:
    """Return the job with settings for each fold, from as many trials as the job's own had."""
    from classifiers.model_selection.search import search  # It brings Optuna.

    given = {name: value for name, value in job.parameters.items() if name not in job.tuned}
    start = replace(job, parameters=given, tuned=())
    return search(start, data, _NO_BUDGET, job.tuning_trials * len(folds), folds).best_job()

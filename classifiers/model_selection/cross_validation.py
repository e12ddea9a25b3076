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

_N_FOLDS = 5
_NO_BUDGET = 1e9  # Seconds. The number of trials ends such a search.


def cross_validated(fitted: "Fitted") -> Result:
    """Return a finished run with the scores of five-fold cross-validation in its training set.

    The test set is not used. A tuned run is tuned anew inside each fold, since its own settings
    were chosen on these samples. A run that was cross-validated already is returned as it is.

    Parameters
    ----------
    fitted : Fitted
        The run, as `fit` gives it.

    Returns
    -------
    result : Result
        A copy of the run's result, with other `scores` and another description of its `split`.

    Examples
    --------
    >>> from classifiers import Job, cross_validated, fit
    >>> result = cross_validated(fit(Job("example:iris", "fisher")))
    >>> len(result.y_true) == result.n_train
    True
    """
    from classifiers.core.runner import fit  # It brings scikit-learn.

    result = fitted.result
    if result.scores.part == "cross-validated":
        return result
    folds = inner_folds(fitted.data, fitted.fold.train, _N_FOLDS, result.job.split.seed)
    job = result.job
    if job.by_fold:  # Every fold takes the settings that this model had.
        job = replace(job, by_fold=(job.by_fold[0],) * len(folds))
    split = f"{len(folds)} folds of the training set"
    if job.tuning_trials:
        with progress.stage(share=0.9):
            job = _tuned_anew(job, fitted.data, folds)
        split += ", each tuned by itself"
    with progress.stage(share=progress.remaining()):
        scores = fit(job, fitted.data, brief=True, folds=folds).result.scores
    return replace(result, scores=scores, split=split)


def _tuned_anew(job: Job, data: Dataset, folds: list[Fold]) -> Job:
    """Return the job with settings for each fold, from as many trials as the job's own had."""
    from classifiers.model_selection.search import search  # It brings Optuna.

    given = {name: value for name, value in job.parameters.items() if name not in job.tuned}
    start = replace(job, parameters=given, tuned=())
    n_trials = job.tuning_trials * len(folds)
    return search(start, data, _NO_BUDGET, n_trials, folds).best_job()

"""Options and job files, to a `Job`."""

from dataclasses import replace
from pathlib import Path

from classifiers.data.examples import PREFIX
from classifiers.data.source import DataSource
from classifiers.errors import InputError
from classifiers.evaluation.splits import Split
from classifiers.experiment.job import Job
from classifiers.models.registry import find_model
from classifiers.parameters import find


def make_job(
    source: DataSource,
    model: str,
    preset: str | None,
    settings: list[str] | None,
    regions: list[str] | None,
    pca: int | None,
    holdout: float | None,
    folds: int | None,
    seed: int,
) -> Job:
    if sum(option is not None for option in (source.test, holdout, folds)) > 1:
        raise InputError("Give at most one of --test, --holdout and --folds.")
    split, declared, parameters = Split(holdout, folds, seed), find_model(model).form(), {}
    for setting in settings or ():
        name, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as hidden=1000, not '{setting}'.")
        parameters[name.strip()] = find(declared.parameters, name.strip()).parse(text)
    return Job(
        source,
        model,
        preset=preset or "default",
        parameters=parameters,
        regions=regions or None,
        pca=pca,
        split=split,
        seed=seed,
    )


def read_job(path: Path) -> Job:
    """Relative paths in a job file start from its own folder."""
    try:
        job = Job.from_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error

    def beside(name: str) -> str:
        return name if name.startswith(PREFIX) else str(path.parent / Path(name).expanduser())

    test = job.data.test and beside(job.data.test)
    return replace(job, data=replace(job.data, path=beside(job.data.path), test=test))

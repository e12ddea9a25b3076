"""Options and job files, to a `Job`."""

from dataclasses import replace
from pathlib import Path

from classifiers.cli.options import assignment
from classifiers.data.source import DataSource
from classifiers.errors import InputError
from classifiers.evaluation.splits import Split
from classifiers.experiment.job import Job
from classifiers.models.registry import find_model
from classifiers.parameters import find


def make_job(
    source: DataSource,
    split: Split,
    model: str,
    preset: str | None,
    settings: list[str] | None,
    regions: list[str] | None,
    pca: int | None,
) -> Job:
    if sum(option is not None for option in (source.test, split.holdout, split.folds)) > 1:
        raise InputError("Give at most one of --test, --holdout and --folds.")
    declared, parameters = find_model(model).form(), {}
    for setting in settings or ():
        name, text = assignment(setting, "--set", "KEY=VALUE, such as hidden=1000")
        parameters[name] = find(declared.parameters, name).parse(text)
    return Job(
        source,
        model,
        preset=preset or "default",
        parameters=parameters,
        regions=regions or None,
        pca=pca,
        split=split,
        seed=split.seed,
    )


def read_job(path: Path) -> Job:
    """Relative paths in a job file start from its own folder."""
    try:
        job = Job.from_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error
    data = job.data.with_paths(lambda name: str(path.parent / Path(name).expanduser()))
    return replace(job, data=data)

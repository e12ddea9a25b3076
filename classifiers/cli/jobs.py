"""From options or a job file to a `Job`, by way of the command's study."""

from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

from classifiers.cli import printing
from classifiers.cli.options import (
    Recipe,
    assignment,
    data_options,
    model_options,
    split_options,
    step_options,
)
from classifiers.cli.output_files import Outputs
from classifiers.core.feature_choice import wants_pretrained
from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Split
from classifiers.features import weights
from classifiers.io.source import DataSource
from classifiers.models.registry import MODELS
from classifiers.preprocessing.registry import STEPS
from classifiers.regions.annotations import OWN_BOX, read_boxes
from classifiers.regions.spec import parse
from classifiers.storage import splits
from classifiers.storage.run_store import MemoryStore
from classifiers.study.settings import read_forms
from classifiers.study.study import Study
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.paths import expanded


def new_study() -> Study:
    """Return a study that lasts for one command, and so knows nothing of earlier ones."""
    study = Study(MemoryStore())
    study.n_sealed_tests_elsewhere = None
    return study


def job_from_options(
    study: Study,
    source: DataSource | None,
    split: Split,
    recipe: Recipe,
    step_texts: dict[str, str],
) -> Job:
    """Enter the options into the study's settings, as the window's fields do, and return the job.

    It reads no data, so a mistyped value is refused at once.
    """
    if source is None or recipe.model is None:
        raise InputError(f"Give DATA and --model ({', '.join(MODELS)}).")
    if source.test and (split.holdout or split.folds) and not split.sealed:
        raise InputError("Give at most one of --test, --holdout and --folds.")
    settings = study.settings
    settings.take_forms(read_forms([recipe.model], steps=()))  # It refuses an unknown name.
    settings.choose_model(recipe.model)
    settings.choose_preset(recipe.preset or "default")
    settings.choose_features(recipe.features or "auto")
    for step, text in step_texts.items():
        settings.type_step_parameter(step, STEPS[step].main_parameter, text)
    for setting in recipe.settings or ():
        name, text = assignment(setting, "--set", "KEY=VALUE, such as hidden=1000")
        step, _, step_parameter = name.rpartition(".")
        if step:
            settings.type_step_parameter(step, step_parameter, text)
        else:
            settings.type_parameter(name, text)
    settings.take_forms(read_forms([recipe.model], settings.chosen.steps))
    job = settings.job(recipe.model, source, split)
    return replace(job, regions=tuple(recipe.regions) if recipe.regions else None)


def job_from_file(path: Path, given_options: dict[str, Any]) -> Job:
    """Return the job in a job file, whose relative paths start from its own folder.

    Raise InputError if options were given that the file settles too.
    """
    for group in (data_options, model_options, step_options, split_options):
        for name in signature(group).parameters:
            value = given_options[name]
            if value is not False and value not in (None, ()):
                raise InputError(
                    "A job file holds the data and every setting. Give --job without them."
                )
    try:
        job = Job.from_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error
    source = job.data.with_paths(lambda name: str(path.parent / expanded(name)))
    return replace(job, data=source)


def open_data(
    study: Study,
    job: Job,
    outputs: Outputs,
    *,
    boxes: Path | None,
    split_file: Path | None,
    model_file: Path | None = None,
    job_file: Path | None = None,
) -> tuple[Job, Dataset]:
    """Read the job's data, its kept split and its boxes, and return the job with those.

    Raise InputError if one of the `outputs`, or the `model_file`, would replace what was read.
    """
    with progress.stage("Reading the data", 0.0):
        data = study.data.open_with_split(job.data, job.split)
    inputs = [*data.files, *(str(path) for path in (boxes, job_file) if path)]
    outputs.require_none_among(inputs, model_file, split_file)
    if split_file is not None:
        job = replace(job, split=splits.keep_split(split_file, job.data, job.split, data))
        study.data.split = job.split
        study.n_sealed_tests_elsewhere = splits.count_sealed_tests(split_file)
        outputs.require_none_among([split_file], model_file)
    if boxes is not None:
        job = _with_boxes(job, boxes, data)
    return job, data


def announce_download(jobs: Sequence[Job], data: Dataset) -> None:
    """Tell a terminal if these jobs are about to download the pretrained network's weights."""
    needs_weights = data.image_shape and any(wants_pretrained(job, data) for job in jobs)
    if needs_weights and not weights.has_weights():
        printing.announce_download()


def record_tests(tested_jobs: Sequence[Job], split_file: Path | None) -> None:
    """Count in the split file, if there is one, those of the jobs that tested the sealed set."""
    n_tests = sum(job.split.final for job in tested_jobs)
    if split_file is not None and n_tests:
        splits.record_sealed_tests(split_file, n_tests)


def _with_boxes(job: Job, path: Path, data: Dataset) -> Job:
    """Return the job with a table's boxes, and with the region "boxes" if they need that."""
    annotations = read_boxes(path, data)
    regions = job.regions or ()
    kinds = {region.kind for region in parse(regions, data.image_shape or ())}
    if OWN_BOX in annotations and "boxes" not in kinds:
        regions += ("boxes",)
    return replace(job, regions=regions or None, boxes=annotations)

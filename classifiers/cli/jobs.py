"""Options and job files, to a `Job`."""

from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

from classifiers.cli.options import (
    Recipe,
    assignment,
    data_options,
    model_options,
    split_options,
    step_options,
)
from classifiers.cli.output_files import Outputs
from classifiers.core.job import Job
from classifiers.data.dataset import Dataset
from classifiers.evaluation.splits import Split
from classifiers.io.source import DataSource
from classifiers.models.registry import MODELS, find_model
from classifiers.preprocessing.registry import STEPS, find_step
from classifiers.regions.annotations import OWN_BOX, read_boxes
from classifiers.regions.spec import parse
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import find, parse_values
from classifiers.utils.paths import expanded


def make_job(
    source: DataSource | None, split: Split, recipe: Recipe, step_texts: dict[str, str]
) -> Job:
    if source is None or recipe.model is None:
        raise InputError(f"Give DATA and --model ({', '.join(MODELS)}).")
    if source.test and (split.holdout or split.folds) and not split.sealed:
        raise InputError("Give at most one of --test, --holdout and --folds.")
    declared = find_model(recipe.model).form().parameters
    parameters = {}
    typed_steps = {name: {STEPS[name].main_parameter: text} for name, text in step_texts.items()}
    for setting in recipe.settings or ():
        name, text = assignment(setting, "--set", "KEY=VALUE, such as hidden=1000")
        step, _, step_parameter = name.rpartition(".")
        if step:
            typed_steps.setdefault(step, {})[step_parameter] = text
        else:
            parameters[name] = find(declared, name).parse(text)
    steps = {
        name: parse_values(find_step(name).parameters(), texts)
        for name, texts in typed_steps.items()
    }
    return Job(
        source,
        recipe.model,
        preset=recipe.preset or "default",
        parameters=parameters,
        regions=recipe.regions or None,
        steps=steps,
        split=split,
        seed=split.seed,
    )


def with_data(
    job: Job,
    boxes: Path | None,
    split_file: Path | None,
    outputs: Outputs,
    save: Path | None = None,
    job_file: Path | None = None,
) -> tuple[Job, Dataset]:
    """Read the job's data, its boxes and its kept split. Refuse an output that is one of those."""
    with progress.stage("Reading the data", 0.0):
        data = job.data.load()
    inputs = [*data.files, *(str(path) for path in (boxes, job_file) if path)]
    outputs.spare(inputs, save, split_file)
    if split_file is not None:
        from classifiers.storage.splits import keep_split

        job = replace(job, split=keep_split(split_file, job.data, job.split, data))
        outputs.spare([split_file], save)
    if boxes is not None:
        annotations = read_boxes(boxes, data)
        regions = job.regions or ()
        kinds = {region.kind for region in parse(regions, data.image_shape or ())}
        if OWN_BOX in annotations and "boxes" not in kinds:
            regions += ("boxes",)
        job = replace(job, regions=regions or None, boxes=annotations)
    return job, data


def require_alone(given: dict[str, Any]) -> None:
    groups = (data_options, model_options, step_options, split_options)
    values = (given[name] for group in groups for name in signature(group).parameters)
    if any(value is not False and value not in (None, ()) for value in values):
        raise InputError("A job file holds the data and every setting. Give --job without them.")


def read_job(path: Path) -> Job:
    """Relative paths in a job file start from its own folder."""
    try:
        job = Job.from_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error
    data = job.data.with_paths(lambda name: str(path.parent / expanded(name)))
    return replace(job, data=data)

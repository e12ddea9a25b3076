"""The commands that train."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from classifiers.cli.after_training import Questions, question_options
from classifiers.cli.options import (
    AsJson,
    Boxes,
    ExecutionContext,
    KeepSplit,
    Preset,
    Recipe,
    Regions,
    data_options,
    execution_options,
    model_options,
    option,
    sharing,
    split_options,
    step_options,
)
from classifiers.cli.output_files import Outputs, output_options

if TYPE_CHECKING:
    from classifiers.evaluation.splits import Split
    from classifiers.io.source import DataSource

_SHARED: dict[str, Any] = {
    "source": data_options,
    "steps": step_options,
    "split": split_options,
    "execution": execution_options,
    "outputs": output_options,
}


@sharing(recipe=model_options, asked=question_options, **_SHARED)
def train(
    *,
    recipe: Recipe,
    steps: dict[str, str],
    split: "Split",
    keep_split: KeepSplit = None,
    job_file: Annotated[Path | None, option("Run a job file instead.", "JOB.json", "--job")] = None,
    digest: Annotated[str | None, option("Refuse data that has another hash.", "HASH")] = None,
    asked: Questions,
    execution: ExecutionContext,
    outputs: Outputs,
    as_json: AsJson = False,
    source: "DataSource | None",
    context: typer.Context,
) -> None:
    """Train one classifier on DATA and score it on samples that it has not seen."""
    from classifiers.cli import jobs, printing

    asked.check(outputs)
    if job_file is not None:
        jobs.require_alone(context.params)
    job = (
        jobs.make_job(source, split, recipe, steps) if job_file is None else jobs.read_job(job_file)
    )
    job = asked.with_threshold(
        replace(job, data=replace(job.data, digest=digest or job.data.digest))
    )
    from classifiers.core.runner import fit

    with execution:
        with printing.progress_bar():
            job, data = jobs.with_data(job, recipe.boxes, keep_split, outputs, asked.save, job_file)
            fitted = fit(job, data)
        asked.answer(fitted, outputs, as_json)


@sharing(**_SHARED)
def compare(
    *,
    model: Annotated[
        list[str] | None, option("Repeat it; by default, all that suit.", "NAME")
    ] = None,
    preset: Preset = None,
    region: Regions = None,
    boxes: Boxes = None,
    steps: dict[str, str],
    split: "Split",
    keep_split: KeepSplit = None,
    execution: ExecutionContext,
    outputs: Outputs,
    as_json: AsJson = False,
    source: "DataSource | None",
) -> None:
    """Train every classifier that suits DATA on the same split, quickest first, and rank them."""
    from classifiers.cli import jobs, printing
    from classifiers.model_selection.comparison import compare

    job = jobs.make_job(source, split, Recipe("fisher", preset, None, region, boxes), steps)
    with execution, printing.progress_bar() as console:
        job, data = jobs.with_data(job, boxes, keep_split, outputs)
        found = compare(job, data, model or (), printing.announcer(console))
    printing.show_report(found, as_json)
    outputs.write(found, found.results)


@sharing(recipe=model_options, asked=question_options, **_SHARED)
def tune(
    *,
    recipe: Recipe,
    steps: dict[str, str],
    budget: Annotated[float, option("How long to search (60).", "SECONDS")] = 60,
    trials: Annotated[int, option("The most settings to try (2000).", "N")] = 2000,
    split: "Split",
    keep_split: KeepSplit = None,
    asked: Questions,
    execution: ExecutionContext,
    outputs: Outputs,
    as_json: AsJson = False,
    source: "DataSource | None",
) -> None:
    """Search for better settings on the training set, then score the test set once."""
    from classifiers.cli import jobs, printing

    asked.check(outputs)
    job = jobs.make_job(source, split, recipe, steps)
    from classifiers.core.runner import fit
    from classifiers.model_selection.search import search

    with execution:
        with printing.progress_bar():
            job, data = jobs.with_data(job, recipe.boxes, keep_split, outputs, asked.save)
            job = asked.with_threshold(job)
            tuning = search(job, data, budget, trials)
        with printing.progress_bar():
            fitted = fit(tuning.best_job(), data)
        asked.answer(fitted, outputs, as_json, Tuning=tuning)


@sharing(recipe=model_options, **_SHARED)
def regions(
    *,
    recipe: Recipe,
    steps: dict[str, str],
    split: "Split",
    keep_split: KeepSplit = None,
    seeds: Annotated[int, option("Each is three runs (5).", "N")] = 5,
    execution: ExecutionContext,
    outputs: Outputs,
    as_json: AsJson = False,
    source: "DataSource | None",
) -> None:
    """Did it help? Train without the region, with it, and with the same size elsewhere."""
    from classifiers.cli import jobs, printing
    from classifiers.model_selection.region_test import region_test

    job = jobs.make_job(source, split, recipe, steps)
    with execution, printing.progress_bar():
        test = region_test(*jobs.with_data(job, recipe.boxes, keep_split, outputs), seeds)
    printing.show_report(test, as_json)
    outputs.write(test, [], {"Did it help?": test})


@sharing(execution=execution_options)
def reproduce(
    *,
    data: Annotated[Path, option("The folder that holds mnist, orl or small-norb.", "DIR")],
    out: Annotated[Path, option("For the table and figures.", "DIR")] = Path("reproduction"),
    seeds: Annotated[int, option("Runs of each classifier (3).", "N")] = 3,
    execution: ExecutionContext,
    as_json: AsJson = False,
) -> None:
    """Run the paper's comparison. After an interruption, it goes on where it stopped."""
    from classifiers.cli import printing
    from classifiers.reporting.paper_reproduction import reproduce_into

    with execution, printing.progress_bar():
        found = reproduce_into(data, out, seeds)
    printing.show_report(found, as_json)


COMMANDS = (train, compare, tune, regions, reproduce)

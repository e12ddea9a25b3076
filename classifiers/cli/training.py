"""The commands that train. Each has a study of its own, and runs its jobs by `operations`.

Imports are inside the functions, so that `reml --help` is instant.
"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from classifiers.cli.after_training import FollowUp, follow_up_options
from classifiers.cli.options import (
    AsJson,
    Boxes,
    ExecutionContext,
    Features,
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

_COMMON_GROUPS: dict[str, Any] = {
    "source": data_options,
    "steps": step_options,
    "split": split_options,
    "execution": execution_options,
    "outputs": output_options,
}


@sharing(recipe=model_options, follow_up=follow_up_options, **_COMMON_GROUPS)
def train(
    *,
    recipe: Recipe,
    steps: dict[str, str],
    split: "Split",
    keep_split: KeepSplit = None,
    job_file: Annotated[Path | None, option("Run a job file instead.", "JOB.json", "--job")] = None,
    digest: Annotated[str | None, option("Refuse data that has another hash.", "HASH")] = None,
    follow_up: FollowUp,
    execution: ExecutionContext,
    outputs: Outputs,
    as_json: AsJson = False,
    source: "DataSource | None",
    context: typer.Context,
) -> None:
    """Train one classifier on DATA and score it on samples that it has not seen."""
    from classifiers.cli import jobs, printing

    follow_up.require_plot_folder(outputs)
    study = jobs.new_study()
    if job_file is None:
        job = jobs.job_from_options(study, source, split, recipe, steps)
    else:
        job = jobs.job_from_file(job_file, context.params)
    if digest:
        job = replace(job, data=replace(job.data, digest=digest))
    job = follow_up.with_threshold(job)
    from classifiers.study import operations  # Only now, so that a mistake is refused sooner.

    with execution:
        with printing.progress_bar():
            job, data = jobs.open_data(
                study,
                job,
                outputs,
                boxes=recipe.boxes,
                split_file=keep_split,
                model_file=follow_up.model_file,
                job_file=job_file,
            )
            jobs.announce_download([job], data)
            result = operations.train(study.with_caveats(job), data, study.history.store)
        jobs.record_tests([job], keep_split)
        follow_up.carry_out(study, study.history.add(result), {}, outputs, as_json)


@sharing(**_COMMON_GROUPS)
def compare(
    *,
    model: Annotated[
        list[str] | None, option("Repeat it; by default, all that suit.", "NAME")
    ] = None,
    preset: Preset = None,
    region: Regions = None,
    boxes: Boxes = None,
    features: Features = None,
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
    from classifiers.model_selection.comparison import ranked, with_each_model
    from classifiers.study import operations

    study = jobs.new_study()
    # The classifier is only a stand-in, which each of the compared ones replaces.
    recipe = Recipe("fisher", preset, settings=None, regions=region, boxes=boxes, features=features)
    job = jobs.job_from_options(study, source, split, recipe, steps)
    attempts = []
    with execution, printing.progress_bar() as console:
        job, data = jobs.open_data(study, job, outputs, boxes=boxes, split_file=keep_split)
        rivals = with_each_model(job, data, model or ())
        rivals = [study.with_caveats(rival, n_jobs=len(rivals)) for rival in rivals]
        jobs.announce_download(rivals, data)
        for attempt in operations.compare(rivals, data, store=None):
            attempts.append(attempt)
            if attempt.result is not None:
                printing.announce(attempt.result, console)
    comparison = ranked(attempts)
    jobs.record_tests([result.job for result in comparison.results], keep_split)
    tested = [*rivals, *(result.job for result in comparison.results)]
    caveats = dict.fromkeys(caveat for rival in tested for caveat in rival.caveats)
    printing.show_report(comparison, as_json, caveats=list(caveats))
    outputs.write(comparison, comparison.results)


@sharing(recipe=model_options, follow_up=follow_up_options, **_COMMON_GROUPS)
def tune(
    *,
    recipe: Recipe,
    steps: dict[str, str],
    budget: Annotated[float, option("How long to search (60).", "SECONDS")] = 60,
    trials: Annotated[int, option("The most settings to try (2000).", "N")] = 2000,
    split: "Split",
    keep_split: KeepSplit = None,
    follow_up: FollowUp,
    execution: ExecutionContext,
    outputs: Outputs,
    as_json: AsJson = False,
    source: "DataSource | None",
) -> None:
    """Search for better settings on the training set, then score the test set once."""
    from classifiers.cli import jobs, printing

    follow_up.require_plot_folder(outputs)
    study = jobs.new_study()
    job = follow_up.with_threshold(jobs.job_from_options(study, source, split, recipe, steps))
    from classifiers.study import operations  # Only now, so that a mistake is refused sooner.

    with execution:
        with printing.progress_bar():
            job, data = jobs.open_data(
                study,
                job,
                outputs,
                boxes=recipe.boxes,
                split_file=keep_split,
                model_file=follow_up.model_file,
            )
            job = study.with_caveats(job)
            jobs.announce_download([job], data)
            result, tuning = operations.tune(job, data, study.history.store, budget, trials)
        jobs.record_tests([job], keep_split)
        run = study.history.add(result, tuned=True)
        follow_up.carry_out(study, run, {"Tuning": tuning}, outputs, as_json)


@sharing(recipe=model_options, **_COMMON_GROUPS)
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
    from classifiers.model_selection.region_test import ARMS
    from classifiers.study import operations

    study = jobs.new_study()
    job = jobs.job_from_options(study, source, split, recipe, steps)
    with execution, printing.progress_bar():
        job, data = jobs.open_data(study, job, outputs, boxes=recipe.boxes, split_file=keep_split)
        jobs.announce_download([job], data)
        # With the region, without it and with the control are three looks at the test set.
        test = operations.judge_region(study.with_caveats(job, len(ARMS)), data, seeds)
    jobs.record_tests([job] * len(ARMS), keep_split)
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
    from classifiers.reporting.paper_outputs import reproduce_into

    with execution, printing.progress_bar():
        reproduction = reproduce_into(data, out, seeds)
    printing.show_report(reproduction, as_json)

"""The `reml` command. Each command imports what it needs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from classifiers import progress
from classifiers.cli.options import (
    AsJson,
    Plots,
    Recipe,
    data_options,
    model_options,
    option,
    plot_options,
    sharing,
    split_options,
)
from classifiers.errors import InputError
from classifiers.threads import share_cores

if TYPE_CHECKING:
    from classifiers.data.source import DataSource, Offers
    from classifiers.evaluation.splits import Split

app = typer.Typer(
    help="Train classifiers on tables and pictures, as the REML Toolbox's window does.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
@sharing(source=data_options)
def inspect(source: "DataSource | None", as_json: AsJson = False) -> None:
    """Show the variables, samples and classes that DATA holds."""
    from classifiers.cli import output

    if source is None:
        raise InputError("Give DATA: a file, a folder or example:NAME.")
    offers: Offers = {}
    with output.progress_bar(), progress.watch(offers.update), progress.stage("Reading"):
        dataset = source.load()
    output.show_data(dataset, offers, as_json)


_JOB: dict[str, Any] = {
    "source": data_options,
    "split": split_options,
    "recipe": model_options,
    "plots": plot_options,
}


@app.command()
@sharing(**_JOB)
def train(
    context: typer.Context,
    *,
    recipe: Recipe,
    split: "Split",
    job_file: Annotated[Path | None, option("Run a job file instead.", "JOB.json", "--job")] = None,
    plots: Plots | None,
    look: Annotated[
        str | None,
        option(
            "Plot where it looks, for a class, 'all', or a test sample such as '#1'.",
            "WHAT",
            "--occlusion",
        ),
    ] = None,
    as_json: AsJson = False,
    source: "DataSource | None",
) -> None:
    """Train one classifier on DATA and score it on samples that it has not seen."""
    from classifiers.cli import jobs, output

    if job_file is not None:
        beside = {"job_file", "plots", "plot_format", "as_json", "look"}
        given = (value for name, value in context.params.items() if name not in beside)
        if any(value is not False and value not in (None, ()) for value in given):
            raise InputError(
                "A job file holds the data and every setting. Give --job without them."
            )
    if look is not None and plots is None:
        raise InputError("--occlusion makes a figure. Give --plots DIR too.")
    job = jobs.make_job(source, split, recipe) if job_file is None else jobs.read_job(job_file)
    from classifiers.experiment.runner import fit

    with output.progress_bar():
        fitted = fit(*jobs.with_data(job, recipe.boxes))
    output.show_result(fitted.result, as_json)
    output.write_plots(fitted.result, plots)
    if look is not None:
        from classifiers.experiment.occlusion import occlusion

        named = look in fitted.result.classes
        sample = (
            int(look[1:]) - 1 if look[:1] == "#" and look[1:].isdecimal() and not named else None
        )
        output.write_plots(occlusion(fitted, [look] * (named or look != "all"), sample), plots)


@app.command()
@sharing(**_JOB)
def regions(
    *,
    recipe: Recipe,
    split: "Split",
    seeds: Annotated[int, option("Each is three runs (5).", "N")] = 5,
    plots: Plots | None,
    as_json: AsJson = False,
    source: "DataSource | None",
) -> None:
    """Did it help? Train without the region, with it, and with the same size elsewhere."""
    from classifiers.cli import jobs, output
    from classifiers.experiment.region_test import region_test

    job = jobs.make_job(source, split, recipe)
    with output.progress_bar():
        test = region_test(*jobs.with_data(job, recipe.boxes), seeds)
    output.show_report(test, as_json)
    output.write_plots(test, plots)


@app.command()
def reproduce(
    data: Annotated[Path, option("The folder that holds mnist, orl or small-norb.", "DIR")],
    out: Annotated[Path, option("For the table and figures (reproduction).", "DIR")] = Path(
        "reproduction"
    ),
    seeds: Annotated[int, option("Runs of each classifier (3).", "N")] = 3,
    as_json: AsJson = False,
) -> None:
    """Run the paper's comparison. After an interruption, it goes on where it stopped."""
    from classifiers.cli import output
    from classifiers.figures.paper import reproduce_into

    with output.progress_bar():
        found = reproduce_into(data, out, seeds)
    output.show_report(found, as_json)


def main() -> None:
    share_cores()
    # A class name that the terminal cannot show must not cost the result.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="reml")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)

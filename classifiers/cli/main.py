"""The `reml` command. Each command imports what it needs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from classifiers import progress
from classifiers.cli.options import AsJson, data_options, option, sharing, split_options
from classifiers.errors import InputError
from classifiers.models.registry import MODELS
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


@app.command()
@sharing(source=data_options, split=split_options)
def train(
    context: typer.Context,
    *,
    model: Annotated[str | None, option(f"One of {', '.join(MODELS)}.", "NAME")] = None,
    preset: Annotated[str | None, option("default, fast, or one of its own.", "NAME")] = None,
    settings: Annotated[
        list[str] | None, option("A parameter, such as hidden=700,5000.", "KEY=VALUE", "--set")
    ] = None,
    region: Annotated[
        list[str] | None, option("rect:X,Y,W,H, centre[:HxW] or none; @2 sets a rate.", "SPEC")
    ] = None,
    pca: Annotated[int | None, option("Keep N principal components first.", "N")] = None,
    split: "Split",
    job_file: Annotated[Path | None, option("Run a job file instead.", "JOB.json", "--job")] = None,
    plots: Annotated[Path | None, option("Write the figures into this folder.", "DIR")] = None,
    plot_format: Annotated[str, option("png (the default), svg or pdf.", "FORMAT")] = "png",
    as_json: AsJson = False,
    source: "DataSource | None",
) -> None:
    """Train one classifier on DATA and score it on samples that it has not seen."""
    from classifiers.cli import jobs, output

    if job_file is not None:
        beside = {"job_file", "plots", "plot_format", "as_json"}
        given = (value for name, value in context.params.items() if name not in beside)
        if any(value is not False and value not in (None, ()) for value in given):
            raise InputError(
                "A job file holds the data and every setting. Give --job without them."
            )
        job = jobs.read_job(job_file)
    elif source is None or model is None:
        raise InputError(f"Give DATA and --model ({', '.join(MODELS)}), or --job JOB.json.")
    else:
        job = jobs.make_job(source, split, model, preset, settings, region, pca)
    if plots is not None:
        output.prepare_plots(plots, plot_format)
    from classifiers.experiment.runner import run

    with output.progress_bar():
        result = run(job)
    output.show_result(result, as_json)
    if plots is not None:
        output.write_plots(result, plots, plot_format)


def main() -> None:
    share_cores()
    # A class name that the terminal cannot show must not cost the result.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="reml")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)

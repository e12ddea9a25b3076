"""The `reml` command. Each command imports what it needs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from classifiers.errors import InputError
from classifiers.models.registry import MODELS
from classifiers.threads import share_cores

app = typer.Typer(
    help="Train classifiers on tables and pictures, as the REML Toolbox's window does.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _option(help: str, metavar: str, *names: str) -> typer.models.OptionInfo:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


_DATA = typer.Argument(
    metavar="DATA",
    help="A .csv or .npz file, a folder of IDX files or of class folders, or example:NAME.",
)
Inputs = Annotated[str | None, _option("The array, or the columns, to learn from.", "NAME")]
Targets = Annotated[str | None, _option("The array or column of labels.", "NAME")]
ImageShape = Annotated[str | None, _option("Read each row as a picture of this size.", "HxW")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@app.command()
def inspect(
    data: Annotated[str, _DATA],
    inputs: Inputs = None,
    targets: Targets = None,
    image_shape: ImageShape = None,
    as_json: AsJson = False,
) -> None:
    """Show the samples and classes that DATA holds."""
    from classifiers.cli import output
    from classifiers.data.source import DataSource

    with output.progress_bar():
        dataset = DataSource(data, inputs, targets, image_shape).load()
    output.show_data(dataset, as_json)


@app.command()
def train(
    context: typer.Context,
    data: Annotated[str | None, _DATA] = None,
    model: Annotated[str | None, _option(f"One of {', '.join(MODELS)}.", "NAME")] = None,
    preset: Annotated[str | None, _option("default, fast, or one of its own.", "NAME")] = None,
    settings: Annotated[
        list[str] | None, _option("A parameter, such as hidden=700,5000.", "KEY=VALUE", "--set")
    ] = None,
    region: Annotated[
        list[str] | None, _option("rect:X,Y,W,H, centre[:HxW] or none; @2 sets a rate.", "SPEC")
    ] = None,
    pca: Annotated[int | None, _option("Keep N principal components first.", "N")] = None,
    inputs: Inputs = None,
    targets: Targets = None,
    image_shape: ImageShape = None,
    test: Annotated[str | None, _option("Test on this data.", "DATA")] = None,
    holdout: Annotated[float | None, _option("The share tested (0.3).", "FRACTION")] = None,
    folds: Annotated[int | None, _option("Cross-validate in K folds.", "K")] = None,
    seed: Annotated[int | None, _option("For the split and the weights (0).", "N")] = None,
    job_file: Annotated[
        Path | None, _option("Run a job file instead.", "JOB.json", "--job")
    ] = None,
    plots: Annotated[Path | None, _option("Write the figures into this folder.", "DIR")] = None,
    plot_format: Annotated[str, _option("png (the default), svg or pdf.", "FORMAT")] = "png",
    as_json: AsJson = False,
) -> None:
    """Train one classifier on DATA and score it on samples that it has not seen."""
    from classifiers.cli import jobs, output

    if job_file is not None:
        beside = {"job_file", "plots", "plot_format", "as_json"}
        if any(
            value not in (None, ()) for name, value in context.params.items() if name not in beside
        ):
            raise InputError(
                "A job file holds the data and every setting. Give --job without them."
            )
        job = jobs.read_job(job_file)
    elif data is None or model is None:
        raise InputError(f"Give DATA and --model ({', '.join(MODELS)}), or --job JOB.json.")
    else:
        source = jobs.DataSource(data, inputs, targets, image_shape, test)
        job = jobs.make_job(source, model, preset, settings, region, pca, holdout, folds, seed or 0)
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

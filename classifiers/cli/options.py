"""Options that several commands share, each group declared once as a function's parameters."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from classifiers.errors import InputError
from classifiers.models.registry import MODELS

if TYPE_CHECKING:
    from classifiers.data.source import DataSource
    from classifiers.evaluation.splits import Split

Command = Callable[..., None]
Venue = AbstractContextManager[None]


def option(help: str, metavar: str | None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


def sharing(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command each group's options, and the group's value as the parameter of its name."""

    def decorate(command: Command) -> Command:
        shared = {name: inspect.signature(group).parameters for name, group in groups.items()}

        @wraps(command)
        def whole(**given: Any) -> None:
            for name, group in groups.items():
                given[name] = group(**{key: given.pop(key) for key in shared[name]})
            command(**given)

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for parameter in shared.get(name, {name: own}).values()
        ]
        vars(whole)["__signature__"] = inspect.Signature(parameters)
        whole.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return whole

    return decorate


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Preset = Annotated[str | None, option("default, fast, or one of its own.", "NAME")]
Regions = Annotated[
    list[str] | None,
    option("rect:X,Y,W,H, centre, face, saliency, auto or none; @2 is a rate.", "SPEC"),
]
Boxes = Annotated[Path | None, option("A table with a box for each picture.", "FILE")]
Pca = Annotated[int | None, option("Keep N principal components first.", "N")]
_DATA = typer.Argument(
    metavar="DATA", help="A table, a file of arrays, a folder or zip of pictures, or example:NAME."
)


def data_options(
    data: Annotated[str | None, _DATA] = None,
    inputs: Annotated[
        str | None, option("The variable, or columns, to learn from.", "NAME")
    ] = None,
    targets: Annotated[str | None, option("The variable or column of labels.", "NAME")] = None,
    labels_file: Annotated[str | None, option("Take the labels from this file.", "FILE")] = None,
    test: Annotated[str | None, option("Test on this data.", "DATA")] = None,
    test_labels_file: Annotated[str | None, option("And its labels from this.", "FILE")] = None,
    groups: Annotated[
        str | None, option("A column, a variable or 'subfolder', never split.", "NAME")
    ] = None,
    sheet: Annotated[str | None, option("The sheet of a workbook.", "NAME")] = None,
    categories: Annotated[
        list[str] | None, option("Read this column as categories.", "NAME")
    ] = None,
    decimal: Annotated[str | None, option("The decimal mark.", "dot|comma")] = None,
    encoding: Annotated[str | None, option("Of the text, such as cp1250.", "NAME")] = None,
    samples_in: Annotated[str | None, option("For a square matrix.", "rows|columns")] = None,
    image_shape: Annotated[
        str | None, option("Each row is such a picture; or none.", "HxW")
    ] = None,
    transpose: Annotated[
        bool, option("Turn pictures that lie on their side.", None, "--transpose")
    ] = False,
    size: Annotated[str | None, option("Resize the pictures; or original.", "HxW")] = None,
    fit: Annotated[str | None, option("How to resize them.", "pad|crop|stretch")] = None,
    grey: Annotated[bool, option("Read picture files as grey.", None, "--grey")] = False,
    letter_case: Annotated[
        str | None, option("For labels that differ only in it.", "merge|keep")
    ] = None,
    rename: Annotated[list[str] | None, option("Rename a class.", "OLD=NEW")] = None,
    leave_out: Annotated[list[str] | None, option("Leave a class out.", "CLASS")] = None,
) -> "DataSource | None":
    given = {name: value for name, value in locals().items() if value and name != "data"}
    from classifiers.data.source import DataSource

    if rename:
        given["rename"] = dict(assignment(text, "--rename", "OLD=NEW") for text in rename)
    return None if data is None else DataSource(data, **given)


@dataclass(frozen=True)
class Recipe:
    """What to train, as typed."""

    model: str | None
    preset: str | None
    settings: list[str] | None
    regions: list[str] | None
    boxes: Path | None
    pca: int | None


def model_options(
    model: Annotated[str | None, option(f"One of {', '.join(MODELS)}.", "NAME")] = None,
    preset: Preset = None,
    settings: Annotated[
        list[str] | None, option("A parameter, such as hidden=700,5000.", "KEY=VALUE", "--set")
    ] = None,
    region: Regions = None,
    boxes: Boxes = None,
    pca: Pca = None,
) -> Recipe:
    return Recipe(model, preset, settings, region, boxes, pca)


def split_options(
    holdout: Annotated[float | None, option("The share tested (0.3).", "FRACTION")] = None,
    folds: Annotated[int | None, option("Cross-validate in K folds.", "K")] = None,
    seed: Annotated[int | None, option("For the split and the weights (0).", "N")] = None,
    seal: Annotated[float | None, option("Set this share aside, unseen.", "FRACTION")] = None,
    final: Annotated[bool, option("Test on the sealed part.", None, "--final")] = False,
) -> "Split":
    from classifiers.evaluation.splits import Split

    return Split(holdout, folds, seed or 0, seal, final)


def venue_options(
    device: Annotated[str, option("What to train on (auto).", "auto|cpu|cuda")] = "auto",
    scheduler: Annotated[str | None, option("Spread the work over Dask.", "ADDRESS")] = None,
) -> Venue:
    from classifiers.venue import using

    return using(device, scheduler)


def assignment(text: str, name: str, form: str) -> tuple[str, str]:
    """A name may hold '=' itself, as '<=50K' does; a value may not."""
    key, equals, value = text.rpartition("=")
    if not equals:
        raise InputError(f"{name} takes {form}, not '{text}'.")
    return key.strip(), value

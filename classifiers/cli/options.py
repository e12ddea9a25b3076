"""Options that several commands share, each group declared once as a function's parameters."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from classifiers.io.options import OPTIONS, Option
from classifiers.models.registry import MODELS
from classifiers.preprocessing.registry import STEPS
from classifiers.utils.errors import InputError, flag

if TYPE_CHECKING:
    from classifiers.evaluation.splits import Split
    from classifiers.io.source import DataSource

Command = Callable[..., None]
ExecutionContext = AbstractContextManager[None]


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
Boxes = Annotated[Path | None, option("A table with a box for each image.", "FILE")]
Positive = Annotated[str | None, option("Of two classes, the positive one.", "CLASS")]
Threshold = Annotated[float | None, option("The probability that it must exceed (0.5).", "P")]
KeepSplit = Annotated[
    Path | None, option("Keep each sample's side in this file, as the data changes.", "FILE")
]
_DATA = typer.Argument(
    metavar="DATA", help="A table, a file of arrays, a folder or zip of images, or example:NAME."
)


def data_options(data: str | None, **given: Any) -> "DataSource | None":
    """Return the source that DATA and the reading options name, or None without DATA."""
    from classifiers.io.source import DataSource

    given = {name: value for name, value in given.items() if value}
    for name in (name for name in given if OPTIONS[name].kind == "pairs"):
        pairs = (assignment(text, flag(name), OPTIONS[name].form) for text in given[name])
        given[name] = dict(pairs)
    return None if data is None else DataSource(data, **given)


def _parameter(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def _reading_parameter(name: str, declared: Option) -> inspect.Parameter:
    if declared.kind == "switch":
        return _parameter(name, Annotated[bool, option(declared.help, None, flag(name))], False)
    takes = list[str] | None if declared.kind in ("names", "pairs") else str | None
    form = "|".join(declared.words) or declared.form
    return _parameter(name, Annotated[takes, option(declared.help, form)])


vars(data_options)["__signature__"] = inspect.Signature(
    [
        _parameter("data", Annotated[str | None, _DATA]),
        *(_reading_parameter(name, declared) for name, declared in OPTIONS.items()),
    ]
)


def step_options(**given: str | None) -> dict[str, str]:
    """Return the main parameter, as typed, of each registered step whose option is given."""
    return {name: text for name, text in given.items() if text is not None}


vars(step_options)["__signature__"] = inspect.Signature(
    [
        _parameter(name, Annotated[str | None, option(entry.about, entry.metavar)])
        for name, entry in STEPS.items()
    ]
)


@dataclass(frozen=True)
class Recipe:
    """What to train, as typed."""

    model: str | None
    preset: str | None
    settings: list[str] | None
    regions: list[str] | None
    boxes: Path | None


def model_options(
    model: Annotated[str | None, option(f"One of {', '.join(MODELS)}.", "NAME")] = None,
    preset: Preset = None,
    settings: Annotated[
        list[str] | None, option("A parameter, such as hidden=700,5000.", "KEY=VALUE", "--set")
    ] = None,
    region: Regions = None,
    boxes: Boxes = None,
) -> Recipe:
    return Recipe(model, preset, settings, region, boxes)


def split_options(
    holdout: Annotated[float | None, option("The share tested (0.3).", "FRACTION")] = None,
    folds: Annotated[int | None, option("Cross-validate in K folds.", "K")] = None,
    seed: Annotated[int | None, option("For the split and the weights (0).", "N")] = None,
    seal: Annotated[float | None, option("Set this share aside, unseen.", "FRACTION")] = None,
    final: Annotated[bool, option("Test on the sealed set.", None, "--final")] = False,
) -> "Split":
    from classifiers.evaluation.splits import Split

    return Split(holdout, folds, seed or 0, seal, final)


def execution_options(
    device: Annotated[str, option("What to train on (auto).", "auto|cpu|cuda")] = "auto",
    scheduler: Annotated[str | None, option("Spread the work over Dask.", "ADDRESS")] = None,
) -> ExecutionContext:
    from classifiers.execution.context import using

    return using(device, scheduler)


def assignment(text: str, name: str, form: str) -> tuple[str, str]:
    """A name may hold '=' itself, as '<=50K' does; a value may not."""
    key, equals, value = text.rpartition("=")
    if not equals:
        raise InputError(f"{name} takes {form}, not '{text}'.")
    return key.strip(), value

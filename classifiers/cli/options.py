"""Options that several commands share, each group declared once as a function's parameters.

Imports are inside the functions, so that `reml --help` is instant.
"""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from classifiers.execution.context import using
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
    """Return the declaration of an option. Without `names`, its flag is its parameter's name."""
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


def sharing(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command each group's options, and the group's value as the parameter of its name."""

    def decorate(command: Command) -> Command:
        group_parameters = {
            name: inspect.signature(group).parameters for name, group in groups.items()
        }

        @wraps(command)
        def with_groups(**given: Any) -> None:
            for name, group in groups.items():
                options = {key: given.pop(key) for key in group_parameters[name]}
                given[name] = group(**options)
            command(**given)

        # Typer reads the signature, where each group's options take the place of its parameter.
        parameters: list[inspect.Parameter] = []
        for name, parameter in inspect.signature(command).parameters.items():
            parameters += group_parameters[name].values() if name in groups else [parameter]
        _set_signature(with_groups, parameters)
        with_groups.__annotations__ = {param.name: param.annotation for param in parameters}
        return with_groups

    return decorate


def _set_signature(function: Callable[..., Any], parameters: list[inspect.Parameter]) -> None:
    """Have a function that takes any keywords appear to take these."""
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(function)["__signature__"] = inspect.Signature(keywords)


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Preset = Annotated[str | None, option("default, fast, or one of its own.", "NAME")]
Regions = Annotated[
    list[str] | None,
    option("rect:X,Y,W,H, centre, face, saliency, auto or none; @2 is a weight.", "SPEC"),
]
Features = Annotated[
    str | None,
    option("Of images; auto is pretrained for photographs.", "auto|pixels|pretrained"),
]
Boxes = Annotated[Path | None, option("A table with a box for each image.", "FILE")]
Positive = Annotated[str | None, option("Of two classes, the positive one (the second).", "CLASS")]
Threshold = Annotated[float | None, option("The probability that it must exceed (0.5).", "P")]
KeepSplit = Annotated[
    Path | None,
    option("Keep each sample's side in this file, and count uses of the sealed set.", "FILE"),
]
_DATA = typer.Argument(
    metavar="DATA", help="A table, a file of arrays, a folder or zip of images, or example:NAME."
)


def data_options(data: str | None, **given: Any) -> "DataSource | None":
    """Return the source that DATA and the reading options name, or None without DATA."""
    from classifiers.io.source import DataSource

    given = {name: value for name, value in given.items() if value}
    for name, texts in given.items():
        if OPTIONS[name].kind == "pairs":
            given[name] = dict(assignment(text, flag(name), OPTIONS[name].form) for text in texts)
    return None if data is None else DataSource(data, **given)


def _parameter(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def _reading_parameter(name: str, declared: Option) -> inspect.Parameter:
    """Return the parameter by which Typer offers one reading option."""
    if declared.kind == "switch":
        switch = Annotated[bool, option(declared.help, None, flag(name))]
        return _parameter(name, switch, default=False)
    takes = list[str] | None if declared.kind in ("names", "pairs") else str | None
    form = "|".join(declared.words) or declared.form
    return _parameter(name, Annotated[takes, option(declared.help, form)])


_set_signature(
    data_options,
    [
        _parameter("data", Annotated[str | None, _DATA]),
        *(_reading_parameter(name, declared) for name, declared in OPTIONS.items()),
    ],
)


def step_options(**given: str | None) -> dict[str, str]:
    """Return the main parameter, as typed, of each registered step whose option is given."""
    return {name: text for name, text in given.items() if text is not None}


_set_signature(
    step_options,
    [
        _parameter(name, Annotated[str | None, option(entry.about, entry.metavar)])
        for name, entry in STEPS.items()
    ],
)


@dataclass(frozen=True)
class Recipe:
    """A recipe says what to train, as the user typed it."""

    model: str | None
    preset: str | None
    settings: list[str] | None
    regions: list[str] | None
    boxes: Path | None
    features: str | None


def model_options(
    model: Annotated[str | None, option(f"One of {', '.join(MODELS)}.", "NAME")] = None,
    preset: Preset = None,
    settings: Annotated[
        list[str] | None, option("A parameter, such as hidden=700,5000.", "KEY=VALUE", "--set")
    ] = None,
    region: Regions = None,
    boxes: Boxes = None,
    features: Features = None,
) -> Recipe:
    """Return the options that say what to train."""
    return Recipe(model, preset, settings, region, boxes, features)


def split_options(
    holdout: Annotated[float | None, option("The share tested (0.3).", "FRACTION")] = None,
    folds: Annotated[int | None, option("Cross-validate in K folds.", "K")] = None,
    seed: Annotated[int | None, option("For the split and the weights (0).", "N")] = None,
    seal: Annotated[float | None, option("Set this share aside, unseen.", "FRACTION")] = None,
    final: Annotated[bool, option("Test on the sealed set.", None, "--final")] = False,
) -> "Split":
    """Return the split that the options describe."""
    from classifiers.evaluation.splits import Split

    return Split(holdout, folds, seed or 0, seal, final)


def execution_options(
    device: Annotated[str, option("What to train on (auto).", "auto|cpu|cuda")] = "auto",
    scheduler: Annotated[str | None, option("Spread the work over Dask.", "ADDRESS")] = None,
) -> ExecutionContext:
    """Return the context inside which work runs on that device and cluster."""

    return using(device, scheduler)


def assignment(text: str, name: str, form: str) -> tuple[str, str]:
    """Return the key and the value of KEY=VALUE, as given to the option `name`.

    A key may hold '=' itself, as '<=50K' does; a value may not.
    """
    key, equals, value = text.rpartition("=")
    if not equals:
        raise InputError(f"{name} takes {form}, not '{text}'.")
    return key.strip(), value

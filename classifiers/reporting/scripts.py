"""A job as Python, or as a command, that gives its numbers again."""

import os
import re
import shlex
from dataclasses import fields, replace
from pprint import pformat
from typing import Any

from classifiers.core.job import Job
from classifiers.evaluation.splits import Split
from classifiers.io.options import OPTIONS
from classifiers.preprocessing.registry import STEPS
from classifiers.utils.errors import flag
from classifiers.utils.parameters import as_text

_SAFE_ON_WINDOWS = re.compile(r"[\w .,:/\\=@+-]*")


def as_python(job: Job) -> str:
    job, plain = portable(job), Job("", job.model)
    lines = [f"DataSource({_keywords(job.data.given())})", repr(job.model)]
    for name in (field.name for field in fields(job)):
        value = getattr(job, name)
        if name == "split":
            given = {key: item for key, item in vars(value).items() if item != vars(Split())[key]}
            lines.append(f"split=Split({_keywords(given)})")
        elif name == "steps":
            keywords = job.step_keywords()
            lines += [f"{step}={keywords[step]!r}" for step in job.steps]
        elif name != "data" and value != getattr(plain, name):
            lines.append(f"{name}={pformat(value, sort_dicts=False, width=90)}")
    return (
        "from classifiers import DataSource, Job, Split, run\n\n"
        + "job = Job(\n"
        + "".join(f"    {line},\n" for line in lines)
        + ")\nresult = run(job)\nprint(result.accuracy)\nprint(result.confusion)\n"
    )


def as_command(job: Job, job_file: str | os.PathLike[str] | None = None) -> str | None:
    """None if options are not enough: then write `portable(job).to_json()` to a `job_file`."""
    words = ["--job", os.fspath(job_file)] if job_file else _options(portable(job))
    if words is None:
        return None
    if os.name != "nt":
        return shlex.join(["reml", "train", *words])
    if not job_file and not all(map(_SAFE_ON_WINDOWS.fullmatch, words)):
        return None  # Its two shells quote differently.
    return " ".join(["reml train", *(w if re.fullmatch(r"[\w-]+", w) else f'"{w}"' for w in words)])


def portable(job: Job) -> Job:
    """It then runs from any folder."""
    return replace(job, data=job.data.absolute())


def _options(job: Job) -> list[str] | None:
    data, split = job.data.given(), job.split
    listed = data.get("inputs") if isinstance(data.get("inputs"), tuple) else ()
    awkward = any("," in name for name in listed or ()) or any(
        "=" in new or old != old.strip() for old, new in job.data.rename.items()
    )
    if (
        awkward
        or job.boxes
        or not all(job.steps.values())  # A step with no parameter given has no option.
        or job.by_fold
        or job.caveats
        or split != split.unpinned()
        or job.control is not None
        or (job.data.test and (split.holdout or split.folds) and not split.sealed)
    ):
        return None
    parameters = (
        job.parameters if job.seed == split.seed else {"random_state": job.seed} | job.parameters
    )
    parameters = dict(parameters)
    step_options = {}
    for step, values in job.steps.items():
        for name, value in values.items():
            if name == STEPS[step].main_parameter:
                step_options[step] = _as_word(value)
            else:
                parameters[f"{step}.{name}"] = value
    given = {
        "model": job.model,
        "preset": None if job.preset == "default" else job.preset,
        "set": [f"{name}={_as_word(value)}" for name, value in parameters.items()],
        "region": None if job.regions is None else list(job.regions or ["none"]),
        **step_options,
        **{name: getattr(split, name) for name in ("holdout", "folds", "seed", "final")},
        "seal": split.sealed,
        "positive": job.positive,
        "threshold": None if job.threshold is None else repr(job.threshold),
    }
    for name, value in data.items():
        if isinstance(value, tuple) and OPTIONS[name].joined_by:
            value = OPTIONS[name].joined_by.join(map(str, value))
        given[name] = [f"{a}={b}" for a, b in value.items()] if isinstance(value, dict) else value
    words = [str(given.pop("path"))]
    for name, value in given.items():
        for each in value if isinstance(value, list | tuple) else [value]:
            if each:
                words += [flag(name)] if each is True else [flag(name), str(each)]
    return words


def _as_word(value: Any) -> str:
    """Return a parameter's value as the command reads it, with every digit and no space."""
    return as_text(value, 17).replace(" ", "")


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())

"""A job as Python, or as a command, that gives its numbers again."""

import os
import re
import shlex
from dataclasses import fields, replace
from pprint import pformat
from textwrap import fill
from typing import Any

from classifiers.core.feature_choice import without_fallback_caveat
from classifiers.core.job import Job
from classifiers.evaluation.splits import Split
from classifiers.features.description import features_in_words
from classifiers.io.options import OPTIONS
from classifiers.io.source import DataSource
from classifiers.models.registry import find_model
from classifiers.preprocessing.registry import STEPS
from classifiers.utils.errors import flag
from classifiers.utils.parameters import as_text

_SAFE_ON_WINDOWS = re.compile(r"[\w .,:/\\=@+-]*")
_NEEDS_NO_QUOTES = re.compile(r"[\w-]+")
_COMMENT_WIDTH = 88
_ALL_DIGITS = 17  # Significant digits that give back any float exactly.
_SCRIPT = """\
from classifiers import DataSource, Job, Split, run

{comment}job = Job(
{arguments})
result = run(job)
print(result.accuracy)
print(result.confusion)
"""


def as_python(job: Job, *, has_photographs: bool = True) -> str:
    """Return a Python script that runs a job again, from any folder.

    Parameters
    ----------
    job : Job
        The job, such as `result.job`.
    has_photographs : bool, default=True
        Whether its images may be photographs, as `result.has_photographs` says. If they are not,
        the script need not ask for pixels.

    Returns
    -------
    script : str
        Its text. It prints the accuracy and the confusion matrix.

    Examples
    --------
    >>> from classifiers import Job, as_python
    >>> print(as_python(Job("example:wine", "svm", pca=5)))
    from classifiers import DataSource, Job, Split, run
    ...
        pca=5,
    ...
    result = run(job)
    ...
    """
    job = portable(_without_needless_features(job, has_photographs))
    lines = [f"    {argument},\n" for argument in _job_arguments(job)]
    return _SCRIPT.format(comment=_comment(job), arguments="".join(lines))


def as_command(
    job: Job, job_file: str | os.PathLike[str] | None = None, *, has_photographs: bool = True
) -> str | None:
    """Return a `reml train` command that runs a job again, from any folder.

    Parameters
    ----------
    job : Job
        The job, such as `result.job`.
    job_file : str or path, optional
        A file that the command is to read the job from. It is not written here: write
        `job.to_json()` to it, with absolute paths in the job's data.
    has_photographs : bool, default=True
        As for `as_python`.

    Returns
    -------
    command : str or None
        The command, quoted for this system. It is None if options cannot express the job, as with
        boxes for single images. Then give a `job_file`.

    Examples
    --------
    >>> from classifiers import Job, as_command
    >>> as_command(Job("example:wine", "svm", pca=5))
    'reml train ...example:wine... --model svm --pca 5'
    """
    if job_file:
        words = ["--job", os.fspath(job_file)]
    else:
        job = portable(_without_needless_features(job, has_photographs))
        if _needs_job_file(job):
            return None
        words = _command_words(job)
    if os.name != "nt":
        return shlex.join(["reml", "train", *words])
    if not job_file and not all(_SAFE_ON_WINDOWS.fullmatch(word) for word in words):
        return None  # Its two shells quote differently.
    quoted = [word if _NEEDS_NO_QUOTES.fullmatch(word) else f'"{word}"' for word in words]
    return " ".join(["reml", "train", *quoted])


def portable(job: Job) -> Job:
    """Return the job with absolute paths, so that it runs from any folder.

    If it fell back on pixels, it now asks for them, whether or not the network is there.
    """
    return replace(without_fallback_caveat(job), data=job.data.absolute())


def _without_needless_features(job: Job, has_photographs: bool) -> Job:
    """Return the job with "auto" in the place of "pixels", if that can only mean the same."""
    if job.features == "pixels" and (not has_photographs or find_model(job.model).convolutional):
        return replace(job, features="auto")
    return job


def _comment(job: Job) -> str:
    """Return lines of Python that say which network the job uses, or "" if it names none."""
    if job.features != "pretrained":
        return ""
    regions = find_model(job.model).regions if job.regions is None else job.regions
    text = features_in_words(has_regions=bool(regions)).replace("×", "x")
    return fill(text, _COMMENT_WIDTH, initial_indent="# ", subsequent_indent="# ") + "\n"


def _job_arguments(job: Job) -> list[str]:
    """Return the arguments of `Job(...)` as Python text, without those at their defaults."""
    default_job = Job("", job.model)
    arguments = [f"DataSource({_keywords(job.data.given())})", repr(job.model)]
    for field in fields(job):
        value = getattr(job, field.name)
        if field.name == "split":
            defaults = vars(Split())
            changed = {name: item for name, item in vars(value).items() if item != defaults[name]}
            arguments.append(f"split=Split({_keywords(changed)})")
        elif field.name == "steps":
            keywords = job.step_keywords()
            arguments += [f"{step}={keywords[step]!r}" for step in job.steps]
        elif field.name != "data" and value != getattr(default_job, field.name):
            arguments.append(f"{field.name}={pformat(value, sort_dicts=False, width=90)}")
    return arguments


def _needs_job_file(job: Job) -> bool:
    """Return whether the job has anything that the command's options cannot express."""
    split = job.split
    ignores_test_file = job.data.test and (split.holdout or split.folds) and not split.sealed
    has_step_without_parameters = not all(job.steps.values())  # No option would turn it on.
    return bool(
        _has_ambiguous_names(job.data)
        or ignores_test_file
        or has_step_without_parameters
        or job.boxes
        or job.by_fold
        or job.caveats
        or job.control is not None
        or split != split.unpinned()
    )


def _has_ambiguous_names(source: DataSource) -> bool:
    """Return whether the command would split or trim the name of a column or a class."""
    if isinstance(source.inputs, tuple) and any("," in name for name in source.inputs):
        return True
    return any("=" in new or old != old.strip() for old, new in source.rename.items())


def _command_words(job: Job) -> list[str]:
    """Return the words after `reml train`. A list of values repeats its option."""
    options = _training_options(job) | _reading_options(job.data)
    words = [str(options.pop("path"))]
    for name, given in options.items():
        values = given if isinstance(given, list | tuple) else [given]
        for value in values:
            if value is True:
                words.append(flag(name))
            elif value:
                words += [flag(name), str(value)]
    return words


def _training_options(job: Job) -> dict[str, Any]:
    """Return the value of each option for the classifier, the steps and the split."""
    split = job.split
    parameters = dict(job.parameters)
    if job.seed != split.seed:  # --seed sets both.
        parameters = {"random_state": job.seed} | parameters
    step_options = {}
    for step, step_parameters in job.steps.items():
        for name, value in step_parameters.items():
            if name == STEPS[step].main_parameter:
                step_options[step] = _as_word(value)
            else:
                parameters[f"{step}.{name}"] = value
    return {
        "model": job.model,
        "preset": None if job.preset == "default" else job.preset,
        "set": [f"{name}={_as_word(value)}" for name, value in parameters.items()],
        "region": None if job.regions is None else list(job.regions or ["none"]),
        "features": None if job.features == "auto" else job.features,
        **step_options,
        "holdout": split.holdout,
        "folds": split.folds,
        "seed": split.seed,
        "final": split.final,
        "seal": split.sealed,
        "positive": job.positive,
        "threshold": None if job.threshold is None else repr(job.threshold),
    }


def _reading_options(source: DataSource) -> dict[str, Any]:
    """Return the data's path, and the value of each option that it is read by."""
    options = source.given()
    for name, value in options.items():
        if isinstance(value, tuple) and OPTIONS[name].joined_by:
            options[name] = OPTIONS[name].joined_by.join(map(str, value))
        elif isinstance(value, dict):
            options[name] = [f"{old}={new}" for old, new in value.items()]
    return options


def _as_word(value: Any) -> str:
    """Return a parameter's value as the command reads it, with every digit and no space."""
    return as_text(value, _ALL_DIGITS).replace(" ", "")


def _keywords(values: dict[str, Any]) -> str:
    """Return the values as the keyword arguments of a Python call."""
    return ", ".join(f"{name}={value!r}" for name, value in values.items())

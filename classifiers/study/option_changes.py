"""What a change to one reading option means for the others."""

from dataclasses import replace
from typing import Any

from classifiers.data.dataset import Precaution
from classifiers.io.options import DEFAULTS, OPTIONS
from classifiers.io.source import DataSource


def with_options(source: DataSource, options: dict[str, Any]) -> DataSource | None:
    """Return the source with these options, or None if it has them already.

    Options that were chosen for what the new ones replace go back to their defaults.
    """
    changes = {name: value for name, value in options.items() if getattr(source, name) != value}
    if not changes:
        return None
    resets = {old: getattr(DEFAULTS, old) for name in changes for old in OPTIONS[name].outdates}
    changes = resets | changes

    # A column that gets another role stops being an input.
    reassigned = (changes.get("targets"), changes.get("groups"))
    for option in ("inputs", "keep"):
        columns = getattr(source, option)
        if isinstance(columns, tuple) and option not in changes:
            changes[option] = tuple(name for name in columns if name not in reassigned)
    return replace(source, **changes, digest=None)


def options_that_undo(precaution: Precaution, source: DataSource) -> dict[str, Any]:
    """Return the options under which the reader does not take this precaution against a leak."""
    if OPTIONS[precaution.option].kind == "names":
        return {precaution.option: (*getattr(source, precaution.option), precaution.value)}
    return {precaution.option: precaution.value}

"""Which variables of a file are the inputs, the targets and the groups."""

import numpy as np

from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.groups import GROUP_NAME, could_be_groups, declines_groups
from classifiers.io.labels import as_labels
from classifiers.io.request import Request
from classifiers.utils.errors import InputError


def choose_inputs(file: Variables, request: Request) -> Variable:
    """Return the variable that the user or the schema names, or else the likely one."""
    options, schema = request.options, request.schema
    request.offer("inputs", file.described())
    if isinstance(options.inputs, tuple):  # These are columns of its one matrix.
        only = next(iter(file.by_name.values())) if len(file.by_name) == 1 else None
        return only or file.likely_inputs([])
    name = options.inputs or (schema and file.counterpart(schema.inputs))
    if name is None and [variable.kind for variable in file.by_name.values()] == ["records"]:
        name = next(iter(file.by_name))
    name = name or file.inputs
    return file.find(name) if name else file.likely_inputs([options.targets, options.groups])


def choose_targets(
    file: Variables, counts: set[int], inputs: str | None, request: Request
) -> Variable | None:
    """Return the variable of labels, or None if there is none.

    `counts` are the numbers of samples that the inputs could have.
    """
    options, schema = request.options, request.schema
    request.offer("targets", file.described())
    name = options.targets or (schema and file.counterpart(schema.targets)) or file.targets
    if name is not None and name == inputs:
        raise InputError(f"'{name}' cannot be both the inputs and the targets. Choose one.")
    if name is not None and (name in file.by_name or len(file.by_name) > 1 or inputs is None):
        return file.find(name)
    return file.likely_targets(counts, [inputs, request.setting("groups")])


def choose_groups(file: Variables, n_samples: int, targets: str, request: Request) -> str | None:
    """Return the variable that the user or the schema names, or else one of repeating people."""
    lists = {
        name: variable.about
        for name, variable in file.by_name.items()
        if n_samples in variable.shape and variable.could_label
    }
    if len(lists) > 1:
        request.offer("groups", lists)
    if request.schema is not None:
        name = file.counterpart(request.schema.groups)
        return name if name in lists else None
    if request.options.groups is not None:
        return None if declines_groups(request, file.by_name) else request.options.groups
    for name in lists:
        if name != targets and GROUP_NAME.fullmatch(file.role(name).removesuffix("s")):
            values = as_labels(file.by_name[name].values, name).astype(str)
            counts = np.unique(values, return_counts=True)[1]
            if could_be_groups(counts) and (values != "").all():
                return name
    return None


def groups_in(file: Variables, name: str | None, n_samples: int) -> np.ndarray | None:
    """Return each sample's group, from the variable of this name."""
    if name is None:
        return None
    groups = as_labels(file.find(name).values, name).astype(str)
    if len(groups) != n_samples or (groups == "").any():
        raise InputError(
            f"'{name}' gives a group for {(groups != '').sum():,} samples, but there are "
            f"{n_samples:,}. Give each sample one."
        )
    return groups

"""Choose which variables of a file are the inputs, the targets and the groups."""

from collections.abc import Callable

import numpy as np

from classifiers.io.arrays.names import set_of, stem, suggests_inputs, suggests_labels
from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.groups import GROUP_NAME, could_be_groups, declines_groups
from classifiers.io.labels import as_labels
from classifiers.io.request import Request
from classifiers.utils.errors import InputError


def choose_inputs(file: Variables, request: Request) -> Variable:
    """Return the variable of inputs that the user or the schema names, or else the likely one."""
    options = request.options
    request.offer("inputs", file.descriptions())
    variables = list(file.by_name.values())
    if isinstance(options.inputs, tuple):  # The user named columns of the file's one matrix.
        return variables[0] if len(variables) == 1 else _likely_inputs(file, taken=[])

    name = options.inputs or None
    if name is None and request.schema is not None:
        name = file.counterpart(request.schema.inputs)
    if name is None and len(variables) == 1 and variables[0].kind == "records":
        return variables[0]
    name = name or file.inputs
    if name:
        return file.find(name)
    return _likely_inputs(file, taken=[options.targets, options.groups])


def choose_targets(
    file: Variables, sample_counts: set[int], inputs: str | None, request: Request
) -> Variable | None:
    """Return the variable of labels, or None if there is none.

    `sample_counts` are the numbers of samples that the inputs could have. `inputs` is their name,
    or None if they are in another file.
    """
    request.offer("targets", file.descriptions())
    name = request.options.targets
    if not name and request.schema is not None:
        name = file.counterpart(request.schema.targets)
    name = name or file.targets
    if name is not None:
        if name == inputs:
            raise InputError(f"'{name}' cannot be both the inputs and the targets. Choose one.")
        # If the inputs are the file's only variable, another name may be one of their columns.
        may_be_a_column = inputs is not None and len(file.by_name) <= 1
        if name in file.by_name or not may_be_a_column:
            return file.find(name)
    return _likely_targets(file, sample_counts, taken=[inputs, request.setting("groups")])


def choose_groups(file: Variables, n_samples: int, targets: str, request: Request) -> str | None:
    """Return the variable that the user or the schema names, or else one of repeating people."""
    candidates = {
        name: variable.description
        for name, variable in file.by_name.items()
        if n_samples in variable.shape and variable.could_be_labels
    }
    if len(candidates) > 1:  # One of them is the labels.
        request.offer("groups", candidates)
    if request.schema is not None:
        name = file.counterpart(request.schema.groups)
        return name if name in candidates else None
    if request.options.groups is not None:
        return None if declines_groups(request, file.by_name) else request.options.groups

    for name in candidates:
        singular = stem(name).removesuffix("s")
        if name != targets and GROUP_NAME.fullmatch(singular):
            groups = as_labels(file.by_name[name].values, name).astype(str)
            _, group_sizes = np.unique(groups, return_counts=True)
            if could_be_groups(group_sizes) and (groups != "").all():
                return name
    return None


def groups_in(file: Variables, name: str | None, n_samples: int) -> np.ndarray | None:
    """Return each sample's group from the variable of this name, or None if no name is given."""
    if name is None:
        return None
    groups = as_labels(file.find(name).values, name).astype(str)
    if len(groups) != n_samples or (groups == "").any():
        raise InputError(
            f"'{name}' gives a group for {(groups != '').sum():,} samples, but there are "
            f"{n_samples:,}. Give each sample one."
        )
    return groups


def named_as_labels(file: Variables, inputs: str) -> str | None:
    """Return the one variable beside the inputs with a name such as "y" or "labels", or None."""
    others = _candidates(file, taken=[inputs])
    names = [variable.name for variable in others if suggests_labels(variable.name)]
    return names[0] if len(names) == 1 else None


def _likely_inputs(file: Variables, taken: list[str | None]) -> Variable:
    """Return the variable that looks most like inputs, or raise InputError if that is unclear."""

    def has_labels_beside_it(inputs: Variable) -> bool:
        """Return whether another variable could give a label for each of these samples."""
        return any(
            max(other.shape, default=0) in inputs.shape and other.could_be_labels
            for other in _candidates(file, taken=[inputs.name])
        )

    numeric = [
        variable
        for variable in _candidates(file, taken)
        if variable.kind == "numbers" and variable.size > 1
    ]
    likely = _narrow_down(
        numeric,
        lambda variable: not suggests_labels(variable.name),
        lambda variable: variable.size > max(variable.shape),  # It is more than a vector.
        has_labels_beside_it,
        lambda variable: not variable.could_be_labels,
        lambda variable: suggests_inputs(variable.name),
    )
    return _only_one(file, likely, option="inputs")


def _likely_targets(
    file: Variables, sample_counts: set[int], taken: list[str | None]
) -> Variable | None:
    """Return the variable that looks most like labels, or None if none could be.

    If none has the right length, a wrong or unreadable one is returned, so that the error which
    follows can say what is wrong with it. InputError is raised if the choice is unclear.
    """

    def repeats(variable: Variable) -> bool:
        """Return whether it could be labels that each occur at least twice on average."""
        if not variable.could_be_labels:
            return False
        return len(np.unique(variable.values)) <= max(variable.shape) / 2

    candidates = _candidates(file, taken)
    likely = [
        variable
        for variable in candidates
        if sample_counts.intersection(variable.shape) and variable.could_be_labels
    ]
    if not likely:
        likely = [variable for variable in candidates if suggests_labels(variable.name)]
    if not likely:
        likely = [
            variable for variable in candidates if variable.could_be_labels or variable.shape == ()
        ]
    likely = _narrow_down(
        likely,
        lambda variable: suggests_labels(variable.name),
        lambda variable: variable.shape != (),
        repeats,
    )
    likely = [variable for variable in likely if not _is_scalar(variable)]
    return _only_one(file, likely, option="targets") if likely else None


def _is_scalar(variable: Variable) -> bool:
    return variable.shape == () and variable.kind in ("numbers", "text")


def _candidates(file: Variables, taken: list[str | None]) -> list[Variable]:
    """Return the variables that are not `taken`, without test and validation arrays.

    Those follow their twin in the training set, and are candidates only if they have none.
    """
    training_stems = {stem(name) for name in file.by_name if set_of(name) == "training"}
    return [
        variable
        for name, variable in file.by_name.items()
        if name not in taken and (set_of(name) == "training" or stem(name) not in training_stems)
    ]


def _narrow_down(variables: list[Variable], *tests: Callable[[Variable], bool]) -> list[Variable]:
    """Filter the variables by each test in turn until one is left. Skip a test that all fail."""
    for test in tests:
        if len(variables) <= 1:
            break
        passing = [variable for variable in variables if test(variable)]
        if passing:
            variables = passing
    return variables


def _only_one(file: Variables, variables: list[Variable], option: str) -> Variable:
    """Return the only variable of the list, or raise InputError that asks for `option`."""
    if len(variables) == 1:
        return variables[0]
    raise InputError(
        f"It is not clear which variable holds the {option}: '{file.file}' has "
        f"{file.listing()}. Name the {option}.",
        option=option,
        usage=f"--{option} NAME",
    )

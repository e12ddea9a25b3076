"""Infer a training table's schema: what each column is for, and what its cells mean."""

from typing import NamedTuple

import numpy as np

from classifiers.data.dataset import Precaution
from classifiers.data.duplicates import copied_rows, first_equal_rows
from classifiers.data.schema import Column, Role, Schema
from classifiers.io.request import Request
from classifiers.io.tables import screening
from classifiers.io.tables.describe import describe_inputs, input_notices
from classifiers.io.tables.groups import likely_groups
from classifiers.io.tables.identifiers import IDS, id_column, identifiers_among, judge_columns
from classifiers.io.tables.labelled import Labelled, named_inputs
from classifiers.io.tables.table import Table
from classifiers.utils.errors import InputError, Message


class Inferred(NamedTuple):
    """This holds a schema, with what the user should know of the choices in it.

    `copy_of` marks the duplicate rows. It is None if they can be found from the features.
    """

    schema: Schema
    notices: list[str]
    precautions: list[Precaution]
    copy_of: np.ndarray | None = None


class _Choice(NamedTuple):
    """This holds the choice of columns.

    Attributes
    ----------
    inputs : list of str
        The columns to learn from.
    default_inputs : list of str
        The columns that would be learned from if the user had named none.
    group : str or None
        The column of groups.
    notices, precautions : list
        What to tell the user, and the offers to undo a choice.
    """

    inputs: list[str]
    default_inputs: list[str]
    group: str | None
    notices: list[str]
    precautions: list[Precaution]


def infer_schema(labelled: Labelled, request: Request) -> Inferred:
    """Choose the inputs and the groups of a training table, and describe each input."""
    table = labelled.table
    reserved = (labelled.target, labelled.group_name)
    verdicts = judge_columns(table, [name for name in table.columns if name not in reserved])
    choice = _choose_columns(labelled, verdicts, request)
    if not choice.inputs:
        raise _nothing_to_learn_from(labelled, choice.notices)

    inputs = describe_inputs(table, choice.inputs)
    schema = Schema(
        len(choice.inputs),
        _columns_with_roles(labelled, inputs, choice.group, verdicts),
        tuple(choice.inputs),
        targets=labelled.target,
        groups=choice.group,
        decimal=_decimal_mark(table),
    )
    # Duplicates are judged by the default inputs, so that no choice of inputs changes the split.
    copy_of = None
    if choice.default_inputs and set(choice.default_inputs) != set(choice.inputs):
        copy_of = _duplicate_rows(table, choice.default_inputs)
    return Inferred(schema, choice.notices + input_notices(inputs), choice.precautions, copy_of)


def _nothing_to_learn_from(labelled: Labelled, notices: list[str]) -> InputError:
    """Return the error for a table with no input left, with why each column was left out."""
    messages = [Message.of(notice) for notice in notices]
    cause = f"Besides '{labelled.target}', '{labelled.table.file}' has nothing to learn from."
    text = " ".join([cause, *(message.text for message in messages)])
    if any(message.option == "keep" for message in messages):
        remedy = "To learn from such a column, keep it."
        return InputError(f"{text} {remedy}", option="keep", usage="--keep NAME")
    return InputError(text)


def _choose_columns(labelled: Labelled, verdicts: dict[str, str], request: Request) -> _Choice:
    """Choose the inputs and the groups. `verdicts` is what `judge_columns` returned."""
    table = labelled.table
    options = request.options
    named = named_inputs(table, request)
    kept = [table.find(name) for name in options.keep]
    wanted = [*(named or ()), *kept]
    _refuse_second_role(labelled, wanted)

    free = _free_columns(labelled)
    unfit, perfect = screening.screen_columns(labelled, free, identifiers_among(free, verdicts))
    # What the user said of a column overrules the screening.
    settled = {*wanted, *(table.find(name) for name in options.categories)}
    left_out = {column: reason for column, reason in unfit.items() if column not in settled}
    perfect = [column for column in perfect if column not in settled]

    group = labelled.group_name
    if group is None:
        undecided = [column for column in free if column not in settled]
        people = _columns_of_people(labelled, undecided, left_out)
        left_out |= {column: IDS for column in people if column in undecided}
        if people and options.groups is None:
            group = people[0]
            left_out.pop(group, None)

    fit = [column for column in free if column not in left_out and column != group]
    default_inputs = [column for column in fit if column not in unfit]
    if named is not None:
        return _Choice(list(dict.fromkeys(wanted)), default_inputs, group, [], [])
    notices = screening.left_out_notices(table, left_out)
    notices += screening.possible_leak_notices(table, fit, perfect)
    return _Choice(fit, default_inputs, group, notices, screening.left_out_precautions(left_out))


def _taken_columns(labelled: Labelled) -> set[str | None]:
    """Return the columns that cannot be inputs: labels, groups, and those of the labels' file."""
    return {labelled.target, labelled.group_name, *labelled.shared}


def _free_columns(labelled: Labelled) -> list[str]:
    """Return the columns that may be inputs, in the order of the file."""
    taken = _taken_columns(labelled)
    return [column for column in labelled.table.columns if column not in taken]


def _refuse_second_role(labelled: Labelled, wanted_inputs: list[str]) -> None:
    """Raise InputError if the user wants to learn from a column that has another role."""
    taken = _taken_columns(labelled)
    for column in wanted_inputs:
        if column in taken:
            role = "targets" if column == labelled.target else "groups"
            raise InputError(f"'{column}' cannot be both an input and the {role}. Choose one.")


def _columns_of_people(
    labelled: Labelled, undecided: list[str], left_out: dict[str, str]
) -> list[str]:
    """Return the columns that could be the groups, the likeliest first."""
    candidates = [name for name in undecided if left_out.get(name) != screening.LABELS_AGAIN]
    candidates += [name for name in labelled.shared if name != labelled.target]
    return likely_groups(labelled.table, candidates, labelled.y)


def _columns_with_roles(
    labelled: Labelled, inputs: dict[str, Column], group: str | None, verdicts: dict[str, str]
) -> tuple[Column, ...]:
    """Return all the table's columns in order: the `inputs` as they are, the others with a role."""
    table = labelled.table
    unused = [
        column
        for column in (*labelled.shared, *_free_columns(labelled))
        if column not in inputs and column not in (group, labelled.target)
    ]
    id_name = id_column(table, unused, identifiers_among(unused, verdicts))
    roles: dict[str | None, Role] = {id_name: "id", group: "groups", labelled.target: "target"}
    return tuple(
        inputs.get(name) or Column(name, roles.get(name, "unused")) for name in table.columns
    )


def _decimal_mark(table: Table) -> str | None:
    """Return the mark with which the table's numbers were read, or None if none had one."""
    if table.decimal:
        return table.decimal
    has_floats = any(dtype.kind == "f" for dtype in table.frame.dtypes)
    return "." if has_floats else None


def _duplicate_rows(table: Table, columns: list[str]) -> np.ndarray:
    """Return which rows are copies of one another in these columns, as `copied_rows` gives it."""
    cells = table.frame[columns]
    for column in columns:
        if column in table.text_columns:
            is_numeric = table.kind(column) == "numbers"
            cells[column] = table.numbers(column) if is_numeric else table.words(column).codes
    X = cells.to_numpy(np.float64)
    return copied_rows(X, first_equal_rows(X))

"""Groups: the person, or other source, that several samples share."""

import re
from collections.abc import Container
from dataclasses import replace

import numpy as np

from classifiers.data.dataset import Dataset, Precaution
from classifiers.data.schema import Schema
from classifiers.io.options import NO_GROUPS, undoable
from classifiers.io.request import Request

_NUMBERED = r"[ _.#-]?(id|identifier|key|index|idx|label|no\.?|nr\.?|number|num|code|name|#)"
_PEOPLE = r"subject|subj|patient|participant|person|speaker|volunteer|donor|individual|writer"
# Without an ID's ending these could be categories, as 'student' is in a credit table.
_OTHERS = r"user|customer|client|student|animal|mouse|rat|specimen|household|pat|sub"
# The names under which files keep groups, such as 'subject', 'Patient ID' or 'user_no'.
GROUP_NAME = re.compile(
    rf"(id[ _.-])?({_PEOPLE})|(\w+[ _.-])?({_PEOPLE}|{_OTHERS}){_NUMBERED}|id|pid|ptid|mrn|usubjid",
    re.IGNORECASE,
)


def could_be_groups(counts: np.ndarray) -> bool:
    """Return whether a column can name people who repeat, given how often each value occurs.

    Just two distinct values are more likely a yes and a no.
    """
    return bool(np.count_nonzero(counts) > 2 and counts.max() > 1)


def with_groups(
    data: Dataset, groups: np.ndarray | None, name: str | None, request: Request
) -> Dataset:
    """Return the data with these groups, which came from the column or variable `name`.

    If the user did not ask for them, a notice says so, and how to undo it.
    """
    if groups is None or name is None:
        return data
    schema = replace(data.read_by or Schema(n_features=0, targets=data.targets), groups=name)
    data = replace(data, groups=groups, read_by=schema)
    if request.schema is not None or request.options.groups is not None:
        return data
    precaution = Precaution(f"Do not group by '{name}'", "groups", NO_GROUPS)
    text = f"'{name}' repeats, so each of its values stays on one side of the split."
    data = replace(data, precautions=(precaution, *data.precautions))
    return data.with_notices(undoable(text, "groups", NO_GROUPS))


def declines_groups(request: Request, names: Container[str]) -> bool:
    """Return whether the user asked for no groups.

    If one of the file's `names` is itself 'none', the user is taken to mean that column.
    """
    return request.options.groups == NO_GROUPS and NO_GROUPS not in names

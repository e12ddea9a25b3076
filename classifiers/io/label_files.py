"""Labels that stand apart from their samples: in another variable, or in a file of their own."""

from typing import TYPE_CHECKING

from classifiers.io.arrays.infer import choose_groups, choose_targets, groups_in
from classifiers.io.arrays.variables import Variable, Variables
from classifiers.io.labels import Labels, as_labels
from classifiers.io.request import Request
from classifiers.utils.errors import InputError

if TYPE_CHECKING:
    from classifiers.io.content import Content


def labels_from(file: "Content", sample_counts: set[int], request: Request) -> Labels:
    """Return the labels in a labels file.

    `sample_counts` are the numbers of samples that the data could have. A matrix gives two, since
    its samples may be its rows or its columns.
    """
    if not isinstance(file, Variables):
        from classifiers.io.tables.target import labels_of_table  # It brings pandas.

        return labels_of_table(file, sample_counts, request)
    targets = choose_targets(file, sample_counts, None, request)
    if targets is None:
        raise InputError(f"'{file.file}' has no list of labels. Choose another labels file.")
    return labels_in(file, targets, request)


def labels_in(file: Variables, targets: Variable, request: Request) -> Labels:
    """Return a variable as labels, with the groups that stand beside it."""
    y = as_labels(targets.values, targets.name, first=1 if file.matlab else 0)
    group_name = choose_groups(file, len(y), targets.name, request)
    groups = groups_in(file, group_name, len(y))
    return Labels(y, targets.name, groups, group_name)

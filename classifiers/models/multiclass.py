"""Several classes from machines that tell two apart.

Under one-against-one, the pairs run (0, 1), (0, 2) and so on. Margins have the shape
(n_samples, n_pairs), and are positive for a pair's first class.
"""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from classifiers.utils.onnx_graph import Value

_LIFT = 1e-6  # How far the winner of the vote is raised above the rest.


def count_machines(strategy: str, n_classes: int) -> int:
    """Return how many two-class machines a strategy takes."""
    return comb(n_classes, 2) if strategy == "one-against-one" else n_classes


def machine_sides(strategy: str, n_classes: int) -> list[tuple[int, ...]]:
    """Return the classes that each machine sees. It sets the first against the others."""
    classes = range(n_classes)
    if strategy == "one-against-one":
        return list(combinations(classes, 2))
    return [(first, *classes) for first in classes]


def class_scores(strategy: str, outputs: np.ndarray, n_classes: int) -> np.ndarray:
    """Return one column a class, from one column a machine."""
    return worst_margins(outputs, n_classes) if strategy == "one-against-one" else outputs


def _by_first_class(margins: np.ndarray, n_classes: int) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each class but the last, with its margins against the classes after it."""
    ends = np.arange(n_classes - 1, 1, -1).cumsum()
    return enumerate(np.split(margins, ends, axis=1))


def pair_votes(margins: np.ndarray, n_classes: int) -> np.ndarray:
    """Return each class's votes, with summed margins as a fraction that breaks ties.

    That is the rule of scikit-learn's `SVC(break_ties=True)`. Two classes keep their one margin.
    """
    if n_classes == 2:
        return np.hstack([margins, -margins]) / 2
    votes = np.zeros((len(margins), n_classes))
    sums = np.zeros_like(votes)
    for first, against_later in _by_first_class(margins, n_classes):
        votes[:, first] += (against_later >= 0).sum(1)
        votes[:, first + 1 :] += against_later < 0
        sums[:, first] += against_later.sum(1)
        sums[:, first + 1 :] -= against_later
    return votes + sums / (3 * (np.abs(sums) + 1))


def worst_margins(margins: np.ndarray, n_classes: int) -> np.ndarray:
    """Return class scores with the winner of `pair_votes` on top, which also tell how clear it is.

    A class scores its worst margin against any other. That picks the class that wins all its
    pairs; where none does, the one with the most votes is lifted just above the rest.
    """
    if n_classes == 2:
        return pair_votes(margins, 2)
    worst = np.full((len(margins), n_classes), np.inf)
    for first, against_later in _by_first_class(margins, n_classes):
        worst[:, first] = np.minimum(worst[:, first], against_later.min(1))
        np.minimum(worst[:, first + 1 :], -against_later, out=worst[:, first + 1 :])
    winners = pair_votes(margins, n_classes).argmax(1)
    rows_to_lift = np.flatnonzero(worst.argmax(1) != winners)
    worst[rows_to_lift, winners[rows_to_lift]] = worst[rows_to_lift].max(1) + _LIFT
    return worst / 2


def class_scores_to_onnx(strategy: str, outputs: "Value", n_classes: int) -> "Value":
    """Return `class_scores` as ONNX."""
    if strategy != "one-against-one":
        return outputs
    if n_classes == 2:
        return outputs.concat(outputs * -1) / 2

    # These tables have a row for each class, and a column for each of its opponents.
    is_opponent = ~np.eye(n_classes, dtype=bool)
    pairs = pair_numbers(n_classes)[is_opponent].reshape(n_classes, -1)
    is_first = np.triu(is_opponent)[is_opponent].reshape(n_classes, -1)
    signs = np.where(is_first, 1.0, -1.0)

    pair_margins = outputs.columns(pairs)
    first_wins = pair_margins.compare("GreaterOrEqual", 0)
    wins = first_wins * signs + ~is_first  # For a pair's second class, 1 − first_wins.
    votes = wins.reduce("Sum", axis=2).reshape(n_classes)
    margins = pair_margins * signs
    sums = margins.reduce("Sum", axis=2).reshape(n_classes)
    worst = margins.reduce("Min", axis=2).reshape(n_classes)

    is_winner = _marks_largest(votes + sums / (sums.op("Abs") + 1) / 3, n_classes)
    is_leader = _marks_largest(worst, n_classes)
    needs_lift = is_winner - is_winner * is_leader
    lift = worst.reduce("Max") + _LIFT - worst
    return (worst + needs_lift * lift) / 2


def _marks_largest(scores: "Value", n_classes: int) -> "Value":
    """Return 1 for the largest score in each row, and 0 for the others."""
    return scores.op("ArgMax", axis=1).cast("float64").compare("Equal", np.arange(n_classes))


def pair_numbers(n_classes: int) -> np.ndarray:
    """Return a symmetric table of each pair of classes' place in the order (0, 1), (0, 2)…"""
    upper_half = np.zeros((n_classes, n_classes), int)
    upper_half[np.triu_indices(n_classes, 1)] = range(comb(n_classes, 2))
    return upper_half + upper_half.T

"""Several classes from machines that tell two apart."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np


def machine_sides(strategy: str, n_classes: int) -> list[tuple[int, ...]]:
    """The classes that each two-class machine sees. It sets the first against the others."""
    classes = range(n_classes)
    if strategy == "one-against-one":
        return list(combinations(classes, 2))
    return [(own, *classes) for own in classes]


def class_scores(strategy: str, outputs: np.ndarray, n_classes: int) -> np.ndarray:
    return worst_margins(outputs, n_classes) if strategy == "one-against-one" else outputs


def _by_first(margins: np.ndarray, n_classes: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each class, and its margins against the classes after it."""
    return enumerate(np.split(margins, np.arange(n_classes - 1, 1, -1).cumsum(), 1))


def pair_votes(margins: np.ndarray, n_classes: int) -> np.ndarray:
    """Class scores from one-against-one margins, which are positive for a pair's first class.

    Pairs run (0, 1), (0, 2) and so on. Votes decide, and summed margins break ties, as in
    scikit-learn's `SVC(break_ties=True)`. Two classes keep their one margin as it is.
    """
    if n_classes == 2:
        return np.hstack([margins, -margins]) / 2
    votes, sums = np.zeros((2, len(margins), n_classes))
    for first, own in _by_first(margins, n_classes):
        votes[:, first] += (own >= 0).sum(1)
        votes[:, first + 1 :] += own < 0
        sums[:, first] += own.sum(1)
        sums[:, first + 1 :] -= own
    return votes + sums / (3 * (np.abs(sums) + 1))


def worst_margins(margins: np.ndarray, n_classes: int) -> np.ndarray:
    """Class scores that rank as `pair_votes` does at the top, but also tell how clear a win is.

    A class scores its worst margin against any other. That picks the class that wins all its
    pairs; where none does, the one with the most votes is lifted just above the rest.
    """
    if n_classes == 2:
        return pair_votes(margins, 2)
    worst = np.full((len(margins), n_classes), np.inf)
    for first, own in _by_first(margins, n_classes):
        worst[:, first] = np.minimum(worst[:, first], own.min(1))
        np.minimum(worst[:, first + 1 :], -own, out=worst[:, first + 1 :])
    winner, rows = pair_votes(margins, n_classes).argmax(1), np.arange(len(margins))
    beaten = worst.argmax(1) != winner
    worst[rows[beaten], winner[beaten]] = worst[beaten].max(1) + 1e-6
    return worst / 2

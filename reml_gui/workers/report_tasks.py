"""The tasks that rank runs, draw figures and write exports.

They need matplotlib and pandas, which the window does without, so those are imported inside.
A `subject` is a result, a report or an answer: whatever lists its `figures`.
"""

from importlib import import_module
from typing import Any

import numpy as np

from classifiers.model_selection.comparison import Comparison, Standing
from classifiers.reporting import result_tables, table_export
from classifiers.reporting.figures.look import Look
from classifiers.storage.run_store import Store
from classifiers.storage.study_state import Run


def comparison(runs: list[Run], store: Store, failures: dict[str, str]) -> Comparison:
    """Return the ranking of these runs, beside the classifiers that failed."""
    results = result_tables.named_with_features({run.name: store.result(run) for run in runs})
    return Comparison.of([Standing.of(name, result) for name, result in results.items()], failures)


def prepare_drawing() -> None:
    """Import matplotlib and find its fonts while nobody is waiting for a figure."""
    import_module("classifiers.reporting.figures.catalogue")


def render(
    subject: Any, name: str, size: tuple[int, int], ratio: float, paper: str, ink: str
) -> tuple[np.ndarray, tuple[float, ...]]:
    """Return a figure's pixels for the screen, and where its first plot lies in them."""
    from classifiers.reporting.figures import catalogue, style

    return catalogue.render(subject, name, size, ratio, style.Colours(paper, ink))


def figure_png(subject: Any, name: str, look: Look) -> bytes:
    """Return a figure as the bytes of a PNG file."""
    from classifiers.reporting.figures import catalogue

    return catalogue.figure_bytes(subject, name, "png", look)


def save_figure(subject: Any, name: str, path: str, look: Look) -> None:
    """Write one figure, in the format of the path's ending."""
    from classifiers.reporting.figures import catalogue

    catalogue.save_figure(subject, name, path, look)


def save_figures(subject: Any, folder: str, kind: str, look: Look) -> None:
    """Write all of the subject's figures into a folder."""
    from classifiers.reporting.figures import catalogue

    catalogue.save_figures(subject, folder, kind, look)


def save_tables(subject: Any, path: str, table: str | None) -> None:
    """Write one of the subject's tables or, with None, all of them."""

    table_export.save_tables(subject, path, table)


def save_report(runs: list[Run], store: Store, reports: dict[str, Any], path: str) -> None:
    """Write the report of a study's runs and reports."""
    from classifiers.reporting import report

    report.save_report({run.name: store.result(run) for run in runs}, path, reports)

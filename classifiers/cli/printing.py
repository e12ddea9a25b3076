"""What the command prints."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from classifiers.core.feature_choice import FELL_BACK_ON_PIXELS
from classifiers.core.result import Result
from classifiers.data.dataset import Dataset
from classifiers.features import weights
from classifiers.io.options import Offers
from classifiers.model_selection.report_protocol import Report
from classifiers.reporting import result_tables
from classifiers.reporting.poor_results import poor_result
from classifiers.utils import progress
from classifiers.utils.formatting import percent

_MOST_LISTED = 40
_ORIGINALS_ARE_USED = (
    "These are photographs, so by default a pretrained network reads the originals. The size above "
    "is that of the copies, which regions are measured in and '--features pixels' trains on."
)
_FELL_BACK = f"WARNING: {FELL_BACK_ON_PIXELS} The command is 'reml weights [FOLDER]'.\n"


def _console(stderr: bool = False) -> Console:
    # With markup on, a class named "[red]" would vanish.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress_bar() -> Iterator[Console]:
    """Show the progress of the work inside, on standard error.

    Only a terminal gets it, so that a script sees just the one error message.
    """
    console = _console(stderr=True)
    if not console.is_terminal:
        yield console
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        with progress.listen(lambda name, done: bar.update(task, description=name, completed=done)):
            yield console


def announce_download() -> None:
    """Tell a terminal that the pretrained network's weights are about to be downloaded."""
    console = _console(stderr=True)
    if console.is_terminal:
        console.print(
            f"Downloading the pretrained network {weights.TITLE} ({weights.DOWNLOAD.megabytes} MB, "
            f"licence {weights.LICENCE}). This happens once, and no image leaves this computer."
        )


def show_data(data: Dataset, offers: Offers, as_json: bool) -> None:
    """Print the variables, samples and classes of the data."""
    variables = offers.get("columns") or offers.get("inputs") or {}
    if as_json:
        summary = {
            "n_samples": len(data.X),
            "n_features": data.X.shape[1],
            "image_shape": data.image_shape,
            "photographs": data.has_photographs,
            "classes": data.class_counts,
            "n_test_samples": len(data.test.X) if data.test else None,
            "inputs": data.columns or data.inputs,
            "targets": data.targets,
            "groups": data.schema.groups,
            "id_column": data.id_column,
            "variables": variables,
            "sheets": list(offers.get("sheet", ())),
            "notices": data.notices,
        }
        print(json.dumps(summary))
        return
    print(data.describe() + (f"; labels from '{data.targets}'" if data.targets else ""))
    if variables:
        _table(("Name", "Holds"), list(variables.items())[:_MOST_LISTED])
    if len(variables) > _MOST_LISTED:
        print(f"… and {len(variables) - _MOST_LISTED:,} more")
    _table(("Class", "Samples"), ((name, f"{n:,}") for name, n in data.class_counts.items()))
    _notices(data.notices)
    if data.has_photographs:
        _notices([_ORIGINALS_ARE_USED])


def show_result(result: Result, reports: Sequence[Report], as_json: bool) -> None:
    """Print a run's scores, after the reports on how it came about."""
    if as_json:
        further = {key: value for report in reports for key, value in report.summary().items()}
        print(json.dumps(result.summary() | further))
        return
    warnings = _after_warning_of_pixels(result.warnings)
    for report in reports:
        show_report(report, as_json=False)
        print()
    print(result_tables.headline(result))
    if verdict := poor_result(result):
        print(verdict)
    if result.scores.part != "training":
        print(f"Training accuracy: {percent(result.train_accuracy)}")
    for label, text in result_tables.facts(result).items():
        print(f"{label}: {text}")
    for table in (result_tables.overall, result_tables.by_class, result_tables.mistakes):
        titles, rows = table(result)
        if rows:
            _table(titles, rows)
    if footnote := result_tables.why_undefined(result):
        print(footnote)
    _notices([*result.notices, *warnings])


def announce(result: Result, console: Console) -> None:
    """Tell a terminal the accuracy of a run that has just finished."""
    if console.is_terminal:
        console.print(f"{result.job.model}: {percent(result.accuracy)}")


def show_report(report: Report, as_json: bool, caveats: Sequence[str] = ()) -> None:
    """Print a report. Its text ends with the `caveats`, which its JSON has for each run."""
    if as_json:
        print(json.dumps(report.summary()))
        return
    notes = _after_warning_of_pixels([*report.notes(), *caveats])
    print(report.headline())
    _table(*report.table())
    _notices(notes)


def _after_warning_of_pixels(notes: Sequence[str]) -> list[str]:
    """Print now, before any score, that a run fell back on pixels. Return the other notes."""
    if FELL_BACK_ON_PIXELS in notes:
        print(_FELL_BACK)
    return [note for note in notes if note != FELL_BACK_ON_PIXELS]


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table with names in its first column, and numbers in the others."""
    numbers = (Column(title, justify="right") for title in columns[1:])
    table = Table(Column(columns[0], overflow="fold"), *numbers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    print()
    _console().print(table)


def _notices(notices: Sequence[str]) -> None:
    for notice in notices:
        print(f"Note: {notice}")

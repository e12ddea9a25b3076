"""Predictions, scores and metrics as files for other programs. Text stays text in each."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from classifiers.core.predictions import Predictions
from classifiers.core.result import BY_CLASS, Result, Scores
from classifiers.io.inputs import input_files
from classifiers.model_selection.comparison import Comparison
from classifiers.reporting import markup, result_tables
from classifiers.utils.errors import InputError, listing
from classifiers.utils.formatting import TextTable
from classifiers.utils.writing import replacing, require_not_an_input

Sheet = list[tuple[str, Sequence[Any] | np.ndarray]]  # Each column's title and values.
FORMATS = ("csv", "xlsx", "mat", "tex", "md")
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_575, 16_384


def save_tables(subject: Any, path: str | os.PathLike[str], table: str | None = None) -> None:
    """By the path's ending. `.xlsx` and `.mat` take every table, and the others one.

    That is `table`, or the one that the file is named after, or else the first.
    """
    path = Path(path)
    if (kind := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"End the name '{path.name}' in .{', .'.join(FORMATS)}.", "results")
    require_not_an_input(path, _inputs_of(subject))
    if isinstance(subject, Comparison) and not subject.standings:
        raise InputError(
            "No classifier has finished, so the comparison is empty. Train some first.", "results"
        )
    found: dict[str, Any] = _texts(subject) if kind in ("tex", "md") else _sheets(subject)
    name = table or next((name for name in found if name in path.stem.lower()), next(iter(found)))
    if name not in found:
        raise InputError(f"A .{kind} file takes {listing(found)}, not '{name}'.", "results")
    with replacing(path) as file:
        if kind in ("tex", "md"):
            file.write(
                ((markup.latex if kind == "tex" else markup.markdown)(found[name]) + "\n").encode()
            )
        else:
            _WRITERS[kind](found if kind != "csv" and not table else {name: found[name]}, file)


def _inputs_of(subject: Any) -> Iterable[str]:
    if isinstance(subject, Predictions):
        return subject.files
    runs = subject.results if isinstance(subject, Comparison) else [subject]
    return input_files(*(run.job.data for run in runs if hasattr(run, "job")))


def _texts(subject: Any) -> dict[str, TextTable]:
    if isinstance(subject, Predictions):
        return {"table": subject.table(most=None)}
    if not isinstance(subject, Result):
        return {"table": subject.table()}
    kinds = {
        "metrics": result_tables.overall,
        "classes": result_tables.by_class,
        "confusion": result_tables.confusion,
    }
    texts = {name: make(subject) for name, make in kinds.items()}
    texts["metrics"][1].extend((name, f"{value:g}", "") for name, value in _threshold(subject))
    return texts


def _threshold(result: Result) -> list[tuple[str, float]]:
    """Return the row that gives a run's threshold, if it has one."""
    rule = result.scores.threshold
    return [(f"Threshold, for {result.classes[rule[0]]}", rule[1])] if rule else []


def _sheets(subject: Any) -> dict[str, Sheet]:
    if isinstance(subject, Predictions):
        labels: Sheet = [("label", subject.labels)] if (subject.labels != "").any() else []
        samples = [(subject.place, subject.origins), *labels, ("predicted", subject.predicted)]
        return {"predictions": _whole(samples + _probabilities(subject), subject)}
    if isinstance(subject, Comparison):
        runs, (low, high) = (
            subject.standings,
            np.array([own.interval for own in subject.standings]).T,
        )
        measures = [
            (n, [getattr(own, n) for own in runs])
            for n in ("name", "accuracy", "balanced_accuracy", "seconds")
        ]
        return {
            "comparison": [
                *measures,
                ("low", low),
                ("high", high),
                ("p_against_best", subject.p_values[0]),
            ]
        }
    if not isinstance(subject, Result):
        titles, rows = subject.table()
        return {"table": list(zip(titles, zip(*rows, strict=True), strict=True))}
    scores, metrics, names = subject.scores, subject.metrics, np.array(subject.classes)
    overall = result_tables.overall_values(subject)
    overall |= {
        f"Accuracy, 95 % {n}": (v, np.nan)
        for n, v in zip(("low", "high"), metrics.interval, strict=True)
    }
    overall |= {name: (value, np.nan) for name, value in _threshold(subject)}
    own, guessed = zip(*overall.values(), strict=True)
    samples = [
        ("sample", scores.origins),
        ("label", names[scores.y_true]),
        ("predicted", names[scores.predicted]),
    ]
    if scores.folds.any():
        samples.append(("fold", scores.folds + 1))
    return {
        "predictions": _whole(samples + _probabilities(subject), scores),
        "metrics": [(scores.part, list(overall)), ("model", own), ("largest class", guessed)],
        "classes": [
            ("class", names),
            *((n, getattr(metrics, n)) for n in BY_CLASS),
            ("samples", metrics.support),
        ],
        "confusion": [
            ("true class", names),
            *zip(subject.classes, metrics.confusion.T, strict=True),
        ],
    }


def _whole(sheet: Sheet, samples: Predictions | Scores) -> Sheet:
    """Return a sheet of predictions with the user's IDs in second place, and the flags last."""
    if samples.unfamiliar is not None:
        sheet = [*sheet, ("unfamiliar", samples.unfamiliar)]
    if samples.ids is not None and (title := samples.id_column):
        taken = title in ("columns", "values") or any(title == other for other, _ in sheet)
        ids = (f"{title} (ID)" if taken else title, samples.ids.astype(str))
        sheet = [sheet[0], ids, *sheet[1:]]
    return sheet


def _probabilities(subject: Result | Predictions) -> Sheet:
    return [
        (f"p({name})", own)
        for name, own in zip(subject.classes, subject.probabilities.T, strict=True)
    ]


def _rows(sheet: Sheet) -> Iterator[Sequence[Any]]:
    """The titles first. What is undefined is None."""
    yield [title for title, _ in sheet]
    columns = [np.asarray(values) for _, values in sheet]
    for start in range(0, len(columns[0]), 1000):
        for row in zip(*(column[start : start + 1000].tolist() for column in columns), strict=True):
            yield [value if value == value else None for value in row]


def _write_csv(sheets: dict[str, Sheet], file: IO[bytes]) -> None:
    def plain(value: Any) -> Any:
        """A spreadsheet would run a formula. An apostrophe before it makes it text."""
        risky = isinstance(value, str) and re.match(r"[=@\t\r]|[-+](?![\d.]*$)", value)
        return f"'{value}" if risky else value

    text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # Excel needs the mark to see UTF-8.
    csv.writer(text).writerows(map(plain, row) for row in _rows(*sheets.values()))
    text.detach()


def _write_excel(sheets: dict[str, Sheet], file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def text(value: str) -> Any:
        cell = WriteOnlyCell(page, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        cell.data_type = "s"  # Or one that starts with "=" would be a formula.
        return cell

    if any(len(own) > _EXCEL_COLUMNS or len(own[0][1]) > _EXCEL_ROWS for own in sheets.values()):
        raise InputError(f"A sheet holds {_EXCEL_ROWS:,} rows at most. Export to CSV.", "results")
    book = Workbook(write_only=True)
    for name, sheet in sheets.items():
        page = book.create_sheet(name)
        for row in _rows(sheet):
            page.append([text(value) if isinstance(value, str) else value for value in row])
    book.save(file)


def _write_matlab(sheets: dict[str, Sheet], file: IO[bytes]) -> None:
    """A struct a table: its text columns as cell arrays, its flags, and its numbers as a matrix."""
    from scipy.io import savemat

    structs = {}
    for name, sheet in sheets.items():
        columns = [(title, np.asarray(values)) for title, values in sheet]
        words = {
            re.sub(r"\W", "_", t, flags=re.ASCII)[:60] or "name": v.astype(object)
            for t, v in columns
            if v.dtype.kind == "U"
        }
        words |= {title: values for title, values in columns if values.dtype == bool}
        numbers = [(title, values) for title, values in columns if values.dtype.kind not in "Ub"]
        if numbers:
            words["columns"] = np.array([title for title, _ in numbers], object)[None]
            words["values"] = np.column_stack([values for _, values in numbers]).astype(float)
        structs[name] = {
            field if field[0].isalpha() else f"x{field}": v for field, v in words.items()
        }
    savemat(file, structs, oned_as="column", long_field_names=True)


_WRITERS: dict[str, Callable[[dict[str, Sheet], IO[bytes]], None]] = {
    "csv": _write_csv,
    "xlsx": _write_excel,
    "mat": _write_matlab,
}

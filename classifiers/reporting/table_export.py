"""Predictions, metrics and comparisons as tables for other programs.

CSV, Excel and MATLAB files get sheets, which hold every digit. LaTeX and Markdown files get tables
of text, as they are shown on the screen.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.core.predictions import Predictions
from classifiers.core.result import BY_CLASS, Result, Scores
from classifiers.io.input_files import input_files
from classifiers.model_selection.comparison import Comparison
from classifiers.reporting import markup, result_tables
from classifiers.reporting.methods import feature_facts
from classifiers.reporting.sheet_writers import (
    MATLAB_MATRIX,
    MATLAB_TITLES,
    Sheet,
    write_csv,
    write_excel,
    write_matlab,
)
from classifiers.utils.errors import InputError, listing
from classifiers.utils.formatting import TextTable
from classifiers.utils.writing import replacing, require_not_an_input

FORMATS = ("csv", "xlsx", "mat", "tex", "md")
_MARKUP = {"tex": markup.latex, "md": markup.markdown}


def save_tables(subject: Any, path: str | os.PathLike[str], table: str | None = None) -> None:
    """Write predictions, metrics or a comparison as tables.

    Parameters
    ----------
    subject : Result, Predictions, or a report such as `compare` returns
        What to write. A result has the tables "predictions" (except in LaTeX and Markdown),
        "metrics", "classes" and "confusion". The others have one table. For photographs, a result
        or a comparison also has "methods", on the features (except in LaTeX and Markdown).
    path : str or path
        The file. Its ending gives the format: .xlsx and .mat take every table, and .csv, .tex and
        .md take one. That is the one that the file is named after, or else the first.
    table : str, optional
        The name of the only table to write.

    Examples
    --------
    >>> from pathlib import Path
    >>> from classifiers import Job, run, save_tables
    >>> result = run(Job("example:iris", "fisher"))
    >>> save_tables(result, "confusion.md")
    >>> print(Path("confusion.md").read_text().splitlines()[0])
    | True class | setosa | versicolor | virginica |
    """
    path = Path(path)
    kind = path.suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise InputError(f"End the name '{path.name}' in .{', .'.join(FORMATS)}.", "results")
    require_not_an_input(path, _input_files_of(subject))
    if isinstance(subject, Comparison) and not subject.standings:
        raise InputError(
            "No classifier has finished, so the comparison is empty. Train some first.", "results"
        )
    tables: dict[str, Any] = _text_tables(subject) if kind in _MARKUP else _sheets(subject)
    name = table or _table_named_in(path, tables)
    if name not in tables:
        raise InputError(f"A .{kind} file takes {listing(tables)}, not '{name}'.", "results")
    if table:
        tables = {name: tables[name]}
    with replacing(path) as file:
        if kind == "xlsx":
            write_excel(tables, file)
        elif kind == "mat":
            write_matlab(tables, file)
        elif kind == "csv":
            write_csv(tables[name], file)
        else:
            text = _MARKUP[kind](tables[name])
            file.write(f"{text}\n".encode())


def _table_named_in(path: Path, tables: Mapping[str, Any]) -> str:
    """Return the first table whose name is part of the file's, or else the first of all."""
    for name in tables:
        if name in path.stem.lower():
            return name
    return next(iter(tables))


def _input_files_of(subject: Any) -> Iterable[str]:
    """Return the data files that the subject came from, which must not be overwritten."""
    if isinstance(subject, Predictions):
        return subject.files
    runs = subject.results if isinstance(subject, Comparison) else [subject]
    sources = [run.job.data for run in runs if hasattr(run, "job")]
    return input_files(*sources)


def _text_tables(subject: Any) -> dict[str, TextTable]:
    """Return the subject's tables as text, by name."""
    if isinstance(subject, Predictions):
        return {"table": subject.table(most=None)}
    if not isinstance(subject, Result):
        return {"table": subject.table()}
    titles, rows = result_tables.overall(subject)
    for name, threshold in _threshold_row(subject).items():
        rows.append((name, f"{threshold:g}", ""))
    return {
        "metrics": (titles, rows),
        "classes": result_tables.by_class(subject),
        "confusion": result_tables.confusion(subject),
    }


def _threshold_row(result: Result) -> dict[str, float]:
    """Return a run's threshold under the title of its row, or nothing if it has none."""
    if result.scores.threshold is None:
        return {}
    positive, threshold = result.scores.threshold
    return {f"Threshold, for {result.classes[positive]}": threshold}


def _sheets(subject: Any) -> dict[str, Sheet]:
    """Return the subject's tables as sheets, by name."""
    if isinstance(subject, Result):
        return {
            "predictions": _scored_samples_sheet(subject),
            "metrics": _metrics_sheet(subject),
            "classes": _classes_sheet(subject),
            "confusion": _confusion_sheet(subject),
            **_methods_sheet([subject]),
        }
    if isinstance(subject, Predictions):
        return {"predictions": _new_samples_sheet(subject)}
    if isinstance(subject, Comparison):
        return {"comparison": _comparison_sheet(subject), **_methods_sheet(subject.results)}
    titles, rows = subject.table()
    columns = zip(*rows, strict=True)
    return {"table": list(zip(titles, columns, strict=True))}


def _methods_sheet(results: Iterable[Result]) -> dict[str, Sheet]:
    """Return a sheet, by its name, on the features of runs on photographs. Others get none."""
    facts = dict.fromkeys(fact for result in results for fact in feature_facts(result).items())
    if not facts:
        return {}
    titles, texts = zip(*facts, strict=True)
    return {"methods": [("fact", titles), ("text", texts)]}


def _scored_samples_sheet(result: Result) -> Sheet:
    """Return a row for each sample that a run was scored on."""
    scores = result.scores
    class_names = np.array(result.classes)
    sheet: Sheet = [
        ("sample", scores.origins),
        ("label", class_names[scores.y_true]),
        ("predicted", class_names[scores.predicted]),
    ]
    if scores.folds.any():
        sheet.append(("fold", scores.folds + 1))
    return _with_ids_and_flags(sheet + _probability_columns(result), scores)


def _new_samples_sheet(predictions: Predictions) -> Sheet:
    """Return a row for each sample that a model was applied to."""
    sheet: Sheet = [(predictions.place, predictions.origins)]
    if (predictions.labels != "").any():
        sheet.append(("label", predictions.labels))
    sheet.append(("predicted", predictions.predicted))
    return _with_ids_and_flags(sheet + _probability_columns(predictions), predictions)


def _probability_columns(subject: Result | Predictions) -> Sheet:
    """Return a column of probabilities for each class."""
    titles = [f"p({name})" for name in subject.classes]
    return list(zip(titles, subject.probabilities.T, strict=True))


def _with_ids_and_flags(sheet: Sheet, samples: Predictions | Scores) -> Sheet:
    """Return a sheet of samples with the user's IDs in second place, and "unfamiliar" last."""
    sheet = list(sheet)
    if samples.unfamiliar is not None:
        sheet.append(("unfamiliar", samples.unfamiliar))
    if samples.ids is not None and samples.id_column:
        taken_titles = {MATLAB_TITLES, MATLAB_MATRIX, *(title for title, _ in sheet)}
        id_title = samples.id_column
        if id_title in taken_titles:
            id_title += " (ID)"
        sheet.insert(1, (id_title, samples.ids.astype(str)))
    return sheet


def _metrics_sheet(result: Result) -> Sheet:
    """Return a row for each overall metric, of the model and of the majority baseline."""
    rows = result_tables.overall_values(result)
    low, high = result.metrics.interval
    rows["Accuracy, 95 % low"] = (low, np.nan)
    rows["Accuracy, 95 % high"] = (high, np.nan)
    for name, threshold in _threshold_row(result).items():
        rows[name] = (threshold, np.nan)
    return [
        (result.scores.part, list(rows)),
        ("model", [of_model for of_model, _ in rows.values()]),
        ("majority baseline", [of_baseline for _, of_baseline in rows.values()]),
    ]


def _classes_sheet(result: Result) -> Sheet:
    """Return a row of metrics for each class."""
    metrics = [(name, getattr(result.metrics, name)) for name in BY_CLASS]
    return [("class", result.classes), *metrics, ("samples", result.metrics.support)]


def _confusion_sheet(result: Result) -> Sheet:
    """Return a row for each true class, with a column for each predicted class."""
    columns = zip(result.classes, result.confusion.T, strict=True)
    return [("true class", result.classes), *columns]


def _comparison_sheet(comparison: Comparison) -> Sheet:
    """Return a row for each run, the best first."""
    runs = comparison.standings
    sheet: Sheet = [
        ("name", [run.name for run in runs]),
        ("accuracy", [run.accuracy for run in runs]),
        ("balanced_accuracy", [run.balanced_accuracy for run in runs]),
        ("seconds", [run.seconds for run in runs]),
        ("low", [run.interval[0] for run in runs]),
        ("high", [run.interval[1] for run in runs]),
        ("p_against_best", comparison.p_values[0]),
    ]
    if any(map(feature_facts, comparison.results)):
        sheet.append(("features", [result.features for result in comparison.results]))
    return sheet

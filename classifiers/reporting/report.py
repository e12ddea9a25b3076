"""A report in one file: data, split, settings, versions, figures and comparison."""

import base64
import os
import platform
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

from classifiers.core.result import Result
from classifiers.model_selection.comparison import Comparison, Standing
from classifiers.model_selection.report_protocol import Report
from classifiers.reporting import markup, result_tables
from classifiers.reporting.figures.catalogue import figure_bytes
from classifiers.reporting.figures.look import Look
from classifiers.reporting.figures.style import model_title
from classifiers.reporting.methods import feature_facts
from classifiers.reporting.pdf import Block, pdf
from classifiers.reporting.poor_results import poor_result
from classifiers.utils import progress
from classifiers.utils.errors import InputError
from classifiers.utils.parameters import as_text
from classifiers.utils.paths import printable
from classifiers.utils.writing import write_whole

_FIGURE_DPI = 130
_HASH_LENGTH = 12
_PACKAGES = ("reml-toolbox", "numpy", "scipy", "scikit-learn", "torch")
_STYLE = """
body { font: 15px/1.5 sans-serif; color: #1a1a1a; background: #fff }
body { max-width: 56em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em }
img { max-width: 100%; display: block; margin: 1em 0 }
table { border-collapse: collapse; margin: 1em 0 }
td, th { border-bottom: 1px solid #ddd; padding: .2em .8em; text-align: right }
td:first-child, th:first-child { text-align: left }
"""


def save_report(
    runs: Result | Sequence[Result] | Mapping[str, Result],
    path: str | os.PathLike[str],
    reports: Mapping[str, Report] | None = None,
) -> None:
    """Write a report with the data, split, settings, tables and figures of some runs.

    Runs that share their data and split are also compared.

    Parameters
    ----------
    runs : Result, sequence of Result, or dict of str to Result
        The runs. In a dict, the keys are their names. Otherwise, they are numbered.
    path : str or path
        The file. Its ending gives the format: .html, which needs no other file, or .pdf.
    reports : dict, optional
        Further sections by their titles, such as what `region_test` returns.

    Examples
    --------
    >>> from classifiers import Job, run, save_report
    >>> save_report({"Fisher on iris": run(Job("example:iris", "fisher"))}, "report.html")
    """
    path = Path(path)
    ending = path.suffix.lower()
    if ending not in (".html", ".htm", ".pdf"):
        raise InputError(f"End the name '{path.name}' in .html or .pdf.", "results")
    blocks = list(_all_blocks(_by_name(runs), reports or {}))
    with progress.stage("Drawing the report"):
        content = pdf(blocks) if ending == ".pdf" else _html(blocks).encode()
        write_whole(path, content)


def _by_name(runs: Result | Sequence[Result] | Mapping[str, Result]) -> Mapping[str, Result]:
    """Return the runs by name. Those without one get a number and their classifier's title."""
    if isinstance(runs, Mapping):
        return runs
    results = [runs] if isinstance(runs, Result) else runs
    return {
        f"{number}. {model_title(result)}": result for number, result in enumerate(results, start=1)
    }


def _all_blocks(runs: Mapping[str, Result], reports: Mapping[str, Report]) -> Iterator[Block]:
    """Yield the whole report: a heading, the runs grouped by data and split, and the rest."""
    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    yield "h1", "REML Toolbox report"
    yield "p", f"Written on {date.today()} with Python {platform.python_version()}, {versions}."
    runs_by_split: dict[Any, dict[str, Result]] = {}
    for name, result in runs.items():  # Runs on different samples are never ranked together.
        data_and_split = (result.job.data.digest, result.job.split)
        runs_by_split.setdefault(data_and_split, {})[name] = result
    for comparable_runs in runs_by_split.values():
        yield from _split_blocks(comparable_runs)
    for title, report in reports.items():
        yield from _report_blocks(title, report)


def _split_blocks(runs: Mapping[str, Result]) -> Iterator[Block]:
    """Yield the sections of runs on one split: their data, their comparison, and each run."""
    first = next(iter(runs.values()))
    source = first.job.data
    short_hash = str(source.digest)[:_HASH_LENGTH]
    yield "h2", f"Data: {printable(Path(source.path).name)}"
    yield "p", f"{first.data}. Tested on {first.split}. The data's hash starts {short_hash}."
    # Runs on pixels and on pretrained features do not have all the same notices.
    for notice in dict.fromkeys(text for result in runs.values() for text in result.notices):
        yield "p", notice
    if len(runs) > 1:
        named = result_tables.named_with_features(runs)
        standings = [Standing.of(name, result) for name, result in named.items()]
        yield from _report_blocks("Comparison", Comparison.of(standings, failures={}))
    for name, result in runs.items():
        yield from _run_blocks(name, result)


def _run_blocks(name: str, result: Result) -> Iterator[Block]:
    """Yield one run's section: its score, settings, tables, warnings and figures."""
    yield "h2", name
    yield "p", result_tables.headline(result)
    if verdict := poor_result(result):
        yield "p", verdict
    for title, text in result_tables.facts(result).items():
        yield "p", f"{title}: {text}"
    settings = "; ".join(f"{key} {as_text(value, 4)}" for key, value in result.parameters.items())
    yield "p", f"Settings: {model_title(result)}; {settings}"
    for title, text in feature_facts(result).items():
        if title != "Features":  # That is among the facts above.
            yield "p", f"{title}: {text}"
    yield "table", result_tables.overall(result)
    yield "table", result_tables.by_class(result)
    footnote = result_tables.why_undefined(result)
    if footnote:
        yield "p", footnote
    for warning in result.warnings:
        yield "p", warning
    for figure_name in result.figures:
        if figure_name != "confusion-percent":  # The counts say the same.
            yield "figure", (result, figure_name)


def _report_blocks(title: str, report: Report) -> Iterator[Block]:
    """Yield the section of a comparison, a search or another finding of several runs."""
    yield "h2", title
    yield "p", report.headline()
    yield "table", report.table()
    for note in report.notes():
        yield "p", note
    for figure_name in report.figures:
        yield "figure", (report, figure_name)


def _html(blocks: list[Block]) -> str:
    """Return an HTML page of these blocks, with the figures embedded in it."""
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Report</title>',
        f"<style>{_STYLE}</style>",
    ]
    for kind, content in progress.track(blocks):
        if kind == "figure":
            subject, name = content
            png = figure_bytes(subject, name, "png", Look(dpi=_FIGURE_DPI))
            encoded = base64.b64encode(png).decode()
            lines.append(f'<img alt="{name}" src="data:image/png;base64,{encoded}">')
        elif kind == "table":
            lines.append(markup.html(content))
        else:
            lines.append(f"<{kind}>{escape(content)}</{kind}>")
    lines.append("</html>")
    return "\n".join(lines)
